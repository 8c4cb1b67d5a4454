// What each layer did about each fault, and when.

const mostChains = 8;
const chainRow = 17;

const eventsByLayer = {
  fec: [
    'inner_corrected',
    'inner_failed',
    'corrected',
    'uncorrectable',
    'miscorrected',
    'overshadowed',
  ],
  arq: [
    'discarded',
    'nak',
    'timeout',
    'replay',
    'redelivered',
    'ack_restored',
    'credit_restored',
    'retry_limit',
    'flushed',
  ],
  link: [
    'bad_block_limit',
    'credit_timeout',
    'retraining',
    'training_failed',
    'link_down',
    'link_up',
  ],
  fabric: [
    'alert',
    'contained',
    'held_down',
    'restored',
    'drained',
    'rerouted',
    'pulled',
    'nic_stall',
    'nic_failover',
  ],
  tp: ['job_timeout', 'gpu_lost', 'gpu_repaired', 'reconfiguring', 'resumed'],
  checkpoint: ['rolled_back'],
  escaped: ['passed_crc', 'given_up', 'lost', 'duplicated', 'reordered', 'corrupted'],
};
const chainLayerNames = {tp: 'Job', escaped: 'Damage'};

// The ledger names the first two places of each kind of event, and sums the rest as "elsewhere".
// This joins those that happened at one time, and says which links the rest are.
function eventsOf(run, index) {
  const fault = run.faults[index];
  const {target, links} = run.view.targets[index];
  const rest =
    links.length > 1
      ? `other ports (the fault hits ${links.length} links of ${target})`
      : 'other ports';
  return [...groupBy(fault.events, (event) => `${event.kind} ${event.at_ns}`).values()].map(
    (same) => ({
      kind: same[0].kind,
      afterNs: same[0].at_ns - fault.at_ns,
      text: [...new Set(same.map(({text}) => text))].join('; '),
      where: same.map(({place}) => (place === 'elsewhere' ? rest : place)).join(', '),
      count: d3.sum(same, (event) => event.count),
    }),
  );
}

// One row for each layer that saw an event of the fault.
function chainRows(run, index) {
  const events = eventsOf(run, index);
  return Object.entries(eventsByLayer)
    .map(([layer, kinds]) => ({
      index,
      layer,
      events: events.filter(({kind}) => kinds.includes(kind)),
    }))
    .filter((row) => row.events.length > 0);
}

function showChains(parent, run) {
  const told = d3.range(run.faults.length).filter((index) => chainRows(run, index).length > 0);
  if (told.length === 0) return;
  showInParts(parent, told, mostChains, (into, indexes) => {
    const chains = indexes.map((index) => chainRows(run, index));
    showRunFigure(into, run, {
      title: 'When each layer acted',
      draw: (sheet) => drawChains(sheet, run, chains),
    });
  });
}

const chainStyle = (layer) => ({
  colour: layers[layer].colour,
  shape: markerShapes[Object.keys(eventsByLayer).indexOf(layer)],
  size: 50,
});

function drawChains(sheet, run, chains) {
  const rows = chains.flat();
  const range = logRange(
    rows.flatMap(({events}) => events.map(({afterNs}) => Math.max(afterNs, 1))),
  );
  const hasInstant = rows.some(({events}) => events.some(({afterNs}) => afterNs < 1));
  const format = (ns) => (ns < 1e9 ? time(ns) : withUnit(exactly(ns / 1e9), 's'));
  drawNote(
    sheet,
    'The first event of each kind. Events too close to tell apart share a marker, ' +
      'with their number beside it.' +
      (hasInstant ? ' Those of the first nanosecond are at 1 ns.' : ''),
  );
  drawLegend(
    sheet,
    Object.keys(eventsByLayer).map(
      (layer) =>
        rows.some((row) => row.layer === layer) &&
        markerEntry(chainLayerNames[layer] ?? layers[layer].name, chainStyle(layer)),
    ),
  );
  // Layers rise within a fault, as they do on the ladder.
  const ordered = chains.flatMap((chain) => [...chain].reverse());
  const isFirst = (row, at) => at === 0 || ordered[at - 1].index !== row.index;
  const names = ordered.map((row, at) => (isFirst(row, at) ? run.faults[row.index].id : ''));
  drawPlot(
    sheet,
    {
      x: {title: 'Time since the fault started', ...range, format, endRoom: 14},
      y: {title: 'Fault', names},
      height: chainRow * ordered.length,
    },
    (frame) =>
      ordered.forEach((row, at) => {
        const top = frame.y(at - 0.5);
        if (isFirst(row, at)) sheet.line(frame.left, top, frame.right, top, {stroke: '#c5ccd6'});
        drawChainRow(sheet, frame, frame.y(at), run.faults[row.index], row);
      }),
  );
}

function drawChainRow(sheet, frame, y, fault, {layer, events}) {
  const clusters = [];
  for (const event of [...events].sort((one, other) => one.afterNs - other.afterNs)) {
    const x = frame.x(Math.max(event.afterNs, 1));
    const last = clusters.at(-1);
    if (last && x - last.x < (last.events.length > 1 ? 28 : 14)) last.events.push(event);
    else clusters.push({x, events: [event]});
  }
  const style = chainStyle(layer);
  sheet.line(clusters[0].x, y, clusters.at(-1).x, y, {stroke: style.colour, opacity: 0.3});
  for (const {x, events: together} of clusters) {
    drawMarker(sheet, x, y, style);
    if (together.length > 1) {
      const text = `${together.length}`;
      sheet.box(
        {left: x + 7, right: x + 9 + textWidth(text), top: y - 2, bottom: y + 2},
        {fill: '#fff'},
      );
      sheet.text(text, x + 8, y, {size: 11, colour: style.colour, role: 'value'});
    }
    sheet.tipAt(x, y, [
      fault.id,
      ...together.map((event) => `After ${time(event.afterNs)}: ${event.text}, at ${event.where}`),
    ]);
  }
}
