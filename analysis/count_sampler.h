#pragma once

#include "analysis/frame_probe.h"
#include "analysis/sampler.h"

namespace faultline::analysis {

// Where all bits fail independently and alike, a codeword's bad symbols are one binomial draw. Only
// a frame with too many gets any wrong bits, and goes through the real decoder.
class CountSampler {
 public:
  // Nothing for another channel, or for errors so rare that it is faster to jump between them.
  static std::optional<CountSampler> of(const phy::PhyConfig& phy, const link::FrameFormat& format);

  // Counts codewords by their bad symbols, with the failures in the last bin. `failed` gets each
  // frame that has one.
  void draw(
      RandomStream random, std::uint64_t frames, const phy::LaneMap& map,
      std::span<std::uint64_t> histogram,
      const std::function<void(std::uint64_t frame, const faults::BitPattern&)>& failed) const;

 private:
  static constexpr int kGuideBits = 11;

  CountSampler(double ber, const link::FrameFormat& format);
  faults::BitPattern pattern_with(std::span<const std::uint32_t> counts, const phy::LaneMap& map,
                                  RandomStream& random) const;

  double ber_;
  link::FrameFormat format_;
  std::vector<std::uint64_t> beyond_;  // The chance of more than so many, times 2^64.
  std::vector<std::uint16_t> guide_;   // The fewest that a draw with these top bits can give.
};

}  // namespace faultline::analysis
