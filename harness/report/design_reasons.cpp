#include "harness/report/design_reasons.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "harness/report/field_words.h"
#include "harness/report/figure_views.h"
#include "harness/text/numbers_in_words.h"
#include "harness/text/table.h"

namespace faultline::harness {
namespace {

using analysis::Criterion;

// How far from its targets: the reasons, and then the sum of the factors that it misses by.
std::pair<std::size_t, double> distance(const ScoredCandidate& scored,
                                        const analysis::Targets& targets) {
  if (!scored.score) return {SIZE_MAX, 0};
  double factors = 0;
  for (const Criterion& criterion : analysis::criteria()) {
    const double achieved = (*scored.score).*criterion.achieved;
    const std::optional<double>& target = targets.*criterion.target;
    if (target && !criterion.is_met(achieved, *target))
      factors += std::abs(std::log(achieved / *target));
  }
  // One that fails for another reason than a target says little about its family.
  return {factors > 0 ? scored.shortcomings.size() : SIZE_MAX - 1, factors};
}

}  // namespace

std::string family_of(const ScoredCandidate& scored) {
  std::string code = scored.code;
  if (scored.inner != "none") code += fmt::format(" over ({})", scored.inner);
  if (scored.bit_mux > 1) code += fmt::format(" in a {}:1 mux", scored.bit_mux);
  return code;
}

std::vector<const ScoredCandidate*> best_of_each_family(const DesignResult& result,
                                                        const DesignPlan& plan) {
  const auto place_on_front = [&](const ScoredCandidate* scored) {
    const auto index = static_cast<std::size_t>(scored - result.candidates.data());
    return std::ranges::find(result.front, index) - result.front.begin();
  };
  const auto is_closer = [&](const ScoredCandidate* one, const ScoredCandidate* other) {
    if (one->shortcomings.empty() != other->shortcomings.empty()) return one->shortcomings.empty();
    if (!one->shortcomings.empty())
      return distance(*one, plan.targets()) < distance(*other, plan.targets());
    return std::pair(place_on_front(one), rank(*one, plan.preference())) <
           std::pair(place_on_front(other), rank(*other, plan.preference()));
  };
  std::map<std::string, const ScoredCandidate*> by_family;
  for (const ScoredCandidate& scored : result.candidates) {
    const ScoredCandidate*& best = by_family[family_of(scored)];
    if (best == nullptr || is_closer(&scored, best)) best = &scored;
  }
  std::vector<const ScoredCandidate*> all;
  all.reserve(by_family.size());
  for (const auto& [family, best] : by_family) all.push_back(best);
  std::ranges::stable_sort(all, is_closer);
  return all;
}

const ScoredCandidate* find_runner_up(const DesignResult& result, const DesignPlan& plan) {
  if (result.front.size() > 1) return &result.candidates[result.front[1]];
  const ScoredCandidate* best = nullptr;
  for (const ScoredCandidate& scored : result.candidates) {
    if (!scored.shortcomings.empty() || &scored == &result.candidates[result.front.at(0)]) continue;
    if (best == nullptr || rank(scored, plan.preference()) < rank(*best, plan.preference()))
      best = &scored;
  }
  return best;
}

std::string achieved_text(const Criterion& criterion, const analysis::Score& score) {
  const double value = score.*criterion.achieved;
  const FieldWords words = words_for(criterion.name);
  if (!std::isfinite(value)) return "unbounded";
  if (criterion.achieved == &analysis::Score::buffer_bytes)
    return words.with_unit(count_in_words(value));
  if (criterion.more_is_better || words.unit == "ns") return words.with_unit(plain(value, 4));
  return words.with_unit(figure_text(analysis::Figure::at_most(value, 0), Notation::kRatio));
}

std::string margin_text(const analysis::Margin& margin) {
  return plain(margin.factor(), 3, Rounding::kDown);
}

std::string limit_text(const Criterion& criterion, const analysis::Targets& targets) {
  return (criterion.more_is_better ? "at least " : "at most ") +
         words_for(criterion.name)
             .with_unit(fmt::format("{}", (targets.*criterion.target).value()));
}

const Criterion* criterion_in(std::string_view reason) {
  const auto found =
      std::ranges::find(analysis::criteria(), reason.substr(0, reason.find(' ')), &Criterion::name);
  return found == analysis::criteria().end() ? nullptr : &*found;
}

std::string_view corner_in(std::string_view reason) {
  return reason.substr(std::min(reason.find(" on "), reason.size()));
}

std::string why_rejected(const ScoredCandidate& scored, const analysis::Targets& targets) {
  Cells reasons;
  for (const std::string& reason : scored.shortcomings) {
    const Criterion* criterion = criterion_in(reason);
    if (criterion == nullptr || !scored.score) {
      reasons.push_back(reason);
      continue;
    }
    // The score is the worst of all corners, so one line tells of them all.
    std::string achieved = achieved_text(*criterion, *scored.score);
    if (achieved.starts_with('<')) achieved = "up to " + achieved.substr(1);
    const std::string text =
        fmt::format("{} {}, for a target of {}", words_for(criterion->name).title, achieved,
                    limit_text(*criterion, targets));
    const auto known = std::ranges::find_if(
        reasons, [&](const std::string& one) { return one.starts_with(text); });
    if (known == reasons.end()) {
      reasons.push_back(text + std::string(corner_in(reason)));
    } else {
      *known += " and" + std::string(corner_in(reason));
    }
  }
  return fmt::format("{}", fmt::join(reasons, "; "));
}

std::string why_second(const ScoredCandidate& scored, const ScoredCandidate& choice,
                       Preference preference) {
  const auto against = [&](std::string_view name) {
    const Criterion& criterion = *criterion_in(name);
    return fmt::format("{} {}, against {}", words_for(name).title,
                       achieved_text(criterion, *scored.score),
                       achieved_text(criterion, *choice.score));
  };
  // Only the front has margins.
  if (!scored.margin &&
      (preference == Preference::kMargin || rank(scored, preference) <= rank(choice, preference)))
    return "it is off the Pareto front, since it gains nothing or too little for what it gives up";
  const std::array own = costs_of(scored);
  const std::array chosen = costs_of(choice);
  using enum Preference;
  for (const Preference cost : {preference, kLatency, kGoodput, kBuffer, kMargin}) {
    const auto at = static_cast<std::size_t>(cost);
    if (own[at] == chosen[at] || (cost == kMargin && !scored.margin)) continue;
    if (cost == kMargin)
      return fmt::format("margin {}x, against {}x", margin_text(*scored.margin),
                         margin_text(*choice.margin));
    return against(std::array{"latency_ns", "goodput_gbytes_per_s", "buffer_bytes"}.at(at));
  }
  return against(scored.score->replay_probability != choice.score->replay_probability
                     ? "replay_probability"
                     : "undetected_fit");
}

}  // namespace faultline::harness
