// The state of every link at any time of a run.

// They differ in darkness, so they can be told apart in grey.
const linkStates = {
  down: {label: 'down', colour: '#8f1408'},
  retraining: {label: 'retraining', colour: '#8a6bc0'},
  narrowed: {label: 'up, with fewer lanes', colour: '#eda13a'},
  up: {label: 'up', colour: '#dde3ea'},
};
const troubledStates = ['down', 'retraining', 'narrowed'];

class LinkHistory {
  constructor({full_lanes: fullLanes, link_changes: changes, link_changes_cut_ns: cutNs}, endNs) {
    this.fullLanes = fullLanes;
    this.changes = changes.map(([ns, link, state, lanes]) => ({
      ns,
      link,
      lanes,
      state: state === 'up' && lanes < fullLanes[link] ? 'narrowed' : state,
    }));
    this.isCut = isKnown(cutNs);
    this.endNs = cutNs ?? endNs;
    this.moments = [...new Set(this.changes.map(({ns}) => ns))];
    this.spans = this.findSpans();
  }

  // A Map from each link that is not fully up to its last change.
  troubledAt(ns) {
    const troubled = new Map();
    for (const change of this.changes) {
      if (change.ns > ns) break;
      if (change.state === 'up') troubled.delete(change.link);
      else troubled.set(change.link, change);
    }
    return troubled;
  }

  // For each troubled state, the stretches of time in which the same number of links were in it.
  findSpans() {
    const spans = Object.fromEntries(troubledStates.map((state) => [state, []]));
    const links = {down: 0, retraining: 0, narrowed: 0, up: this.fullLanes.length};
    const stateOf = new Map();
    for (const [ns, changes] of groupBy(this.changes, (change) => change.ns)) {
      for (const {link, state} of changes) {
        --links[stateOf.get(link) ?? 'up'];
        ++links[state];
        stateOf.set(link, state);
      }
      for (const state of troubledStates) {
        const last = spans[state].at(-1);
        if (last?.links === links[state]) continue;
        if (last) last.toNs = ns;
        spans[state].push({fromNs: ns, toNs: this.endNs, links: links[state]});
      }
    }
    for (const state of troubledStates)
      spans[state] = spans[state].filter((span) => span.links > 0);
    return spans;
  }

  // The middle of the stretch in which the most links were down, or else in some other trouble.
  worstNs() {
    const spans = troubledStates.map((state) => this.spans[state]).find(({length}) => length > 0);
    if (!spans) return this.endNs;
    const {fromNs, toNs} = spans.reduce((worst, span) => (span.links > worst.links ? span : worst));
    return roundTimeWithin(fromNs, toNs);
  }
}

// A time from `fromNs` up to but not including `toNs`, near the middle, that takes few digits.
function roundTimeWithin(fromNs, toNs) {
  const middle = (fromNs + toNs) / 2;
  const [size] = timeUnitOf(middle);
  const rounded = d3
    .range(1, 16)
    .map((digits) => size * Number((middle / size).toPrecision(digits)));
  return rounded.find((ns) => ns >= fromNs && ns < toNs) ?? fromNs;
}
