#pragma once

#include <array>

#include "harness/keys/key.h"

namespace faultline::harness {

// The version of the scenario format and of the result format.
inline constexpr int kFormatVersion = 1;

// Each is for the command of its name.
inline constexpr std::array kCommandBlocks{"sweep", "design", "campaign", "chaos", "verify"};

const Key& scenario_keys();

}  // namespace faultline::harness
