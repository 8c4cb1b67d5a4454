#pragma once

#include "harness/scenario/sweep_plan.h"

namespace faultline::harness {

// What a point fails of `sweep.require` and of `expect`, in words.
std::vector<std::string> unmet_at(const SweepPlan& plan, std::size_t point,
                                  const sweep::PointResult& result);

// Whether the sweep is done, and no point fails anything.
bool sweep_passed(const SweepPlan& plan, const sweep::Sweep& sweep);

// Whether the figure of this name is on the better side of one of `sweep.targets`.
bool meets_target(const std::string& name, const analysis::Figure& figure, double target);

// Where one curve meets one of `sweep.targets`.
struct Crossing {
  std::string figure;
  double target = 0;
  Node params;  // The other keys.
  std::string key;
  std::optional<double> at;  // None if the curve stays on one side.
  std::array<double, 2> between{};
  std::string_view found_by;
  analysis::Basis basis = analysis::Basis::kUnknown;  // Of the figure there.
  // Below `at`, or all along a curve that has none. Unknown if a point of that is on neither side.
  std::optional<bool> is_met;
};

// None of a sweep that is not done, or once `goes_on` is false.
std::vector<Crossing> find_crossings(const SweepPlan& plan, const sweep::Sweep& sweep, int threads,
                                     const std::function<bool()>& goes_on);

}  // namespace faultline::harness
