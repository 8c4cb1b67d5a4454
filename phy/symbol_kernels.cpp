#include "phy/symbol_kernels.h"

#include <algorithm>
#include <bit>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phy/symbol_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faultline::phy::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kBlock = SymbolShuffle::kBlock;

SymbolWeight weigh(std::span<const Symbol> symbols) {
  SymbolWeight weight{};
  std::size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<Symbol> tag;
  const hn::Repartition<std::uint64_t, decltype(tag)> sums;
  const hn::Repartition<std::uint8_t, decltype(tag)> bytes;
  auto bits = hn::Zero(sums);
  for (; at + hn::Lanes(tag) <= symbols.size(); at += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, &symbols[at]);
    weight.symbols += static_cast<int>(hn::CountTrue(tag, hn::Ne(some, hn::Zero(tag))));
    bits = hn::Add(bits, hn::SumsOf8(hn::PopulationCount(hn::BitCast(bytes, some))));
  }
  weight.bits = static_cast<int>(hn::GetLane(hn::SumOfLanes(sums, bits)));
#endif
  for (const Symbol symbol : symbols.subspan(at)) {
    weight.symbols += symbol != 0 ? 1 : 0;
    weight.bits += std::popcount(symbol);
  }
  return weight;
}

#if HWY_TARGET == HWY_SCALAR

bool shuffle(const SymbolShuffle::Part* /*parts*/, std::size_t /*parts_in_a_block*/,
             const Symbol* /*input*/, std::span<Symbol> /*output*/) {
  return false;
}
std::size_t unpack(const std::uint8_t* /*bytes*/, std::span<Symbol> /*symbols*/) { return 0; }
std::size_t pack(std::span<const Symbol> /*symbols*/, std::uint8_t* /*bytes*/) { return 0; }

#else

using Bytes = hn::Full128<std::uint8_t>;
using Symbols = hn::Full128<Symbol>;

template <std::size_t kParts>
void shuffle_blocks(const SymbolShuffle::Part* part, const Symbol* input,
                    std::span<Symbol> output) {
  for (std::size_t next = 0; next < output.size(); next += kBlock) {
    auto block = hn::Zero(Bytes{});
    HWY_UNROLL(4)
    for (std::size_t done = 0; done < kParts; ++done, ++part) {
      const auto some = hn::BitCast(Bytes{}, hn::LoadU(Symbols{}, input + part->first));
      block = hn::Or(block, hn::TableLookupBytesOr0(some, hn::LoadU(Bytes{}, part->bytes.data())));
    }
    hn::StoreU(hn::BitCast(Symbols{}, block), Symbols{},
               &output[std::min(next, output.size() - kBlock)]);
  }
}

bool shuffle(const SymbolShuffle::Part* parts, std::size_t parts_in_a_block, const Symbol* input,
             std::span<Symbol> output) {
  constexpr std::array kByParts{shuffle_blocks<1>, shuffle_blocks<2>, shuffle_blocks<3>,
                                shuffle_blocks<4>};
  kByParts[parts_in_a_block - 1](parts, input, output);
  return true;
}

std::size_t unpack(const std::uint8_t* bytes, std::span<Symbol> symbols) {
  constexpr std::array<std::uint8_t, 16> kWindows{1, 0, 2, 1, 3, 2, 4, 3, 6, 5, 7, 6, 8, 7, 9, 8};
  constexpr std::array<Symbol, kBlock> kToTheTop{1, 4, 16, 64, 1, 4, 16, 64};
  const auto windows = hn::LoadU(Bytes{}, kWindows.data());
  const auto to_the_top = hn::LoadU(Symbols{}, kToTheTop.data());
  const std::size_t count = symbols.size() / kBlock * kBlock;
  HWY_UNROLL(2)
  for (std::size_t at = 0; at < count; at += kBlock, bytes += 10) {
    const auto pairs = hn::TableLookupBytes(hn::LoadU(Bytes{}, bytes), windows);
    hn::StoreU(hn::ShiftRight<6>(hn::Mul(hn::BitCast(Symbols{}, pairs), to_the_top)), Symbols{},
               &symbols[at]);
  }
  return count;
}

