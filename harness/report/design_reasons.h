#pragma once

// Why a candidate lost, in words.

#include "harness/design/design_search.h"

namespace faultline::harness {

// "RS(544,514)", with its inner code and its bit mux.
std::string family_of(const ScoredCandidate& scored);
// Of each family the candidate that came closest, the nearest family first.
std::vector<const ScoredCandidate*> best_of_each_family(const DesignResult& result,
                                                        const DesignPlan& plan);

// The second on the front, or else the best other design that passes. It may be null.
const ScoredCandidate* find_runner_up(const DesignResult& result, const DesignPlan& plan);

// "48.59 GB/s", at its unfavourable bound.
std::string achieved_text(const analysis::Criterion& criterion, const analysis::Score& score);
// Its factor, rounded down.
std::string margin_text(const analysis::Margin& margin);
// "at least 48 GB/s".
std::string limit_text(const analysis::Criterion& criterion, const analysis::Targets& targets);
// The target that one of the search's reasons is about, if any.
const analysis::Criterion* criterion_in(std::string_view reason);
// Such as " on the hot corner", or nothing.
std::string_view corner_in(std::string_view reason);

// The targets that it misses, and whatever else rules it out.
std::string why_rejected(const ScoredCandidate& scored, const analysis::Targets& targets);
// Of one that passes: the first figure, in the order of preference, in which the choice is better.
std::string why_second(const ScoredCandidate& scored, const ScoredCandidate& choice,
                       Preference preference);

}  // namespace faultline::harness
