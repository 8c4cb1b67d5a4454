// What the charts of a sweep can show, and which of it comes first.

const errorFields = ['post_fec_ber', 'codeword_error_ratio', 'replay_probability', 'link_fit'];
const trafficFields = ['goodput_gbytes_per_s', 'latency_ns'];

// [field, name, unit, factor]. A run gives these as plain numbers.
const workloadFields = [
  ['goodput', 'Goodput of the job', '%', 100],
  ['tokens_per_s', 'Throughput', 'tokens/s', 1],
  ['communication_ns', 'Time in collectives', 'ms a step', 1e-6],
  ['on_target', 'Requests on target', '%', 100],
  ['inter_token_p99_ns', 'p99 time between tokens', 'ms', 1e-6],
  ['bus_gbytes_per_s', 'Bus bandwidth', 'GB/s', 1],
  ['time_ns', 'Time of the collective', 'us', 1e-3],
];
const otherWorkloadFields = [
  ['mfu', 'MFU', '%', 100],
  ['step_ns', 'Time of a healthy step', 'ms', 1e-6],
  ['lost_work_ns', 'Work lost', 's', 1e-9],
  ['ttft_p99_ns', 'p99 time to the first token', 'ms', 1e-6],
];
const observedFields = [
  ['latency_p99_ns', 'p99 latency', 'ns', 1],
  ['response_p99_ns', 'p99 response time', 'ns', 1],
  ['peak_replay_flits', 'Peak use of the replay buffer', 'flits', 1],
];

function plainQuantities(fields, holderOf) {
  return fields.map(([field, name, unit, factor]) => ({
    ...amountNamed(name, unit),
    of(point) {
      const value = holderOf(point)?.[field];
      return isKnown(value) ? {value: value * factor} : null;
    },
  }));
}

// The result caps a time at 1e290 to say "never", which is no place on an axis.
function linkQuantity(field, targets) {
  return {
    ...figureNames[field],
    target: targets[field],
    of: (point) => (point[field]?.value < 1e290 ? point[field] : null),
    crossings: result.crossings.filter(({figure}) => figure === field),
  };
}

function varies({of}) {
  const [least, most] = d3.extent(result.points, (point) => of(point)?.value);
  return most > 1.01 * least;
}

// First come the figures that the scenario asks about, and then the usual ones that the swept keys
// change. The others are folded away.
function sweepQuantities() {
  const {targets, require = {}} = result.scenario.sweep ?? {};
  const isGiven = ({of}) => result.points.some(of);
  const ofWorkload = (fields) => plainQuantities(fields, (point) => point.workload).filter(isGiven);
  const ofLink = new Map(
    Object.keys(figureNames).map((field) => [
      field,
      linkQuantity(field, targets ?? {post_fec_ber: 1e-12}),
    ]),
  );
  const named = (fields) => fields.map((field) => ofLink.get(field)).filter(isGiven);

  const job = ofWorkload(workloadFields);
  const linkFields =
    result.method === 'simulate'
      ? [...trafficFields, ...errorFields.slice(1)]
      : [...errorFields, ...trafficFields];
  // A sweep of a job is seldom about the errors of its links.
  const usual = job.length > 0 ? job : named(linkFields);
  const asked = named(Object.keys({...targets, ...require}));
  const shown = new Set([...asked, ...(usual.some(varies) ? usual.filter(varies) : usual)]);
  const all = [
    ...job,
    ...ofWorkload(otherWorkloadFields),
    ...named([...ofLink.keys()]),
    ...plainQuantities(observedFields, (point) => point).filter(isGiven),
  ];
  return {
    first: [...shown].filter(({target}) => target),
    usual: [...shown].filter(({target}) => !target),
    others: all.filter((quantity) => !shown.has(quantity)),
  };
}
