#pragma once

#include "workload/job/job_costs.h"
#include "workload/job/job_engine.h"
#include "workload/job/job_parts.h"
#include "workload/job/server.h"

namespace faultline::workload {

// Replicas that move in step: all those of training, or one expert group of inference. It drives
// their engine by the events of a run, and notices trouble only by its timeout.
class ReplicaSet {
 public:
  struct Totals {
    double sequences = 0;  // Kept, with the done part of the last step.
    std::uint64_t steps = 0;
    Duration lost_work{};
    std::uint64_t restarts = 0;
    std::uint64_t rollbacks = 0;
  };

  ReplicaSet(JobParts& job, std::size_t first, std::size_t count, Network& network,
             std::function<void(ServerChange)> tell);

  std::span<const Replica> replicas() const { return part_of(job_.layout); }
  const RateModel::Timing& healthy() const { return healthy_; }
  // Whether it is hung, or has another place in this layout.
  bool needs(const Layout& layout) const;
  bool is_loading_checkpoint() const { return engine_.is_loading_checkpoint(); }
  bool is_stranded();
  bool uses_nic(int gpu) const;

  // Takes up its part of the layout.
  void reconfigure(const Reconfigure& change, const CauseSet& causes);
  void save_checkpoint_soon() { engine_.save_by(now()); }
  void gpu_died(int gpu, const Cause& cause);
  void update_costs(const CauseSet& causes_of_change);
  void reports_changed();
  Totals finish(bool is_hopeless);

 private:
  using Phase = JobEngine::Phase;

  std::span<const Replica> part_of(const Layout& layout) const {
    return std::span(layout).subspan(first_, count_);
  }
  Seconds now() const { return job_.scheduler.now() - kStart; }
  std::vector<int> lost_gpus() const { return job_.lost_among(gpus_of(replicas())); }
  double step_sequences() const;

  void run(const Program& program, std::function<void()> then);
  void start_step();
  void finish_step();
  void hang();
  void wake_watch();
  void watch();
  JobEngine::Restart give_up(const Reconfigure& change, bool has_donors);
  Program without_traffic(const Program& fetch) const;
  void resume(Mechanism mechanism, bool is_recovery);

  JobParts& job_;
  const JobConfig& config_;
  std::size_t first_;
  std::size_t count_;
  Network& network_;
  std::function<void(ServerChange)> tell_;
  JobEngine engine_;
  Alarm wait_;
  Alarm timeout_;

  Program step_;
  std::optional<std::pair<std::uint64_t, double>> step_seconds_;  // At a version of the rates.
  Program fetch_;
  std::vector<int> donors_;
  std::optional<Instant> hung_since_;  // Nothing moves then, until it restarts.
  double done_before_hang_ = 0;        // Of the step.
  bool is_watching_ = false;
  bool watches_next_run_ = false;
  std::uint64_t steps_at_last_change_ = 0;
  Totals totals_;

  // For the ledger only.
  RateModel::Timing healthy_;
  double healthy_sequences_per_s_;
  CauseSet incident_;  // What it is recovering from.
  JobCosts costs_;
};

}  // namespace faultline::workload
