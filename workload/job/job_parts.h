#pragma once

#include <map>

#include "core/scheduler.h"
#include "observe/ledger.h"
#include "workload/hooks.h"

namespace faultline::workload {

// What a job needs of the rest of a run. Its GPUs are those of the topology.
class JobHost {
 public:
  virtual ~JobHost() = default;

  // Those that answer the job's launcher, and that the fabric manager takes to be connected.
  virtual std::vector<bool> usable_gpus() = 0;
  virtual bool is_alive(int gpu) const = 0;
  // After a timeout at which no GPU is missing.
  virtual void restart_job(const CauseSet& causes) = 0;
  // Asks the hooks, and carries out their answer.
  virtual void raise(const HookEvent& event, const CauseSet& causes) = 0;

  // For the ledger and for faults that wait for an event.
  virtual CauseSet causes_of_loss(int gpu) = 0;
  virtual CauseSet causes_of_stall() = 0;
  // If only this fault's links and NICs were as they are. Nothing if it has none that are impaired.
  virtual std::optional<double> seconds_alone(const Program& program, FaultId fault) = 0;
  virtual void announce(EventKind kind) = 0;
};

// What the replica sets of a job have in common.
struct JobParts {
  JobParts(const StepModel& step_model, Scheduler& timers, const RateModel& link_rates,
           observe::Ledger& run_ledger, JobHost& job_host);

  // Beyond the topology nothing fails.
  std::vector<bool> usable_gpus() const;
  bool is_alive(int gpu) const { return gpu >= config.domain_gpus || host.is_alive(gpu); }
  // Those of these that it has lost.
  std::vector<int> lost_among(std::vector<int> gpus) const;
  // For each group of a replica, GPUs that have all of its weights. None if any group has none.
  std::vector<std::vector<int>> find_donors() const;
  void note(const CauseSet& causes, EventKind kind, std::int64_t number = 0) const;
  // Tells the hooks of GPUs that are back, unless others are missing.
  void look_for_repairs();

  const JobConfig& config;
  const StepModel& model;
  Scheduler& scheduler;
  const RateModel& rates;
  observe::Ledger& ledger;
  JobHost& host;

  Layout layout;
  Layout loaded;                  // The last that had all of its weights.
  std::vector<bool> has_weights;  // By GPU: those of its place in `loaded`.
  std::vector<bool> has_state;    // By GPU: it has not died since it last got a rank.
  std::vector<bool> was_usable;
  bool may_have_repairs = false;  // So that a quiet step need not look.

  // For the ledger only.
  std::map<int, CauseSet> losses;  // By GPU, until it is back.
  CauseSet rejoining;
};

}  // namespace faultline::workload
