#include "harness/chaos/steering.h"

#include <algorithm>

namespace faultline::harness {

// The scenario's own settings may put a point out of reach, so each aim is given up in the end.
bool Steering::plan_round(const verify::Coverage& so_far) {
  constexpr int kMostTries = 100;
  aims_.clear();
  for (const verify::CoveragePoint& one : points_) {
    if (so_far.of(one.point) == 0 && one.aim != verify::Aim::kAny && tries_[one.aim] < kMostTries &&
        std::ranges::count(aims_, one.aim) == 0)
      aims_.push_back(one.aim);
  }
  return !aims_.empty();
}

verify::Aim Steering::next(std::uint64_t run) {
  constexpr std::uint64_t kRunsForEachAimed = 4;
  if (aims_.empty() || run % kRunsForEachAimed != 0) return verify::Aim::kAny;
  const verify::Aim aim = aims_[run / kRunsForEachAimed % aims_.size()];
  ++tries_[aim];
  return aim;
}

}  // namespace faultline::harness
