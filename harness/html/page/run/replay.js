// A ladder diagram of the flits, ACKs and NAKs between two ports. Time runs down the page.

const arrowStyles = {
  flits: {label: 'flits', colour: '#566070', dash: null},
  replay: {label: 'flits sent again', colour: '#0072b2', dash: null, width: 2.6},
  ack: {label: 'ACK', colour: '#00845f', dash: '2 3'},
  nak: {label: 'NAK', colour: '#d55e00', dash: '7 4', width: 2},
};

// ACKs ride on nearly every flit, so bands for them would only cloud the picture.
const hasBand = ({kind, count: flits}) => flits > 1 && (kind === 'flits' || kind === 'replay');
const nsText = (ns) => withUnit(exactly(Math.round(ns * 10) / 10), 'ns');

// What is written beside the two ports, in the order of time. Of the notes of one moment, a cause
// comes before its effect: what arrived, what the port made of it, and what it sent.
function replayNotes({arrows, marks}) {
  const heads = arrows.map((arrow) => ({
    end: 1 - arrow.from,
    ns: arrow.arrived_ns,
    text: arrow.outcome,
    colour: arrow.fate === 'arrived' ? inks.muted : inks.alarm,
  }));
  const events = marks.map(({end, at_ns: ns, text}) => ({end, ns, text, isMark: true}));
  const tails = arrows.map((arrow) => ({
    end: arrow.from,
    ns: arrow.sent_ns,
    text: arrow.label,
    colour: arrowStyles[arrow.kind].colour,
  }));
  return {
    heads,
    tails,
    notes: [...heads, ...events, ...tails].sort((one, other) => one.ns - other.ns),
  };
}

// Waits can be a thousand times as long as a flit, so time is stretched to give each note a line,
// and squeezed where nothing happens. Order is kept. Sets each note's `y`.
function stretchTime(notes, times, top) {
  const byTime = groupBy(notes, ({ns}) => ns);
  const stops = [...new Set([...times, ...byTime.keys()])].sort(d3.ascending);
  const pace = 400 / (stops.at(-1) - stops[0] || 1);
  const free = [top, top];
  const places = new Map();
  let y = top;
  stops.forEach((ns, at) => {
    const here = byTime.get(ns) ?? [];
    if (at > 0) y += clamp(pace * (ns - stops[at - 1]), 3, 44);
    for (const note of here) {
      note.y = Math.max(y, free[note.end]);
      free[note.end] = note.y + Math.max(note.lines.length, 1) * lineHeight;
    }
    y = Math.max(y, ...here.map((note) => note.y));
    places.set(ns, y);
  });
  return {yOf: (ns) => places.get(ns), bottom: Math.max(y + 8, ...free)};
}

function showReplay(parent, run, fault, replay) {
  showRunFigure(parent, run, {
    title: `Flits, ACKs and NAKs around '${fault}'`,
    draw: (sheet) => drawReplay(sheet, replay),
  });
}

const crossEntry = (label) => ({label, width: 12, draw: drawCross});

function drawCross(sheet, x, y) {
  sheet.shape('path', {
    d: `M${x - 5},${y - 5}l10,10m0,-10l-10,10`,
    stroke: inks.alarm,
    'stroke-width': 2.2,
    class: 'cross',
  });
}

const arrowStroke = ({colour, dash, width = 1.4}) => ({
  stroke: colour,
  'stroke-dasharray': dash,
  'stroke-width': width,
});

