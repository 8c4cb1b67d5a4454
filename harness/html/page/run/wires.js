// The fabric as nodes and wires: GPUs in a ring if they have no switch, and else in tiers.

function nodePlacer({gpus, switches, spines}, box) {
  const middle = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
  const inRing = (index) => {
    const angle = (2 * Math.PI * index) / gpus;
    const outwards = [Math.sin(angle), -Math.cos(angle)];
    const radius = (box.bottom - box.top) / 2;
    return {
      x: middle[0] + 1.5 * radius * outwards[0],
      y: middle[1] + radius * outwards[1],
      outwards,
    };
  };
  const inTier = (index, size, y, upwards) => ({
    x: box.left + ((index + 0.5) / size) * (box.right - box.left),
    y,
    outwards: [0, upwards],
  });
  const leaves = switches - spines;
  return ({kind, index}) => {
    if (switches === 0) return inRing(index);
    if (kind === 'gpu') return inTier(index, gpus, box.bottom, 1);
    return index < leaves
      ? inTier(index, leaves, spines > 0 ? middle[1] : box.top, -1)
      : inTier(index - leaves, spines, box.top, -1);
  };
}

function drawWires(sheet, run, byState, tipOf) {
  const box = {
    left: sheet.left + 24,
    right: sheet.right - 24,
    top: sheet.y + 36,
    bottom: sheet.y + 276,
  };
  const placeOf = nodePlacer(run, box);
  // Links between the same two nodes bow apart, so that none hides another.
  const bundles = groupBy(d3.range(run.links.length), (link) =>
    run.ends[link].map(({node}) => node).join(),
  );
  const bowOf = new Map(
    [...bundles.values()].flatMap((links) =>
      links.map((link, at) => [
        link,
        (at - (links.length - 1) / 2) * Math.min(7, 40 / links.length),
      ]),
    ),
  );
  const isDense = run.links.length > mostLinksWiredAtFirst;
  for (const state of Object.keys(linkStates)
    .reverse()
    .filter((known) => byState.has(known))) {
    const wires = byState.get(state).map((link) => {
      const [from, to] = run.ends[link].map(placeOf);
      const aside = bowOf.get(link) / Math.hypot(to.x - from.x, to.y - from.y);
      const at = (bows) => [
        (from.x + to.x) / 2 + bows * aside * (to.y - from.y),
        (from.y + to.y) / 2 - bows * aside * (to.x - from.x),
      ];
      sheet.tipAt(...at(1), () => tipOf(link), {rank: state === 'up' ? 0 : 1});
      const [start, bend, end] = [[from.x, from.y], at(2), [to.x, to.y]].map((place) =>
        place.map(Math.round),
      );
      return `M${start}Q${bend} ${end}`;
    });
    const stroke =
      state === 'up'
        ? {stroke: '#b4bdc9', 'stroke-width': isDense ? 0.25 : 0.9}
        : {stroke: linkStates[state].colour, 'stroke-width': isDense ? 1.2 : 2.4};
    sheet.shape('path', {d: wires.join(''), fill: 'none', ...stroke, class: `links ${state}`});
  }
  drawNodes(sheet, run, placeOf);
  sheet.y = box.bottom + 30;
}

// A node is named if there is room.
function drawNodes(sheet, run, placeOf) {
  const nodes = [...new Map(run.ends.flat().map((end) => [end.node, end])).values()].sort(
    (one, other) => one.index - other.index,
  );
  const size = nodes.length > 40 ? 30 : 90;
  const named = [];
  for (const node of nodes) {
    const {x, y, outwards} = placeOf(node);
    drawMarker(sheet, x, y, {
      colour: inks.text,
      size,
      shape: node.kind === 'gpu' ? d3.symbolCircle : d3.symbolSquare,
    });
    sheet.tipAt(x, y, [node.node], {rank: 2});
    const half = textWidth(node.node) / 2;
    const label = {x: x + outwards[0] * (half + 12), y: y + outwards[1] * 17, half};
    const touches = (other) =>
      Math.abs(other.y - label.y) < lineHeight &&
      Math.abs(other.x - label.x) < other.half + half + 6;
    if (named.some(touches)) continue;
    named.push(label);
    sheet.text(node.node, label.x, label.y, {anchor: 'middle', role: 'label'});
  }
}
