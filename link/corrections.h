#pragma once

#include <span>
#include <vector>

#include "link/frame.h"
#include "link/frame_format.h"

namespace faultline::link {

// What a decoder does over many frames in which it can correct every codeword.
struct Corrections {
  struct Codeword {
    std::uint32_t frame;  // From the first of them.
    std::uint16_t bad_symbols;
    std::uint16_t bit_errors;
  };
  struct OfCause {
    Cause cause;
    std::uint64_t bit_errors = 0;
    std::uint64_t codewords = 0;
    std::uint32_t last_frame = 0;
    Instant last_at;
  };

  std::uint64_t first_number = 0;   // How many frames this end had decoded before.
  std::vector<Codeword> codewords;  // In order.
  std::vector<OfCause> causes;
};

// Counts the bad symbols of many frames at once. It needs no decoder, and knows of no inner code.
class CorrectionCounter {
 public:
  struct Frames {
    const phy::LaneMap& map;
    LaneBit first_bit;
    std::uint32_t count;
  };

  explicit CorrectionCounter(const FrameFormat& format) : format_(format) {}

  // The most frames of one call.
  std::uint32_t most_frames(const phy::LaneMap& map) const;

  // Gives the first frame with a codeword beyond correction, or their count when there is none.
  // Only then is `corrections` filled, with what lies in the first `arrived` frames.
  std::uint32_t count(const phy::LaneErrors& errors, const Frames& frames, std::uint32_t arrived,
                      Corrections& corrections);

 private:
  struct Damage {
    std::uint16_t symbols = 0;
    std::uint16_t bits = 0;
  };

  void survey(const phy::LaneMap& map);
  void add_errors(const phy::LaneErrors& errors, const Frames& frames, const Cause* only);
  void add_lane(int lane, std::span<const LaneBit> bits, const Frames& frames);
  // Calls visit(frame, damage) for each damaged codeword in order, and forgets it.
  template <typename Visit>
  void take_damage(const Frames& frames, Visit visit);
  std::uint64_t bits_of(const Cause& cause, const phy::LaneErrors& errors, const Frames& frames,
                        std::uint32_t arrived) const;

  FrameFormat format_;
  const phy::LaneMap* surveyed_ = nullptr;
  // By FEC lane and row. Padding goes to a codeword of its own, after the frame's last.
  std::vector<std::uint16_t> codeword_at_;
  int frame_shift_ = 0;  // A frame has two to this power of places in `damage_`.
  std::vector<Damage> damage_;
  std::vector<std::uint64_t> is_damaged_;  // A bit for each of those.
  std::vector<LaneBit> merged_;
};

}  // namespace faultline::link
