#pragma once

#include "faultline/modules.h"
#include "phy/channels/lane_noise.h"

namespace faultline::modules {

struct Lane::State {
  Duration latency;
  std::uint64_t bit_errors;
  int end;
  phy::LaneNoise noise;
  // Nothing behind it needs the wrong bits of a dead lane one by one.
  bool is_brief = false;
};

}  // namespace faultline::modules