// Each symbol is moved to its place in two bytes, and neighbours share one of them.
std::size_t pack(std::span<const Symbol> symbols, std::uint8_t* bytes) {
  constexpr std::uint8_t kNone = 0x80;
  constexpr std::array<Symbol, kBlock> kIntoPlace{64, 16, 4, 1, 64, 16, 4, 1};
  constexpr std::array<std::uint8_t, 16> kHigh{1, 3, 5, 7, kNone, 9, 11, 13, 15, kNone};
  constexpr std::array<std::uint8_t, 16> kLow{kNone, 0, 2, 4, 6, kNone, 8, 10, 12, 14};
  const auto into_place = hn::LoadU(Symbols{}, kIntoPlace.data());
  const auto high = hn::LoadU(Bytes{}, kHigh.data());
  const auto low = hn::LoadU(Bytes{}, kLow.data());
  const std::size_t count = symbols.size() / kBlock * kBlock;
  HWY_UNROLL(2)
  for (std::size_t at = 0; at < count; at += kBlock, bytes += 10) {
    const auto placed =
        hn::BitCast(Bytes{}, hn::Mul(hn::LoadU(Symbols{}, &symbols[at]), into_place));
    // The last six bytes are zero, since the two lookups agree there.
    hn::StoreU(hn::Xor(hn::TableLookupBytesOr0(placed, high), hn::TableLookupBytesOr0(placed, low)),
               Bytes{}, bytes);
  }
  return count;
}

#endif

}  // namespace faultline::phy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faultline::phy {

HWY_EXPORT(weigh);
HWY_EXPORT(shuffle);
HWY_EXPORT(unpack);
HWY_EXPORT(pack);

SymbolShuffle::SymbolShuffle(std::vector<std::int32_t> sources, std::size_t inputs)
    : sources_(std::move(sources)) {
  constexpr std::size_t kMostParts = 4;
  if (std::min(inputs, sources_.size()) < kBlock) return;
  Part none{};
  none.bytes.fill(0x80);
  std::vector<std::vector<Part>> blocks;
  for (std::size_t next = 0; next < sources_.size(); next += kBlock) {
    std::array<std::pair<std::int32_t, std::size_t>, kBlock> wanted;
    for (std::size_t at = 0; at < kBlock; ++at)
      wanted[at] = {sources_[std::min(next, sources_.size() - kBlock) + at], at};
    std::ranges::sort(wanted);
    std::vector<Part>& parts = blocks.emplace_back();
    for (const auto& [source, at] : wanted) {
      if (source < 0) continue;
      if (parts.empty() || source - parts.back().first >= kBlock)
        parts.push_back({none.bytes, std::min<std::uint32_t>(source, inputs - kBlock)});
      for (std::size_t byte = 0; byte < 2; ++byte)
        parts.back().bytes[2 * at + byte] = 2 * (source - parts.back().first) + byte;
    }
    parts_in_a_block_ = std::max(parts_in_a_block_, parts.size());
  }
  if (parts_in_a_block_ > kMostParts) return;
  for (std::vector<Part>& parts : blocks) {
    parts.resize(parts_in_a_block_, none);
    parts_.insert(parts_.end(), parts.begin(), parts.end());
  }
}

void SymbolShuffle::apply(std::span<const Symbol> input, std::span<Symbol> output) const {
  output = output.first(sources_.size());
  if (!parts_.empty() &&
      HWY_DYNAMIC_DISPATCH(shuffle)(parts_.data(), parts_in_a_block_, input.data(), output))
    return;
  for (std::size_t at = 0; at < output.size(); ++at)
    output[at] = sources_[at] < 0 ? 0 : input[sources_[at]];
}

SymbolWeight weight_of(std::span<const Symbol> symbols) {
  return HWY_DYNAMIC_DISPATCH(weigh)(symbols);
}

std::size_t unpack_ten_bits(const std::uint8_t* bytes, std::span<Symbol> symbols) {
  return HWY_DYNAMIC_DISPATCH(unpack)(bytes, symbols);
}

std::size_t pack_ten_bits(std::span<const Symbol> symbols, std::uint8_t* bytes) {
  return HWY_DYNAMIC_DISPATCH(pack)(symbols, bytes);
}

}  // namespace faultline::phy
#endif
