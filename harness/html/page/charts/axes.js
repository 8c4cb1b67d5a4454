// Scales and ticks. An axis is {title, min, max} with any of these:
//   isLog, isWhole  The scale is logarithmic; ticks are whole numbers.
//   ticks, format   The values to label, and their text.
//   names           In place of min and max: one band for each. Its values are their indexes.
//   endRoom         Pixels to keep free beyond the largest value.

function tickText(axis, value) {
  if (axis.names) return axis.names[value];
  if (axis.format) return axis.format(value);
  // An axis of error ratios has 1e-3 beside 1e-4, and not 0.001.
  const isOfPowers = axis.isLog && (axis.min < 1e-3 || axis.max >= 1e7) && value !== 1;
  return isOfPowers
    ? Number(value.toPrecision(12)).toExponential().replace('+', '')
    : exactly(value);
}

function scaleOf(axis, from, to) {
  const domain = axis.names ? [-0.5, axis.names.length - 0.5] : [axis.min, axis.max];
  const scale = (axis.isLog ? d3.scaleLog() : d3.scaleLinear())
    .domain(domain)
    .range([from, to - (axis.endRoom ?? 0)]);
  // 0 is infinitely far down a logarithmic axis, and SVG wants a number.
  const place = (value) => scale(axis.isLog ? Math.max(value, 1e-300) : value);
  return Object.assign(place, {invert: scale.invert});
}

const powerOfTen = (power) => Number(`1e${power}`);

function logTicks({min, max}, most) {
  const [first, last] = [Math.ceil(Math.log10(min) - 1e-9), Math.floor(Math.log10(max) + 1e-9)];
  if (last - first >= 2) {
    const step = [1, 2, 3, 5, 10, 20, 50].find((size) => (last - first) / size <= most) ?? 100;
    return d3
      .range(first, last + 1)
      .filter((power) => power % step === 0)
      .map(powerOfTen);
  }
  const ticks = d3
    .cross(d3.range(first - 1, last + 1), [1, 2, 5], (power, digit) => Number(`${digit}e${power}`))
    .filter((tick) => tick >= min && tick <= max);
  return ticks.length >= 3 ? ticks : d3.ticks(min, max, most);
}

function ticksOf(axis, most) {
  if (axis.names) return d3.range(axis.names.length);
  if (axis.ticks) return axis.ticks;
  if (axis.isLog) return logTicks(axis, most);
  return d3.ticks(axis.min, axis.max, most).filter((tick) => !axis.isWhole || tick % 1 === 0);
}

// Every nth tick, for the least n at which no labels touch. A tick is {at, size}.
function thinned(ticks, gap) {
  const touches = (tick, at, all) =>
    at > 0 && Math.abs(tick.at - all[at - 1].at) < (tick.size + all[at - 1].size) / 2 + gap;
  for (let step = 1; ; ++step) {
    const kept = ticks.filter((tick, at) => at % step === 0);
    if (!kept.some(touches)) return kept;
  }
}

// Whole decades around the values that are above 0.
function logRange(values) {
  const [least = 1, most = 1] = d3.extent(values.filter((value) => value > 0));
  return {
    isLog: true,
    min: powerOfTen(Math.floor(Math.log10(least) - 0.05)),
    max: powerOfTen(Math.ceil(Math.log10(most) + 0.05)),
  };
}

// It starts at 0 unless that would flatten the curves, and never magnifies mere rounding.
function linearRange(values) {
  const [least = 0, most = 1] = d3.extent(values);
  const margin = Math.max(0.08 * (most - least), 0.005 * Math.abs(most)) || 1;
  return {min: least >= 0 && least <= 0.4 * most ? 0 : least - margin, max: most + margin};
}

function timeAxis(endNs) {
  const [size, unit] = timeUnitOf(endNs, 3);
  const max = endNs || 1;
  return {
    title: `Simulated time (${unit})`,
    min: 0,
    max,
    format: (ns) => exactly(ns / size),
    ticks: d3.ticks(0, max / size, 8).map((tick) => tick * size),
  };
}
