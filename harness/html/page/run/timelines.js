// Throughput, buffers and degrees over the time of a run.

const mostFaultsMarked = 30;
const mostReplicasDrawn = 8;
const faultLine = {stroke: inks.frame, 'stroke-dasharray': '2 3'};

// A series is {label, points: [[ns, value]]}.
function showTimeline(parent, run, {title: name, note, quantity, series, curve}) {
  const faults = run.faults.filter((fault) => isKnown(fault.at_ns));
  const marked = faults.length <= mostFaultsMarked ? faults : [];
  const most = d3.max(series, ({points}) => d3.max(points, ([, value]) => value));
  const y = {
    title: axisTitle(quantity),
    min: 0,
    max: 1.08 * (most || 1),
    isWhole: quantity.isWhole,
  };
  const drawSeries = (sheet, frame, {label, points}, index) => {
    const places = points.map(([ns, value]) => [frame.x(ns), frame.y(value)]);
    drawLine(sheet, frame, places, {...styleOf(index), width: 1.5, curve});
    points.forEach(([ns, value], at) =>
      sheet.tipAt(...places[at], () => [
        label ?? quantity.name,
        `${withUnit(number(value), quantity.unit)} at ${time(ns, 4)}`,
      ]),
    );
  };
  showRunFigure(parent, run, {
    title: name,
    draw: (sheet) => {
      drawNote(sheet, note);
      drawLegend(sheet, [
        ...series.map(({label}, index) => label && lineEntry(label, strokeOf(styleOf(index)))),
        marked.length > 0 && lineEntry('a fault starts', faultLine),
      ]);
      drawPlot(sheet, {x: timeAxis(run.simulated_ns), y, height: 220}, (frame) => {
        for (const fault of marked) {
          const x = frame.x(fault.at_ns);
          sheet.line(x, frame.top, x, frame.bottom, faultLine, frame.layer);
          sheet.tipOver({...frame, left: x - 4, right: x + 4}, [
            fault.id,
            `At ${time(fault.at_ns, 4)}`,
          ]);
        }
        series.forEach((one, index) => drawSeries(sheet, frame, one, index));
      });
    },
  });
}

function showThroughput(parent, run) {
  const rates = d3
    .pairs(run.timeline ?? [])
    .filter(([[from], [to]]) => to > from)
    .map(([[from, before], [to, flits]]) => [
      to,
      ((flits - before) * run.payload_bytes) / (to - from),
    ]);
  if (rates.length === 0) return;
  showTimeline(parent, run, {
    title: 'Throughput',
    note: 'The payload delivered, over all GPUs.',
    quantity: {name: 'Throughput', unit: 'GB/s'},
    series: [{points: rates}],
  });
}

function showBuffers(parent, run) {
  if (!(run.timeline?.length > 1) || run.scenario.fidelity === 'flow') return;
  const fill = (label, column) => ({
    label,
    points: run.timeline.map((moment) => [moment[0], moment[column]]),
  });
  const peak = d3.max(run.ports, (port) => port.peak_replay_flits);
  showTimeline(parent, run, {
    title: 'Buffer use',
    quantity: {name: 'Fill', unit: 'flits', isWhole: true},
    note: `The fullest port at each sample. The highest fill of a replay buffer was ${peak}.`,
    series: [fill('replay buffer', 2), fill('receive buffers', 3)],
  });
}

function showDegrees(parent, run) {
  const changed = (run.workload.replicas ?? [])
    .map((replica, index) => ({...replica, index}))
    .filter(({history}) => history.length > 1);
  if (changed.length === 0) return;
  const which =
    changed.length > mostReplicasDrawn
      ? `The first ${mostReplicasDrawn} of the ${changed.length} replicas`
      : 'The replicas';
  showTimeline(parent, run, {
    title: 'Tensor-parallel degree',
    note: `${which} that changed. A dropped one is at 0.`,
    quantity: {name: 'Degree', unit: 'GPUs', isWhole: true},
    curve: d3.curveStepAfter,
    series: changed
      .slice(0, mostReplicasDrawn)
      .map(({history, tp, index}) => ({
        label: `replica ${index}`,
        points: [...history.map((state) => [state.at_ns, state.tp]), [run.simulated_ns, tp]],
      })),
  });
}
