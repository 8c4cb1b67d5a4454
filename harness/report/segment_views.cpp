#include "harness/report/segment_views.h"

#include <fmt/core.h>

#include "analysis/error_budget.h"

namespace faultline::harness {

Json segments_json(const runner::Scenario& scenario) {
  Json json = Json::array();
  for (const auto& [name, raw_ber, ber, share] :
       analysis::segment_shares(scenario.phy, scenario.link.flit_bytes))
    json.push_back({{"name", name},
                    {"raw_ber", raw_ber},
                    {"ber", ber ? Json(*ber) : Json()},
                    {"budget_share", share ? Json(*share) : Json()}});
  return json;
}

Table segments_table(const runner::Scenario& scenario) {
  if (scenario.phy.segments.empty()) return {};
  Table table({"segment", "raw BER", "at the outer decoder",
               fmt::format("of the budget of {:.3g}", scenario.phy.error_budget)});
  for (const auto& [name, raw_ber, ber, share] :
       analysis::segment_shares(scenario.phy, scenario.link.flit_bytes))
    table.add_row({name, fmt::format("{:.2e}", raw_ber), ber ? fmt::format("{:.2e}", *ber) : "-",
                   share ? fmt::format("{:.1f}%", 100 * *share) : "-"});
  return table;
}

}  // namespace faultline::harness
