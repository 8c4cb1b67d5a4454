// Numbers as people read them.

const isKnown = (value) => value !== null && value !== undefined;
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const withUnit = (text, unit) => (unit ? `${text}${unit === '%' ? '' : '\u00a0'}${unit}` : text);
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const withThousands = d3.format(',');

function number(value, digits = 3) {
  if (!isKnown(value)) return '-';
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  if (size !== 0 && (size < 1e-3 || size >= 1e7)) return rounded.toExponential().replace('+', '');
  return size < 1000 ? String(rounded) : withThousands(rounded);
}

// For a count, a setting or a tick, which is not to be rounded.
const exactly = (value) => number(value, 12);
const count = (value) => (isKnown(value) ? number(value, value < 1e7 ? 7 : 3) : '-');
const counted = (value, noun) => `${count(value)}\u00a0${noun}${value === 1 ? '' : 's'}`;
const percent = (share) => (isKnown(share) ? `${(100 * share).toFixed(2)}%` : '-');

const timeUnits = [
  [864e11, 'd'],
  [36e11, 'h'],
  [6e10, 'min'],
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'us'],
];

// The largest unit of which `ns` has at least `least`, as [its size in ns, its name].
const timeUnitOf = (ns, least = 1) => timeUnits.find(([size]) => ns >= least * size) ?? [1, 'ns'];

// Minutes, hours and days start at two, since 70 s reads better than 1.17 min.
function time(ns, digits = 3) {
  if (!isKnown(ns)) return '-';
  const [size, unit] = timeUnitOf(Math.abs(ns), Math.abs(ns) >= 6e10 ? 2 : 1);
  return withUnit(number(ns / size, digits), unit);
}

const boundSigns = {upper_bound: '<', lower_bound: '>'};

// `round` is Math.ceil or Math.floor. The slack keeps 1.5e-4, which no double holds, as it is.
function roundedWith(round, value, digits) {
  if (!(value > 0)) return value;
  const step = 10 ** (Math.floor(Math.log10(value)) - digits + 1);
  return step * round(Number((value / step).toPrecision(12)));
}

// A bound is rounded outwards, so that it stays true.
function boundText(value, basis, digits) {
  const round = basis === 'upper_bound' ? Math.ceil : Math.floor;
  return `${boundSigns[basis]}\u00a0${number(roundedWith(round, value, digits), digits)}`;
}

// The digits of a sampled value that its interval leaves standing.
function digitsKnown({value, low, high}, most) {
  if (!(high > low) || value === 0) return most;
  const decade = (size) => Math.floor(Math.log10(Math.abs(size)));
  return clamp(decade(value) - decade((high - low) / 2) + 1, 2, most);
}

// `figure` is {value, low, high, basis}, as in a result.
function figureText(figure, {unit, digits = 3} = {}) {
  if (!figure) return '-';
  const {value, low, high, basis} = figure;
  if (basis in boundSigns) return withUnit(boundText(value, basis, digits), unit);
  if (basis === 'approximate') return withUnit(`~\u00a0${number(value, digits)}`, unit);
  const known = digitsKnown(figure, digits);
  const [middle, from, to] = [value, low, high].map((one) => number(one, known));
  return withUnit(middle, unit) + (from === to ? '' : ` (95%: ${from} to ${to})`);
}

// For where the interval is drawn.
const briefText = (figure, digits) =>
  figureText(
    {...figure, low: figure.value, high: figure.value},
    {digits: digitsKnown(figure, digits)},
  );
