#pragma once

#include "analysis/campaign/config.h"
#include "analysis/campaign/outcome.h"
#include "core/random.h"
#include "workload/job/job_engine.h"

namespace faultline::campaign {

// Drives a job's engine through any number of steps and checkpoints in one stride, and books where
// the time goes.
class JobStride {
 public:
  struct Speed {
    Seconds step{};
    double share = 1;               // Of the healthy job's. At 0 no replica runs.
    std::vector<double> shortfall;  // The rest, by cause.
    double lost_flits_per_s = 0;    // Each hangs a collective.
  };

  class Host {
   public:
    struct Restart {
      workload::JobEngine::Change change;
      Seconds fetch;
    };

    virtual ~Host() = default;
    virtual bool has_better_layout() const = 0;
    // Takes up the best layout, and sets the speed to match.
    virtual Restart regroup(bool after_loss) = 0;
  };

  JobStride(const workload::JobConfig& job, Host& host, const RandomStream& random,
            Outcome& outcome);

  void set_speed(const Speed& speed);
  void advance_to(Seconds end);

  // A fault has taken ranks away, and nobody tells the others unless a hook does.
  // `acted` is the highest layer below the job that answered it.
  void lose_ranks(int cause, Layer acted, bool is_told);
  // They are all back before the timeout, so the job has ridden those faults out.
  void regain_ranks();
  // Something has been repaired.
  void offer_repair(int cause);
  void save_soon() { engine_.save_by(now_); }
  void stall(Seconds length, int cause);
  void finish();

 private:
  using Phase = workload::JobEngine::Phase;

  bool is_paused() const {
    return waits_for_timeout_ || engine_.phase() == Phase::kSaving || engine_.is_restarting();
  }
  void wait_for_timeout();

  Seconds work_until(Seconds end);
  void work(Seconds time);
  void skip_whole_checkpoints(Seconds end);
  void end_step();
  void end_pause();
  void pause(Seconds length, int cause);
  void restart();
  void charge(double& account, double seconds, int cause);

  const workload::JobConfig& job_;
  workload::JobEngine engine_;
  Host& host_;
  RandomStream random_;
  Outcome& outcome_;
  Speed speed_;

  Seconds now_{};
  bool waits_for_timeout_ = false;
  Seconds pause_end_{};
  int pause_cause_ = 0;
  Seconds stall_end_{};
  int stall_cause_ = 0;
  double step_done_ = 0;
  double step_work_s_ = 0;
  double flit_hazard_;  // What is left of it before the next loss.

  int loss_cause_ = 0;
  int losses_ = 0;  // That the job has yet to answer.
  std::vector<Layer> acted_on_losses_;
  bool has_lost_flit_ = false;
  std::optional<int> repair_cause_;
};

}  // namespace faultline::campaign
