#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "core/time.h"

namespace faultline::workload {

// The times of evenly spaced packets. Packet n is due at n times the spacing, as a double holds
// that product. Its phase is the same in whole numbers, and so tells exactly whether two stretches
// of a run see the same pattern.
class OfferClock {
 public:
  // In 2^-53 ps.
  __extension__ using Phase = __int128;
  static constexpr int kFractionBits = 53;
  static constexpr Phase kPicosecond = Phase{1} << kFractionBits;
  static constexpr Phase kEndless = Phase{1} << 120;

  // Packets beyond the longest run are never due.
  explicit OfferClock(double spacing_ps)
      : spacing_ps_(std::min(spacing_ps, kLongestPs)),
        spacing_(static_cast<Phase>(std::ldexp(spacing_ps_, kFractionBits))) {}

  // When the workload offers it, rounded down.
  Instant due(std::uint64_t packet) const {
    const double time = product(packet);
    return time < kFinePs ? at(static_cast<std::int64_t>(time)) : late(packet, 0);
  }
  // When a port can take it, rounded to the nearest.
  Instant ready(std::uint64_t packet) const {
    const double time = product(packet);
    return time < kFinePs ? at(std::llround(time)) : late(packet, kPicosecond / 2);
  }

  // Rounded down, it is how long after `now` the packet is due.
  Phase phase(std::uint64_t packet, Instant now) const {
    return packet * spacing_ + rounding(packet) - Phase{(now - kStart).count()} * kPicosecond;
  }
  // Whether the phases of these two, and of all between them, are evenly spaced.
  bool is_even(std::uint64_t first, std::uint64_t last) const {
    return exponent(first) == exponent(last) && product(last) < kLongestPs && spacing_ps_ >= 0.5;
  }

 private:
  // From here on a double is too coarse, and the product is taken in whole numbers.
  static constexpr int kFineExponent = 51;
  static constexpr double kFinePs = 0x1p51;
  static constexpr auto kLongestPs = static_cast<double>(kLongestRun.count());

  static Instant at(std::int64_t picoseconds) { return kStart + Duration{picoseconds}; }
  double product(std::uint64_t packet) const {
    return static_cast<double>(static_cast<std::int64_t>(packet)) * spacing_ps_;
  }
  Instant late(std::uint64_t packet, Phase plus) const {
    return product(packet) < kLongestPs
               ? at(static_cast<std::int64_t>((packet * spacing_ + plus) >> kFractionBits))
               : kNever;
  }
  int exponent(std::uint64_t packet) const {
    const int biased = static_cast<int>(std::bit_cast<std::uint64_t>(product(packet)) >> 52);
    return std::min(biased - 1023, kFineExponent);
  }
  // Half of the product's last place: what lies less far below a whole number is rounded up to it.
  Phase rounding(std::uint64_t packet) const {
    const int power = exponent(packet);
    return power >= 0 && power < kFineExponent ? std::int64_t{1} << power : 0;
  }

  double spacing_ps_;
  Phase spacing_;
};

struct PhaseRange {
  bool holds(OfferClock::Phase phase) const { return phase >= low && phase < high; }

  OfferClock::Phase low = -OfferClock::kEndless;
  OfferClock::Phase high = OfferClock::kEndless;
};

}  // namespace faultline::workload
