#pragma once

#include "analysis/campaign/config.h"
#include "harness/keys/section.h"

namespace faultline::harness {

// Refuses a campaign that its models cannot follow, or not in reasonable time. `section` is its
// block, and `scenario` the rest, resolved.
void check_campaign(const campaign::Config& config, const Node& scenario, Section& section,
                    std::vector<std::string>& warnings);

}  // namespace faultline::harness
