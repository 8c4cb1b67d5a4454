#include "link/training_set.h"

#include <algorithm>

namespace faultline::link {

// Growing steps let a dead lane fail after a few hundred bits.
void add_pattern_errors(phy::LaneNoise& noise, int lane, TrainingSet& pattern) {
  for (LaneBit from = pattern.tested_from, step = 256;
       from < pattern.end_bit && passes_training(pattern, lane); from += step, step *= 2) {
    step = std::min(step, pattern.end_bit - from);
    noise.collect(from, from + step, lane, pattern.errors[lane]);
  }
}

// Two sources may have hit one bit.
bool passes_training(const TrainingSet& pattern, int lane) {
  const phy::LaneErrors& errors = pattern.errors[lane];
  if (static_cast<double>(errors.bits.size()) <= pattern.allowed_errors) return true;
  const auto is_too_many = [&](const phy::LaneErrors::Group& group) {
    return static_cast<double>(group.count) > pattern.allowed_errors;
  };
  if (std::ranges::any_of(errors.groups, is_too_many)) return false;
  std::vector<LaneBit> distinct = errors.bits;
  std::ranges::sort(distinct);
  const std::size_t repeats = std::ranges::unique(distinct).size();
  return static_cast<double>(distinct.size() - repeats) <= pattern.allowed_errors;
}

}  // namespace faultline::link
