#pragma once

// The parts of a run's text that tell of its fabric and of what ran on it. Each may be empty.

#include "harness/report/run_report.h"
#include "harness/text/table.h"

namespace faultline::harness {

std::string describe_fabric(const RunReport& report);
void add_workload_rows(const runner::RunResult& result, Table& table);
Table comparison_table(const runner::RunResult& result);

}  // namespace faultline::harness
