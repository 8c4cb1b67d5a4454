// Where a curve meets a level. A crossing is {x, text}, and one with no `x` has no place to mark.

// The program's own crossings are found with more points than the page has, so they come first.
// `known` are those of this curve at this level.
function crossingsOf(points, level, {key, isLog, known, format}) {
  // Where nothing was seen, an interval that holds the level is on neither side of it.
  const isOpen = ({assumes, low, high}) =>
    assumes?.includes('none_seen') && low < level && level < high;
  const sided = points.filter(({figure}) => figure && !isOpen(figure));
  const found = known.filter(({found_by: way}) => way === 'root_finding');
  const keyText = (value, digits) => withUnit(number(value, digits), key.unit);
  const crossings = d3
    .pairs(sided)
    .filter(([from, to]) => from.figure.value <= level !== to.figure.value <= level)
    .map(([from, to]) => {
      const subject = isBound(from.figure) || isBound(to.figure) ? 'the bound meets' : 'meets';
      const meets = `${subject} ${format(level)}`;
      const root = found.find(({at}) => at >= from.x && at <= to.x);
      if (root) return {x: root.at, text: `${meets} at ${keyText(root.at, 3)}`};
      const between = `between ${exactly(from.x)} and ${keyText(to.x, 12)}`;
      const x = interpolated(from, to, level, isLog);
      // A key such as the interleave has no values between whole numbers.
      if (key.values.every((value) => Number.isInteger(value.number)))
        return {x, text: `${meets} ${between}`};
      // Between points that are far apart, a waterfall bends well away from the line.
      const isRough = isLog.x && to.x > 3 * from.x;
      const digits = isRough ? 1 : digitsKnown({value: x, low: from.x, high: to.x}, 6);
      return {x, text: `${meets} near ${keyText(x, digits)}, ${between}`, isEstimate: true};
    });
  return crossings.length > 0 ? crossings : [{text: missText(points, sided, level, format)}];
}

// On the straight line that the chart draws between two points.
function interpolated(from, to, level, isLog) {
  const along = (value, isLogAxis) => (isLogAxis ? Math.log(Math.max(value, 1e-300)) : value);
  const [first, last, wanted] = [from.figure.value, to.figure.value, level].map((value) =>
    along(value, isLog.y),
  );
  const x = d3.interpolateNumber(
    along(from.x, isLog.x),
    along(to.x, isLog.x),
  )((wanted - first) / (last - first));
  return isLog.x ? Math.exp(x) : x;
}

function missText(points, sided, level, format) {
  if (sided.length === 0) return `is not known to be on either side of ${format(level)}`;
  const isBelow = sided[0].figure.value <= level;
  // An upper bound that is above the level does not say where the true value is.
  const isLoose = sided.some(
    ({figure}) => figure.basis === (isBelow ? 'lower_bound' : 'upper_bound'),
  );
  const where = sided.length < points.length ? ' where it is known' : '';
  const side = isBelow ? 'below' : 'above';
  return `${isLoose ? 'the bound stays' : 'stays'} ${side} ${format(level)}${where}`;
}

// Rings on the plot, and a line of text for each crossing under it.
function drawCrossings(sheet, frame, level, curves) {
  const y = frame.y(level);
  const row = () => frame.footTop + lineHeight / 2;
  for (const {label, style, crossings} of curves) {
    for (const {x, text} of crossings.filter((crossing) => isKnown(crossing.x))) {
      sheet.line(frame.x(x), y, frame.x(x), frame.bottom, {
        stroke: style.colour,
        'stroke-dasharray': '1 3',
      });
      sheet.shape('circle', {
        cx: frame.x(x),
        cy: y,
        r: 6,
        fill: 'none',
        stroke: style.colour,
        'stroke-width': 1.6,
        class: 'crossing',
      });
      sheet.tipAt(frame.x(x), y, [label, capitalized(text)], {rank: -1, radius: 7});
    }
    drawMarker(sheet, frame.left + 5, row(), {...style, role: 'sample'});
    const said =
      crossings
        .slice(0, 3)
        .map(({text}) => text)
        .join('; ') + (crossings.length > 3 ? `; and ${crossings.length - 3} more` : '');
    const sentence = label ? `${label}: ${said}` : capitalized(said);
    for (const line of wrapped(sentence, frame.right - frame.left - 16)) {
      sheet.text(line, frame.left + 16, row(), {role: 'crossing-text'});
      frame.footTop += lineHeight;
    }
  }
}
