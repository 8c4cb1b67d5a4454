// Markers, curves, intervals and bounds. Curves differ in dashes and markers as well as in colour,
// so they can be told apart in grey.

const palette = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#a8467f',
  '#b07400',
  '#3d9bd1',
  '#6b4c9a',
  '#444444',
];
const dashes = [null, '7 4', '2 3', '10 3 2 3', '14 4', '4 4'];
const markerShapes = [
  d3.symbolCircle,
  d3.symbolSquare,
  d3.symbolTriangle,
  d3.symbolDiamond,
  d3.symbolCross,
  d3.symbolStar,
  d3.symbolWye,
];
const mostMarkers = 40;

const styleOf = (index) => ({
  colour: palette[index % palette.length],
  dash: dashes[index % dashes.length],
  shape: markerShapes[index % markerShapes.length],
});

function drawMarker(sheet, x, y, {colour, shape = d3.symbolCircle, size = 44, isHollow, role}) {
  return sheet.shape('path', {
    d: d3.symbol().type(shape).size(size)(),
    class: role ?? 'marker',
    transform: `translate(${x.toFixed(2)},${y.toFixed(2)})`,
    fill: isHollow ? '#fff' : colour,
    stroke: colour,
    'stroke-width': isHollow ? 1.4 : 0.6,
  });
}

// A hollow marker, with an arrow to the side on which the true value lies. [dx, dy] points there.
function drawBound(sheet, x, y, style, [dx, dy]) {
  const at = (along, aside) => `${x + along * dx + aside * dy},${y + along * dy + aside * dx}`;
  sheet.shape('path', {
    d: `M${at(0, 0)}L${at(13, 0)}M${at(9, -3)}L${at(13, 0)}L${at(9, 3)}`,
    fill: 'none',
    stroke: style.colour,
    'stroke-width': 1.2,
    class: 'bound',
  });
  drawMarker(sheet, x, y, {...style, isHollow: true});
}

function drawInterval(sheet, [x1, y1], [x2, y2], colour, layer) {
  const cap = (x, y) => (x1 === x2 ? `M${x - 4},${y}h8` : `M${x},${y - 4}v8`);
  sheet.shape(
    'path',
    {
      d: `M${x1},${y1}L${x2},${y2}${cap(x1, y1)}${cap(x2, y2)}`,
      fill: 'none',
      stroke: colour,
      'stroke-width': 1.2,
      class: 'interval',
    },
    layer,
  );
}

const isBound = (figure) => figure.basis in boundSigns;
const hasInterval = (figure) =>
  !isBound(figure) && figure.high > figure.low && figure.basis !== 'approximate';

// A figure of a result, with its value on the y axis.
function drawFigureAt(sheet, frame, x, figure, style) {
  const y = frame.y(figure.value);
  if (hasInterval(figure)) {
    const [low, high] = [figure.low, figure.high].map(frame.y);
    drawInterval(sheet, [x, low], [x, high], style.colour, frame.layer);
  }
  if (!isWithin(frame, x, y)) return;
  if (!isBound(figure)) drawMarker(sheet, x, y, style);
  else drawBound(sheet, x, y, style, [0, figure.basis === 'upper_bound' ? 1 : -1]);
}

function drawLine(sheet, frame, places, {colour, dash, width = 1.8, opacity, curve}) {
  const line = d3.line().curve(curve ?? d3.curveLinear);
  sheet.shape(
    'path',
    {
      d: line(places.map((place) => place.map((value) => Math.round(value * 10) / 10))),
      fill: 'none',
      stroke: colour,
      'stroke-width': width,
      'stroke-dasharray': dash,
      opacity,
      'stroke-linejoin': 'round',
      class: 'curve',
    },
    frame.layer,
  );
}

// A point is {x, figure, tip}. The line is faint where it leads to a bound, and has a gap where a
// point has no figure.
function drawCurve(sheet, frame, points, style, {isJoined = true, shift = 0} = {}) {
  const placeOf = ({x, figure}) => [frame.x(x) + shift, frame.y(figure.value)];
  const stretches = [];
  for (const [from, to] of isJoined ? d3.pairs(points) : []) {
    if (!from.figure || !to.figure) continue;
    const isFaint = isBound(from.figure) || isBound(to.figure);
    const last = stretches.at(-1);
    if (last?.isFaint === isFaint && last.points.at(-1) === from) last.points.push(to);
    else stretches.push({isFaint, points: [from, to]});
  }
  for (const stretch of stretches) {
    const faint = stretch.isFaint ? {width: 1.2, opacity: 0.6} : {};
    drawLine(sheet, frame, stretch.points.map(placeOf), {...style, ...faint});
  }
  const known = points.filter(({figure}) => figure);
  const step = isJoined ? Math.ceil(known.length / mostMarkers) : 1;
  known.forEach((point, at) => {
    const [x, y] = placeOf(point);
    if (at % step === 0) drawFigureAt(sheet, frame, x, point.figure, style);
    if (isWithin(frame, x, y)) sheet.tipAt(x, y, point.tip);
  });
}

const limitLine = {stroke: inks.alarm, 'stroke-width': 1.2};
