#include "phy/symbol_kernels.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>

#include "core/random.h"

namespace faultline::testing {
namespace {

class SymbolKernels : public ::testing::TestWithParam<std::int64_t> {
 protected:
  SymbolKernels() {
    hwy::SetSupportedTargetsForTest(GetParam());
    for (phy::Symbol& symbol : symbols_) symbol = random_.below(4) == 0 ? 0 : random_.below(1024);
  }
  ~SymbolKernels() override { hwy::SetSupportedTargetsForTest(0); }

  RandomStream random_{1, "symbols"};
  std::vector<phy::Symbol> symbols_ = std::vector<phy::Symbol>(101);
};

TEST_P(SymbolKernels, ShuffleLikeALoop) {
  for (const int stride : {1, 2, 3, 4, 37}) {
    std::vector<std::int32_t> sources;
    std::vector<phy::Symbol> expected;
    for (int at = 0; at < 45; ++at) {
      sources.push_back(at % 7 == 3 ? -1 : 100 - at * stride % 101);
      expected.push_back(sources.back() < 0 ? 0 : symbols_[sources.back()]);
    }
    std::vector<phy::Symbol> output(sources.size(), 1);
    phy::SymbolShuffle(sources, symbols_.size()).apply(symbols_, output);
    EXPECT_EQ(output, expected) << stride;
  }
}

TEST_P(SymbolKernels, PackTenBitsHighestFirstAndBack) {
  std::vector<std::uint8_t> bytes(140);
  const std::size_t packed = phy::pack_ten_bits(symbols_, bytes.data());
  EXPECT_EQ(packed, GetParam() == HWY_SCALAR ? 0 : 96);
  for (std::size_t bit = 0; bit < 10 * packed; ++bit)
    ASSERT_EQ(bytes[bit / 8] >> (7 - bit % 8) & 1, symbols_[bit / 10] >> (9 - bit % 10) & 1) << bit;
  std::vector<phy::Symbol> again(packed);
  EXPECT_EQ(phy::unpack_ten_bits(bytes.data(), again), packed);
  EXPECT_TRUE(std::ranges::equal(again, std::span(symbols_).first(packed)));
}

TEST_P(SymbolKernels, WeighLikeALoop) {
  int bits = 0;
  for (const phy::Symbol symbol : symbols_) bits += std::popcount(symbol);
  EXPECT_EQ(phy::weight_of(symbols_).bits, bits);
  EXPECT_EQ(phy::weight_of(symbols_).symbols, 101 - std::ranges::count(symbols_, 0));
}

INSTANTIATE_TEST_SUITE_P(EveryInstructionSet, SymbolKernels,
                         ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

}  // namespace
}  // namespace faultline::testing
