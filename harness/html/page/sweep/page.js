// The report of a sweep.

function showPage(page) {
  const summary = new Summary(view.summary);
  showTitle(page, title, result);
  summary.show(page, 'answer', 'setup');
  if (!result.passed) summary.show(page, 'verdict');
  if (result.points.length > 0) showSweepCharts(page, summary);
  add(page, 'h2', '', 'Every point');
  summary.show(page, 'points', 'legend', 'verdict');
  summary.showRest(page);
  showScenario(page, result.scenario);
}

function showSweepCharts(page, summary) {
  const arrangement = new Arrangement(view.keys, result.points);
  const {first, usual, others} = sweepQuantities();
  let chosen = 0;
  const crossings = summary.take('crossings');
  showArranged(page, arrangement, (into) => {
    showCurveCharts(into, arrangement, first);
    showBlocks(into, crossings);
    showCurveCharts(into, arrangement, usual);
    if (others.length === 0) return;
    folded(into, 'Other figures', (inner) =>
      showOneOf(inner, 'Figure', others.map(axisTitle), chosen, (place, index) => {
        chosen = index;
        showCurveCharts(place, arrangement, [others[index]]);
      }),
    );
  });
}
