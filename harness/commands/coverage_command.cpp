#include "harness/commands/commands.h"
#include "harness/commands/outputs.h"
#include "harness/report/coverage_report.h"

namespace faultline::harness {

ExitStatus coverage_command(const ScenarioOptions& options) {
  CoverageReport coverage;
  for (const std::string& file : options.files) coverage.add_file(file);
  Outputs outputs;
  options.plan_data(outputs);
  outputs.show(coverage.summary());
  if (!options.json.empty()) write_output(options.json, coverage.file());
  return coverage.is_closed() ? ExitStatus::kPassed : ExitStatus::kFailed;
}

}  // namespace faultline::harness
