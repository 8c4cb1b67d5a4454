// Lists what a reader could not read: text that is cut off or covered, numbers that are broken
// across lines, and values that a script failed to work out.

function textNodes() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const parent = node.parentElement;
    if (node.data.trim() && !parent.closest('select, #tooltip') && parent.checkVisibility())
      nodes.push(node);
  }
  return nodes;
}

function rectsOf(node, from = 0, to = node.length) {
  const range = document.createRange();
  range.setStart(node, from);
  range.setEnd(node, to);
  return [...range.getClientRects()].filter(({width}) => width > 0.5);
}

// The page, and whatever around the text would cut it or is meant to hold it.
function boundsOf(node) {
  const bounds = [{left: 0, right: document.documentElement.clientWidth}];
  for (let parent = node.parentElement; parent !== document.body; parent = parent.parentElement) {
    if (parent.matches('td, th, figure, .table') || getComputedStyle(parent).overflow !== 'visible')
      bounds.push(parent.getBoundingClientRect());
  }
  return bounds;
}

function cutOff(node) {
  const sticksOut = (rect, {left, right, top, bottom}) =>
    rect.left < left - 1 || rect.right > right + 1 || rect.top < top - 1 || rect.bottom > bottom + 1;
  const bounds = boundsOf(node);
  const isCut = rectsOf(node).some((rect) => bounds.some((bound) => sticksOut(rect, bound)));
  return isCut ? [`cut off: ${node.data}`] : [];
}

function brokenNumbers(node) {
  if (node.parentElement.closest('pre, svg')) return [];
  return [...node.data.matchAll(/(?<!\S)[<>~(]?\d[\d.,]*(e[-+]?\d+)?/g)]
    .filter(({0: text, index}) =>
      new Set(rectsOf(node, index, index + text.length).map(({top}) => Math.round(top))).size > 1)
    .map(([text]) => `broken number: ${text}`);
}

function overlaps(nodes) {
  const slack = 1.5;
  const rects = nodes.flatMap((node) => rectsOf(node).map((rect) => ({node, rect})))
    .sort((one, other) => one.rect.top - other.rect.top);
  const found = [];
  rects.forEach(({node, rect}, at) => {
    for (let next = at + 1; rects[next]?.rect.top < rect.bottom - slack; ++next) {
      const other = rects[next];
      const shared = Math.min(rect.right, other.rect.right) - Math.max(rect.left, other.rect.left);
      if (other.node !== node && shared > slack)
        found.push(`overlap: ${node.data} / ${other.node.data}`);
    }
  });
  return found;
}

function failedValues(nodes) {
  const failure = /\b(NaN|undefined|Infinity)\b|\[object |^null$/;
  const attributes = [...document.querySelectorAll('svg *')].flatMap((node) => [...node.attributes]);
  return [...nodes.map(({data}) => data), ...attributes.map(({value}) => value)]
    .filter((text) => failure.test(text) || text.includes('NaN'))
    .map((text) => `no value: ${text.slice(0, 80)}`);
}

function layoutFaults() {
  const nodes = textNodes();
  const {scrollWidth, clientWidth} = document.documentElement;
  return [
    ...(scrollWidth > clientWidth ? [`too wide: ${scrollWidth} pixels`] : []),
    ...nodes.flatMap(cutOff),
    ...nodes.flatMap(brokenNumbers),
    ...overlaps(nodes),
    ...failedValues(nodes),
  ];
}
