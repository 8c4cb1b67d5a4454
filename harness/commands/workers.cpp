#include "harness/commands/workers.h"

#include "analysis/campaign/campaign.h"
#include "harness/chaos/chaos_tally.h"
#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/run_worker.h"
#include "harness/scenario/campaign_plan.h"
#include "sweep/child_worker.h"

namespace faultline::harness {
namespace {

class SweepWorker final : public sweep::Worker {
 public:
  explicit SweepWorker(const std::string& packed)
      : plan_(SweepPlan::unpack(packed, {"the sweep", Origin::kFile})) {}

  Numbers work(const sweep::Task& task) override { return worker_->work(task); }
  void cancel() override { worker_->cancel(); }

 private:
  SweepPlan plan_;
  std::unique_ptr<sweep::Worker> worker_ = sweep::make_sweep_worker(plan_.spec());
};

// A task's chunk is its seed.
class CampaignWorker final : public sweep::Worker {
 public:
  explicit CampaignWorker(const std::string& packed) : plan_(CampaignPlan::unpack(packed)) {}

  Numbers work(const sweep::Task& task) override {
    if (point_ != task.point || !campaign_) {
      campaign_.emplace(plan_.config(task.point));
      point_ = task.point;
    }
    return to_numbers(campaign_->run(static_cast<int>(task.chunk)));
  }

 private:
  CampaignPlan plan_;
  std::optional<std::size_t> point_;
  std::optional<campaign::Campaign> campaign_;
};

// A task's point is the number of its run, and its chunk the aim.
class ChaosWorker final : public sweep::Worker {
 public:
  explicit ChaosWorker(const std::string& packed) : plan_(ChaosPlan::unpack(packed)) {}

  Numbers work(const sweep::Task& task) override {
    const ChaosCase drawn = plan_.draw(task.point, static_cast<verify::Aim>(task.chunk));
    return to_numbers(ChaosRun(drawn, plan_.judge(drawn, [this] { return !is_cancelled_; })));
  }
  void cancel() override { is_cancelled_ = true; }

 private:
  ChaosPlan plan_;
  std::atomic<bool> is_cancelled_ = false;
};

std::unique_ptr<sweep::Worker> unpack_worker(const std::string& text) {
  const std::string plan = text.substr(1);
  const auto kind = static_cast<PackedJob::Kind>(text.front());
  if (kind == PackedJob::Kind::kRun) return make_run_worker(plan);
  if (kind == PackedJob::Kind::kChaos) return std::make_unique<ChaosWorker>(plan);
  if (kind == PackedJob::Kind::kCampaign) return std::make_unique<CampaignWorker>(plan);
  return std::make_unique<SweepWorker>(plan);
}

}  // namespace

Workers::~Workers() {
  if (world_ && was_interrupted()) world_->give_up();
}

bool Workers::serve_first_rank() {
  if (!world_ || world_->is_first_rank()) return false;
  world_->serve(unpack_worker);
  return true;
}

std::unique_ptr<sweep::WorkerPool> Workers::make_pool(const PackedJob& job, std::size_t count) {
  const std::string text = static_cast<char>(job.kind) + job.plan;
  if (world_) return world_->make_pool(text, unpack_worker(text));
  std::vector<std::unique_ptr<sweep::Worker>> workers(count);
  for (auto& worker : workers) {
    worker = job.needs_processes && count > 1
                 ? sweep::spawn_worker("/proc/self/exe", kWorkerCommand, text)
                 : unpack_worker(text);
  }
  return sweep::make_thread_pool(std::move(workers));
}

void run_tasks(sweep::WorkerPool& pool, const std::function<std::optional<sweep::Task>()>& next,
               const std::function<void(sweep::WorkerPool::Answer)>& take,
               const std::function<bool()>& goes_on) {
  for (std::size_t out = 0; goes_on();) {
    for (std::optional<sweep::Task> task; out < pool.capacity() && (task = next()); ++out)
      pool.submit(*task);
    if (out == 0) return;
    if (auto answer = pool.wait(std::chrono::milliseconds{50})) {
      --out;
      take(std::move(*answer));
    }
  }
}

ExitStatus worker_command() {
  sweep::serve_parent(unpack_worker);
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
