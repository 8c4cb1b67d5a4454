#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "core/time.h"

namespace faultline {

// A position on a lane, or a count of its bits. Bit 0 leaves at the start of the run.
using LaneBit = std::int64_t;
inline constexpr LaneBit kNoBit = INT64_MAX;

// Addition that gives kNoBit in place of an overflow.
constexpr LaneBit bits_later(LaneBit from, LaneBit count) {
  return count >= kNoBit - from ? kNoBit : from + count;
}

// Converts between bit counts and time. Both ways start from the absolute count and round up:
// a sum of rounded unit intervals would drift by percents.
class BitRate {
 public:
  constexpr explicit BitRate(std::int64_t bits_per_second)
      : bits_per_second_(bits_per_second),
        bits_(bits_per_second / std::gcd(bits_per_second, kPicosecondsPerSecond)),
        picoseconds_(kPicosecondsPerSecond / std::gcd(bits_per_second, kPicosecondsPerSecond)) {}

  constexpr std::int64_t bits_per_second() const { return bits_per_second_; }

  constexpr Duration time_of(LaneBit bits) const {
    return Duration{scale_up(bits, picoseconds_, bits_)};
  }

  constexpr LaneBit bits_in(Duration duration) const {
    return scale_up(std::max<std::int64_t>(duration.count(), 0), bits_, picoseconds_);
  }

  // How this bit's time is rounded. It is 0 for a whole picosecond.
  constexpr std::int64_t phase_of(LaneBit bit) const { return bit % bits_; }

 private:
  static constexpr std::int64_t kPicosecondsPerSecond = 1'000'000'000'000;

  static constexpr std::int64_t scale_up(std::int64_t value, std::uint64_t times,
                                         std::uint64_t over) {
    // A 128-bit division is a call, and this is on the path of every frame.
    if (std::uint64_t product = 0;
        !__builtin_mul_overflow(value, times, &product) && product < INT64_MAX) {
      return static_cast<std::int64_t>((product + over - 1) / over);
    }
    __extension__ using Wide = unsigned __int128;
    const Wide scaled = (Wide{static_cast<std::uint64_t>(value)} * times + over - 1) / over;
    return static_cast<std::int64_t>(std::min<Wide>(scaled, INT64_MAX));
  }

  std::int64_t bits_per_second_;
  // The same rate in lowest terms.
  std::int64_t bits_;
  std::int64_t picoseconds_;
};

}  // namespace faultline
