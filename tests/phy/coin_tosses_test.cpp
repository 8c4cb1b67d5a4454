#include "phy/channels/coin_tosses.h"

#include <gtest/gtest.h>

#include <cmath>

namespace faultline::testing {
namespace {

TEST(CoinTosses, AreFairAndIndependentAndTheSameInAnyPieces) {
  constexpr LaneBit kBits = 1'000'000;
  const phy::CoinTosses tosses{7};
  std::vector<LaneBit> whole;
  tosses.list(0, kBits, whole);
  std::vector<LaneBit> pieces;
  for (LaneBit bit = 0; bit < kBits; bit += 77) tosses.list(bit, std::min(bit + 77, kBits), pieces);
  EXPECT_EQ(pieces, whole);
  EXPECT_EQ(tosses.count(0, kBits), whole.size());

  // A gap of k has the chance 2^-k.
  std::vector<double> gaps(64);
  for (std::size_t at = 1; at < whole.size(); ++at) ++gaps.at(whole[at] - whole[at - 1]);
  for (int gap = 1; gap <= 10; ++gap) {
    const double expected = std::ldexp(kBits / 2.0, -gap);
    EXPECT_NEAR(gaps[gap], expected, 5 * std::sqrt(expected)) << gap;
  }
}

}  // namespace
}  // namespace faultline::testing
