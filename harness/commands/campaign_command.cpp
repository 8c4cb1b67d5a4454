#include <fmt/core.h>

#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/outputs.h"
#include "harness/commands/workers.h"
#include "harness/html/html_report.h"
#include "harness/report/campaign_report.h"

namespace faultline::harness {
namespace {

CampaignPoints run_campaigns(const CampaignPlan& plan, sweep::WorkerPool& pool, ProgressBar& bar) {
  struct OpenPoint {
    campaign::Config config;
    std::map<std::uint64_t, campaign::Trial> trials;  // By seed.

    CampaignPoint result() const {
      std::vector<campaign::Trial> done;
      for (const auto& [seed, trial] : trials) done.push_back(trial);
      return {config, done};
    }
  };
  std::map<std::size_t, OpenPoint> open;
  CampaignPoints points;
  sweep::Task next;
  double progress = 0;
  run_tasks(
      pool,
      [&]() -> std::optional<sweep::Task> {
        if (next.point == plan.points()) return std::nullopt;
        if (next.chunk == 0) open.emplace(next.point, OpenPoint{plan.config(next.point)});
        const bool is_last = std::cmp_equal(next.chunk + 1, open.at(next.point).config.seeds);
        return std::exchange(
            next, is_last ? sweep::Task{next.point + 1} : sweep::Task{next.point, next.chunk + 1});
      },
      [&](const sweep::WorkerPool::Answer& answer) {
        OpenPoint& point = open.at(answer.task.point);
        point.trials[answer.task.chunk] = from_numbers<campaign::Trial>(answer.numbers);
        progress += 1.0 / point.config.seeds / static_cast<double>(plan.points());
        if (std::ssize(point.trials) < point.config.seeds) return;
        points.try_emplace(answer.task.point, point.result());
        open.erase(answer.task.point);
      },
      [&] {
        bar.show(progress);
        return !was_interrupted();
      });
  bar.clear();
  // After an interrupt, the seeds that are done still say something.
  for (const auto& [number, point] : open) {
    if (!point.trials.empty()) points.try_emplace(number, point.result());
  }
  return points;
}

}  // namespace

ExitStatus run_campaign(const ScenarioOptions& options, const Document& document,
                        Workers& workers) {
  const CampaignPlan plan(document, options.overrides());
  Outputs outputs;
  options.plan_data(outputs);
  for (const std::string& warning : plan.warnings()) warn(warning);
  const std::string title = options.title_of(plan.scenario());

  catch_interrupts();
  ProgressBar bar(title);
  const auto pool = workers.make_pool({PackedJob::Kind::kCampaign, plan.pack()}, options.cores());
  const CampaignPoints points = run_campaigns(plan, *pool, bar);
  const Summary summary = campaign_summary(plan, points, title);
  outputs.show(summary);
  if (!options.json.empty()) write_output(options.json, campaign_json(plan, points));
  if (!options.csv.empty()) write_output(options.csv, campaign_csv(plan, points));
  if (!options.html.empty())
    write_output(options.html, html_report("campaign", title, campaign_json(plan, points),
                                           campaign_view(plan, points, summary)));
  return conclude(bar, is_complete(plan, points), true);
}

ExitStatus campaign_command(const ScenarioOptions& options) {
  Workers workers;
  if (workers.serve_first_rank()) return ExitStatus::kPassed;
  return run_campaign(options, Document::from_file(options.files.front()), workers);
}

}  // namespace faultline::harness
