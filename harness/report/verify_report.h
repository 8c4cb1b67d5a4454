#pragma once

#include "harness/report/junit.h"
#include "harness/scenario/verify_plan.h"
#include "harness/text/summary.h"

namespace faultline::harness {

struct VerifyReport {
  const VerifyPlan& plan;
  std::string title;
  verify::SearchResult result;
  std::optional<Node> counterexample;
  bool is_reproduced = false;  // By a run of that scenario.

  Summary summary(bool was_interrupted) const;
  std::string json() const;
  // One for each property.
  std::vector<JunitCase> junit(const std::string& file) const;
  // The counterexample as a file for `run`.
  std::string scenario() const;
};

}  // namespace faultline::harness
