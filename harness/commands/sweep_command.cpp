#include <fmt/core.h>

#include <filesystem>

#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/outputs.h"
#include "harness/commands/progress_bar.h"
#include "harness/commands/resume_file.h"
#include "harness/commands/saved_failures.h"
#include "harness/commands/workers.h"
#include "harness/html/html_report.h"
#include "harness/report/sweep_report.h"
#include "harness/scenario/campaign_plan.h"

namespace faultline::harness {
namespace {

void prepare_failures_folder(const SweepPlan& plan, const std::string& folder) {
  if (folder.empty()) return;
  const Place flag("--save-failures " + folder, Origin::kOverride);
  if (!sweep::draws_chunks(plan.method())) {
    throw InputError(flag,
                     fmt::format("the method {} draws no patterns; use rare_event or monte_carlo",
                                 name(plan.method())));
  }
  for (std::size_t point = 0; plan.has_segments() && point < plan.points(); ++point) {
    if (!plan.resolve_point(point).scenario.phy.behind_inner().empty())
      throw InputError(flag,
                       "a pattern cannot replay the errors of a segment that the inner code does "
                       "not cover; leave the flag out");
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError(flag, "cannot make that folder: " + error.message());
  Outputs().plan("--save-failures", spare_inputs(folder + "/point1-failure1.yaml"));
}

// The tables must wait for the last point, so a slow sweep tells of each one as it is done.
void run_points(sweep::Sweep& sweep, sweep::WorkerPool& pool, const SweepPlan& plan,
                const std::string& title, ResumeFile& resume) {
  constexpr double kPatienceSeconds = 5;
  ProgressBar bar(title, sweep.progress());
  for (std::size_t told = 0; !sweep.is_done() && !was_interrupted(); sweep.step(pool)) {
    resume.save_if_due(sweep);
    const bool is_slow =
        plan.method() == sweep::Method::kMonteCarlo ||
        (plan.method() != sweep::Method::kExact && bar.seconds_taken() > kPatienceSeconds);
    for (; is_slow && told < plan.points() && sweep.states()[told].result; ++told) {
      bar.clear();
      warn(describe_point(plan, told, *sweep.states()[told].result));
    }
    bar.show(sweep.progress());
  }
  bar.clear();
}

}  // namespace

ExitStatus sweep_command(const ScenarioOptions& options, const SweepOptions& flags) {
  Workers workers;
  if (workers.serve_first_rank()) return ExitStatus::kPassed;
  const ProgressBar stopwatch("");
  const Document document = Document::from_file(options.files.front());
  if (is_swept_campaign(document.merged(options.overrides()))) {
    if (!flags.resume.empty() || !flags.failures_folder.empty() || !options.junit.empty())
      throw InputError(
          document.root.place,
          "--resume, --save-failures and --junit do not go with a campaign; leave them out");
    return run_campaign(options, document, workers);
  }
  const SweepPlan plan(document, options.overrides());
  for (const std::string& warning : plan.check_points()) warn(warning);
  Outputs outputs;
  options.plan_data(outputs);
  if (flags.resume == "-")
    throw InputError({"--resume -", Origin::kOverride},
                     "it is both read and written, so name a file");
  outputs.plan("--resume", flags.resume);
  ResumeFile resume(flags.resume, plan);
  sweep::Sweep sweep(plan.spec(), resume.load());
  prepare_failures_folder(plan, flags.failures_folder);

  catch_interrupts();
  const std::string title = options.title_of(plan.scenario());
  const std::size_t cores = options.cores();
  const auto pool = workers.make_pool(
      {PackedJob::Kind::kSweep, plan.pack(), plan.method() == sweep::Method::kSimulate},
      sweep::draws_chunks(plan.method()) ? cores : std::min(cores, plan.points()));
  run_points(sweep, *pool, plan, title, resume);
  resume.save(sweep);
  const std::vector<Crossing> crossings =
      find_crossings(plan, sweep, options.cores(), [] { return !was_interrupted(); });
  const Summary summary = sweep_summary(plan, sweep, crossings, title);
  outputs.show(summary);
  if (!options.junit.empty()) options.write_junit(sweep_junit(plan, sweep, options.files.front()));
  if (!options.json.empty()) write_output(options.json, sweep_json(plan, sweep, crossings));
  if (!options.csv.empty()) write_output(options.csv, sweep_csv(plan, sweep));
  if (!options.html.empty())
    write_output(options.html, html_report("sweep", title, sweep_json(plan, sweep, crossings),
                                           sweep_view(plan, summary)));
  if (!flags.failures_folder.empty()) {
    const std::size_t saved =
        save_failures(plan, sweep, flags.failures_folder, flags.failures_per_point);
    warn(fmt::format("failing patterns saved in {}: {}", printable(flags.failures_folder), saved));
  }
  return conclude(stopwatch, sweep.is_done() && !was_interrupted(), sweep_passed(plan, sweep));
}

}  // namespace faultline::harness
