#pragma once

#include "analysis/campaign/config.h"
#include "harness/input/input_error.h"

namespace faultline::harness {

// Adds the outages of a CSV file to a config that has its cluster, and their causes too. The order
// of the rows changes nothing. Gives its warnings.
std::vector<std::string> read_failure_trace(std::string_view text, const Place& file,
                                            campaign::Config& config);

}  // namespace faultline::harness
