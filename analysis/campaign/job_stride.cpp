#include "analysis/campaign/job_stride.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include "core/cancellation.h"

namespace faultline::campaign {

JobStride::JobStride(const workload::JobConfig& job, Host& host, const RandomStream& random,
                     Outcome& outcome)
    : job_(job),
      engine_(job),
      host_(host),
      random_(random),
      outcome_(outcome),
      flit_hazard_(random_.exponential()) {}

// A job may have no replica from the start.
void JobStride::set_speed(const Speed& speed) {
  if (speed_.shortfall.empty() && speed.share == 0) engine_.restart({.runs = false}, 0, now_);
  speed_ = speed;
}

void JobStride::charge(double& account, double seconds, int cause) {
  account += seconds;
  outcome_.lost_s[cause] += seconds;
}

void JobStride::advance_to(Seconds end) {
  while (now_ < end) {
    stop_if_cancelled();
    if (is_paused()) {
      const Seconds until = std::min(end, pause_end_);
      charge(engine_.phase() == Phase::kSaving ? outcome_.checkpoint_s : outcome_.restart_s,
             (until - now_).count(), pause_cause_);
      now_ = until;
      if (now_ == pause_end_) end_pause();
    } else if (now_ < stall_end_) {
      const Seconds until = std::min(end, stall_end_);
      outcome_.running_s += (until - now_).count();
      charge(outcome_.shortfall_s, (until - now_).count(), stall_cause_);
      now_ = until;
    } else if (speed_.share == 0) {
      work(end - now_);
      now_ = end;
    } else {
      skip_whole_checkpoints(end);
      now_ = work_until(end);
      if (losses_ > 0) {
        wait_for_timeout();
      } else if (step_done_ == 0) {
        end_step();
      }
    }
  }
}

void JobStride::work(Seconds time) {
  const double seconds = time.count();
  outcome_.running_s += seconds;
  engine_.add_work(seconds * speed_.share);
  for (int cause = 0; cause < std::ssize(speed_.shortfall); ++cause)
    charge(outcome_.shortfall_s, seconds * speed_.shortfall[cause], cause);
  if (speed_.share > 0) outcome_.steps += time / speed_.step;
  flit_hazard_ -= seconds * speed_.lost_flits_per_s;
}

// Only from the end of a checkpoint.
void JobStride::skip_whole_checkpoints(Seconds end) {
  const Seconds interval = engine_.checkpoint_interval();
  if (step_done_ > 0 || repair_cause_ || engine_.checkpoint_due() != now_ + interval) return;
  const Seconds working = std::max(std::ceil(interval / speed_.step), 1.0) * speed_.step;
  const Seconds saving = job_.checkpoint_save_time;
  double cycles = (end - now_) / (working + saving);
  if (speed_.lost_flits_per_s > 0)
    cycles = std::min(cycles, flit_hazard_ / speed_.lost_flits_per_s / working.count());
  // The last is left to the plain way, so that rounding cannot pass the end. So are those that
  // decide which has been written by then.
  cycles = std::floor(cycles) - 1 - std::ceil(job_.checkpoint_write_time / (working + saving));
  if (cycles < 1) return;
  work(cycles * working);
  charge(outcome_.checkpoint_s, cycles * saving.count(), kCheckpointCause);
  now_ += cycles * (working + saving);
  engine_.saved(now_);
}

// It stops early at a lost flit, or at the end of a step after which there is something to do.
Seconds JobStride::work_until(Seconds end) {
  Seconds boundary = now_ + (1 - step_done_) * speed_.step;
  if (!repair_cause_ && engine_.checkpoint_due() > boundary)
    boundary += std::ceil((engine_.checkpoint_due() - boundary) / speed_.step - 1e-9) * speed_.step;
  const Seconds hang = speed_.lost_flits_per_s > 0
                           ? now_ + Seconds(std::max(flit_hazard_, 0.0) / speed_.lost_flits_per_s)
                           : Seconds(INFINITY);
  const Seconds until = std::min({end, boundary, hang});
  work(until - now_);
  const double done = step_done_ + (until - now_) / speed_.step;
  step_work_s_ = done < 1 ? step_work_s_ + (until - now_).count() * speed_.share
                          : std::fmod(done, 1) * speed_.step.count() * speed_.share;
  step_done_ = std::fmod(done, 1);
  if (until == boundary) {
    step_done_ = step_work_s_ = 0;
    // Rounding may leave it a moment short of the time that it was waiting for.
    if (!repair_cause_) engine_.save_by(until);
  } else if (until == hang) {
    flit_hazard_ = random_.exponential();
    loss_cause_ = kChannelCause;
    has_lost_flit_ = true;
    ++losses_;
  }
  return until;
}

void JobStride::pause(Seconds length, int cause) {
  pause_end_ = now_ + length;
  pause_cause_ = cause;
}

void JobStride::wait_for_timeout() {
  waits_for_timeout_ = true;
  pause(job_.timeout, loss_cause_);
}

void JobStride::end_step() {
  if (engine_.end_step(now_)) {
    pause(job_.checkpoint_save_time, kCheckpointCause);
    return;
  }
  engine_.begin_step();
  if (repair_cause_) restart();
}

// After a loss the engine stays in its restart, so that it knows if a checkpoint was being loaded.
void JobStride::end_pause() {
  if (std::exchange(waits_for_timeout_, false)) {
    restart();
    return;
  }
  const bool was_saving = engine_.phase() == Phase::kSaving;
  if (was_saving || losses_ == 0) engine_.begin_step();
  if (losses_ > 0) {
    wait_for_timeout();
  } else if (was_saving) {
    engine_.saved(now_);
    if (repair_cause_) restart();
  }
}

void JobStride::restart() {
  const int losses = std::exchange(losses_, 0);
  acted_on_losses_.clear();
  has_lost_flit_ = false;
  const std::optional<int> repair = std::exchange(repair_cause_, std::nullopt);
  if (losses == 0 && !host_.has_better_layout()) return;
  const int cause = losses > 0 ? loss_cause_ : repair.value();
  const auto [change, fetch] = host_.regroup(losses > 0);
  const workload::JobEngine::Restart restart = engine_.restart(change, step_work_s_, now_);
  charge(outcome_.rework_s, restart.lost_work, cause);
  step_done_ = step_work_s_ = 0;
  outcome_.interruptions += losses > 0 ? 1 : 0;
  outcome_.rollbacks += losses > 0 && restart.loads_checkpoint ? 1 : 0;
  outcome_.absorbed_by(!change.runs               ? Layer::kUnrecovered
                       : restart.loads_checkpoint ? Layer::kCheckpoint
                                                  : Layer::kTp) += losses;
  if (!change.runs) return;
  ++outcome_.restarts;
  pause(restart.wait + (restart.fetches ? fetch : Seconds{}), cause);
}

void JobStride::lose_ranks(int cause, Layer acted, bool is_told) {
  acted_on_losses_.push_back(acted);
  if (losses_++ == 0) loss_cause_ = cause;
  if (!is_paused()) is_told ? restart() : wait_for_timeout();
}

void JobStride::regain_ranks() {
  if (has_lost_flit_) return;
  if (std::exchange(waits_for_timeout_, false)) engine_.begin_step();
  losses_ = 0;
  for (const Layer layer : std::exchange(acted_on_losses_, {})) ++outcome_.absorbed_by(layer);
}

void JobStride::offer_repair(int cause) {
  repair_cause_ = repair_cause_.value_or(cause);
  if (!is_paused() && speed_.share == 0) restart();
}

void JobStride::stall(Seconds length, int cause) {
  if (now_ + length <= stall_end_) return;
  stall_end_ = now_ + length;
  stall_cause_ = cause;
}

void JobStride::finish() {
  outcome_.kept_s = engine_.kept_work();
  outcome_.absorbed_by(Layer::kPending) += losses_;
}

}  // namespace faultline::campaign
