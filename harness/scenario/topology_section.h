#pragma once

#include "harness/keys/section.h"
#include "runner/scenario.h"

namespace faultline::harness {

inline constexpr int kMostGpusOnOneLevel = 256;

Key topology_keys();
// `switch.ports` and `gpu.ports` limit it.
nvswitch::Topology read_topology(Section& root);

}  // namespace faultline::harness
