#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/outputs.h"
#include "harness/commands/progress_bar.h"
#include "harness/html/html_report.h"
#include "harness/report/design_report.h"
#include "harness/text/wrapping.h"

namespace faultline::harness {

ExitStatus design_command(const ScenarioOptions& options, const DesignOptions& flags) {
  const DesignPlan plan(Document::from_file(options.files.front()).merged(options.overrides()));
  Outputs outputs;
  options.plan_data(outputs);
  outputs.plan("--write", flags.scenario);

  catch_interrupts();
  ProgressBar bar("design");
  const DesignResult result = search_designs(plan, options.cores(), [&](double done) {
    bar.show(done);
    return !was_interrupted();
  });
  bar.clear();
  outputs.show(design_summary(result, plan, flags.lists_all));
  if (!options.json.empty()) write_output(options.json, design_json(result, plan));
  if (!options.csv.empty()) write_output(options.csv, design_csv(result));
  if (!options.html.empty())
    write_output(options.html, html_report("design", options.title_of(plan.scenario()),
                                           design_json(result, plan), design_view(result, plan)));
  options.write_junit(std::array{
      JunitCase{options.files.front(), options.title_of(plan.scenario()),
                !result.is_complete     ? "interrupted"
                : result.recommendation ? ""
                                        : design_summary(result, plan, false).text(kWidestLine),
                !result.is_complete, bar.seconds_taken()}});
  if (!flags.lists_all && result.is_complete)
    outputs.remark(std::string("\n--all lists every rejected candidate.") +
                   (result.recommendation && flags.scenario.empty()
                        ? " --write FILE saves the choice as a scenario."
                        : ""));
  if (result.recommendation && !flags.scenario.empty())
    write_output(flags.scenario, design_scenario(result));
  return conclude(bar, result.is_complete, result.recommendation.has_value());
}

}  // namespace faultline::harness
