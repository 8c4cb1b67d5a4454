#pragma once

#include <string>

#include "harness/gates/sweep_gates.h"
#include "harness/report/junit.h"
#include "harness/text/summary.h"

namespace faultline::harness {

// Of the points that are done.
std::string sweep_json(const SweepPlan& plan, const sweep::Sweep& sweep,
                       std::span<const Crossing> crossings);
std::string sweep_csv(const SweepPlan& plan, const sweep::Sweep& sweep);

// One test case for each point.
std::vector<JunitCase> sweep_junit(const SweepPlan& plan, const sweep::Sweep& sweep,
                                   const std::string& file);

Summary sweep_summary(const SweepPlan& plan, const sweep::Sweep& sweep,
                      std::span<const Crossing> crossings, const std::string& title);
// Its headline, for a line of progress.
std::string describe_point(const SweepPlan& plan, std::size_t point,
                           const sweep::PointResult& result);
// The tables of the points that are done, and what their marks and assumptions mean.
void add_points(const SweepPlan& plan, const sweep::Sweep& sweep, Summary& summary);
// What the HTML report needs beside the result.
Json sweep_view(const SweepPlan& plan, const Summary& summary);

}  // namespace faultline::harness
