#pragma once

// What a sweep has found, in a few sentences.

#include "harness/gates/sweep_gates.h"

namespace faultline::harness {

// Where its targets are met or, if it has none that matter, how far its main figures range.
std::string sweep_answer(const SweepPlan& plan, const sweep::Sweep& sweep,
                         std::span<const Crossing> crossings);

// "post-FEC BER meets 1e-15".
std::string target_text(const Crossing& crossing);
// "up to channel BER 5.00e-04".
std::string place_text(const Crossing& crossing);
// " (interleave 4)", or nothing.
std::string in_brackets(const Node& params);

}  // namespace faultline::harness
