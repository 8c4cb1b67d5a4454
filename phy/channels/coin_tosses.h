#pragma once

#include "core/bit_rate.h"
#include "core/random.h"

namespace faultline::phy {

// Wrong bits at even odds, as on a dead lane. They follow from a key and their position, so they
// can be drawn 64 at a time and in any order.
struct CoinTosses {
  // Those from this bit on, the first one highest.
  std::uint64_t from(LaneBit bit) const {
    const int used = static_cast<int>(bit & 63);
    return word(bit >> 6) << used | word((bit >> 6) + 1) >> 1 >> (63 - used);
  }

  std::uint64_t word(LaneBit index) const {
    return scramble(key + static_cast<std::uint64_t>(index) * kGoldenRatio);
  }

  std::uint64_t key;
};

}  // namespace faultline::phy
