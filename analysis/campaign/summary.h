#pragma once

#include <span>

#include "analysis/campaign/config.h"
#include "analysis/campaign/outcome.h"

namespace faultline::campaign {

// The mean over seeds.
struct Figure {
  struct Interval {
    double low;
    double high;  // It may be infinite.
  };

  std::string group;  // Empty for a policy's main figures.
  std::string name;
  std::optional<double> value;
  std::optional<Interval> interval;  // At 95%. One seed gives none.
};

inline constexpr const char* kAbsorbedGroup = "faults_absorbed";
inline constexpr const char* kLostGroup = "gpu_hours_lost";
inline constexpr const char* kWithoutGroup = "goodput_without";
inline constexpr const char* kMonitorGroup = "monitoring";

// Of the policy at this place in the config.
std::vector<Figure> summarise(const Config& config, std::span<const Trial> trials,
                              std::size_t policy);

}  // namespace faultline::campaign
