#pragma once

#include "link/corrections.h"
#include "systemc_models/link.h"

namespace faultline::models {

// The errors of one direction while its link skips. They are drawn one by one as ever, and counted
// in bulk as their frames arrive.
class SkippedErrors {
 public:
  // Without a counter, only frames that have no errors can be skipped.
  SkippedErrors(Link& link, int sender, link::CorrectionCounter* counter)
      : link_(link), sender_(sender), counter_(counter) {}

  // Copies the errors of the frames in flight.
  void begin();
  // Draws the errors of the next frames, and gives how many of them could be skipped. They can be
  // accepted only if that is all.
  std::uint32_t draw(std::uint32_t frames);
  std::size_t drawn() const { return errors_.bits.size(); }
  void accept();
  // Takes back what was drawn and not accepted.
  void rewind();
  // Gives the frames that are now in flight their errors.
  void end();

 private:
  LaneBit frame_bits() const { return link_.lane_map().lane_bits(); }
  // Of the frame that ends with this bit.
  Instant arrival(LaneBit end_bit) const;
  std::uint32_t in_flight_at(LaneBit next_bit) const;
  // The first error that only the decoder itself can deal with, of a cause that is new to it.
  LaneBit first_news() const;

  Link& link_;
  int sender_;
  link::CorrectionCounter* counter_;

  struct Place {
    LaneBit next_bit = 0;
    std::uint32_t in_flight = 0;
  };
  Place accepted_;
  Place drawn_;
  std::uint64_t frames_arrived_ = 0;
  phy::LaneErrors in_flight_;
  phy::LaneErrors errors_;  // Those, and the ones that have been drawn since.
  std::vector<std::pair<int, phy::LaneNoise>> lanes_before_;
  link::Corrections corrections_;
};

}  // namespace faultline::models
