// The report of one or more runs.

function showPage(page) {
  for (const run of result.runs) showRun(add(page, 'article'), run);
}

function showRun(page, run) {
  const summary = new Summary(run.view.summary);
  showTitle(page, run.title, run);
  summary.show(page, 'answer', 'setup');
  if (!run.passed) summary.show(page, 'verdict');
  showHeadlines(page, run);

  showLadder(page, run);
  summary.show(page, 'faults');
  showChains(page, run);
  showCloseUps(page, run);
  showFabric(page, run);

  add(page, 'h2', '', 'The workload and the ports');
  showThroughput(page, run);
  const pair = add(page, 'div', 'pair');
  showBuffers(pair, run);
  showDegrees(pair, run);
  showHistogram(pair, run);
  summary.show(page, 'workload', 'ports', 'verdict');
  summary.showRest(page);

  add(page, 'h2', '', 'Details');
  showDetails(page, run);
  showScenario(page, run.scenario);
}

function showRunFigure(parent, run, figure) {
  const size = run.links.length > 1 ? `${count(run.gpus)} GPUs` : 'one link';
  const extent = `${size} for ${time(run.simulated_ns)} at ${run.scenario.fidelity} fidelity`;
  return showFigure(parent, {
    ...figure,
    conditions: `${run.title}: ${extent}; ${run.view.conditions}`,
  });
}

function showHeadlines(parent, {workload, totals}) {
  const damaged =
    totals.flits_lost + totals.flits_duplicated + totals.flits_reordered + totals.flits_corrupted;
  const rate = (gbytes) => withUnit(number(gbytes, 4), 'GB/s');
  const tile = (label, value, format) => isKnown(value) && [label, format(value)];
  showTiles(parent, [
    tile('goodput of the job', workload.goodput, percent),
    tile('without the monitor', workload.goodput_without_monitor, percent),
    tile('MFU', workload.mfu, percent),
    tile('first token, p99', workload.ttft_ns?.p99, time),
    tile('between tokens, p99', workload.inter_token_ns?.p99, time),
    tile('requests on target', workload.on_target, percent),
    tile('tokens a second', workload.tokens_per_s, number),
    tile('work lost', workload.lost_work_ns, time),
    tile('the collective', workload.time_ns, time),
    tile('bus bandwidth', workload.bus_gbytes_per_s, rate),
    workload.kind === 'traffic' && ['goodput', rate(totals.goodput_gbytes_per_s)],
    tile('response, p99', workload.response_ns?.p99, time),
    tile('latency, p99', workload.latency_ns?.p99, time),
    ['flits replayed', count(totals.flits_replayed)],
    ['retrainings', count(totals.retrainings)],
    ['flits lost or delivered wrong', count(damaged)],
  ]);
}
