#pragma once

#include "workload/job/job_config.h"

namespace faultline::workload {

// The life of replicas that move in step: their phase, the work that they keep, and what a restart
// costs them. It has no clock. A run drives it from event to event, and a campaign in long strides.
// Work is in any one unit.
class JobEngine {
 public:
  enum class Phase { kStepping, kSaving, kRestarting, kFetching, kStopped };

  struct Change {
    bool runs = true;  // Some replica does, afterwards.
    bool asks_for_rollback = false;
    bool has_donors = true;  // Every weight is still on some GPU.
    bool has_standby = false;
    bool has_copies = true;  // Every part of the last checkpoint is still in some host's memory.
  };
  struct Restart {
    bool is_warm = false;
    bool loads_checkpoint = false;
    bool rolls_back = false;  // It loads one, and had been running.
    bool fetches = false;     // Weights from the donors, after the wait.
    double lost_work = 0;
    Duration wait{};
  };

  explicit JobEngine(const JobConfig& config);

  Phase phase() const { return phase_; }
  bool is_restarting() const { return phase_ == Phase::kRestarting || phase_ == Phase::kFetching; }
  // No replica has the weights then.
  bool is_loading_checkpoint() const { return is_restarting() && loads_checkpoint_; }
  double kept_work() const { return kept_; }
  Seconds checkpoint_due() const { return checkpoint_due_; }
  Seconds checkpoint_interval() const;

  void add_work(double work) { kept_ += work; }
  void save_by(Seconds time) { checkpoint_due_ = std::min(checkpoint_due_, time); }
  // Whether a checkpoint is due. The next step begins after it.
  bool end_step(Seconds now);
  void saved(Seconds now);
  // `step_work` is that of the step in flight, which has been added and is thrown away.
  Restart restart(const Change& change, double step_work, Seconds now);
  void begin_fetch() { phase_ = Phase::kFetching; }
  void begin_step() { phase_ = Phase::kStepping; }

 private:
  struct Write {
    double work;
    Seconds ends;
  };

  void finish_write(Seconds now);

  const JobConfig& config_;
  Phase phase_ = Phase::kStepping;
  bool loads_checkpoint_ = false;
  double kept_ = 0;
  double stored_ = 0;
  std::optional<Write> write_;
  std::optional<double> in_memory_;
  Seconds checkpoint_due_;
};

// Each GPU's part of a checkpoint is in the memory of its own host, and of the host that is half of
// all GPUs away. The dead ones are in rising order.
bool keeps_copies(std::span<const int> dead, int gpus);

}  // namespace faultline::workload
