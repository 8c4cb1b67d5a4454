#pragma once

#include "link/link_observer.h"
#include "link/training.h"
#include "systemc_models/block.h"
#include "systemc_models/link_setup.h"

namespace faultline::modules {

struct LinkPort::State {
  explicit State(std::shared_ptr<const models::LinkSetup> link_setup);

  bool is_in_service(Instant at) const { return at <= stops_at && !port->wants_retraining(); }
  // The port sends and hears no flits after this, until it has retrained.
  void stop_at(Instant at) { stops_at = std::min(stops_at, at); }
  void adopt_lanes(const std::vector<int>& lanes);
  // Leaves them out, as if they had crossed sound.
  void skip_frames(std::uint64_t frames);

  // Makes it a frame of flits with nothing wrong, and keeps its buffers where it can.
  void prepare(link::FramePtr& frame) const;
  // Makes it the next frame, and moves on to the one after.
  void fill(link::FramePtr& frame, Instant now, PacketClient& source);

  // These two return when the port is next due.
  Instant train(LinkPort& module, Instant now);
  Instant resume(const link::ResumeState& peer, Instant now);
  void send_set(LinkPort& module, link::TrainingSet set, Instant now);

  std::unique_ptr<link::Port> port;
  const phy::LaneMap* map = nullptr;
  BitRate rate;
  LaneBit next_bit = 0;
  Instant due = kStart;
  Instant stops_at = kNever;
  models::FrameBlock block;
  const link::LinkObservers* observers = nullptr;
  std::optional<link::LinkObserver::End> end;  // With those.

  std::shared_ptr<const models::LinkSetup> setup;
  link::LinkTiming timing;
  int width = 0;
  std::uint64_t retrainings = 0;

  link::Training training;
  // An attempt is decided before the port goes on, and done after it.
  enum class Stage { kLeftService, kAttemptDecided, kAttemptDone };
  std::function<void(Stage, Instant)> reached = [](Stage, Instant) {};
};

}  // namespace faultline::modules
