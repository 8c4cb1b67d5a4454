#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "harness/chaos/steering.h"
#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/outputs.h"
#include "harness/commands/workers.h"
#include "harness/report/chaos_report.h"
#include "harness/scenario/document.h"

namespace faultline::harness {
namespace {

// The folder is made only when there is a failure to put in it.
void check_failures_folder(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code unused;
  fs::path nearest = fs::absolute(folder.empty() ? "." : folder);
  while (!fs::exists(nearest, unused) && nearest.has_relative_path())
    nearest = nearest.parent_path();
  if (!fs::is_directory(nearest, unused) || access(nearest.c_str(), W_OK) != 0)
    throw InputError(
        {"--save-failures " + folder, Origin::kOverride},
        printable(nearest.string()) + " is no folder that can be written to; name another");
}

SavedFailure shrink_and_save(const ChaosPlan& plan, std::uint64_t run, verify::Aim aim,
                             const std::string& folder) {
  const ChaosCase drawn = plan.draw(run, aim);
  SavedFailure saved{run, drawn.faults.size(),
                     shrink(plan, drawn, [] { return !was_interrupted(); })};
  saved.file = spare_inputs(
      std::filesystem::path(folder) /
      fmt::format("{}-seed{}-run{}.yaml", saved.failure.verdict.check(), plan.seed(), run));
  if (!folder.empty()) std::filesystem::create_directories(folder);
  write_output(saved.file, saved.scenario());
  return saved;
}

// Round by round while there is something to aim at, and then all the rest at once.
void run_cases(const ChaosPlan& plan, sweep::WorkerPool& pool, std::uint64_t runs, ProgressBar& bar,
               ChaosTally& tally) {
  Steering steering(verify::coverage_points(plan.protocol(), plan.device().has_value()));
  for (std::uint64_t handed_out = 0; handed_out < runs && !was_interrupted();) {
    const bool is_round = plan.steers() && (handed_out == 0 || steering.plan_round(tally.coverage));
    const std::uint64_t end = is_round ? std::min(runs, handed_out + Steering::kRoundRuns) : runs;
    run_tasks(
        pool,
        [&]() -> std::optional<sweep::Task> {
          if (handed_out == end) return std::nullopt;
          ++handed_out;
          return sweep::Task{handed_out, static_cast<std::uint64_t>(steering.next(handed_out))};
        },
        [&](const sweep::WorkerPool::Answer& answer) {
          tally.add(answer.task.point, from_numbers<ChaosRun>(answer.numbers),
                    static_cast<verify::Aim>(answer.task.chunk));
        },
        [&] {
          bar.show(static_cast<double>(tally.runs) / static_cast<double>(runs));
          return !was_interrupted();
        });
  }
}

}  // namespace

ExitStatus chaos_command(const ScenarioOptions& options, const ChaosOptions& flags) {
  Workers workers;
  if (workers.serve_first_rank()) return ExitStatus::kPassed;
  check_failures_folder(flags.failures_folder);
  const ChaosPlan plan(Document::from_file(options.files.front()).merged(options.overrides()),
                       options.device);
  Outputs outputs;
  options.plan_data(outputs);
  for (const std::string& warning : plan.warnings()) warn(warning);
  const std::string title = options.title_of(plan.scenario());

  catch_interrupts();
  ProgressBar bar(title);
  ChaosTally tally{.most_kept = flags.failures_per_check};
  run_cases(plan, *workers.make_pool({PackedJob::Kind::kChaos, plan.pack(), true}, options.cores()),
            flags.runs, bar, tally);
  bar.clear();
  outputs.show(chaos_summary(plan, tally, title, !was_interrupted()));
  std::vector<SavedFailure> saved;
  for (const auto& [check, failures] : tally.failures) {
    for (const auto& [run, aim] : failures.first_runs) {
      saved.push_back(shrink_and_save(plan, run, aim, flags.failures_folder));
      outputs.show("\n");
      outputs.show(failure_summary(plan, saved.back()));
    }
  }
  options.write_junit(chaos_junit(plan, tally, saved, !was_interrupted(), options.files.front()));
  if (!options.coverage.empty()) write_output(options.coverage, coverage_of(plan, tally).file());
  if (!options.json.empty())
    write_output(options.json, chaos_json(plan, tally, saved, !was_interrupted()));
  return conclude(bar, !was_interrupted(), tally.failures.empty());
}

}  // namespace faultline::harness
