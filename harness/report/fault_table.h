#pragma once

#include "harness/text/table.h"
#include "runner/run_result.h"

namespace faultline::harness {

// A row for each fault, and one for the channel's noise if a layer met it.
Table fault_table(const runner::RunResult& result);

}  // namespace faultline::harness
