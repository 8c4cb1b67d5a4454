// How much of its curves a chart shows, and what it must say of the rest.

const usualDecades = 18;
const mostDecades = 30;

// A waterfall can fall by hundreds of decades. This keeps the top of it, the level, and if it can
// some of every curve.
function usualLogRange(whole, curveTops, level) {
  const top = Math.log10(whole.max);
  const lowestTop = Math.log10(d3.min(curveTops.filter((value) => value > 0)) ?? whole.max);
  const wanted = Math.min(
    top - usualDecades,
    Math.max(lowestTop - 1, top - mostDecades),
    level ? Math.log10(level) - 3 : Infinity,
  );
  return {...whole, min: Math.max(whole.min, powerOfTen(Math.floor(wanted + 1e-9)))};
}

// A curve that lies on another can hardly be seen, so this says which do.
function coincidences({title: panel, curves}, range) {
  const scale = scaleOf(range, 0, 1);
  const place = (value) => clamp(scale(value), 0, 1);
  const isNear = (one, other) =>
    one && other ? Math.abs(place(one.value) - place(other.value)) < 0.01 : one === other;
  const isAlike = (one, other) =>
    one.points.length === other.points.length &&
    one.points.every(({figure}, at) => isNear(figure, other.points[at].figure));
  const drawn = curves.filter(({points}) => points.some(({figure}) => figure?.value >= range.min));
  return [...groupBy(drawn, (curve) => drawn.find((other) => isAlike(curve, other))).values()]
    .filter((alike) => alike.length > 1)
    .map((alike) => alike.map(({label}) => label).join('; '))
    .map((labels) => `On top of each other${panel ? ` (${panel})` : ''}: ${labels}.`);
}
