#pragma once

#include <string>

#include "analysis/trace_fit.h"
#include "harness/text/summary.h"

namespace faultline::harness {

Summary trace_summary(const analysis::TraceFit& fit);
std::string trace_json(const analysis::TraceFit& fit);
// One row for each length of burst on each lane.
std::string trace_csv(const analysis::TraceFit& fit);
std::string trace_preset(const analysis::TraceFit& fit);
// Empty unless some lanes fail together more often than chance allows.
std::string trace_warning(const analysis::TraceFit& fit);

}  // namespace faultline::harness
