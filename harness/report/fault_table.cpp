#include "harness/report/fault_table.h"

#include <fmt/format.h>

#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

std::string time_or_dash(const std::optional<Duration>& time) {
  return time ? describe(*time) : "-";
}

// The most telling items: a retraining's thousands of bad codewords would bury its outage.
std::string describe_cost(const observe::FaultRecord& fault, bool is_fabric) {
  const observe::FaultCost& cost = fault.cost;
  std::vector<std::string> items;
  if (cost.flits_damaged > 0) items.push_back(counted(cost.flits_damaged, "flit") + " damaged");
  if (cost.job_time > Duration{}) items.push_back(describe(cost.job_time) + " of the job");
  if (fault.absorbed_by() >= Layer::kFabric && is_fabric) {
    if (cost.retrainings > 0) items.push_back(counted(cost.retrainings, "link outage"));
    return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
  }
  if (cost.retrainings > 0) items.push_back(describe(cost.outage) + " outage");
  if (cost.lanes_lost > 0) items.push_back(counted(cost.lanes_lost, "lane") + " lost");
  if (cost.flits_replayed > 0) items.push_back(counted(cost.flits_replayed, "flit") + " replayed");
  if (items.empty() && cost.codewords_failed > 0)
    items.push_back(counted(cost.codewords_failed, "codeword") + " lost");
  if (items.empty() && cost.codewords_corrected > 0)
    items.push_back(counted(cost.codewords_corrected, "codeword") + " corrected");
  return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
}

}  // namespace

Table fault_table(const runner::RunResult& result) {
  Table table({"fault", "at", "absorbed by", "via", "detected after", "learned after",
               "recovered after", "cost"});
  const auto add = [&](const observe::FaultRecord& fault) {
    std::string at = fault.started ? describe(*fault.started - kStart) : "-";
    const bool was_sampled =
        std::ranges::count(fault.events, EventKind::kSampled, &observe::ChainEvent::kind) > 0;
    if (fault.occurrences > 1)
      at += fmt::format(" (x{}{})", fault.occurrences, was_sampled ? "+" : "");
    table.add_row({fault.id, at, std::string(name(fault.absorbed_by())),
                   std::string(name(fault.via)), time_or_dash(fault.detected_after),
                   time_or_dash(fault.learned_after), time_or_dash(fault.recovered_after),
                   describe_cost(fault, result.ports.size() > link::kEnds) +
                       (was_sampled ? " (sampled)" : "")});
  };
  for (const observe::FaultRecord& fault : result.faults) add(fault);
  if (result.background.absorbed_by() != Layer::kMasked) add(result.background);
  return table;
}

}  // namespace faultline::harness
