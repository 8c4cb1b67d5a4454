// The table of all candidates.

function showCandidates(parent) {
  const candidates = rankedCandidates();
  const fields = new Set(['goodput_gbytes_per_s', 'latency_ns', ...Object.keys(designTargets())]);
  const outcomeOf = (design) =>
    design.passes ? standings[design.standing] : design.reasons.map(reasonText).join('; ');
  // [title, text, what to sort by]
  const columns = [
    ['Design', designName, designName],
    ['Outcome, or why it fails', outcomeOf, (design) => design.standing + design.reasons.length],
    ...[...fields].map((field) => [
      axisTitle(scoreName(field)),
      (design) => scoreNumber(field, design[field]),
      (design) => design[field],
    ]),
  ];
  // Multiples of a short round trip can round to the same buffer and timeout.
  const rows = [...groupBy(candidates, designName).values()].map(([first]) => first);
  add(
    parent,
    'p',
    'note',
    'Each score is at its unfavourable bound. Click a title to sort by it.' +
      (rows.length < candidates.length ? ' Candidates with the same settings share a row.' : ''),
  );
  showTable(
    parent,
    columns.map(([name]) => name),
    rows.map((design) => columns.map(([, textOf]) => textOf(design))),
    {pageRows: 15, sortKeyOf: (row, column) => columns[column][2](rows[row])},
  ).id = 'candidates';
}
