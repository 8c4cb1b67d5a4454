// Each fault at the highest layer that acted on it.

const mostFaultsClimbing = 40;

// Shows a long list of faults a part at a time. `fill` gets their indexes.
function showInParts(parent, indexes, most, fill) {
  const starts = d3.range(0, indexes.length, most);
  const nameOf = (start) =>
    `${start + 1} to ${Math.min(start + most, indexes.length)} of ${indexes.length}`;
  showOneOf(parent, 'Faults', starts.map(nameOf), 0, (into, part) =>
    fill(into, indexes.slice(starts[part], starts[part] + most)),
  );
}

function faultTip(run, fault) {
  const learnedNs = run.view.learned_after_ns[run.faults.indexOf(fault)];
  const after = (words, ns) => isKnown(ns) && `${words} after ${time(ns)}`;
  return [
    fault.id,
    `${layers[fault.absorbed_by].name}, by ${fault.via.replaceAll('_', ' ')}`,
    after('Detected', fault.detected_after_ns),
    after('That layer learned of it', learnedNs),
    after('Recovered', fault.recovered_after_ns),
  ];
}

function showLadder(parent, run) {
  const faults = [
    ...run.faults,
    ...(run.background.absorbed_by === 'masked' ? [] : [run.background]),
  ];
  if (faults.length === 0) return;
  // The outcomes beyond the last layer are shown only if some fault has them.
  const rungs = Object.keys(layers).filter(
    (layer, at, all) =>
      at <= all.indexOf('checkpoint') || faults.some((fault) => fault.absorbed_by === layer),
  );
  showInParts(parent, faults, mostFaultsClimbing, (into, shown) =>
    showRunFigure(into, run, {
      title: 'Which layer absorbed each fault',
      draw: (sheet) => drawLadder(sheet, run, shown, rungs),
    }),
  );
}

function drawLadder(sheet, run, faults, rungs) {
  const isTimed =
    faults.length <= sheet.width / 100 && faults.some((fault) => isKnown(fault.recovered_after_ns));
  if (isTimed) drawNote(sheet, 'Above each fault is the time that its recovery took.');
  sheet.y += 8;
  const x = {title: 'Fault', names: faults.map((fault) => fault.id)};
  const names = rungs.map((layer) => layers[layer].name);
  const y = {title: 'Highest layer that acted', names, isUpward: true};
  drawPlot(sheet, {x, y, height: 29 * rungs.length}, (frame) =>
    faults.forEach((fault, at) => {
      const rung = rungs.indexOf(fault.absorbed_by);
      drawClimb(sheet, frame, at, rung, fault, faultTip(run, fault));
      if (!isTimed || !isKnown(fault.recovered_after_ns)) return;
      sheet.text(time(fault.recovered_after_ns), frame.x(at), frame.y(rung) - 17, {
        anchor: 'middle',
        role: 'value',
      });
    }),
  );
}

function drawClimb(sheet, frame, column, rung, fault, tip) {
  const [x, y] = [frame.x(column), frame.y(rung)];
  const band = frame.x(1) - frame.x(0);
  const {colour} = layers[fault.absorbed_by];
  const radius = Math.min(8, band / 2 - 1);
  sheet.line(x, frame.bottom, x, y, {stroke: colour, 'stroke-width': radius / 2});
  drawMarker(sheet, x, y, {colour, size: Math.PI * radius ** 2});
  sheet.tipOver({...frame, left: x - band / 2, right: x + band / 2}, tip);
}
