#pragma once

// What a result holds for, as short phrases.

#include "harness/scenario/resolve.h"
#include "harness/scenario/sweep_plan.h"
#include "harness/text/table.h"

namespace faultline::harness {

// "RS(544,514) x 2".
std::string describe_codes(const phy::PhyConfig& phy);
// "2 x 212.5Gb/s".
std::string describe_lanes(const phy::PhyConfig& phy);
std::string describe_crc(const link::CrcSpec& crc);
std::string describe_arq(const ResolvedScenario& resolved);

// The lanes, the cable and the channel.
Cells medium_conditions(const ResolvedScenario& resolved);
// Those, and then the code, the CRC and the ARQ.
Cells link_conditions(const ResolvedScenario& resolved);
// Those that no point changes.
Cells common_conditions(const SweepPlan& plan);

}  // namespace faultline::harness
