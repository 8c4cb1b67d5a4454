#include "harness/report/sweep_answer.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "harness/report/field_words.h"
#include "harness/report/figure_views.h"
#include "harness/report/swept_keys.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

using Crossings = std::vector<const Crossing*>;

// Of curves that each cross once, and the same way: those that meet the target most and least.
std::string extremes_text(const Crossings& crossed) {
  const auto [worst, best] = std::ranges::minmax(crossed, {}, [](const Crossing* one) {
    return one->is_met == true ? one->at.value() : -one->at.value();
  });
  if (place_text(*worst) != place_text(*best))
    return fmt::format("{}{}, but only {}{}", place_text(*best), in_brackets(best->params),
                       place_text(*worst), in_brackets(worst->params));
  return place_text(*best) + (crossed.size() > 1
                                  ? fmt::format(", on {} curves alike", crossed.size())
                                  : in_brackets(best->params));
}

// All of these are of one target.
std::string curves_answer(const Crossings& all) {
  Crossings crossed;
  std::set<std::string> crossing_curves;
  std::map<std::string, Crossings> others;  // By where they meet it.
  for (const Crossing* one : all) {
    (one->at ? crossed : others[place_text(*one)]).push_back(one);
    if (one->at) crossing_curves.insert(describe_params(one->params));
  }
  const std::string start = "The " + target_text(*all.front());
  if (crossed.empty() && others.size() == 1)
    return fmt::format("{} {}.", start, others.begin()->first);
  std::string text;
  if (!crossed.empty()) {
    const bool is_simple = crossing_curves.size() == crossed.size() &&
                           std::ranges::count(crossed, crossed.front()->is_met,
                                              &Crossing::is_met) == std::ssize(crossed);
    text = fmt::format("{} {}.", start,
                       is_simple ? extremes_text(crossed) : "only between the crossings below");
  }
  for (const auto& [where, curves] : others)
    text += fmt::format("{}{} it is met {}.", text.empty() ? start + " only on some curves. " : " ",
                        curves.size() == 1 ? "With " + describe_params(curves.front()->params) + ","
                                           : fmt::format("On {} curves", curves.size()),
                        where);
  return text;
}

// For a sweep that has no curves.
std::string points_met_text(const SweepPlan& plan, const sweep::Sweep& sweep,
                            const Crossing& target) {
  std::vector<std::size_t> met;
  for (std::size_t point = 0; point < plan.points(); ++point) {
    const analysis::Figure figure =
        plan.figure(point, sweep.states()[point].result.value(), target.figure);
    if (figure.is_known() && meets_target(target.figure, figure, target.target))
      met.push_back(point);
  }
  return fmt::format("The {} at {} of {}{}.", target_text(target), met.size(),
                     counted(plan.points(), "point"),
                     met.size() == 1 ? in_brackets(plan.params(met.front())) : "");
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
    const auto [least, most] = std::ranges::minmax(all, {}, [](const Reading& one) {
      // Where nothing was seen, the value is only the end of an interval.
      return (one.figure.assumes & analysis::kNoneSeen) != 0 ? 0 : one.figure.estimate.value;
    });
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

}  // namespace

std::string target_text(const Crossing& crossing) {
  const FieldWords words = words_for(crossing.figure);
  return fmt::format("{} meets {}", words.title,
                     words.with_unit(fmt::format("{}", crossing.target)));
}

std::string place_text(const Crossing& crossing) {
  const bool is_rough = crossing.found_by == "interpolation";
  const bool is_bound = crossing.basis == analysis::Basis::kUpperBound ||
                        crossing.basis == analysis::Basis::kLowerBound;
  if (!crossing.at && !crossing.is_met) return "not within the sweep";
  if (!crossing.at)
    return *crossing.is_met ? "at every point"
           : is_bound       ? "at no point, by its bound"
                            : "at no point";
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

std::string sweep_answer(const SweepPlan& plan, const sweep::Sweep& sweep,
                         std::span<const Crossing> crossings) {
  Cells sentences;
  for (const auto& [figure, target] : plan.targets()) {
    Crossings own;
    for (const Crossing& one : crossings) {
      if (one.figure == figure && one.target == target) own.push_back(&one);
    }
    const bool is_crossed =
        std::ranges::any_of(own, [](const Crossing* one) { return one->at.has_value(); });
    // The usual targets are news only where a curve crosses one.
    if (!plan.has_own_targets() && (!is_crossed || !sentences.empty())) continue;
    if (!own.empty()) {
      sentences.push_back(curves_answer(own));
    } else if (sweep.is_done()) {
      sentences.push_back(points_met_text(plan, sweep, {figure, target}));
    }
  }
  return sentences.empty() ? range_answer(plan, sweep)
                           : fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace faultline::harness
