// A sweep for people: its answer, where its curves meet their targets, and its verdict.

#include <fmt/format.h>

#include <set>

#include "harness/report/conditions.h"
#include "harness/report/figure_views.h"
#include "harness/report/sweep_answer.h"
#include "harness/report/sweep_report.h"
#include "harness/report/swept_keys.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

Table crossings_table(const SweepPlan& plan, std::span<const Crossing> crossings) {
  if (crossings.empty()) return {};
  Cells titles = key_titles(crossings.front().params);
  const std::size_t keys = titles.size();
  titles.insert(titles.end(), {"target", "where"});
  Table table(titles, keys);
  std::set<std::string> crossed;
  for (const Crossing& crossing : crossings) {
    if (crossing.at) crossed.insert(target_text(crossing));
  }
  for (const Crossing& crossing : crossings) {
    if (!plan.has_own_targets() && !crossed.contains(target_text(crossing))) continue;
    Cells row = key_cells(crossing.params);
    row.insert(row.end(), {target_text(crossing), place_text(crossing)});
    table.add_row(row);
  }
  return table;
}

}  // namespace

Summary sweep_summary(const SweepPlan& plan, const sweep::Sweep& sweep,
                      std::span<const Crossing> crossings, const std::string& title) {
  constexpr std::size_t kMostShown = 20;
  Cells answer;
  std::string verdict;
  if (!sweep.is_done()) {
    answer.push_back(
        fmt::format("The sweep was interrupted, with {} of {} done.",
                    std::ranges::count_if(sweep.states(),
                                          [](const auto& one) { return one.result.has_value(); }),
                    counted(plan.points(), "point")));
  } else if (!plan.requirements().empty()) {
    std::size_t failed = 0;
    for (const JunitCase& point : sweep_junit(plan, sweep, "")) {
      if (!point.complaint.empty() && ++failed <= kMostShown)
        verdict += fmt::format("FAILED {}: {}\n", point.name, point.complaint);
    }
    verdict +=
        fmt::format("{}: {} of {} points meet sweep.require", failed == 0 ? "PASSED" : "FAILED",
                    plan.points() - failed, plan.points());
    answer.push_back(failed == 0 ? "Every point meets the requirements."
                                 : fmt::format("The requirements are missed at {} of {}.", failed,
                                               counted(plan.points(), "point")));
  } else if (!sweep_passed(plan, sweep)) {
    answer.emplace_back("The sweep failed, since some of its runs fail their expectations.");
  }
  answer.push_back(sweep_answer(plan, sweep, crossings));
  std::erase(answer, "");

  Summary summary;
  summary.lead(fmt::format("{}", fmt::join(answer, " ")));
  summary.start_part("setup");
  summary.paragraph(fmt::format("{}: {}, by the method {}\n{}", printable(title),
                                counted(plan.points(), "point"), name(plan.method()),
                                fmt::join(common_conditions(plan), ", ")));
  summary.start_part("crossings");
  summary.table(crossings_table(plan, crossings));
  add_points(plan, sweep, summary);
  summary.start_part("verdict");
  summary.paragraph(verdict);
  return summary;
}

std::string describe_point(const SweepPlan& plan, std::size_t point,
                           const sweep::PointResult& result) {
  return fmt::format("point {} of {}{}: codeword errors {}, replay probability {}", point + 1,
                     plan.points(), in_brackets(plan.params(point)),
                     figure_text(result.figures.codeword_error_ratio, Notation::kRatio),
                     figure_text(result.figures.replay_probability, Notation::kRatio));
}

Json sweep_view(const SweepPlan& plan, const Summary& summary) {
  Cells conditions = common_conditions(plan);
  conditions.push_back(fmt::format("method {}", name(plan.method())));
  return {{"summary", summary.json()},
          {"keys", keys_json(plan)},
          {"conditions", fmt::format("{}", fmt::join(conditions, ", "))}};
}

}  // namespace faultline::harness
