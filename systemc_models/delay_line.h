#pragma once

#include "systemc_models/link.h"

namespace faultline::models {

// Stands in for a link of a fabric while nothing goes wrong on it. Its window and its credits are
// then never short, so it delivers each flit a fixed number of ticks after taking it. The link's
// own ports sleep, and on waking they run the last few ticks again to get where they would have
// been.
class DelayLine {
 public:
  // The link must be at full width, and outlive it.
  explicit DelayLine(Link& link);

  // In place of the link's own. Ticks must come a frame apart.
  Instant tick(Instant now, bool may_sleep) {
    return is_asleep_ ? tick_asleep(now) : tick_awake(now, may_sleep);
  }
  // Between ticks, before anything looks at the link's ports.
  void wake();
  void faults_changed() { quiet_until_ = 0; }
  bool carries_flits() const;
  std::uint64_t frames_slept() const { return frames_slept_; }

 private:
  struct Direction {
    modules::PacketInterface* sender = nullptr;
    modules::PacketInterface* receiver = nullptr;
    link::FlitNumber oldest = 0;
    link::FlitNumber expected = 0;
    link::FlitNumber next = 0;
    std::uint64_t acks = 0;
    std::uint32_t most_outstanding = 0;
    std::uint32_t most_arriving = 0;
  };
  struct Errors {
    std::uint64_t tick = 0;  // In which their frame was sent.
    phy::LaneErrors errors;
  };
  class Rerun;

  Packet& packet(int sender, link::FlitNumber number) {
    return packets_[(number & packet_mask_) * link::kEnds + sender];
  }
  std::uint16_t& flits_sent(int sender, std::uint64_t tick) {
    return flits_sent_[(tick & tick_mask_) * link::kEnds + sender];
  }
  Instant time_of(std::uint64_t tick) const {
    return kStart + frame_ * static_cast<std::int64_t>(tick);
  }
  LaneBit first_bit_of(std::uint64_t tick) const {
    return frame_bits_ * static_cast<LaneBit>(tick);
  }
  bool is_correctable(const phy::LaneErrors& errors) const;

  Instant tick_awake(Instant now, bool may_sleep);
  bool is_in_step(int sender) const;
  bool can_sleep();
  void fall_asleep(Instant now);
  void take_over(int sender);

  Instant tick_asleep(Instant now);
  void count_errors(Instant arrival);
  // False when the ports must deal with this tick's frames.
  bool draw_errors();
  // Wakes the ports within a tick, in which each client has taken so many flits already.
  Instant finish_tick_awake(Instant now, std::array<std::uint32_t, link::kEnds> taken);

  void catch_up();
  void jump_to(std::uint64_t tick);
  void return_errors();

  bool is_asleep_ = false;
  std::uint32_t delay_ = 0;  // In ticks. 0 for a link that never sleeps.
  std::uint32_t flits_ = 0;  // In a frame.
  std::uint32_t packet_mask_ = 0;
  std::uint32_t tick_mask_ = 0;
  std::uint64_t tick_ = 0;
  std::uint64_t quiet_until_ = 0;  // The first tick whose frames may have errors or a fault.
  Duration frame_;
  Duration arrival_before_tick_;
  std::array<Direction, link::kEnds> directions_;
  std::vector<Packet> packets_;            // The unacknowledged ones.
  std::vector<std::uint16_t> flits_sent_;  // In each of the latest ticks.
  Ring<Errors> errors_;

  Link& link_;
  LaneBit frame_bits_;
  std::uint64_t asleep_since_ = 0;
  std::array<std::uint64_t, link::kEnds> frames_decoded_{};  // By then.
  std::uint64_t frames_slept_ = 0;
  std::uint32_t ticks_to_next_try_ = 1;
  std::uint32_t patience_ = 1;
  std::optional<std::uint64_t> in_step_at_;  // The link's disturbances at the last try, if it was.
};

}  // namespace faultline::models
