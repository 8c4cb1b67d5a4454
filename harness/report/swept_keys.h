#pragma once

// The keys that a sweep varies, for tables and for the axes of charts.

#include "harness/report/json.h"
#include "harness/scenario/sweep_plan.h"
#include "harness/text/table.h"

namespace faultline::harness {

// Of a mapping such as SweepPlan::params().
Cells key_titles(const Node& params);
Cells key_cells(const Node& params);
// "RS(544,514), interleave 4".
std::string describe_params(const Node& params);

// Each key's title, its unit, and its values as numbers in that unit.
Json keys_json(const SweepPlan& plan);

}  // namespace faultline::harness
