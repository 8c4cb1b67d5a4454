#include "link/crc_kernel.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "link/crc_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faultline::link::HWY_NAMESPACE {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::Full128<std::uint8_t>;
using Halves = hn::Full128<std::uint64_t>;
using Polynomial = hn::Vec<Halves>;

HWY_INLINE Polynomial in_order(const CrcFolding& folding, const std::uint8_t* bytes) {
  return hn::BitCast(Halves{}, hn::TableLookupBytes(hn::LoadU(Bytes{}, bytes),
                                                    hn::LoadU(Bytes{}, folding.byte_order.data())));
}

HWY_INLINE Polynomial onto(Polynomial block, Polynomial powers, Polynomial later) {
  return hn::Xor(hn::Xor(hn::CLMulLower(block, powers), later), hn::CLMulUpper(block, powers));
}

std::size_t fold(const CrcFolding& folding, std::span<const std::uint8_t> message,
                 CrcFolding::Block& block) {
  constexpr std::size_t kBlock = CrcFolding::kBlock;
  constexpr std::size_t kStride = CrcFolding::kBlocksAtOnce * kBlock;
  if (message.size() < kStride) return 0;
  const Polynomial by_one = hn::LoadU(Halves{}, folding.by_one.data());
  const Polynomial by_four = hn::LoadU(Halves{}, folding.by_four.data());
  std::array<Polynomial, CrcFolding::kBlocksAtOnce> sums{};
  for (std::size_t at = 0; at < sums.size(); ++at)
    sums[at] = in_order(folding, &message[at * kBlock]);
  sums[0] = hn::Xor(sums[0], in_order(folding, block.data()));
  std::size_t done = kStride;
  for (; done + kStride <= message.size(); done += kStride) {
    for (std::size_t at = 0; at < sums.size(); ++at)
      sums[at] = onto(sums[at], by_four, in_order(folding, &message[done + at * kBlock]));
  }
  Polynomial sum = sums[0];
  for (std::size_t at = 1; at < sums.size(); ++at) sum = onto(sum, by_one, sums[at]);
  for (; done + kBlock <= message.size(); done += kBlock)
    sum = onto(sum, by_one, in_order(folding, &message[done]));
  hn::StoreU(hn::TableLookupBytes(hn::BitCast(Bytes{}, sum),
                                  hn::LoadU(Bytes{}, folding.byte_order.data())),
             Bytes{}, block.data());
  return done;
}

#else

std::size_t fold(const CrcFolding& /*folding*/, std::span<const std::uint8_t> /*message*/,
                 CrcFolding::Block& /*block*/) {
  return 0;
}

#endif

}  // namespace faultline::link::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faultline::link {

HWY_EXPORT(fold);

std::size_t fold_blocks(const CrcFolding& folding, std::span<const std::uint8_t> message,
                        CrcFolding::Block& block) {
  return HWY_DYNAMIC_DISPATCH(fold)(folding, message, block);
}

}  // namespace faultline::link
#endif
