// Candidates, their scores and their shortcomings in words.

const designTargets = () => result.scenario.design.targets;

function scoreName(field) {
  if (field === 'margin') return {...ratioNamed('Margin in raw BER', '×'), isHigherBetter: true};
  if (field === 'goodput_gbytes_per_s') return {...figureNames[field], isHigherBetter: true};
  if (field !== 'undetected_fit') return figureNames[field];

  const whose = view.links === 1 ? 'one link' : `all ${count(view.links)} links`;
  return ratioNamed(`Undetected errors of ${whose}`, 'FIT');
}

// Ratios are bounds, and a margin is a promise, so they are rounded to the safe side.
function scoreNumber(field, value) {
  const {isRatio, isHigherBetter, digits} = scoreName(field);
  if (!isRatio) return number(value, digits);
  return number(
    isHigherBetter ? roundedWith(Math.floor, value, 3) : roundedWith(Math.ceil, value, 2),
  );
}

const scoreText = (field, value) => withUnit(scoreNumber(field, value), scoreName(field).unit);

const familyOf = ({code, inner}) => (inner === 'none' ? code : `${code} over ${inner}`);
const phyName = (design) => `${familyOf(design)} x\u00a0${design.interleave}`;

// In the terminal's words, so that they can be pasted into the filter.
function designName(design) {
  return [
    phyName(design),
    design.bit_mux > 1 && `${design.bit_mux}:1 mux`,
    `precoding\u00a0${design.precoding ? 'on' : 'off'}`,
    design.crc,
    design.mode,
    isKnown(design.buffer_flits) && counted(design.buffer_flits, 'flit'),
    isKnown(design.timeout_ns) && `timeout ${time(design.timeout_ns, 4)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

// A missed target starts with its field, as in "latency_ns 169.4 > 120".
function missedField(reason) {
  const [field] = reason.split(' ');
  return field in designTargets() ? field : null;
}

function reasonText(reason) {
  const field = missedField(reason);
  if (!field) return reason;
  const {name, unit} = scoreName(field);
  const rest = reason
    .slice(field.length)
    .replace(
      / ([<>]) (\S+)/,
      (all, sign, target) => `\u00a0${sign}\u00a0${withUnit(exactly(Number(target)), unit)}`,
    );
  return uncapitalized(name) + rest;
}

// The settings that tell one candidate from another.
const designKey = (design) =>
  JSON.stringify(
    [
      'code',
      'inner',
      'bit_mux',
      'interleave',
      'precoding',
      'crc',
      'mode',
      'buffer_round_trips',
      'timeout_round_trips',
    ].map((field) => design[field]),
  );

const standings = ['recommended', 'Pareto front', 'passes', 'rejected'];

// Each candidate with its `standing`, an index into standings. The best come first.
function rankedCandidates() {
  const front = new Set(result.pareto_front.map(designKey));
  const chosen = result.recommendation && designKey(result.recommendation);
  const standingOf = (design) =>
    !design.passes ? 3 : designKey(design) === chosen ? 0 : front.has(designKey(design)) ? 1 : 2;
  return result.candidates
    .map((design) => ({...design, standing: standingOf(design)}))
    .sort((one, other) => one.standing - other.standing);
}
