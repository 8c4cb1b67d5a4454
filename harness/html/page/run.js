const layers = Object.keys(layerColours);

// For their colours.
const eventsByLayer = {
  fec: ['corrected', 'uncorrectable', 'miscorrected', 'overshadowed'],
  arq: ['discarded', 'nak', 'timeout', 'replay', 'redelivered', 'ack_restored', 'credit_restored', 'retry_limit'],
  link: ['bad_block_limit', 'credit_timeout', 'retraining', 'training_failed', 'link_down', 'link_up'],
  fabric: ['alert', 'contained', 'held_down', 'restored', 'drained', 'rerouted', 'pulled', 'nic_stall', 'nic_failover'],
  tp: ['gpu_lost', 'gpu_repaired', 'reconfiguring', 'resumed'],
  checkpoint: ['rolled_back'],
  escaped: ['passed_crc', 'given_up', 'lost', 'duplicated', 'reordered', 'corrupted'],
};
const mostFaultsDrawn = 40;
const short = (text) => text.length > 24 ? `${text.slice(0, 23)}…` : text;
const namedAxis = (names, more) => axis('', {min: -0.5, max: names.length - 0.5, ...more,
  afterBuildTicks: (scale) => { scale.ticks = names.map((name, value) => ({value})); },
  ticks: {autoSkip: false, callback: (index) => names[index]}});

function describeSetup({scenario, gpus, switches, links, code: codeName, simulated_ns: simulated}) {
  const {phy, link, workload} = scenario;
  const code = phy.fec.n ? `${codeName} × ${phy.fec.interleave}` : 'no FEC';
  const wiring = links.length > 1 ? `${gpus} GPUs, ${switches} switches, ${links.length} links of` : 'One link of';
  return `${wiring} ${phy.lanes} × ${phy.lane_rate}, ${code}, ARQ ${link.arq.mode}; ${workload.kind} for ${time(simulated)} at ${scenario.fidelity} fidelity, seed ${scenario.seed}`;
}

function showHeadlines({workload, totals}) {
  const damaged = totals.flits_lost + totals.flits_duplicated + totals.flits_reordered + totals.flits_corrupted;
  tiles(document.body, [
    'goodput' in workload && ['goodput of the job', percent(workload.goodput)],
    isKnown(workload.goodput_without_monitor) && ['without the monitor', percent(workload.goodput_without_monitor)],
    'mfu' in workload && ['MFU', percent(workload.mfu)],
    workload.ttft_ns && ['first token, p99', time(workload.ttft_ns.p99)],
    workload.inter_token_ns && ['between tokens, p99', time(workload.inter_token_ns.p99)],
    isKnown(workload.on_target) && ['requests on target', percent(workload.on_target)],
    isKnown(workload.tokens_per_s) && ['tokens a second', number(workload.tokens_per_s)],
    'lost_work_ns' in workload && ['work lost', time(workload.lost_work_ns)],
    'time_ns' in workload && ['the collective', time(workload.time_ns)],
    'time_ns' in workload && ['bus bandwidth', `${number(workload.bus_gbytes_per_s)} GB/s`],
    workload.kind === 'traffic' && ['goodput', `${number(totals.goodput_gbytes_per_s)} GB/s`],
    workload.response_ns && ['response, p99', time(workload.response_ns.p99)],
    workload.latency_ns && ['latency, p99', time(workload.latency_ns.p99)],
    ['flits replayed', number(totals.flits_replayed)],
    ['retrainings', number(totals.retrainings)],
    ['flits damaged', number(damaged)],
  ]);
}

function costOf({cost}) {
  const items = [[cost.flits_damaged, `${cost.flits_damaged} flits damaged`], [cost.job_time_ns, `${time(cost.job_time_ns)} of the job`],
    [cost.retrainings, `link outages: ${cost.retrainings}`], [cost.flits_replayed, `${number(cost.flits_replayed)} flits replayed`],
    [cost.codewords_corrected, `${number(cost.codewords_corrected)} codewords corrected`]];
  return items.filter(([amount]) => amount > 0).slice(0, 2).map(([, text]) => text).join(', ') || 'none';
}

