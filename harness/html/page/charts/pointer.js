// Tooltips and dragging.

const tipReach = 14;
const mostTips = 4;

// The spots that the pointer is on, or else the nearest. Marks that coincide are all named, unless
// one outranks the others.
function spotsAt(spots, x, y) {
  const distance = (spot) => Math.hypot(spot.x - x, spot.y - y);
  const near = spots.filter((spot) => distance(spot) <= tipReach);
  const under = near.filter((spot) => distance(spot) <= spot.radius);
  const rank = d3.max(under, (spot) => spot.rank);
  const [best] = (under.length > 0 ? under.filter((spot) => spot.rank === rank) : near).sort(
    (one, other) => distance(one) - distance(other) || other.rank - one.rank,
  );
  const coincides = (spot) => Math.hypot(spot.x - best.x, spot.y - best.y) < 1.5;
  return near.filter((spot) => spot.rank === best.rank && coincides(spot));
}

function tipsAt({spots, areas}, x, y) {
  const found = spotsAt(spots, x, y);
  if (found.length === 0) found.push(...areas.filter(({box}) => isWithin(box, x, y)).slice(-1));
  const tips = found
    .slice(0, mostTips)
    .map(({lines}) => (typeof lines === 'function' ? lines(x, y) : lines));
  if (found.length > mostTips) tips.push([`and ${count(found.length - mostTips)} more here`]);
  return tips.filter(Boolean);
}

function showTooltip(tips, {clientX, clientY} = {}) {
  document.getElementById('tooltip')?.remove();
  if (tips.length === 0) return;
  const tipOf = (lines) =>
    element('div', '', ...lines.filter(Boolean).map((line) => element('p', '', line)));
  const tooltip = Object.assign(add(document.body, 'aside', '', ...tips.map(tipOf)), {
    id: 'tooltip',
  });
  const beside = (pointer, size, room) =>
    `${Math.max(pointer + 14 + size < room ? pointer + 14 : pointer - 14 - size, 0)}px`;
  const {clientWidth, clientHeight} = document.documentElement;
  tooltip.style.left = beside(clientX, tooltip.offsetWidth, clientWidth);
  tooltip.style.top = beside(clientY, tooltip.offsetHeight, clientHeight);
}

// A drag redraws the chart, so the sheet is asked for each time.
function followPointer(svg, sheetNow) {
  let dragged = null;
  const placeOf = ({clientX, clientY}) => {
    const {x, y} = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [x, y];
  };
  const handleAt = (place) => sheetNow().handles.find(({box}) => isWithin(box, ...place));
  svg.addEventListener('pointerdown', (event) => {
    dragged = handleAt(placeOf(event));
    if (!dragged) return;
    svg.setPointerCapture(event.pointerId);
    showTooltip([]);
    dragged.move(...placeOf(event));
  });
  svg.addEventListener('pointermove', (event) => {
    const place = placeOf(event);
    if (dragged) return dragged.move(...place);
    svg.style.cursor = handleAt(place)?.cursor ?? '';
    showTooltip(tipsAt(sheetNow(), ...place), event);
  });
  svg.addEventListener('lostpointercapture', () => {
    dragged = null;
  });
  svg.addEventListener('pointerleave', () => showTooltip([]));
}
