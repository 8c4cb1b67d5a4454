// What a sweep's gates have found, for the terminal and as JUnit.

#include <fmt/format.h>

#include "harness/input/yaml.h"
#include "harness/report/sweep_report.h"
#include "harness/report/text_table.h"

namespace faultline::harness {

std::string crossings_text(const SweepPlan& plan, std::span<const Crossing> crossings) {
  TextTable table;
  for (const Crossing& crossing : crossings) {
    if (!crossing.at && !plan.has_own_targets()) continue;
    std::vector<std::string> curve;
    for (const Node& param : crossing.params.children)
      curve.push_back(param.name + "=" + to_inline_yaml(param));
    std::string where = "not within the sweep";
    if (crossing.at) {
      const bool is_bound = crossing.basis == analysis::Basis::kUpperBound ||
                            crossing.basis == analysis::Basis::kLowerBound;
      where = fmt::format("at {} {}{:.4g}{}", printable(crossing.key),
                          crossing.found_by == "interpolation" ? "~" : "", *crossing.at,
                          is_bound ? ", by its bound" : "");
    }
    table.add_row({fmt::format("{} meets {}", crossing.figure, crossing.target), where,
                   printable(fmt::format("{}", fmt::join(curve, ", ")))});
  }
  const std::string text = table.render();
  return text.empty() ? "" : "\n" + text;
}

std::string requirements_text(const SweepPlan& plan, const sweep::Sweep& sweep) {
  constexpr std::size_t kMostShown = 20;
  if (plan.requirements().empty() || !sweep.is_done()) return "";
  std::string text = "\n";
  std::size_t failed = 0;
  for (const JunitCase& point : sweep_junit(plan, sweep, "")) {
    if (!point.complaint.empty() && ++failed <= kMostShown)
      text += fmt::format("FAILED {}: {}\n", point.name, point.complaint);
  }
  return text + fmt::format("{}: {} of {} points meet sweep.require\n",
                            failed == 0 ? "PASSED" : "FAILED", plan.points() - failed,
                            plan.points());
}

std::vector<JunitCase> sweep_junit(const SweepPlan& plan, const sweep::Sweep& sweep,
                                   const std::string& file) {
  std::vector<JunitCase> cases;
  for (std::size_t point = 0; point < plan.points(); ++point) {
    const auto& result = sweep.states()[point].result;
    const std::string name = plan.describe(point);
    cases.push_back({file, name.empty() ? "the scenario" : name,
                     result ? fmt::format("{}", fmt::join(unmet_at(plan, point, *result), "; "))
                            : "interrupted",
                     !result});
  }
  return cases;
}

}  // namespace faultline::harness
