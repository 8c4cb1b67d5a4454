#pragma once

// The keys of a campaign that say what fails, and what is done about it.

#include "analysis/campaign/config.h"
#include "harness/keys/section.h"

namespace faultline::harness {

// An item of `campaign.failures`, for a config that has its cluster.
campaign::FailureSource read_failure_source(Section& item, campaign::Config& config);
// The crew, and the name of what false alarms cost. It comes after all other causes are named.
void read_upkeep(Section& section, campaign::Config& config, std::vector<std::string>& warnings);
// Leaves out the rules that a campaign's policies answer for. `hooks` has them as written.
void keep_rules_of_links(const Node* hooks, campaign::Config& config,
                         std::vector<std::string>& warnings);
// Refuses a monitor that would have too many links drained.
void check_false_alarms(const Node* monitor, const campaign::Config& config);

}  // namespace faultline::harness
