#include <fmt/core.h>

#include "harness/report/junit.h"
#include "harness/report/run_report.h"

namespace faultline::harness {

JunitCase junit_case(const RunReport& report, double wall_seconds) {
  std::string message;
  for (const runner::Check& check : report.result.checks) {
    if (!check.passed)
      message += fmt::format("{}{}: {}", message.empty() ? "" : "; ", check.name, check.detail);
  }
  return {report.file, report.title(), message,
          report.result.ending == runner::Ending::kInterrupted, wall_seconds};
}

}  // namespace faultline::harness
