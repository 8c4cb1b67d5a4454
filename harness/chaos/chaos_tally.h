#pragma once

#include <map>

#include "harness/chaos/chaos_plan.h"

namespace faultline::harness {

// What a worker says of one run.
struct ChaosRun {
  ChaosRun() = default;
  ChaosRun(const ChaosCase& drawn, const ChaosVerdict& verdict);

  std::optional<runner::Invariant> broken;
  bool has_crashed = false;
  bool was_calm = true;
  std::optional<verify::Rule> rule;  // That a device broke.
  verify::Coverage coverage;
  std::vector<Layer> outcomes;     // Of the faults that struck.
  std::vector<EventKind> moments;  // That those of them waited for.

  template <typename Visit>
  void fields(Visit& visit) {
    visit(broken, has_crashed, was_calm, rule, coverage, outcomes, moments);
  }
};

// It is the same in whatever order the runs come.
struct ChaosTally {
  struct Failures {
    std::uint64_t runs = 0;
    std::map<std::uint64_t, verify::Aim> first_runs;
  };

  void add(std::uint64_t number, const ChaosRun& run, verify::Aim aim = verify::Aim::kAny);

  std::size_t most_kept = 1;  // In each `first_runs`.
  std::uint64_t runs = 0;
  std::uint64_t runs_aimed = 0;
  std::uint64_t runs_without_calm = 0;
  verify::Coverage coverage;
  std::map<Layer, std::uint64_t> outcomes;
  std::map<EventKind, std::uint64_t> moments;
  std::map<std::string, Failures> failures;  // By check.
};

}  // namespace faultline::harness
