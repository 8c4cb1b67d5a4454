#pragma once

// A trace of failures as JSON, in the layout of stepfun-ai/InfiniteHBD-Trace.

#include "analysis/campaign/config.h"
#include "harness/input/input_error.h"

namespace faultline::harness {

// Published with that trace.
inline constexpr int kEventTraceNodes = 400;
inline constexpr int kEventTraceNodeGpus = 8;

bool is_event_trace(std::string_view text);
// Adds its outages to a config that has its cluster, and their causes too. Gives its warnings.
std::vector<std::string> read_event_trace(std::string_view text, const Place& file,
                                          campaign::Config& config);

}  // namespace faultline::harness
