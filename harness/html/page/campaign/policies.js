// The bar charts of a campaign, with a panel for each policy.

const meanText = (figure, unit) => withUnit(number(figure.value, digitsKnown(figure, 3)), unit);

// A row is {name, of(policy)}, which gives a figure or null.
function showPolicyBars(parent, policies, {title: name, note, rows, yTitle, x, unit}) {
  if (rows.length === 0) return;
  const barOf = (policy, means, row) => {
    const figure = row.of(means);
    return (
      figure && {
        figure,
        colour: row.colour,
        text: isBound(figure) ? figureText(figure, {digits: 2}) : meanText(figure, unit),
        tip: [`${policy}: ${row.name}`, figureText(figure, {unit, digits: 4})],
      }
    );
  };
  const panels = policies.map(([policy, means]) => ({
    title: `${policy}: goodput ${goodputText(means)}`,
    bars: rows.map((row) => barOf(policy, means, row)),
  }));
  const highs = panels.flatMap(({bars}) => bars.map((bar) => bar?.figure.high ?? 0));
  const range = x.isLog
    ? logRange([1, ...highs.filter((high) => high >= 0.01)])
    : {min: 0, max: d3.max(highs) || 1};
  showFigure(parent, {
    title: name,
    draw: (sheet) => {
      drawNote(sheet, `${note} Whiskers are 95% intervals over seeds.`);
      drawBars(sheet, {names: rows.map((row) => row.name), yTitle, x: {...x, ...range}, panels});
    },
  });
}

const goodputOf = (means) => meanOf(means, (one) => one.goodput, 100);
const goodputText = (means) => `${(100 * means.goodput).toFixed(1)}%`;

function showLosses(parent, policies) {
  const share = (name, field) => ({name, of: (means) => meanOf(means, (one) => one[field], 100)});
  showPolicyBars(parent, policies, {
    title: 'What each policy loses',
    yTitle: 'Loss',
    x: {title: 'Share (%)'},
    unit: '%',
    note: 'Throughput loss is a share of the time spent running, and the others of all the time.',
    rows: [
      share('Throughput loss', 'throughput_loss'),
      share('Restarting', 'restart_fraction'),
      share('Work redone', 'rework_fraction'),
      share('Saving checkpoints', 'checkpoint_fraction'),
    ],
  });
}

// The members of a group of figures that are not 0 for every policy.
function membersOf(policies, group) {
  return Object.keys(policies[0][1][group] ?? {}).filter((key) =>
    policies.some(([, means]) => means[group][key] > 0),
  );
}

function showCauses(parent, policies) {
  const most = d3.max(policies, ([, means]) => d3.max(Object.values(means.gpu_hours_lost)));
  const [size, word] =
    most >= 1e6 ? [1e6, ' (millions)'] : most >= 1e4 ? [1e3, ' (thousands)'] : [1, ''];
  showPolicyBars(parent, policies, {
    title: 'GPU-hours lost to each cause',
    yTitle: 'Cause',
    x: {title: `GPU-hours${word}`, format: (hours) => exactly(hours / size)},
    note: 'A cause is charged with the restarts and the work redone that it brings.',
    rows: membersOf(policies, 'gpu_hours_lost').map((cause) => ({
      name: cause,
      of: (means) => meanOf(means, (one) => one.gpu_hours_lost[cause]),
    })),
  });
}

function showFaultsAbsorbed(parent, policies) {
  const rowOf = (layer) => ({
    ...layers[layer],
    of(means) {
      const mean = meanOf(means, (one) => one.faults_absorbed[layer]);
      return layer === 'escaped' ? {...mean, basis: 'upper_bound'} : mean;
    },
  });
  showPolicyBars(parent, policies, {
    title: 'Faults absorbed by each layer',
    yTitle: 'Layer',
    x: {title: 'Faults', isLog: true},
    note: 'Noise is counted in corrected codewords, replays and retrainings.',
    rows: membersOf(policies, 'faults_absorbed').map(rowOf),
  });
}

// The monitor can be switched off too, though it is no layer.
const switchedOffName = (name) => layers[name]?.name ?? capitalized(name);

function showLayerWorth(parent, policies) {
  const switchedOff = Object.keys(policies[0][1].goodput_without ?? {});
  if (switchedOff.length === 0) return;
  const panels = policies.map(([policy, means]) => ({
    title: `${policy}: baseline ${goodputText(means)}`,
    baseline: goodputOf(means).value,
    bars: switchedOff.map((layer) => worthBar(policy, means, layer)),
  }));
  const most = d3.max(panels, ({bars}) => d3.max(bars, ({figure}) => figure?.high));
  const gains = panels.some(({bars}) => bars.some(({change}) => change >= 0.05));
  showFigure(parent, {
    title: 'What each layer is worth',
    draw: (sheet) => {
      drawNote(
        sheet,
        'Each bar runs from the baseline to the goodput with that one layer switched ' +
          'off. Its number is the change, in percentage points.' +
          (!gains
            ? ''
            : ' Goodput rises ' +
              'where a layer costs more than it saves here: ' +
              'FEC its parity, checkpoints their time.'),
      );
      drawLegend(sheet, [lineEntry('baseline, with every layer on', baselineLine)]);
      drawBars(sheet, {
        names: switchedOff.map(switchedOffName),
        yTitle: 'Layer switched off',
        panels,
        x: {title: 'Goodput (%)', min: 0, max: Math.max(most ?? 0, 100)},
      });
    },
  });
}

function worthBar(policy, means, layer) {
  const heading = `${policy}, with this layer off: ${switchedOffName(layer)}`;
  const figure = meanOf(means, (one) => one.goodput_without[layer], 100);
  if (!figure) return {text: '?', tip: [heading, 'There would be too many failures to follow.']};
  const change = figure.value - goodputOf(means).value;
  const size = Math.abs(change).toFixed(1);
  return {
    figure,
    change,
    colour: change < 0 ? '#d9793a' : '#4fb394',
    text: size === '0.0' ? size : `${change < 0 ? '−' : '+'}${size}`,
    tip: [
      heading,
      `Goodput: ${figureText(figure, {unit: '%', digits: 4})}`,
      `With every layer on: ${goodputText(means)}`,
    ],
  };
}
