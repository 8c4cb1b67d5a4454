#include "harness/commands/commands.h"

#include <fmt/core.h>

#include "harness/commands/outputs.h"
#include "sweep/worker_pool.h"

namespace faultline::harness {

std::vector<Override> ScenarioOptions::overrides() const {
  std::vector<Override> all;
  all.reserve(assignments.size() + 1);
  for (const std::string& assignment : assignments)
    all.push_back(parse_override(assignment, "--set " + assignment));
  if (seed) all.push_back(parse_override("seed=" + *seed, "--seed " + *seed));
  return all;
}

int ScenarioOptions::cores() const { return threads > 0 ? threads : sweep::available_cores(); }

void ScenarioOptions::plan_data(Outputs& outputs) const {
  outputs.plan("--json", json);
  outputs.plan("--csv", csv);
  outputs.plan("--html", html);
  outputs.plan("--junit", junit);
  outputs.plan("--coverage", coverage);
}

void ScenarioOptions::write_junit(std::span<const JunitCase> cases) const {
  if (!junit.empty()) write_output(junit, junit_xml(cases));
}

std::string ScenarioOptions::title_of(const Node& scenario) const {
  const Node* name = scenario.find("name");
  return name != nullptr ? name->text : files.front();
}

ExitStatus conclude(const ProgressBar& stopwatch, bool is_complete, bool passed) {
  warn(fmt::format("{} {:.2f} s",
                   is_complete ? "took" : "interrupted, so the results are incomplete, after",
                   stopwatch.seconds_taken()));
  if (!is_complete) return ExitStatus::kOther;
  return passed ? ExitStatus::kPassed : ExitStatus::kFailed;
}

}  // namespace faultline::harness
