#include "link/training_set.h"

#include <algorithm>
#include <utility>

namespace faultline::link {

// Growing steps let a dead lane fail after a few hundred bits.
void add_pattern_errors(phy::LaneNoise& noise, int lane, TrainingSet& pattern) {
  for (LaneBit from = pattern.tested_from, step = 256;
       from < pattern.end_bit && passes_training(pattern, lane); from += step, step *= 2) {
    step = std::min(step, pattern.end_bit - from);
    phy::LaneErrors& errors = pattern.errors[lane];
    const std::size_t known = errors.groups.size();
    noise.collect_briefly(from, from + step, lane, errors);
    // Errors that fail the lane by themselves need only be counted.
    for (phy::LaneErrors::Group& group : std::span(errors.groups).subspan(known)) {
      if (!group.tosses) continue;
      group.first = errors.bits.size();
      group.count = group.tosses->count(from, from + step);
      if (static_cast<double>(group.count) <= pattern.allowed_errors)
        std::exchange(group.tosses, std::nullopt)->list(from, from + step, errors.bits);
    }
  }
}

// Two sources may have hit one bit.
bool passes_training(const TrainingSet& pattern, int lane) {
  const phy::LaneErrors& errors = pattern.errors[lane];
  const auto is_too_many = [&](const phy::LaneErrors::Group& group) {
    return static_cast<double>(group.count) > pattern.allowed_errors;
  };
  if (std::ranges::any_of(errors.groups, is_too_many)) return false;
  if (static_cast<double>(errors.bits.size()) <= pattern.allowed_errors) return true;
  std::vector<LaneBit> distinct = errors.bits;
  std::ranges::sort(distinct);
  const std::size_t repeats = std::ranges::unique(distinct).size();
  return static_cast<double>(distinct.size() - repeats) <= pattern.allowed_errors;
}

}  // namespace faultline::link
