#pragma once

#include <deque>

#include "workload/job/replica_set.h"
#include "workload/job/service.h"

namespace faultline::workload {

struct JobResult {
  struct Change {
    Instant at;
    Replica replica;
  };
  // Of the healthy job, in seconds and from the rates.
  struct Step {
    double seconds = 0;
    double bubble = 0;
    double optimizer = 0;
    double communication = 0;  // That is exposed: the sum of the next.
    ByPurpose<double> exposed;

    double compute() const { return seconds - bubble - optimizer - communication; }
  };

  double sequences = 0;  // Kept, with the done part of the last step.
  std::uint64_t steps = 0;
  double mfu = 0;
  Duration lost_work{};  // Done and then thrown away, at the speed of the healthy job.
  std::uint64_t restarts = 0;
  std::uint64_t rollbacks = 0;
  Step step;
  Step last_step;  // The same on whole links, with the replicas as they end.
  double parameters = 0;
  double memory_bytes = 0;
  double tokens_per_s = 0;  // Kept in training, and put out in inference.
  std::optional<ServiceResult> service;
  std::vector<std::vector<Change>> replicas;
};

// Training or inference in a run.
class Job {
 public:
  // Each replica set gets a network of its own.
  Job(const JobConfig& config, const Tuner& tuner, Scheduler& scheduler,
      const std::function<Network&(std::size_t)>& network, const RateModel& rates,
      observe::Ledger& ledger, JobHost& host);

  const JobConfig& config() const { return config_; }
  JobView view();
  // No GPU runs above `max_power`, and a dead one that is given a rank hangs its replicas.
  void reconfigure(Reconfigure change, const CauseSet& causes);
  void save_checkpoint_soon() { sets_.front().save_checkpoint_soon(); }

  // The GPU's memory is gone, and its rank with it. Nobody tells the others.
  void gpu_died(int gpu, const Cause& cause);
  // For the ledger: why a hook leaves this GPU out.
  void note_loss(int gpu, const CauseSet& causes) { parts_.losses[gpu].add(causes); }
  // Something below may have changed the job's speed, or brought GPUs back.
  void fabric_changed(const CauseSet& causes);
  // The fabric manager has heard of such a change.
  void reports_changed();

  // Those of the topology that have a rank.
  std::vector<int> gpus() const;
  // Whether a step has no route, although no GPU is lost.
  bool is_stranded() { return std::ranges::any_of(sets_, &ReplicaSet::is_stranded); }

  bool uses_nic(int gpu) const {
    return std::ranges::any_of(sets_, [&](const ReplicaSet& set) { return set.uses_nic(gpu); });
  }

  JobResult finish();

 private:
  JobResult::Step step_of(std::span<const Replica> replicas, const RateModel::Timing& timing) const;

  JobConfig config_;
  StepModel model_;
  StepTimer timer_;
  JobParts parts_;
  std::optional<Service> service_;
  std::deque<ReplicaSet> sets_;
  JobResult result_;
};

}  // namespace faultline::workload