function showLadder(faults) {
  const drawn = faults.slice(0, mostFaultsDrawn);
  const rungs = layers.slice(0, Math.max(layers.indexOf('checkpoint'), ...drawn.map((fault) => layers.indexOf(fault.absorbed_by))) + 1);
  const climb = (fault, x) => {
    const top = layers.indexOf(fault.absorbed_by);
    const hover = [fault.id, `${fault.absorbed_by}, by ${fault.via}`, `recovered after ${time(fault.recovered_after_ns)}`, costOf(fault)];
    return curve(fault.id, [{x, y: -0.5}, {x, y: top, hover}], layerColours[fault.absorbed_by], {borderWidth: 6, pointRadius: [0, 9], pointHoverRadius: [0, 11], pointBorderWidth: 1});
  };
  chart(document.body, 'The ladder', 'Each fault climbs to the highest layer that had to act.' + (drawn.length < faults.length ? ` These are the first ${drawn.length}.` : ''), {
    datasets: drawn.map(climb), legend: false, x: namedAxis(drawn.map((fault) => short(fault.id)), {grid: {display: false}}), y: namedAxis(rungs), height: 290,
  });
  table(document.body, ['fault', 'at', 'absorbed by', 'via', 'detected after', 'recovered after', 'cost'], faults.map((fault) => [
    fault.id, time(fault.at_ns) + (fault.occurrences > 1 ? ` (×${fault.occurrences})` : ''), badge(fault.absorbed_by, layerColours[fault.absorbed_by]),
    fault.via, time(fault.detected_after_ns), time(fault.recovered_after_ns), costOf(fault)]));
}

function showChains(faults) {
  const drawn = faults.filter((fault) => fault.events.length > 1).slice(0, mostFaultsDrawn);
  if (drawn.length === 0) return;
  const pointsOf = (kinds, offset) => drawn.flatMap((fault, row) => fault.events.filter((event) => kinds.includes(event.kind)).map((event) => ({
    x: Math.log10(Math.max(event.at_ns - fault.at_ns, 1)), y: row + offset,
    hover: [`${time(event.at_ns - fault.at_ns)} after ${short(fault.id)}, at ${event.place}`, event.text + (event.count > 1 ? ` (×${event.count})` : '')],
  })));
  const datasets = Object.entries(eventsByLayer).map(([layer, kinds], index) => ({
    label: layer === 'escaped' ? 'damage' : layer, data: pointsOf(kinds, 0.24 - 0.08 * index), backgroundColor: layerColours[layer], pointRadius: 5,
  })).filter((set) => set.data.length > 0);
  chart(document.body, 'Chains of events', 'The first event of each kind and place, by the layer that saw it.', {
    datasets, legend: true, height: 110 + 34 * drawn.length,
    x: decadeAxis('time since the fault started', {}, (power) => power < 9 ? time(10 ** power) : `${10 ** (power - 9)} s`), y: namedAxis(drawn.map((fault) => short(fault.id)), {reverse: true}),
  });
  folded(document.body, 'Every event', (into) => table(into, ['fault', 'after', 'at', 'event', 'times'], faults.flatMap((fault) =>
    fault.events.map((event) => [fault.id, time(event.at_ns - fault.at_ns), event.place, event.text, number(event.count)]))));
}

function showTimelines(run, grid) {
  const {size, scale} = timeAxis(run.simulated_ns);
  const lines = run.faults.filter((fault) => isKnown(fault.at_ns)).slice(0, 12)
      .map((fault) => ({x: fault.at_ns / size, label: short(fault.id), colour: layerColours[fault.absorbed_by]}));
  const point = (ns, y, unit) => ({x: ns / size, y, hover: `${time(ns)}: ${number(y)} ${unit}`});
  const moments = run.timeline;
  const rates = moments.slice(1).map(([ns, flits], at) => point(ns, (flits - moments[at][1]) * run.payload_bytes / (ns - moments[at][0]), 'GB/s'));
  chart(grid, 'Throughput', 'Payload delivered, over all GPUs.', {datasets: [curve('', rates, colour(0), {borderWidth: 1.5})], x: scale, y: axis('GB/s', {min: 0}), lines});
  if (run.scenario.fidelity !== 'flow') {
    const fill = (label, column) => curve(label, moments.map((moment) => point(moment[0], moment[column], 'flits')), colour(column - 1), {borderWidth: 1.5});
    const peak = run.ports.reduce((most, port) => Math.max(most, port.peak_replay_flits), 0);
    chart(grid, 'Buffer use', `The fullest port at each sample. Between samples, a replay buffer peaked at ${peak}.`, {
      datasets: [fill('replay buffer', 2), fill('receive buffers', 3)], x: scale, y: axis('flits', {min: 0}), lines});
  }
  const changed = (run.workload.replicas ?? []).map((replica, index) => ({...replica, index})).filter(({history}) => history.length > 1);
  if (changed.length === 0) return;
  const degrees = ({history, tp, index}, at) => curve(`replica ${index}`, [...history.map((state) => point(state.at_ns, state.tp, `GPUs, batch ${state.batch}`)),
    point(run.simulated_ns, tp, 'GPUs')], colour(at), {stepped: 'before', pointRadius: 2});
  chart(grid, 'Tensor-parallel degree', 'The replicas that changed. 0 is a dropped one.', {datasets: changed.map(degrees), legend: true, x: scale, y: axis('TP', {min: 0, grace: 1, ticks: {precision: 0}})});
}

