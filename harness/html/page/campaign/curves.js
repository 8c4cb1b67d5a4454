// A swept campaign: a curve for each policy.

// [name, unit, how to read it from a policy]
const campaignFields = [
  ['Goodput', '%', (one) => one.goodput],
  ['MFU', '%', (one) => one.mfu],
  ['Throughput lost while running', '%', (one) => one.throughput_loss],
  ['Time spent restarting', '%', (one) => one.restart_fraction],
  ['Work redone', '%', (one) => one.rework_fraction],
  ['Time spent on checkpoints', '%', (one) => one.checkpoint_fraction],
  ['Mean time between interruptions', 'h', (one) => one.mean_hours_between_interruptions],
  ['Net gain from the monitor', 'GPU-hours', (one) => one.monitoring?.gpu_hours_net],
  ['False alarms', '', (one) => one.monitoring?.false_alarms],
  ['Wait for a repair', 'h', (one) => one.repair_wait_hours],
];

function showCampaignCurves(page) {
  const points = result.points.flatMap(({params, policies}) =>
    Object.entries(policies).map(([policy, means]) => ({params: {...params, policy}, means})),
  );
  const names = [...new Set(points.map(({params}) => params.policy))];
  const policyKey = {
    path: 'policy',
    title: 'policy',
    values: names.map((name) => ({param: name, text: name, number: null})),
  };
  const arrangement = new Arrangement([...view.keys, policyKey], points);
  const quantities = campaignFields.map(([name, unit, read]) => ({
    ...amountNamed(name, unit),
    of: ({means}) => meanOf(means, read, unit === '%' ? 100 : 1),
  }));
  showArranged(page, arrangement, (into) => showCurveCharts(into, arrangement, quantities));
}
