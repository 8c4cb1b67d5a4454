#include "workload/job/job_engine.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace faultline::workload {

JobEngine::JobEngine(const JobConfig& config)
    : config_(config), checkpoint_due_(checkpoint_interval()) {}

Seconds JobEngine::checkpoint_interval() const {
  return config_.checkpoint_interval == kForever ? Seconds(INFINITY) : config_.checkpoint_interval;
}

bool JobEngine::end_step(Seconds now) {
  phase_ = Phase::kSaving;
  return now >= checkpoint_due_;
}

void JobEngine::finish_write(Seconds now) {
  if (!write_ || write_->ends > now) return;
  stored_ = write_->work;
  write_.reset();
}

// One that comes while the last is still being written never reaches the storage.
void JobEngine::saved(Seconds now) {
  finish_write(now);
  if (!write_) write_ = {kept_, now + config_.checkpoint_write_time};
  if (config_.memory_load_time) in_memory_ = kept_;
  checkpoint_due_ = now + checkpoint_interval();
}

JobEngine::Restart JobEngine::restart(const Change& change, double step_work, Seconds now) {
  finish_write(now);
  // A job that has stopped has gone back already, but to a checkpoint that may now be gone.
  const bool loses_copies = !change.has_copies && std::exchange(in_memory_, std::nullopt);
  Restart restart;
  if (!config_.is_training && !change.runs) {
    phase_ = Phase::kStopped;
    return restart;
  }
  // Replicas of training that have all stopped keep no weights.
  const bool has_donors =
      change.has_donors && (!config_.is_training ||
                            (!is_loading_checkpoint() && phase_ != Phase::kStopped && change.runs));
  // A standby has the weights that it was started with, which serve only inference.
  restart.is_warm =
      change.has_standby && !change.asks_for_rollback && (has_donors || !config_.is_training);
  restart.loads_checkpoint = !restart.is_warm && (change.asks_for_rollback || !has_donors);
  restart.rolls_back = restart.loads_checkpoint && phase_ != Phase::kStopped;
  restart.fetches = !restart.loads_checkpoint && (config_.is_training || !restart.is_warm);
  // The tokens of inference have gone out as they came.
  restart.lost_work = !config_.is_training ? 0
                      : restart.rolls_back || (restart.loads_checkpoint && loses_copies)
                          ? kept_ - in_memory_.value_or(stored_)
                          : step_work;
  const Duration load = in_memory_ ? *config_.memory_load_time : config_.checkpoint_load_time;
  restart.wait = restart.is_warm
                     ? config_.failover_time
                     : config_.restart_time + (restart.loads_checkpoint ? load : Duration{});
  if (restart.loads_checkpoint && !in_memory_) write_.reset();
  kept_ -= restart.lost_work;
  loads_checkpoint_ = restart.loads_checkpoint;
  phase_ = change.runs ? Phase::kRestarting : Phase::kStopped;
  return restart;
}

bool keeps_copies(std::span<const int> dead, int gpus) {
  return std::ranges::none_of(
      dead, [&](int gpu) { return std::ranges::binary_search(dead, (gpu + gpus / 2) % gpus); });
}

}  // namespace faultline::workload
