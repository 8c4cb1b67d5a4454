// A sweep for people: its answer, where its curves meet their targets, and its verdict.

#include <fmt/format.h>

#include <map>

#include "harness/report/conditions.h"
#include "harness/report/field_words.h"
#include "harness/report/figure_views.h"
#include "harness/report/sweep_report.h"
#include "harness/report/swept_keys.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

std::string target_text(const Crossing& crossing) {
  const FieldWords words = words_for(crossing.figure);
  return fmt::format("{} meets {}", words.title,
                     words.with_unit(fmt::format("{}", crossing.target)));
}

std::string place_text(const Crossing& crossing) {
  if (!crossing.at)
    return !crossing.is_met   ? "not within the sweep"
           : *crossing.is_met ? "at every point"
                              : "at no point";
  const bool is_rough = crossing.found_by == "interpolation";
  const bool is_bound = crossing.basis == analysis::Basis::kUpperBound ||
                        crossing.basis == analysis::Basis::kLowerBound;
  const FieldWords words = words_for(crossing.key);
  // A ratio spans decades, and a setting such as an SNR matters to its last digits.
  const int digits = (std::abs(*crossing.at) < 1 ? 3 : 4) - (is_rough ? 1 : 0);
  const std::string number = crossing.found_by == "listed_value" ? fmt::format("{}", *crossing.at)
                                                                 : plain(*crossing.at, digits);
  return fmt::format("{} {} {}{}{}", crossing.is_met == true ? "up to" : "from",
                     printable(words.title), is_rough ? "~" : "", words.with_unit(number),
                     is_bound ? ", by its bound" : "");
}

std::string in_brackets(const Node& params) {
  return params.children.empty() ? "" : " (" + describe_params(params) + ")";
}

// Of the first target that some curve crosses: the curves that meet it the most and the least.
std::string crossings_answer(std::span<const Crossing> crossings) {
  const auto first =
      std::ranges::find_if(crossings, [](const Crossing& one) { return one.at.has_value(); });
  if (first == crossings.end()) return "";
  std::vector<const Crossing*> found;
  std::map<bool, int> others;  // By whether they meet it.
  for (const Crossing& one : crossings) {
    if (target_text(one) != target_text(*first)) continue;
    if (!one.at && one.is_met) ++others[*one.is_met];
    if (one.at && one.is_met == first->is_met) found.push_back(&one);
  }
  const auto [worst, best] = std::ranges::minmax(found, {}, [](const Crossing* one) {
    return one->is_met == true ? one->at.value() : -one->at.value();
  });
  std::string text = fmt::format("The {} {}", target_text(*best), place_text(*best));
  if (place_text(*worst) != place_text(*best)) {
    text += fmt::format("{}, but only {}{}.", in_brackets(best->params), place_text(*worst),
                        in_brackets(worst->params));
  } else {
    text += found.size() > 1 ? fmt::format(", on {} curves alike.", found.size())
                             : in_brackets(best->params) + ".";
  }
  for (const auto& [is_met, curves] : others)
    text += fmt::format(" It is {} met on {}.", is_met ? "always" : "never",
                        counted(curves, "other curve"));
  return text;
}

struct Reading {
  analysis::Figure figure;
  std::string text;
  std::size_t point;
};

// The least and the most of what the sweep is about: the workload's figure, or else the link's.
std::string range_answer(const SweepPlan& plan, const sweep::Sweep& sweep) {
  std::map<std::string, std::vector<Reading>> readings;
  for (std::size_t point = 0; point < plan.points(); ++point) {
    const auto& result = sweep.states()[point].result;
    if (!result) continue;
    const auto add = [&](const char* title, const analysis::Figure& figure, Notation notation,
                         const char* unit) {
      if (!figure.is_known()) return;
      std::string text = figure_text(figure, notation);
      text.insert(std::min(text.find(" \u00b1"), text.size()), unit);
      readings[title].push_back({figure, text, point});
    };
    if (const auto bus = result->workload_figure("bus_gbytes_per_s")) {
      add("bus bandwidth", analysis::Figure::exact(*bus), Notation::kPlain, " GB/s");
    } else if (result->workload_figure("inter_token_p99_ns")) {
      add("throughput",
          analysis::Figure::exact(result->workload_figure("tokens_per_s").value_or(0)),
          Notation::kPlain, " tokens/s");
    } else if (const auto step = result->workload_figure("step_ns")) {
      add("time of a healthy step", analysis::Figure::exact(*step / 1e9), Notation::kSeconds, "");
      if (const auto goodput = result->workload_figure("goodput"))
        add("job's goodput", analysis::Figure::exact(100 * *goodput), Notation::kPlain, "%");
    } else {
      add("goodput", result->figures.goodput_gbytes_per_s, Notation::kPlain, " GB/s");
      if (result->observed) {
        add("replay probability", result->figures.replay_probability, Notation::kRatio, "");
      } else {
        add("post-FEC BER", result->figures.post_fec_ber, Notation::kRatio, "");
      }
    }
  }
  Cells sentences;
  for (const auto& [title, all] : readings) {
    const auto [least, most] =
        std::ranges::minmax(all, {}, [](const Reading& one) { return one.figure.estimate.value; });
    // Sampling alone may have put them apart.
    const bool do_overlap = most.figure.basis == analysis::Basis::kSampled &&
                            least.figure.estimate.high >= most.figure.estimate.low;
    if (least.text == most.text) {
      sentences.push_back(
          fmt::format("The {} is {}{}.", title, most.text, all.size() > 1 ? " throughout" : ""));
    } else if (do_overlap) {
      sentences.push_back(fmt::format("The {} is highest at {}{}, but the intervals overlap.",
                                      title, most.text, in_brackets(plan.params(most.point))));
    } else {
      // What differs is the news, so it goes first.
      sentences.insert(sentences.begin(),
                       fmt::format("The {} runs from {}{} to {}{}.", title, least.text,
                                   in_brackets(plan.params(least.point)), most.text,
                                   in_brackets(plan.params(most.point))));
    }
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

Table crossings_table(const SweepPlan& plan, std::span<const Crossing> crossings) {
  if (crossings.empty()) return {};
  Cells titles = key_titles(crossings.front().params);
  const std::size_t keys = titles.size();
  titles.insert(titles.end(), {"target", "where"});
  Table table(titles, keys);
  for (const Crossing& crossing : crossings) {
    if (!crossing.at && !plan.has_own_targets()) continue;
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
  const std::string met = crossings_answer(crossings);
  answer.push_back(met.empty() ? range_answer(plan, sweep) : met);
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
