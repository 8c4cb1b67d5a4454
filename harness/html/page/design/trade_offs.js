// The candidates, one score against another.

const standingStyles = [
  {colour: '#d55e00', shape: d3.symbolStar, size: 130, role: 'recommended'},
  {colour: '#0072b2', shape: d3.symbolSquare, size: 56, role: 'front'},
  {colour: '#009e73', shape: d3.symbolCircle, size: 34, isHollow: true, role: 'passes'},
  {colour: '#aab2bd', shape: d3.symbolCross, size: 20, role: 'rejected'},
];
const missedZone = {fill: '#b42318', opacity: 0.06};

function showTradeOffs(parent) {
  const candidates = rankedCandidates();
  const pair = add(parent, 'div', 'pair');
  const hasMargins = candidates.some(({margin}) => margin > 0);
  const pairs = [
    hasMargins && ['latency_ns', 'margin'],
    ['latency_ns', 'goodput_gbytes_per_s'],
    ['buffer_bytes', 'replay_probability'],
    ['goodput_gbytes_per_s', 'undetected_fit'],
  ];
  for (const [xField, yField] of pairs.filter(Boolean))
    showTradeOff(pair, candidates, xField, yField);
}

// Hopeless candidates would squeeze the others into a corner, so the axis spans the contenders.
function scoreAxis(field, contenders) {
  const name = scoreName(field);
  const values = [...contenders.map((design) => design[field]), designTargets()[field]].filter(
    isKnown,
  );
  if (!name.isRatio) {
    const [least, most] = d3.extent(values);
    const margin = Math.max(0.2 * (most - least), 0.01 * most) || 1;
    return {title: axisTitle(name), min: Math.max(least - margin, 0), max: most + margin};
  }
  const range = logRange(values);
  const chosen = result.recommendation?.[field] || Infinity;
  const min = Math.max(range.min, Math.min(range.max * 1e-24, chosen / 100));
  return {
    title: axisTitle(name),
    ...range,
    min,
    max: range.max * (range.max > 1e6 * min ? 100 : 1),
  };
}

function designTip(design, fields, twins) {
  const shown = new Set([...fields, ...Object.keys(designTargets()), 'margin']);
  return [
    `${capitalized(standings[design.standing])}: ${designName(design)}`,
    ...[...shown]
      .filter((field) => isKnown(design[field]))
      .map((field) => `${scoreName(field).name}: ${scoreText(field, design[field])}`),
    design.reasons.length > 0 && `Fails on ${design.reasons.map(reasonText).join('; ')}`,
    twins > 0 && `${counted(twins, 'more candidate')} at this place`,
  ];
}

function showTradeOff(parent, candidates, xField, yField) {
  const scored = candidates.filter((design) => isKnown(design[xField]) && isKnown(design[yField]));
  if (scored.length === 0) return;
  const passing = scored.filter(({passes}) => passes);
  const contenders = passing.length > 0 ? passing : scored;
  const [x, y] = [xField, yField].map((field) => scoreAxis(field, contenders));
  const isOn = ({min, max}, value) => value >= min && value <= max;
  const isShown = (design) => isOn(x, design[xField]) && isOn(y, design[yField]);
  const shown = scored.filter(isShown);
  const targets = [xField, yField].filter((field) => field in designTargets());

  const draw = (sheet) => {
    drawLegend(sheet, [
      ...standings.map(
        (label, standing) =>
          shown.some((design) => design.standing === standing) &&
          markerEntry(label, standingStyles[standing]),
      ),
      targets.length > 0 && lineEntry('target', limitLine),
    ]);
    drawPlot(sheet, {x, y}, (frame) => {
      for (const field of targets) drawTarget(sheet, frame, field, field === xField);
      drawCandidates(sheet, frame, shown, xField, yField);
      if (yField === 'margin') drawPhyNames(sheet, frame, shown, xField, yField);
    });
    drawNote(
      sheet,
      [
        result.recommendation && `Recommended: ${designName(result.recommendation)}.`,
        yField === 'margin'
          ? 'The raw BER may grow by this factor before a target is missed.'
          : 'Each score is at its unfavourable bound.',
        ...targets.map(
          (field) => `Target: ${uncapitalized(scoreName(field).name)} ${targetText(field)}.`,
        ),
        hiddenText(scored.filter((design) => !isShown(design))),
      ]
        .filter(Boolean)
        .join(' '),
    );
  };
  showFigure(parent, {
    title: `${scoreName(yField).name} against ${uncapitalized(scoreName(xField).name)}`,
    draw,
  });
}

