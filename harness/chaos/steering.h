#pragma once

#include <map>

#include "verify/coverage.h"

namespace faultline::harness {

// Says which runs of a search are aimed, and at what. It looks at the coverage only between rounds,
// so the cases are the same in whatever order the runs finish.
class Steering {
 public:
  static constexpr std::uint64_t kRoundRuns = 100;

  explicit Steering(std::vector<verify::CoveragePoint> points) : points_(std::move(points)) {}

  // Before each round but the first. False once there is nothing left to aim at.
  bool plan_round(const verify::Coverage& so_far);
  // For each run, in order.
  verify::Aim next(std::uint64_t run);

 private:
  std::vector<verify::CoveragePoint> points_;
  std::vector<verify::Aim> aims_;
  std::map<verify::Aim, int> tries_;
};

}  // namespace faultline::harness
