#pragma once

#include "runner/simulation.h"
#include "verify/coverage_observer.h"

namespace faultline::runner {

// The checker of a device and the coverage of a run, where its extensions ask for them.
class PortChecks {
 public:
  // `stop` is called when the device breaks a rule.
  PortChecks(const Scenario& scenario, Extensions& extensions, std::function<void()> stop);

  void add_to(RunResult& result);

 private:
  verify::Coverage coverage_;
  std::optional<verify::CoverageObserver> observer_;
  std::optional<verify::DeviceChecker> checker_;
};

}  // namespace faultline::runner
