// `run` and `check`.

#include <fmt/core.h>

#include "harness/chaos/chaos_plan.h"
#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/observers.h"
#include "harness/commands/outputs.h"
#include "harness/commands/progress_bar.h"
#include "harness/input/yaml.h"
#include "harness/report/coverage_report.h"
#include "harness/report/json.h"
#include "harness/report/run_report.h"
#include "harness/scenario/campaign_plan.h"
#include "harness/scenario/design_plan.h"
#include "harness/scenario/scenario_keys.h"
#include "harness/scenario/sweep_plan.h"
#include "harness/scenario/verify_plan.h"
#include "runner/simulation.h"

namespace faultline::harness {
namespace {

// Reports the first error of every file, and gives nothing if there is one.
std::vector<RunReport> read_all(const ScenarioOptions& options,
                                ResolvedScenario (*read)(const Document&,
                                                         const std::vector<Override>&)) {
  const std::vector<Override> overrides = options.overrides();
  std::vector<RunReport> reports;
  for (const std::string& file : options.files) {
    try {
      ResolvedScenario input = read(Document::from_file(file), overrides);
      reports.push_back({file == "-" ? "stdin" : file, std::move(input)});
      for (const std::string& warning : reports.back().input.warnings)
        fmt::print(stderr, "{}\n", warning);
    } catch (const InputError& error) {
      fmt::print(stderr, "{}\n", error.what());
    }
  }
  if (reports.size() < options.files.size()) reports.clear();
  return reports;
}

ResolvedScenario read_to_run(const Document& document, const std::vector<Override>& overrides) {
  const Node merged = document.merged(overrides);
  ResolvedScenario resolved;
  try {
    resolved = resolve(merged);
  } catch (const InputError& error) {
    if (merged.find("campaign") == nullptr) throw;
    throw InputError(error, "this file is for `faultline campaign`");
  }
  for (const char* block : kCommandBlocks) {
    if (const Node* unused = merged.find(block)) {
      resolved.warnings.push_back(
          fmt::format("{0}: warning: `run` leaves this block aside; `faultline {1}` uses it",
                      unused->place.describe(), block));
    }
  }
  return resolved;
}

// Each block is checked as its command would, with every point of a sweep. The first of a
// campaign, a sweep, a design, a chaos search and a proof says what is printed.
ResolvedScenario read_to_check(const Document& document, const std::vector<Override>& overrides) {
  const Node merged = document.merged(overrides);
  const auto has = [&](const char* block) { return merged.find(block) != nullptr; };
  if (std::ranges::none_of(kCommandBlocks, has)) return resolve(merged);
  ResolvedScenario resolved;
  if (has("verify")) resolved.keys = VerifyPlan(merged).scenario();
  if (has("chaos")) {
    const ChaosPlan plan(merged);
    resolved.keys = plan.scenario();
    resolved.warnings = plan.warnings();
  }
  const std::optional<Node> design =
      has("design") ? std::optional(DesignPlan(merged).scenario()) : std::nullopt;
  if (design) {
    resolved.keys = *design;
    resolved.warnings.clear();
  }
  if (has("sweep") ? is_swept_campaign(merged) : has("campaign")) {
    const CampaignPlan plan(document, overrides);
    resolved.keys = plan.scenario();
    resolved.warnings = plan.warnings();
  } else if (has("sweep")) {
    const SweepPlan plan(document, overrides);
    resolved.warnings = plan.check_points();
    resolved.keys = plan.scenario();
    if (design) resolved.keys.add("design", *design->find("design"));
  }
  return resolved;
}

void simulate(RunReport& report, const runner::Extensions& extensions) {
  ProgressBar bar(report.title());
  report.result = runner::run(
      report.input.scenario,
      [&](double done) {
        bar.show(done);
        return !was_interrupted();
      },
      extensions);
  report.wall_seconds = bar.seconds_taken();
}

}  // namespace

ExitStatus run_command(ScenarioOptions options, const RunOptions& flags) {
  // It gives a scenario with no monitor the default one.
  if (flags.reads_counters()) options.assignments.insert(options.assignments.begin(), "monitor={}");
  std::vector<RunReport> reports = read_all(options, read_to_run);
  if (reports.empty()) return ExitStatus::kBadInput;
  Outputs outputs;
  options.plan_data(outputs);
  Observers::plan(flags, options.files.size(), outputs);

  std::optional<DeviceLibrary> device;
  if (!options.device.empty()) device.emplace(options.device);
  for (const RunReport& report : reports) {
    if (device) device->check(report.input.scenario);
  }

  catch_interrupts();
  const ProgressBar stopwatch("");
  CoverageReport coverage;
  std::size_t passed = 0;
  bool complete = true;
  for (RunReport& report : reports) {
    Observers observers(flags, report.input.scenario);
    runner::Extensions extensions = observers.extensions();
    extensions.keeps_timeline = !options.html.empty();
    extensions.keeps_coverage = !options.coverage.empty();
    if (device) extensions.device = device->open();
    simulate(report, extensions);
    if (const auto& reached = report.result.coverage)
      coverage.add(report.input.scenario.link.protocol, device.has_value(), *reached, 1);
    passed += report.result.passed() ? 1 : 0;
    if (complete) outputs.show((&report == &reports.front() ? "" : "\n") + to_text(report));
    observers.write(report, outputs);
    complete = complete && report.result.ending != runner::Ending::kInterrupted;
  }
  if (!options.json.empty()) write_output(options.json, to_json(reports));
  if (!options.junit.empty()) write_output(options.junit, to_junit(reports));
  if (!options.html.empty()) write_output(options.html, to_html(reports));
  if (!options.coverage.empty()) {
    write_output(options.coverage, coverage.file());
    outputs.show(fmt::format("\ncoverage: {}\n", coverage.summary()));
  }
  if (reports.size() > 1)
    outputs.show(fmt::format("\n{} of {} scenarios passed\n", passed, reports.size()));
  return conclude(stopwatch, complete, passed == reports.size());
}

ExitStatus check_command(const ScenarioOptions& options) {
  const std::vector<RunReport> reports = read_all(options, read_to_check);
  if (reports.empty()) return ExitStatus::kBadInput;
  Outputs outputs;
  outputs.plan("--json", options.json);
  Json json = json_header();
  for (const RunReport& report : reports) {
    const bool alone = reports.size() == 1;
    outputs.show((alone ? "" : "--- # " + printable(report.file) + "\n") +
                 to_yaml(report.input.keys));
    (alone ? json["scenario"] : json["scenarios"].emplace_back()) = json_of(report.input.keys);
  }
  if (!options.json.empty()) write_output(options.json, dump(json));
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
