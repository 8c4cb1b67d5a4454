// A legend. An entry is {label, draw(sheet, x, y)}, which draws a sample around that place.

const sampleWidth = 30;

function drawLegend(sheet, entries) {
  const shown = entries.filter(Boolean);
  if (shown.length === 0) return;
  const rowHeight = 20;
  let x = sheet.left;
  sheet.y += 6;
  for (const {label, draw, width = sampleWidth} of shown) {
    const text = shortened(label, sheet.right - sheet.left - width - 6);
    const size = width + 6 + textWidth(text);
    if (x > sheet.left && x + size > sheet.right) {
      x = sheet.left;
      sheet.y += rowHeight;
    }
    draw(sheet, x + width / 2, sheet.y + rowHeight / 2);
    sheet.text(text, x + width + 6, sheet.y + rowHeight / 2, {role: 'legend'});
    x += size + 18;
  }
  sheet.y += rowHeight;
}

const lineEntry = (label, attributes) => ({
  label,
  draw: (sheet, x, y) => sheet.line(x - sampleWidth / 2, y, x + sampleWidth / 2, y, attributes),
});

const markerEntry = (label, style) => ({
  label,
  width: 14,
  draw: (sheet, x, y) => drawMarker(sheet, x, y, {...style, role: 'sample'}),
});

const boxEntry = (label, attributes) => ({
  label,
  width: 14,
  draw: (sheet, x, y) => sheet.box(grown({left: x, top: y, right: x, bottom: y}, 6), attributes),
});

const strokeOf = ({colour, dash}) => ({
  stroke: colour,
  'stroke-width': 1.8,
  'stroke-dasharray': dash,
});

const curveEntry = (label, style) => ({
  label,
  draw: (sheet, x, y) => {
    lineEntry(label, strokeOf(style)).draw(sheet, x, y);
    markerEntry(label, style).draw(sheet, x, y);
  },
});

// What the marks of these figures mean, for those kinds that occur.
function basisEntries(figures) {
  const style = {colour: inks.muted, role: 'sample'};
  const bound = (basis, label, dy) =>
    figures.some((figure) => figure.basis === basis) && {
      label,
      width: 12,
      draw: (sheet, x, y) => drawBound(sheet, x, y - 4 * dy, style, [0, dy]),
    };
  return [
    bound('upper_bound', 'upper bound: the true value is lower', 1),
    bound('lower_bound', 'lower bound: the true value is higher', -1),
    figures.some(hasInterval) && {
      label: '95% interval',
      width: 12,
      draw: (sheet, x, y) => drawInterval(sheet, [x, y - 7], [x, y + 7], inks.muted),
    },
  ];
}
