#include "tests/support/scenarios.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "harness/commands/commands.h"
#include "harness/scenario/sweep_plan.h"
#include "runner/simulation.h"

namespace faultline::testing {

harness::ResolvedScenario resolve_yaml(const std::string& yaml, const Sets& sets) {
  const harness::ScenarioOptions options{.assignments = sets};
  return harness::resolve(
      harness::Document::from_text(yaml, "test.yaml").merged(options.overrides()));
}

runner::RunResult run_yaml(const std::string& yaml, const Sets& sets) {
  return runner::run(resolve_yaml(yaml, sets).scenario);
}

std::vector<sweep::PointResult> sweep_yaml(const std::string& yaml, const Sets& sets) {
  const harness::ScenarioOptions options{.assignments = sets};
  const harness::SweepPlan plan(harness::Document::from_text(yaml, "test.yaml"),
                                options.overrides());
  plan.check_points();
  std::vector<std::unique_ptr<sweep::Worker>> workers;
  workers.push_back(sweep::make_sweep_worker(plan.spec()));
  const auto pool = sweep::make_thread_pool(std::move(workers));
  sweep::Sweep sweep(plan.spec());
  while (!sweep.is_done()) sweep.step(*pool);
  std::vector<sweep::PointResult> results;
  for (const sweep::PointState& state : sweep.states()) results.push_back(*state.result);
  return results;
}

std::string error_of(const std::string& yaml, const Sets& sets) {
  try {
    resolve_yaml(yaml, sets);
    return "accepted";
  } catch (const harness::InputError& error) {
    return error.what();
  }
}

std::string outcome_json(const runner::RunResult& result) {
  const harness::RunReport report{.result = result};
  return harness::to_json(report);
}

std::string failures(const runner::RunResult& result) {
  std::string text;
  for (const runner::Check& check : result.checks) {
    if (!check.passed) text += check.name + ": " + check.detail + "\n";
  }
  return text;
}

double workload_figure(const runner::RunResult& result, std::string_view name) {
  return std::ranges::find(runner::workload_fields(), name, &runner::WorkloadField::name)
      ->value(result)
      .value();
}

std::uint64_t damage(const runner::RunResult& result) {
  const runner::Totals& totals = result.totals;
  return totals.flits_lost + totals.flits_duplicated + totals.flits_reordered +
         totals.flits_corrupted;
}

std::string shipped_yaml(const std::string& name) {
  return read_file(source_path("scenarios/" + name + ".yaml"));
}

std::string source_path(const std::string& path) { return FAULTLINE_SOURCE_DIR "/" + path; }

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<std::string> shipped(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(source_path("scenarios/" + folder))) {
    names.push_back(file.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace faultline::testing
