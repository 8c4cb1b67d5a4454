#pragma once

#include "systemc_models/fabric.h"
#include "systemc_models/link_skipper.h"

namespace faultline::models {

// Lets links that share one clock skip together, for as long as all of them can.
class Skipper {
 public:
  // The traffic is that of a bare link. Without any, the links' clients must be idle. With
  // `counts_errors` off, they stop for every error.
  Skipper(Fabric& links, Scheduler& scheduler, SteadyTraffic* traffic, bool counts_errors);

  // Before each tick. Gives how many frames it has skipped, and the time has then moved to the last
  // tick among them.
  std::int64_t before_tick(Instant now) { return --ticks_left_ > 0 ? 0 : between_stretches(now); }
  // For a tick in which the links' clients are not idle.
  void interrupt();
  std::uint64_t frames_skipped() const { return frames_skipped_; }

 private:
  std::int64_t between_stretches(Instant now);
  // False when it could go on, and has only run out of time.
  bool skip_batches(std::int64_t& stretches);
  std::uint32_t draw(std::uint32_t stretches);
  void limit_memory();

  Fabric& fabric_;
  Scheduler& scheduler_;
  link::CorrectionCounter counter_;
  std::deque<LinkSkipper> links_;
  std::int64_t ticks_left_ = 0;
  std::uint64_t frames_skipped_ = 0;
  bool is_recording_ = false;
  std::uint32_t batch_ = 1;  // The stretches whose errors are drawn at once.

  // Since it last forgot what it knew.
  std::int64_t stretches_run_ = 0;
  std::int64_t stretches_skipped_ = 0;
  std::int64_t rest_ = 1;
};

}  // namespace faultline::models
