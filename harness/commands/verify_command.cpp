#include <fmt/core.h>

#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/outputs.h"
#include "harness/report/verify_report.h"
#include "harness/scenario/document.h"
#include "runner/simulation.h"

namespace faultline::harness {

ExitStatus verify_command(const ScenarioOptions& options, const VerifyOptions& flags) {
  const VerifyPlan plan(Document::from_file(options.files.front()).merged(options.overrides()));
  Outputs outputs;
  options.plan_data(outputs);
  outputs.plan("--write", flags.counterexample);
  for (const std::string& warning : plan.warnings()) warn(warning);

  catch_interrupts();
  VerifyReport report{plan, options.title_of(plan.scenario())};
  ProgressBar bar(report.title);
  report.result = plan.search([&](std::uint64_t states) {
    bar.show(static_cast<double>(states) / static_cast<double>(plan.most_states()));
    return !was_interrupted();
  });
  bar.clear();
  if (const auto& found = report.result.counterexample) {
    report.counterexample = plan.counterexample(*found);
    report.is_reproduced = !runner::run(resolve(*report.counterexample).scenario).passed();
  }
  outputs.show(report.summary(was_interrupted()));
  if (!options.json.empty()) write_output(options.json, report.json());
  options.write_junit(report.junit(options.files.front()));
  if (report.counterexample && flags.counterexample.empty())
    outputs.remark("\n--write FILE saves the counterexample, for `faultline run`.\n");
  if (report.counterexample && !flags.counterexample.empty())
    write_output(flags.counterexample, report.scenario());
  const ExitStatus status = conclude(bar, !was_interrupted(), report.result.is_proof());
  return report.result.is_complete || report.counterexample ? status : ExitStatus::kOther;
}

}  // namespace faultline::harness