function drawReplay(sheet, replay) {
  const {arrows, since} = replay;
  drawNote(
    sheet,
    `Times are since ${since}. ` +
      'An arrow is the first of a run, and a band holds the flits that follow it.',
  );
  drawLegend(sheet, [
    ...Object.entries(arrowStyles).map(
      ([kind, style]) =>
        arrows.some((arrow) => arrow.kind === kind) && lineEntry(style.label, arrowStroke(style)),
    ),
    arrows.some(({fate}) => fate === 'damaged') && crossEntry('damaged on the way'),
  ]);
  const {heads, tails, notes} = replayNotes(replay);
  const timeRoom = widestOf(notes.map(({ns}) => nsText(ns))) + 18;
  const left = sheet.left + lineHeight + 6;
  const side = clamp(
    timeRoom + widestOf(notes.map(({text}) => text)) + 8,
    120,
    0.37 * (sheet.right - left),
  );
  const lines = [left + side, sheet.right - side];
  for (const note of notes) note.lines = wrapped(note.text, side - timeRoom - 4);

  const top = sheet.y + 44;
  const lasts = arrows
    .filter(hasBand)
    .flatMap((arrow) => [arrow.last_sent_ns, arrow.last_arrived_ns]);
  const {yOf, bottom} = stretchTime(notes, lasts, top);
  sheet.y = drawLifelines(sheet, replay, lines, top, bottom) + 6;
  const endsOf = (at) => [tails[at], heads[at]].map((note) => [lines[note.end], note.y]);
  arrows.forEach((arrow, at) => drawBand(sheet, arrow, endsOf(at), yOf));
  arrows.forEach((arrow, at) => drawArrow(sheet, arrow, endsOf(at)));
  for (const note of notes) drawReplayNote(sheet, note, lines[note.end], timeRoom);
  if (replay.is_cut) drawNote(sheet, 'The drawing ends here, before the recovery does.');
}

// Returns their bottom.
function drawLifelines(sheet, {ports}, lines, top, lastY) {
  const yTitle = 'Time, not to scale';
  const bottom = Math.max(lastY, top + textWidth(yTitle));
  sheet.text(yTitle, sheet.left + lineHeight / 2, (top + bottom) / 2, {
    anchor: 'middle',
    isUpright: true,
    role: 'y-title',
  });
  lines.forEach((x, at) => {
    sheet.text(ports[at], x, top - 26, {anchor: 'middle', isBold: true, size: 13, role: 'x-title'});
    sheet.line(x, top - 14, x, bottom, {stroke: inks.text, 'stroke-width': 2});
  });
  return bottom;
}

function drawBand(sheet, arrow, [tail, head], yOf) {
  if (!hasBand(arrow)) return;
  const corners = [
    tail,
    head,
    [head[0], yOf(arrow.last_arrived_ns)],
    [tail[0], yOf(arrow.last_sent_ns)],
  ];
  sheet.shape('polygon', {
    points: corners.join(' '),
    opacity: 0.12,
    fill: arrow.fate === 'damaged' ? inks.alarm : arrowStyles[arrow.kind].colour,
  });
}

function drawArrow(sheet, arrow, [tail, head]) {
  const style = arrowStyles[arrow.kind];
  const along = d3.interpolateArray(tail, head);
  sheet.line(...tail, ...head, {...arrowStroke(style), class: `arrow ${arrow.kind}`});
  const degrees = (Math.atan2(head[1] - tail[1], head[0] - tail[0]) * 180) / Math.PI;
  sheet.shape('path', {
    d: 'M0,0l-10,-4v8z',
    fill: style.colour,
    transform: `translate(${head}) rotate(${degrees})`,
  });
  if (arrow.fate === 'damaged') drawCross(sheet, ...along(0.8));
  const tip = [
    capitalized(arrow.label),
    arrow.count > 1 && `A run of ${count(arrow.count)}`,
    `Sent at ${nsText(arrow.sent_ns)}`,
    `At ${nsText(arrow.arrived_ns)}: ${arrow.outcome}`,
  ];
  for (const share of d3.range(0.02, 1, 0.04)) sheet.tipAt(...along(share), tip);
}

function drawReplayNote(sheet, {end, ns, y, lines, colour, isMark}, x, timeRoom) {
  const [outwards, anchor] = end === 0 ? [-1, 'end'] : [1, 'start'];
  if (isMark) drawMarker(sheet, x, y, {colour: inks.text, shape: d3.symbolDiamond});
  sheet.text(nsText(ns), x + 9 * outwards, y, {
    anchor,
    colour: inks.muted,
    size: 11,
    role: 'y-tick',
  });
  lines.forEach((line, at) =>
    sheet.text(line, x + timeRoom * outwards, y + at * lineHeight, {anchor, colour, role: 'label'}),
  );
}
