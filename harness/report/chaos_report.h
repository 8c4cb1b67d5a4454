#pragma once

#include "harness/chaos/chaos_tally.h"
#include "harness/chaos/shrink.h"
#include "harness/report/coverage_report.h"
#include "harness/report/junit.h"

namespace faultline::harness {

struct SavedFailure {
  std::uint64_t run;
  std::size_t faults_drawn;
  ChaosFailure failure;
  std::string file;

  // What `run` takes.
  std::string scenario() const;
};

Summary chaos_summary(const ChaosPlan& plan, const ChaosTally& tally, const std::string& title,
                      bool is_complete);
Summary failure_summary(const ChaosPlan& plan, const SavedFailure& saved);
CoverageReport coverage_of(const ChaosPlan& plan, const ChaosTally& tally);
// One test case for each check.
std::vector<JunitCase> chaos_junit(const ChaosPlan& plan, const ChaosTally& tally,
                                   std::span<const SavedFailure> saved, bool is_complete,
                                   const std::string& file);
std::string chaos_json(const ChaosPlan& plan, const ChaosTally& tally,
                       std::span<const SavedFailure> saved, bool is_complete);

}  // namespace faultline::harness
