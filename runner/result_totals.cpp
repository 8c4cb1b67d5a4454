#include "runner/result_totals.h"

#include <numeric>

namespace faultline::runner {
namespace {

void add_port(const observe::PortResult& port, Totals& totals) {
  totals.codewords += port.codewords;
  totals.bit_errors += port.bit_errors;
  if (!port.fec_histogram.empty())
    totals.codewords_corrected +=
        std::reduce(port.fec_histogram.begin() + 1, port.fec_histogram.end());
  totals.codewords_uncorrectable += port.codewords_uncorrectable;
  totals.codewords_miscorrected += port.codewords_miscorrected;
  totals.flits_replayed += port.counters.flits_replayed;
  totals.timeouts += port.counters.timeouts;
  totals.retrainings += port.retrainings;
}

}  // namespace

std::optional<LatencySummary> summary_of(const observe::LatencyHistogram& times) {
  if (times.count() == 0) return std::nullopt;
  return LatencySummary{times.min(),
                        times.mean(),
                        times.percentile(0.5),
                        times.percentile(0.99),
                        times.percentile(0.999),
                        times.max()};
}

void add_observations(const observe::Ledger& ledger, const observe::LatencyHistogram& latency,
                      RunResult& result) {
  result.faults = ledger.records();
  result.background = std::move(result.faults.front());
  result.faults.erase(result.faults.begin());
  for (const observe::PortResult& port : result.ports) add_port(port, result.totals);
  result.totals.retrainings /= link::kEnds;
  result.latency = summary_of(latency);
}

void add_traffic(const Scenario& scenario, const observe::TrafficCounts& counts,
                 RunResult& result) {
  Totals& totals = result.totals;
  totals.flits_sent = counts.sent;
  totals.flits_delivered = counts.delivered;
  totals.flits_lost = counts.lost;
  totals.flits_duplicated = counts.duplicated;
  totals.flits_reordered = counts.reordered;
  totals.flits_corrupted = counts.corrupted;
  const bool is_stuck = result.ending == Ending::kWatchdog && scenario.has_traffic();
  const Duration span = is_stuck ? std::min(scenario.duration, scenario.stop_at) : result.simulated;
  if (span == Duration{}) return;
  const link::LinkTiming timing(scenario.phy, {scenario.phy, scenario.link.flit_bytes},
                                scenario.phy.lanes);
  const double slots =
      scenario.sending_links() * static_cast<double>(span.count()) / timing.slot_ps;
  if (scenario.has_traffic()) {
    double offered = 0;
    for (int gpu = 0; gpu < scenario.topology.gpus(); ++gpu) {
      const double share =
          static_cast<double>(scenario.topology.ports(gpu).size()) / scenario.sending_links();
      if (scenario.traffic.sends(gpu))
        offered += scenario.traffic.offered_by(kStart + span, slots * share);
    }
    result.flits_waiting =
        std::llround(std::max(offered - static_cast<double>(counts.delivered + counts.lost), 0.0));
  }
  totals.utilization = static_cast<double>(counts.delivered) / slots;
  totals.goodput_gbytes_per_s =
      static_cast<double>(counts.intact) * scenario.link.payload_bytes() / to_nanoseconds(span);
}

}  // namespace faultline::runner
