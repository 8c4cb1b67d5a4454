#pragma once

#include "core/ring.h"
#include "link/frame_decoder.h"
#include "link/link_observer.h"
#include "systemc_models/block.h"

namespace faultline::modules {

struct FecDecoder::State {
  struct InFlight {
    link::FramePtr frame;
    Instant ready;
  };

  Duration latency;
  Ring<InFlight> in_flight;
  models::FrameBlock decoded;
  const link::LinkObservers* observers = nullptr;
  std::optional<link::LinkObserver::End> end;  // With those.
  std::uint64_t frames = 0;
  std::uint64_t corrected = 0;
  std::uint64_t uncorrectable = 0;
  std::uint64_t damaged_frames = 0;  // That reached the port with something wrong or missing.
  CauseSet corrected_causes;         // The latest of each fault.
  link::FrameDecoder decoder;

  State(Duration decode_latency, link::FrameDecoder frame_decoder)
      : latency(decode_latency), decoder(std::move(frame_decoder)) {}

  void take(models::FrameBlock& sent, Instant arrives) {
    InFlight& entry = in_flight.push();
    entry.frame.swap(sent.frame);
    entry.ready = arrives + latency;
  }
  bool is_of_no_interest(const link::Frame& frame) const {
    return !frame.training && frame.errors.empty() && frame.withheld.empty() &&
           (observers == nullptr || !observers->any_follows_every_frame());
  }
  // Of the frame in `decoded`.
  link::LinkObserver::Arrival decode(Instant at);
  void count(const link::LinkObserver::Arrival& arrival);
  void deliver(DecodedInput& port, Instant at);
};

}  // namespace faultline::modules
