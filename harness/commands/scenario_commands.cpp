// `run` and `check`.

#include <fmt/core.h>

#include "harness/chaos/chaos_plan.h"
#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/observers.h"
#include "harness/commands/outputs.h"
#include "harness/commands/progress_bar.h"
#include "harness/commands/run_worker.h"
#include "harness/input/yaml.h"
#include "harness/report/coverage_report.h"
#include "harness/report/json.h"
#include "harness/report/run_report.h"
#include "harness/scenario/campaign_plan.h"
#include "harness/scenario/design_plan.h"
#include "harness/scenario/scenario_keys.h"
#include "harness/scenario/sweep_plan.h"
#include "harness/scenario/verify_plan.h"
#include "harness/text/wrapping.h"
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
      for (const std::string& warning : reports.back().input.warnings) warn(warning);
    } catch (const InputError& error) {
      report_error(error.what());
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

// YAML reads an indented line break as a space. Where that would change a name or a text, the
// lines stay long.
std::string to_folded_yaml(const Node& keys) {
  std::string whole = to_yaml(keys);
  std::string folded = wrap_lines(whole, line_width(), 4);
  try {
    if (folded == whole || to_yaml(parse_yaml(folded, {})) == whole) return folded;
  } catch (const InputError&) {
    return whole;
  }
  return whole;
}

// The outputs of `run`, from the views of its files in their order.
class RunOutputs {
 public:
  RunOutputs(const ScenarioOptions& options, const Outputs& outputs)
      : options_(options), outputs_(outputs) {}

  std::size_t size() const { return cases_.size(); }

  void add(const RunReport& report, RunViews views) {
    if (views.coverage)
      coverage_.add(report.input.scenario.link.protocol, !options_.device.empty(), *views.coverage,
                    1);
    if (is_complete_) {
      if (options_.files.size() > 1)
        outputs_.remark((cases_.empty() ? "--- " : "\n--- ") + printable(report.file));
      outputs_.show(views.text);
    }
    is_complete_ = is_complete_ && !views.junit.is_error;
    passed_ += views.passed ? 1 : 0;
    cases_.push_back(std::move(views.junit));
    runs_.emplace_back(report.file, std::move(views.json));
    pages_.push_back(std::move(views.page));
  }

  ExitStatus finish(const ProgressBar& stopwatch) {
    if (!options_.json.empty()) write_output(options_.json, to_json(std::move(runs_)));
    options_.write_junit(cases_);
    if (!options_.html.empty()) write_output(options_.html, runs_html(std::move(pages_)));
    if (!options_.coverage.empty()) {
      write_output(options_.coverage, coverage_.file());
      outputs_.remark(fmt::format("\ncoverage: {}\n", coverage_.headline()));
    }
    if (size() > 1) outputs_.remark(fmt::format("\n{} of {} scenarios passed\n", passed_, size()));
    return conclude(stopwatch, is_complete_, passed_ == size());
  }

 private:
  const ScenarioOptions& options_;
  const Outputs& outputs_;
  std::vector<JunitCase> cases_;
  std::vector<std::pair<std::string, Json>> runs_;
  std::vector<Json> pages_;
  CoverageReport coverage_;
  std::size_t passed_ = 0;
  bool is_complete_ = true;
};

}  // namespace

ExitStatus run_command(ScenarioOptions options, const RunOptions& flags) {
  // It gives a scenario with no monitor the default one.
  if (flags.reads_counters()) options.assignments.insert(options.assignments.begin(), "monitor={}");
  std::vector<RunReport> reports = read_all(options, read_to_run);
  if (reports.empty()) return ExitStatus::kBadInput;
  Outputs outputs;
  options.plan_data(outputs);
  Observers::plan(flags, options.files.size(), outputs);

  if (!options.device.empty()) {
    const DeviceLibrary device(options.device);
    for (const RunReport& report : reports) device.check(report.input.scenario);
  }

  catch_interrupts();
  const ProgressBar stopwatch("");
  const RunRequest request(options, flags);
  RunOutputs results(options, outputs);
  if (reports.size() > 1 && options.cores() > 1) {
    run_side_by_side(reports, request, options.cores(), [&](RunViews views) {
      results.add(reports[results.size()], std::move(views));
    });
    return results.finish(stopwatch);
  }
  for (RunReport& report : reports) {
    Observers observers(flags, report.input.scenario);
    ProgressBar bar(report.title());
    RunViews views =
        run_here(report, request, observers.extensions(), [&](double done) { bar.show(done); });
    bar.clear();
    results.add(report, std::move(views));
    observers.write(report, outputs);
  }
  return results.finish(stopwatch);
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
                 to_folded_yaml(report.input.keys));
    (alone ? json["scenario"] : json["scenarios"].emplace_back()) = json_of(report.input.keys);
  }
  if (!options.json.empty()) write_output(options.json, dump(json));
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
