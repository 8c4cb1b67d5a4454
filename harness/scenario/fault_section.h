#pragma once

#include "harness/keys/section.h"
#include "runner/scenario.h"

namespace faultline::harness {

// All else of `scenario` but its expectations is filled in.
std::vector<faults::Fault> read_faults(Section& root, const runner::Scenario& scenario);

}  // namespace faultline::harness