function showHistograms({ports}, grid) {
  if (ports[0].fec_histogram.length === 0) return;
  const sum = {name: 'all ports', codewords_uncorrectable: ports.reduce((all, port) => all + port.codewords_uncorrectable, 0),
    fec_histogram: ports[0].fec_histogram.map((count, bin) => ports.reduce((all, port) => all + port.fec_histogram[bin], 0))};
  const shown = ports.length === 2 ? ports : [sum, ...[...ports].sort((one, other) => other.raw_ber - one.raw_ber).slice(0, 2)];
  const labels = [...sum.fec_histogram.keys(), '>t'].map(String);
  const bars = (port, index) => ({label: port.name, backgroundColor: colour(index), base: -0.5,
    data: [...port.fec_histogram, port.codewords_uncorrectable].map((count, bin) => ({x: labels[bin], y: count > 0 ? Math.log10(count) : null, hover: `${port.name}, bin ${labels[bin]}: ${count}`}))});
  chart(grid, 'FEC histograms', ports.length === 2 ? 'As each port received them.' : 'All ports together, and the two with the highest raw BER.', {
    type: 'bar', labels, datasets: shown.map(bars), x: axis('bad symbols in a codeword', {type: 'category', grid: {display: false}}), y: decadeAxis('codewords', {min: -0.5})});
}

function showTopology({ports, links, gpus, switches, spines, scenario}, grid) {
  const placeOf = (name) => {
    const index = Number(name.match(/\d+/)[0]);
    if (switches === 0) return {x: 0.5 - 0.47 * Math.cos(2 * Math.PI * index / gpus), y: 0.5 + 0.5 * Math.sin(2 * Math.PI * index / gpus)};
    if (name.startsWith('gpu')) return {x: (index + 0.5) / gpus, y: 0};
    const inRacks = switches - spines;
    return index < inRacks ? {x: (index + 0.5) / inRacks, y: spines > 0 ? 0.5 : 1} : {x: (index - inRacks + 0.5) / spines, y: 1};
  };
  const portsByName = new Map(ports.map((port) => [port.name, port]));
  const lanesOf = (port) => (spines > 0 && port.name.startsWith('switch') ? scenario.trunk : scenario.phy).lanes;
  const stateOf = (port) => port.state !== 'up' ? port.state : port.lanes < lanesOf(port) ? 'narrowed' : port.retrainings > 0 ? 'up after an outage' : 'up';
  const shades = {down: '#b42318', retraining: '#6b4c9a', narrowed: '#d55e00', 'up after an outage': '#56b4e9', up: links.length > 200 ? '#8a93a022' : '#8a93a088'};
  const wires = Object.entries(shades).map(([state, shade]) => {
    const chosen = links.filter(([from]) => stateOf(portsByName.get(from)) === state);
    const data = chosen.flatMap(([from, to]) => {
      const [one, other] = [from, to].map(placeOf);
      const port = portsByName.get(from);
      const hover = [`${from} to ${to}: ${state}`, `retrainings: ${port.retrainings}, out for ${time(port.outage_ns)}`];
      return [one, {x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, hover}, other, {x: other.x, y: null}];
    });
    return curve(`${state} (${chosen.length})`, data, shade, {borderWidth: state.startsWith('up') && links.length > 50 ? 0.8 : 3});
  });
  const nodes = (label, stem, count, pointStyle) => ({label, pointStyle, backgroundColor: '#1c2430', pointRadius: count > 40 ? 3 : 7,
    data: Array.from({length: count}, (unused, index) => ({...placeOf(stem + index), hover: stem + index}))});
  chart(grid, 'Topology', `Each link's state at the end.${switches > 0 ? ' Switches are above, and GPUs below.' : ''}`, {
    datasets: [nodes('GPUs', 'gpu', gpus, 'circle'), nodes('switches', 'switch', switches, 'rect'), ...wires].filter((set) => set.data.length > 0),
    x: axis('', {display: false, min: 0, max: 1}), y: axis('', {display: false, min: -0.06, max: 1.06})});
}

