// Level bars, one row for each name, with their values written beside them.

const barRow = 24;

// A panel is {title, bars, baseline}, with a bar or null for each name. A bar is
// {figure, text, tip, colour}, and runs from the baseline or else from the start of the axis.
function drawBars(sheet, {names, yTitle, x, panels, limit}) {
  const texts = panels.flatMap(({bars}) => bars.map((bar) => bar?.text ?? ''));
  const axis = {...x, endRoom: widestOf(texts) + 10};
  const drawOne = ({bars, baseline}, frame) => {
    const start = frame.x(baseline ?? x.min);
    bars.forEach((bar, row) => bar && drawBar(sheet, frame, start, frame.y(row), bar));
    if (isKnown(baseline)) sheet.line(start, frame.top, start, frame.bottom, baselineLine);
    if (isKnown(limit))
      sheet.line(frame.x(limit), frame.top, frame.x(limit), frame.bottom, limitLine);
  };
  drawPanels(sheet, {
    x: axis,
    y: {title: yTitle, names},
    height: barRow * names.length + 4,
    mostColumns: 4,
    panels: panels.map((panel) => ({title: panel.title, draw: (frame) => drawOne(panel, frame)})),
  });
}

const baselineLine = {stroke: inks.text, 'stroke-width': 1.3, 'stroke-dasharray': '4 2'};

function drawBar(sheet, frame, start, y, {figure, text, tip, colour = '#5b9bc9'}) {
  sheet.text(text, frame.right, y, {anchor: 'end', role: 'value'});
  sheet.tipOver({...frame, top: y - barRow / 2, bottom: y + barRow / 2}, tip);
  if (!figure) return;
  const placeOf = (value) => Math.max(frame.x(value), frame.left);
  const [left, right] = d3.extent([start, placeOf(figure.value)]);
  const fill = isBound(figure) ? {fill: '#fff', stroke: colour} : {fill: colour};
  sheet.box({left, right, top: y - 7, bottom: y + 7}, {...fill, class: 'bar'});
  if (hasInterval(figure) && placeOf(figure.high) - placeOf(figure.low) >= 2)
    drawInterval(sheet, [placeOf(figure.low), y], [placeOf(figure.high), y], inks.text);
}

// Upright bars on an axis of names. Each series takes its share of a band.
function drawColumn(sheet, frame, index, value, attributes, {series = 0, of = 1} = {}) {
  const band = 0.76 * (frame.x(1) - frame.x(0));
  const left = frame.x(index) + band * (series / of - 0.5);
  const box = {left, right: left + band / of, top: frame.y(value), bottom: frame.bottom};
  if (box.top < box.bottom) sheet.box(box, {...attributes, class: 'bar'}, frame.layer);
  return {...box, top: frame.top};
}
