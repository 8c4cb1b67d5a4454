// The report of a design search.

function showPage(page) {
  const summary = new Summary(view.summary);
  showTitle(page, title, result);
  summary.show(page, 'answer', 'setup', 'choice', 'families');
  if (result.candidates.length > 0) showFamilies(page);
  if (result.candidates.length > 0) showTradeOffs(page);
  summary.show(page, 'front', 'checks', 'verdict');
  summary.showRest(page);
  add(page, 'h2', '', 'Every candidate');
  showCandidates(page);
  showScenario(page, result.scenario);
}
