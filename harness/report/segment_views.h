#pragma once

#include "harness/report/json.h"
#include "harness/text/table.h"
#include "runner/scenario.h"

namespace faultline::harness {

// Each segment's share of the error budget.
Json segments_json(const runner::Scenario& scenario);
// The same as a table. It has no rows for a link of one piece.
Table segments_table(const runner::Scenario& scenario);

}  // namespace faultline::harness
