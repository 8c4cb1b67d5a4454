const mainFigures = [['goodput', 'goodput', true], ['mfu', 'MFU', true], ['throughput_loss', 'throughput loss', true], ['restart_fraction', 'time restarting', true],
  ['rework_fraction', 'work redone', true], ['checkpoint_fraction', 'time saving', true], ['interruptions', 'interruptions', false],
  ['mean_hours_between_interruptions', 'hours between', false]];

function meanText(value, interval, isShare) {
  const show = isShare ? percent : number;
  return show(value) + (interval && show(interval.low) !== show(interval.high) ? ` (${show(interval.low)} to ${show(interval.high)})` : '');
}

const mainCells = (policy) => mainFigures.map(([field, , isShare]) => meanText(policy[field], policy.intervals[field], isShare));

function mark(x, name, value, interval, isShare, height = (given) => isShare ? 100 * given : given) {
  return {x, y: isKnown(value) ? height(value) : null, ...(interval ? {low: height(interval.low), high: height(interval.high)} : {}),
    hover: [name, meanText(value, interval, isShare)]};
}

const bars = (label, data, shade, more = {}) => ({label, data, backgroundColor: shade, borderColor: '#1c2430', ...more});

function showTime(parent, policies) {
  const parts = [['work kept', (one) => one.goodput, '#009e73'],
    ['lost while running', (one) => Math.max(1 - one.goodput - one.restart_fraction - one.rework_fraction - one.checkpoint_fraction, 0), '#d55e00'],
    ['restarting', (one) => one.restart_fraction, '#e69f00'], ['work redone', (one) => one.rework_fraction, '#6b4c9a'],
    ['saving checkpoints', (one) => one.checkpoint_fraction, '#8a93a0']];
  chart(parent, 'What each policy loses', 'The rest of the time is goodput.', {
    type: 'bar', labels: policies.map(([name]) => name), x: axis('', {type: 'category', stacked: true}), y: axis('% of the time', {stacked: true}),
    datasets: parts.slice(1).map(([label, read, shade]) => bars(label, policies.map(([name, one]) => mark(name, label, read(one), null, true)), shade)),
  });
}

function showGroup(parent, policies, group, name, note, y, {isShare = false, height, more} = {}) {
  const labels = Object.keys(policies[0][1][group] ?? {}).filter((key) => isShare || policies.some(([, one]) => one[group][key] >= 0.1));
  if (labels.length === 0) return;
  const datasets = policies.map(([policy, one], index) => bars(policy,
      labels.map((key) => mark(key, `${policy}, ${key}`, one[group][key], one.intervals[group][key], isShare, height)), colour(index), more));
  chart(parent, name, note, {type: 'bar', labels, datasets, x: axis('', {type: 'category'}), y});
}

const monitorFigures = [['alerts', 'alerts'], ['false_alarms', 'false alarms'], ['failures_avoided', 'failures avoided'], ['failures_missed', 'failures missed'],
  ['gpu_hours_saved', 'GPU-hours saved'], ['gpu_hours_wasted', 'GPU-hours wasted on false alarms'], ['gpu_hours_net', 'GPU-hours gained in all']];

function showUpkeep(policies) {
  const row = (name, read) => [name, ...policies.map(([, one]) => meanText(read(one), read(one.intervals), false))];
  const [, first] = policies[0];
  const rows = first.monitoring ? monitorFigures.map(([field, name]) => row(name, (one) => one.monitoring[field])) : [];
  if ('repair_wait_hours' in first) rows.push(row('hours a repair waits', (one) => one.repair_wait_hours));
  if (rows.length > 0) table(document.body, ['upkeep', ...policies.map(([name]) => name)], rows);
}

function showOne({cluster, policies: byName}) {
  const policies = Object.entries(byName);
  tiles(document.body, [['GPUs', cluster.gpus.toLocaleString('en')], ['domains', number(cluster.domains)], ['replicas', `${cluster.dp} of ${cluster.pp} × ${cluster.tp}`],
    ['days', number(cluster.days)], ['seeds', number(cluster.seeds)], ['GPUs failed', percent(policies[0][1].failed_fraction)], ['healthy step', time(1e9 * cluster.healthy_step_s)],
    cluster.worst_link_share < 0.999 && ['rate of the worst link', percent(cluster.worst_link_share)]]);
  table(document.body, ['', ...policies.map(([name]) => name)], mainFigures.map(([, name], at) => [name, ...policies.map(([, one]) => mainCells(one)[at])]));
  showUpkeep(policies);
  const grid = add(document.body, 'div', 'pair');
  showTime(grid, policies);
  showGroup(grid, policies, 'gpu_hours_lost', 'GPU-hours lost to each cause', 'With the restarts and the work redone that it brings.', axis('GPU-hours'));
  showGroup(grid, policies, 'faults_absorbed', 'Faults absorbed by each layer', 'Noise is counted in codewords, replays and retrainings. Escapes are an upper bound.',
      decadeAxis('faults', {min: -1}), {height: (count) => Math.log10(Math.max(count, 0.1)), more: {base: -1}});
  showGroup(grid, policies, 'goodput_without', 'Goodput with one layer switched off', 'The lower the bar, the more that layer is worth.', axis('%', {min: 0}), {isShare: true});
}

function showSweep(points) {
  const text = (value) => typeof value === 'object' ? JSON.stringify(value) : String(value);
  const keys = Object.keys(points[0].params);
  const across = keys[keys.length - 1];
  const isNumeric = points.every(({params}) => typeof params[across] === 'number');
  const labels = isNumeric ? undefined : [...new Set(points.map(({params}) => text(params[across])))];
  const grid = add(document.body, 'div', 'pair');
  for (const [field, name, isShare] of mainFigures.filter(([known]) => !['mfu', 'interruptions'].includes(known))) {
    const curves = new Map();
    for (const {params, policies} of points) {
      for (const [policy, one] of Object.entries(policies)) {
        const label = [policy, ...keys.slice(0, -1).map((key) => text(params[key]))].join(', ');
        if (!curves.has(label)) curves.set(label, []);
        curves.get(label).push(mark(isNumeric ? params[across] : text(params[across]), label, one[field], one.intervals[field], isShare));
      }
    }
    chart(grid, name[0].toUpperCase() + name.slice(1), '', {labels, x: axis(across, isNumeric ? {} : {type: 'category', offset: true}), y: axis(isShare ? '%' : ''), legend: true,
      datasets: [...curves].slice(0, 16).map(([label, data], index) => curve(label, isNumeric ? data.sort((one, other) => one.x - other.x) : data, colour(index), {pointRadius: 2.5}))});
  }
  folded(document.body, 'Every point', (into) => table(into, [...keys, 'policy', ...mainFigures.map(([, name]) => name)], points.flatMap(({params, policies}) =>
    Object.entries(policies).map(([policy, one]) => [...keys.map((key) => text(params[key])), policy, ...mainCells(one)]))));
}

heading(title, result.complete ? undefined : false, (result.complete ? '' : 'The campaign was interrupted. ') +
    'Means over seeds, with 95% intervals. Throughput loss is while running, so it leaves out restarts and checkpoints.');
if (result.policies) showOne(result);
if (result.points?.length > 0) showSweep(result.points);
showScenario(result.scenario);
finish();
