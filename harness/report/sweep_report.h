#pragma once

#include <string>

#include "harness/gates/sweep_gates.h"
#include "harness/report/junit.h"

namespace faultline::harness {

// Of the points that are done.
std::string sweep_json(const SweepPlan& plan, const sweep::Sweep& sweep,
                       std::span<const Crossing> crossings);
std::string sweep_csv(const SweepPlan& plan, const sweep::Sweep& sweep);

// One test case for each point.
std::vector<JunitCase> sweep_junit(const SweepPlan& plan, const sweep::Sweep& sweep,
                                   const std::string& file);
std::string crossings_text(const SweepPlan& plan, std::span<const Crossing> crossings);
std::string requirements_text(const SweepPlan& plan, const sweep::Sweep& sweep);

// A table that grows row by row, so its widths are fixed before any result is in.
class SweepTable {
 public:
  explicit SweepTable(const SweepPlan& plan);

  std::string heading(const std::string& title) const;
  std::string row(std::size_t point, const sweep::PointResult& result);
  // Explains the marks, and the assumptions of the rows so far.
  std::string legend() const;

 private:
  std::string line(const std::vector<std::string>& cells) const;

  const SweepPlan& plan_;
  std::vector<std::string> titles_;
  std::vector<std::size_t> widths_;
  std::vector<std::uint32_t> assumed_;  // By figure column.
};

}  // namespace faultline::harness
