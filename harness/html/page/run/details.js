// The tables of a run that are folded away.

function showDetails(parent, run) {
  const {workload, alerts, checks, ports} = run;
  const foldedTable = (name, titles, rowsOf, options) =>
    folded(parent, name, (into) => showTable(into, titles, rowsOf(), options));

  if (run.faults.length > 0) {
    foldedTable('Every event', ['fault', 'after', 'event', 'where', 'times'], () =>
      run.faults.flatMap((fault, index) =>
        eventsOf(run, index).map((event) => [
          fault.id,
          time(event.afterNs),
          event.text,
          event.where,
          count(event.count),
        ]),
      ),
    );
  }
  if (workload.step_parts_ns) {
    foldedTable('Where the time of a healthy step goes', ['part', 'time', 'share'], () =>
      Object.entries(workload.step_parts_ns)
        .filter(([, ns]) => ns > 1e-6 * workload.step_ns)
        .map(([name, ns]) => [name, time(ns), percent(ns / workload.step_ns)]),
    );
  }
  const latencies = [
    ['to the first token', workload.ttft_ns],
    ['between tokens', workload.inter_token_ns],
    ['response', workload.response_ns],
    ['latency', workload.latency_ns],
  ].filter(([, times]) => times);
  if (latencies.length > 0) {
    const columns = ['min', 'mean', 'p50', 'p99', 'p999', 'max'];
    foldedTable('Distributions of latency', ['time', ...columns], () =>
      latencies.map(([name, times]) => [name, ...columns.map((column) => time(times[column]))]),
    );
  }
  if (alerts.length > 0) {
    foldedTable(`Health alerts (${alerts.length})`, ['at', 'port', 'rule', 'value'], () =>
      alerts.map((alert) => [time(alert.at_ns, 4), alert.port, alert.rule, number(alert.value)]),
    );
  }
  if (checks.length > 0) {
    foldedTable(`Expectations (${checks.length})`, ['check', 'verdict', 'detail'], () =>
      checks.map((check) => [check.name, check.passed ? 'passed' : 'FAILED', check.detail]),
    );
  }
  foldedTable(
    'Every port, by raw BER',
    ['port', 'state', 'lanes', 'raw BER', 'uncorrectable', 'flits replayed', 'retrainings'],
    () =>
      byRawBer(ports).map((port) => [
        port.name,
        port.state,
        count(port.lanes),
        number(port.raw_ber, 2),
        ...[port.codewords_uncorrectable, port.flits_replayed, port.retrainings].map(count),
      ]),
    {pageRows: 20},
  );
}

const byRawBer = (ports) => [...ports].sort((one, other) => other.raw_ber - one.raw_ber);