function showJobTables(workload) {
  if (workload.step_parts_ns) {
    add(document.body, 'h2', '', 'Where the time of a healthy step goes');
    table(document.body, ['part', 'time', 'share'], Object.entries(workload.step_parts_ns).filter(([, part]) => part > 1e-6 * workload.step_ns)
        .map(([name, part]) => [name, time(part), percent(part / workload.step_ns)]));
  }
  const latencies = [['to the first token', workload.ttft_ns], ['between tokens', workload.inter_token_ns]].filter(([, times]) => times);
  if (latencies.length > 0) {
    const columns = ['mean', 'p50', 'p99', 'p999', 'max'];
    add(document.body, 'h2', '', `Latency of ${number(workload.requests)} requests`);
    table(document.body, ['time', ...columns], latencies.map(([name, times]) => [name, ...columns.map((column) => time(times[column]))]));
  }
  if (workload.comparison) {
    const serves = workload.kind === 'inference';
    const ofService = (job) => [isKnown(job.on_target) ? percent(job.on_target) : '-', job.inter_token_ns ? time(job.inter_token_ns.p99) : '-'];
    add(document.body, 'h2', '', 'Policies on the same faults');
    table(document.body, ['policy', 'goodput', 'MFU', 'lost work', 'restarts', 'rollbacks', ...serves ? ['on target', 'p99 between tokens'] : []], workload.comparison.map((job) =>
      [job.policy, percent(job.goodput), percent(job.mfu), time(job.lost_work_ns), job.restarts, job.rollbacks, ...serves ? ofService(job) : []]));
  }
}

function showTables({workload, alerts, checks, ports}) {
  showJobTables(workload);
  if (alerts.length > 0) {
    add(document.body, 'h2', '', 'Health alerts');
    table(document.body, ['at', 'port', 'rule', 'value'], alerts.map((alert) => [time(alert.at_ns), alert.port, alert.rule, number(alert.value)]));
  }
  add(document.body, 'h2', '', 'Details');
  folded(document.body, `Expectations (${checks.length})`, (into) => table(into, ['check', 'verdict', 'detail'], checks.map((check) => [check.name, check.passed ? 'passed' : 'FAILED', check.detail])));
  folded(document.body, 'Ports, by raw BER', (into) => table(into, ['port', 'state', 'lanes', 'raw BER', 'uncorrectable', 'flits replayed', 'retrainings'],
      [...ports].sort((one, other) => other.raw_ber - one.raw_ber).map((port) =>
        [port.name, port.state, port.lanes, number(port.raw_ber), port.codewords_uncorrectable, port.flits_replayed, port.retrainings])));
}

for (const run of result.runs) {
  heading(run.title, run.passed, describeSetup(run));
  if (run.stuck_at) add(document.body, 'p', 'warning', `The watchdog ended the run: ${run.stuck_at}.`);
  for (const note of run.notes) add(document.body, 'p', 'warning', note);
  for (const check of run.checks.filter(({passed}) => !passed)) add(document.body, 'p', 'warning', `${check.name}: ${check.detail}`);
  showHeadlines(run);
  const faults = run.background.absorbed_by === 'masked' ? run.faults : [...run.faults, run.background];
  if (faults.length > 0) showLadder(faults);
  showChains(run.faults);
  const grid = add(document.body, 'div', 'pair');
  showTimelines(run, grid);
  showHistograms(run, grid);
  showTopology(run, grid);
  showTables(run);
  showScenario(run.scenario);
}
finish();
