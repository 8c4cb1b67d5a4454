#pragma once

#include <bit>
#include <cstdint>

#include "switch/topology.h"

namespace faultline::nvswitch {

// Some of a switch's ports. Its searches have no branches, since nothing could predict them.
class PortSet {
 public:
  static_assert(kMaxPorts <= 128);

  static PortSet all() { return {UINT64_MAX, UINT64_MAX}; }
  static PortSet only(int port) {
    const std::uint64_t bit = std::uint64_t{1} << (port & 63);
    const std::uint64_t is_high = -static_cast<std::uint64_t>(port >> 6);
    return {bit & ~is_high, bit & is_high};
  }

  PortSet() = default;

  bool empty() const { return (low_ | high_) == 0; }
  PortSet operator&(PortSet other) const { return {low_ & other.low_, high_ & other.high_}; }
  PortSet operator-(PortSet other) const { return {low_ & ~other.low_, high_ & ~other.high_}; }
  void operator|=(PortSet other) { *this = {low_ | other.low_, high_ | other.high_}; }
  void operator-=(PortSet other) { *this = *this - other; }
  // Itself, or none.
  PortSet when(bool holds) const {
    const std::uint64_t mask = -static_cast<std::uint64_t>(holds);
    return {low_ & mask, high_ & mask};
  }

  // The first from this port on, going round. There must be one.
  int next_in_turn(int first) const {
    const PortSet start = only(first);
    const PortSet ahead = *this & PortSet{-start.low_, -(start.high_ | (start.low_ != 0 ? 1 : 0))};
    PortSet from = when(ahead.empty());
    from |= ahead;
    const std::uint64_t is_high = -static_cast<std::uint64_t>(from.low_ == 0);
    return static_cast<int>(is_high & 64) + __builtin_ctzll(from.low_ | (from.high_ & is_high));
  }

  // In rising order.
  template <typename Visit>
  void for_each(Visit visit) const {
    int first = 0;
    for (std::uint64_t left : {low_, high_}) {
      for (; left != 0; left &= left - 1) visit(first + std::countr_zero(left));
      first += 64;
    }
  }

 private:
  PortSet(std::uint64_t low, std::uint64_t high) : low_(low), high_(high) {}

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace faultline::nvswitch
