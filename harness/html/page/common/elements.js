// Text enters the page only through append() and textContent, so users' text stays text.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(isKnown));
  return node;
}

const add = (parent, ...rest) => parent.appendChild(element(...rest));

function badge(text, background) {
  const node = element('span', 'badge', text);
  node.style.background = background;
  return node;
}

// Its content is made when it is first opened.
function folded(parent, summary, fill) {
  const details = add(parent, 'details', '', element('summary', '', summary));
  details.addEventListener('toggle', () => fill(add(details, 'div')), {once: true});
}

// Calls `layOut` now, and again whenever the width of `node` has changed.
function followWidth(node, layOut) {
  let width = node.clientWidth;
  const update = () => {
    if (!node.isConnected) return stop.abort();
    if (node.clientWidth === 0 || node.clientWidth === width) return;
    width = node.clientWidth;
    layOut();
  };
  const stop = new AbortController();
  window.addEventListener('resize', update, {signal: stop.signal});
  // What was folded away missed the last change of size.
  document.addEventListener('toggle', update, {signal: stop.signal, capture: true});
  layOut();
}

// A Map from each key to its items, in the order of their first appearance.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
