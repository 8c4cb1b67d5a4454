// Each fault from its start to its repair, above the number of links in each state.

const mostFaultRows = 24;
const outageRow = 24;
const repairStyle = {colour: '#00845f', shape: d3.symbolDiamond, size: 44};
const startStyle = {colour: inks.text, size: 40};
const momentLine = {stroke: '#0b62a4', 'stroke-width': 2};

// `moment` is marked and can be dragged, if there is one. Returns the function that redraws it.
function showOutages(parent, run, history, moment) {
  const started = run.faults
    .map((fault, index) => ({fault, ...run.view.targets[index]}))
    .filter(({fault}) => isKnown(fault.at_ns));
  const faults = started.slice(0, mostFaultRows);
  const states = troubledStates.filter((state) => history.spans[state].length > 0);
  const stateNames = {
    down: 'Links down',
    retraining: 'Links retraining',
    narrowed: 'Links narrowed',
  };
  const names = [
    ...faults.map(
      ({fault, target}) =>
        `${fault.id}: ${target}` +
        (fault.occurrences > 1 ? `, first of ${count(fault.occurrences)}` : ''),
    ),
    ...states.map((state) => stateNames[state]),
  ];

  const drawRows = (sheet, frame) => {
    faults.forEach((row, at) => drawFaultRow(sheet, frame, frame.y(at), row));
    const border = frame.y(faults.length - 0.5);
    sheet.line(frame.left, border, frame.right, border, {});
    states.forEach((state, at) =>
      drawStateRow(sheet, frame, frame.y(faults.length + at), state, history.spans[state]),
    );
    if (!moment) return;
    const x = frame.x(moment.ns);
    sheet.line(x, frame.top - 4, x, frame.bottom + 4, {...momentLine, class: 'moment'});
    sheet.handle(frame, 'ew-resize', (to) =>
      moment.moveTo(roundTimeWithin(frame.x.invert(to - 0.5), frame.x.invert(to + 0.5))),
    );
  };
  return showRunFigure(parent, run, {
    title: 'Faults, repairs and the state of the links',
    draw: (sheet) => {
      drawLegend(sheet, [
        faults.length > 0 && markerEntry('the fault starts', startStyle),
        faults.some((row) => isKnown(row.repaired_ns)) &&
          markerEntry('it ends, or is repaired', repairStyle),
        moment && lineEntry(`the time shown, ${momentText(moment.ns)}`, momentLine),
      ]);
      drawPlot(
        sheet,
        {
          x: timeAxis(run.simulated_ns),
          y: {title: 'Fault and target', names},
          height: outageRow * names.length,
        },
        (frame) => drawRows(sheet, frame),
      );
      if (faults.length < started.length)
        drawNote(sheet, `These are the first ${faults.length} of ${started.length} faults.`);
    },
  });
}

function drawFaultRow(sheet, frame, y, {fault, target, links, repaired_ns: repairedNs}) {
  const start = frame.x(fault.at_ns);
  const end = isKnown(repairedNs) ? Math.min(frame.x(repairedNs), frame.right) : frame.right;
  const isRepaired = isKnown(repairedNs) && frame.x(repairedNs) <= frame.right;
  const {colour} = layers[fault.absorbed_by];
  sheet.box(
    {left: start, right: Math.max(end, start), top: y - 3, bottom: y + 3},
    {fill: colour, opacity: 0.55},
  );
  // The end of a short fault would hide its start.
  if (isRepaired && end - start > 10) drawMarker(sheet, end, y, repairStyle);
  drawMarker(sheet, start, y, startStyle);
  sheet.tipOver({...frame, top: y - outageRow / 2, bottom: y + outageRow / 2}, [
    fault.id,
    `Target: ${target}, ${counted(links.length, 'link')}`,
    `Starts at ${time(fault.at_ns, 4)}`,
    isRepaired ? `Ends at ${time(repairedNs, 4)}` : 'Not repaired within the run',
    fault.occurrences > 1 && `It occurs ${count(fault.occurrences)} times`,
  ]);
}

function drawStateRow(sheet, frame, y, state, spans) {
  const {label, colour} = linkStates[state];
  let drawnTo = -Infinity;
  for (const {fromNs, toNs, links} of spans) {
    const left = frame.x(fromNs);
    const box = {left, right: Math.max(frame.x(toNs), left + 2), top: y - 8, bottom: y + 8};
    if (box.right < drawnTo + 0.5) continue;
    drawnTo = box.right;
    sheet.box(box, {
      fill: colour,
      stroke: box.right - left > 6 ? '#fff' : null,
      class: `span ${state}`,
    });
    if (textWidth(count(links)) + 6 < box.right - left) {
      sheet.text(count(links), left + 4, y, {
        colour: state === 'narrowed' ? inks.text : '#fff',
        role: 'value',
      });
    }
    sheet.tipOver(grown(box, 2), [
      `${counted(links, 'link')} ${label}`,
      `From ${time(fromNs, 4)}, for ${time(toNs - fromNs)}`,
    ]);
  }
}