function hiddenText(hidden) {
  if (hidden.length === 0) return '';
  const onFront = hidden.filter(
    ({standing}) => standing <= standings.indexOf('Pareto front'),
  ).length;
  const ofFront = onFront > 0 ? `, ${onFront} of them on the front` : '';
  return `Off the axes: ${counted(hidden.length, 'candidate')}${ofFront}.`;
}

const targetText = (field) =>
  `${scoreName(field).isHigherBetter ? '≥' : '≤'}\u00a0` +
  withUnit(exactly(designTargets()[field]), scoreName(field).unit);

// The side that misses the target is shaded.
function drawTarget(sheet, frame, field, isAcross) {
  const at = (isAcross ? frame.x : frame.y)(designTargets()[field]);
  const [lowSide, highSide] = isAcross ? ['left', 'right'] : ['bottom', 'top'];
  const edge = scoreName(field).isHigherBetter ? highSide : lowSide;
  if (!(isAcross ? isWithin(frame, at, frame.top) : isWithin(frame, frame.left, at))) return;
  sheet.box({...frame, [edge]: at}, missedZone, frame.layer);
  const ends = isAcross ? [at, frame.top, at, frame.bottom] : [frame.left, at, frame.right, at];
  sheet.line(...ends, limitLine, frame.layer);
}

// Thousands of candidates share a few hundred places. Each place shows its best.
function drawCandidates(sheet, frame, designs, xField, yField) {
  const placeOf = (design) => [frame.x(design[xField]), frame.y(design[yField])];
  const places = groupBy(designs, (design) =>
    placeOf(design)
      .map((at) => Math.round(at / 2))
      .join(),
  );
  for (const [best, ...twins] of [...places.values()].reverse()) {
    const style = standingStyles[best.standing];
    drawMarker(sheet, ...placeOf(best), style);
    sheet.tipAt(...placeOf(best), () => designTip(best, [xField, yField], twins.length), {
      rank: -best.standing,
      radius: 0.75 * Math.sqrt(style.size),
    });
  }
}

// Each gets the first free place around its marker, and the best go first.
function drawPhyNames(sheet, frame, designs, xField, yField) {
  const placeOf = (design) => [frame.x(design[xField]), frame.y(design[yField])];
  const boxAt = (x, y, half) => ({left: x - half, right: x + half, top: y - 7, bottom: y + 7});
  const taken = designs.map((design) => boxAt(...placeOf(design), 5));
  const targetX = frame.x(designTargets()[xField] ?? -1);
  taken.push({...frame, left: targetX, right: targetX});
  const isFree = (box) =>
    box.left > frame.left &&
    box.right < frame.right &&
    box.top > frame.top &&
    box.bottom < frame.bottom &&
    taken.every(
      (other) =>
        box.left > other.right ||
        box.right < other.left ||
        box.top > other.bottom ||
        box.bottom < other.top,
    );
  for (const [name, [best]] of groupBy(designs, phyName)) {
    const [x, y] = placeOf(best);
    const half = textWidth(name, {size: 11}) / 2;
    const place = [
      [x + half + 12, y],
      [x - half - 12, y],
      [x, y - 16],
      [x, y + 16],
      [x - half - 2, y - 16],
    ].find((at) => isFree(boxAt(...at, half)));
    if (!place) continue;
    taken.push(boxAt(...place, half));
    sheet.text(name, ...place, {anchor: 'middle', size: 11, role: 'label'});
  }
}
