#include <fmt/core.h>

#include "harness/report/junit.h"
#include "harness/report/run_report.h"

namespace faultline::harness {

// One test case for each scenario.
std::string to_junit(std::span<const RunReport> reports) {
  std::vector<JunitCase> cases;
  for (const RunReport& report : reports) {
    std::string message;
    for (const runner::Check& check : report.result.checks) {
      if (!check.passed)
        message += fmt::format("{}{}: {}", message.empty() ? "" : "; ", check.name, check.detail);
    }
    cases.push_back({report.file, report.title(), message,
                     report.result.ending == runner::Ending::kInterrupted, report.wall_seconds});
  }
  return junit_xml(cases);
}

}  // namespace faultline::harness
