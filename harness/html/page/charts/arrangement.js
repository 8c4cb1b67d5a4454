// Which key of a sweep goes across, which makes the curves, and which the panels. Each further
// key is held at one value. A key is as in `view.keys`, and a point has `params`.

const mostCurves = 12;
const mostPanels = 12;

const isNumeric = (key) =>
  key.path !== 'seed' && key.values.every((value) => isKnown(value.number));

// The name of a variant speaks for itself. A bare number gets its unit.
function valueLabel(key, {text}) {
  if (key.path === 'variant') return text;
  return `${key.title} ${Number.isNaN(Number(text)) ? text : withUnit(text, key.unit)}`;
}

// All of the indexes, or else `most` of them from the first to the last.
const spreadIndexes = (length, most) =>
  length <= most
    ? d3.range(length)
    : d3.range(most).map((at) => Math.round((at * (length - 1)) / (most - 1)));

class Arrangement {
  constructor(keys, points) {
    this.keys = keys.filter((key) => key.values.length > 1);
    this.fixedKeys = keys.filter((key) => key.values.length === 1);
    const indexes = new Map(
      this.keys.map((key) => [
        key,
        new Map(key.values.map(({param}, index) => [JSON.stringify(param), index])),
      ]),
    );
    this.indexOf = (key, params) =>
      key ? indexes.get(key).get(JSON.stringify(params[key.path])) : 0;
    this.points = points;
    this.held = new Map(this.keys.map((key) => [key, 0]));
    // Of equals the last goes across, as it does for the program's crossings.
    const byValues = [...this.keys]
      .reverse()
      .sort((one, other) => other.values.length - one.values.length);
    const across = byValues.find(isNumeric) ?? byValues.find((key) => key.path !== 'policy');
    const others = byValues.filter((key) => key !== across);
    const curves =
      others.find((key) => key.path === 'policy') ??
      others.find((key) => key.path === 'variant') ??
      others.find((key) => key.values.length <= mostCurves) ??
      others[0];
    const panels = others.find((key) => key !== curves);
    this.roles = across ? {across, curves, panels} : {across: curves};
  }

  get heldKeys() {
    return this.keys.filter((key) => !Object.values(this.roles).includes(key));
  }

  // The key that had the role takes the old role of this one.
  assign(role, key) {
    const old = Object.keys(this.roles).find((name) => this.roles[name] === key);
    if (old) this.roles[old] = this.roles[role];
    this.roles[role] = key;
  }

  isShown(params) {
    return this.heldKeys.every((key) => this.indexOf(key, params) === this.held.get(key));
  }

  // [{title, curves: [{label, index, points: [{x, label, source}]}]}]
  panels() {
    const {across, curves, panels} = this.roles;
    const split = (points, key, most) => {
      const groups = groupBy(points, ({params}) => this.indexOf(key, params));
      return spreadIndexes(key?.values.length ?? 1, most)
        .map((index, place) => [
          key ? valueLabel(key, key.values[index]) : '',
          groups.get(index),
          place,
        ])
        .filter(([, members]) => members);
    };
    const pointOf = (source) => {
      const index = this.indexOf(across, source.params);
      const value = across?.values[index];
      const x = across && isNumeric(across) ? value.number : index;
      return {x, label: across ? valueLabel(across, value) : '', source};
    };
    const shown = this.points.filter(({params}) => this.isShown(params));
    return split(shown, panels, mostPanels).map(([name, inPanel]) => ({
      title: capitalizedLabel(panels, name),
      curves: split(inPanel, curves, mostCurves).map(([label, members, index]) => ({
        label,
        index,
        points: members.map(pointOf).sort((one, other) => one.x - other.x),
      })),
    }));
  }

  xAxis() {
    const {across} = this.roles;
    if (!across) return {title: 'Scenario', names: [title]};
    const name = capitalized(across.title);
    if (!isNumeric(across)) return {title: name, names: across.values.map(({text}) => text)};
    return {
      title: axisTitle({name, unit: across.unit}),
      ...rangeOfSteps(across.values.map((value) => value.number).sort(d3.ascending)),
    };
  }

  // What a chart does not show, for its note.
  omissions() {
    const beyond = (key, most) =>
      key?.values.length > most &&
      `Only ${most} of the ${key.values.length} values of ${key.title} are drawn.`;
    const held = [...this.fixedKeys, ...this.heldKeys].map((key) =>
      valueLabel(key, key.values[this.held.get(key) ?? 0]),
    );
    return [
      held.length > 0 && `For ${held.join(', ')}.`,
      beyond(this.roles.curves, mostCurves),
      beyond(this.roles.panels, mostPanels),
    ].filter(Boolean);
  }
}

const capitalizedLabel = (key, label) =>
  key && label.startsWith(`${key.title} `) ? capitalized(label) : label;

// Logarithmic if the swept values are spaced more evenly that way.
function rangeOfSteps(steps) {
  const unevenness = (places) => {
    const gaps = d3.pairs(places, (one, other) => other - one);
    return d3.max(gaps) / d3.sum(gaps);
  };
  const [least, most] = d3.extent(steps);
  const isLog =
    least > 0 &&
    most >= 8 * least &&
    (steps.length === 2
      ? most >= 100 * least
      : unevenness(steps.map(Math.log)) < unevenness(steps));
  const isWhole = steps.every(Number.isInteger);
  const ticks = isWhole && steps.length <= 8 ? steps : undefined;
  const margin = 0.04 * (isLog ? Math.log(most / least) : most - least) || 1;
  return isLog
    ? {isLog, ticks, min: least / Math.exp(margin), max: most * Math.exp(margin)}
    : {isWhole, ticks, min: least - margin, max: most + margin};
}

// Lets the reader give the keys other roles. `fill(into)` draws the charts.
function showArranged(parent, arrangement, fill) {
  const into = add(parent, 'div');
  const {keys, roles, held} = arrangement;
  const change = (apply) => (index) => {
    apply(index);
    show();
  };
  const ofRole = ([role, key]) =>
    key &&
    choice(
      capitalized(role),
      keys.map((one) => one.title),
      keys.indexOf(key),
      change((index) => arrangement.assign(role, keys[index])),
    );
  const ofHeld = (key) =>
    choice(
      capitalized(key.title),
      key.values.map(({text}) => text),
      held.get(key),
      change((index) => held.set(key, index)),
    );
  const show = () => {
    into.replaceChildren();
    if (keys.length > 1) {
      add(
        into,
        'div',
        'controls',
        ...Object.entries(roles).map(ofRole),
        ...arrangement.heldKeys.map(ofHeld),
      );
    }
    fill(into);
  };
  show();
}
