// The report of a campaign.

function showPage(page) {
  const summary = new Summary(view.summary);
  showTitle(page, title, result);
  summary.show(page, 'answer', 'setup');
  const policies = Object.entries(result.policies ?? {});
  if (policies.length > 0) showLosses(page, policies);
  if (result.points?.length > 0) showCampaignCurves(page);
  summary.show(page, 'figures');
  if (policies.length > 0) {
    showCauses(page, policies);
    showFaultsAbsorbed(page, policies);
    showLayerWorth(page, policies);
  }
  summary.show(page, 'layers', 'legend');
  summary.showRest(page);
  showScenario(page, result.scenario);
}

// A mean over seeds as a figure. `read` picks it from a policy, and its interval from `intervals`.
function meanOf(policy, read, factor = 1) {
  const value = read(policy);
  if (!isKnown(value)) return null;
  const {low = value, high = value} = read(policy.intervals) ?? {};
  return {value: factor * value, low: factor * low, high: factor * high, basis: 'sampled'};
}
