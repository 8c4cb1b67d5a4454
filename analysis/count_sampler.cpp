#include "analysis/count_sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.h"
#include "faults/codeword_odds.h"

namespace faultline::analysis {

std::optional<CountSampler> CountSampler::of(const phy::PhyConfig& phy,
                                             const link::FrameFormat& format) {
  constexpr double kFewestErrorsInACodeword = 0.25;
  if (phy.inner || phy.common || format.shortened > 0 || !phy.behind_inner().empty())
    return std::nullopt;
  const double ber = phy.lane_ber(0, 0);
  const auto is_independent = [&](const phy::NoiseModel& model) {
    if (std::holds_alternative<phy::RecordedErrors>(model)) return false;
    const phy::MarkovChain chain = phy::make_chain(model, phy.precoding);
    return chain.states.size() == 1 && chain.bits_per_step == 1;
  };
  for (int lane = 0; lane < phy.lanes; ++lane) {
    if (phy.lane_ber(0, lane) != ber ||
        !std::ranges::all_of(phy.lane(0, lane).channel, is_independent))
      return std::nullopt;
  }
  if (ber * format.codeword_symbols * format.symbol_bits < kFewestErrorsInACodeword || ber > 0.5)
    return std::nullopt;
  return CountSampler(ber, format);
}

CountSampler::CountSampler(double ber, const link::FrameFormat& format)
    : ber_(ber), format_(format), beyond_(format.codeword_symbols + 1) {
  const double bad_symbol = faults::symbol_error_ratio(format, ber);
  double tail = 0;
  for (int count = format.codeword_symbols; count > 0; --count) {
    tail += binomial_chance(format.codeword_symbols, bad_symbol, count);
    beyond_[count - 1] = tail < 1 ? static_cast<std::uint64_t>(std::ldexp(tail, 64)) : UINT64_MAX;
  }
  for (std::uint64_t top = 0; top < 1U << kGuideBits; ++top) {
    const std::uint64_t highest = top << (64 - kGuideBits) | UINT64_MAX >> kGuideBits;
    guide_.push_back(static_cast<std::uint16_t>(
        std::ranges::lower_bound(beyond_, highest, std::greater<>{}) - beyond_.begin()));
  }
}

void CountSampler::draw(
    RandomStream random, std::uint64_t frames, const phy::LaneMap& map,
    std::span<std::uint64_t> histogram,
    const std::function<void(std::uint64_t frame, const faults::BitPattern&)>& failed) const {
  RandomStream places(random.next(), "places");
  const auto failing = static_cast<std::uint32_t>(format_.correctable() + 1);
  const std::uint16_t* guide = guide_.data();
  const std::uint64_t* beyond = beyond_.data();
  std::vector<std::uint32_t> counts(format_.codewords);
  for (std::uint64_t frame = 0; frame < frames; ++frame) {
    std::uint32_t most = 0;
    for (std::uint32_t& drawn : counts) {
      const std::uint64_t value = random.next();
      std::uint32_t count = guide[value >> (64 - kGuideBits)];
      while (value < beyond[count]) ++count;
      ++histogram[std::min(count, failing)];
      most = std::max(most, drawn = count);
    }
    if (most >= failing) [[unlikely]] {
      failed(frame, pattern_with(counts, map, places));
    }
  }
}

faults::BitPattern CountSampler::pattern_with(std::span<const std::uint32_t> counts,
                                              const phy::LaneMap& map, RandomStream& random) const {
  const int length = format_.codeword_symbols;
  const double bad_symbol = faults::symbol_error_ratio(format_, ber_);
  const double log_right_bit = std::log1p(-ber_);
  const Geometric right_bits(ber_);
  faults::BitPattern pattern{std::vector<std::vector<LaneBit>>(map.width())};
  std::vector<bool> is_bad;
  for (int codeword = 0; codeword < format_.codewords; ++codeword) {
    is_bad.assign(length, false);
    // Floyd's way to choose so many.
    for (int last = length - static_cast<int>(counts[codeword]); last < length; ++last) {
      auto symbol = static_cast<int>(random.below(last + 1));
      symbol = is_bad[symbol] ? last : symbol;
      is_bad[symbol] = true;
      // Its first wrong bit, given that it has one, and then the others as they fall.
      const auto first =
          static_cast<LaneBit>(std::log1p(-random.uniform() * bad_symbol) / log_right_bit);
      for (LaneBit bit = std::min<LaneBit>(first, format_.symbol_bits - 1);
           bit < format_.symbol_bits; bit += 1 + right_bits(random)) {
        const auto [lane, offset] = map.place_of(codeword * length + symbol, static_cast<int>(bit));
        pattern.lanes[lane].push_back(offset);
      }
    }
  }
  for (std::vector<LaneBit>& bits : pattern.lanes) std::ranges::sort(bits);
  return pattern;
}

}  // namespace faultline::analysis
