#pragma once

#include <vector>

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

  // Of the wrong ones in [first, end).
  std::size_t count(LaneBit first, LaneBit end) const {
    std::size_t wrong = 0;
    for (LaneBit bit = first; bit < end; bit += 64)
      wrong += std::popcount(from(bit) >> std::max<LaneBit>(bit + 64 - end, 0));
    return wrong;
  }
  void list(LaneBit first, LaneBit end, std::vector<LaneBit>& errors) const {
    for (LaneBit bit = first; bit < end; bit += 64) {
      std::uint64_t wrong = from(bit) >> std::max<LaneBit>(bit + 64 - end, 0);
      const LaneBit last = std::min(bit + 64, end) - 1;
      errors.resize(errors.size() + std::popcount(wrong));
      for (auto error = errors.rbegin(); wrong != 0; wrong &= wrong - 1)
        *error++ = last - std::countr_zero(wrong);
    }
  }

  std::uint64_t word(LaneBit index) const {
    return scramble(key + static_cast<std::uint64_t>(index) * kGoldenRatio);
  }

  std::uint64_t key;
};

}  // namespace faultline::phy
