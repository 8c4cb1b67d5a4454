#include "link/crc.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <numeric>

#include "core/ensure.h"
#include "phy/codes/galois_field.h"

namespace faultline::link {
namespace {

using ByteTable = std::array<std::uint64_t, 256>;

// What each byte that leaves the top of the register adds to it.
ByteTable feedback_of(const CrcSpec& spec) {
  const std::uint64_t polynomial = spec.polynomial << (64 - spec.width);
  ByteTable table{};
  if (spec.byte_field != 0) {
    const phy::GaloisField field(8, spec.byte_field);
    for (phy::Symbol byte = 0; byte < 256; ++byte) {
      for (int shift = 0; shift < 64; shift += 8)
        table[byte] |= std::uint64_t{field.multiply(byte, polynomial >> shift & 0xff)} << shift;
    }
    return table;
  }
  for (std::uint64_t byte = 0; byte < 256; ++byte) {
    std::uint64_t state = (spec.is_reflected ? reverse_bits(byte, 8) : byte) << 56;
    for (int bit = 0; bit < 8; ++bit) state = state << 1 ^ (state >> 63 != 0 ? polynomial : 0);
    table[byte] =
        spec.is_reflected ? boost::endian::endian_reverse(reverse_bits(state, 64)) : state;
  }
  return table;
}

CrcFolding folding_of(const CrcSpec& spec) {
  const std::uint64_t polynomial = spec.polynomial << (64 - spec.width);
  const auto x_to_the = [&](int power) {
    std::uint64_t value = 1;
    for (; power > 0; --power) value = value << 1 ^ (value >> 63 != 0 ? polynomial : 0);
    return value;
  };
  // The product of two reflected halves comes out one bit short.
  const auto powers = [&](int bits) {
    return spec.is_reflected ? std::array{reverse_bits(x_to_the(bits + 63), 64),
                                          reverse_bits(x_to_the(bits - 1), 64)}
                             : std::array{x_to_the(bits), x_to_the(bits + 64)};
  };
  constexpr int kBlockBits = 8 * CrcFolding::kBlock;
  CrcFolding folding{{}, powers(kBlockBits), powers(CrcFolding::kBlocksAtOnce * kBlockBits)};
  std::iota(folding.byte_order.begin(), folding.byte_order.end(), 0);
  if (!spec.is_reflected) std::ranges::reverse(folding.byte_order);
  return folding;
}

}  // namespace

std::uint64_t reverse_bits(std::uint64_t value, int bits) {
  std::uint64_t reversed = 0;
  for (int bit = 0; bit < bits; ++bit, value >>= 1) reversed = reversed << 1 | (value & 1);
  return reversed;
}

// The register sits at the top of 64 bits, so one loop serves every width. That of a reflected CRC
// has the bits of each byte reversed, as the data has.
Crc::Crc(const CrcSpec& spec) : spec_(spec) {
  ensure(spec.width >= 0 && spec.width <= 64, "a CRC has at most 64 bits");
  if (spec.width == 0) return;
  first_state_ = spec.is_reflected
                     ? boost::endian::endian_reverse(reverse_bits(spec.initial, spec.width))
                     : spec.initial << (64 - spec.width);
  auto tables = std::make_shared<Tables>();
  const ByteTable& feedback = (*tables)[0] = feedback_of(spec);
  for (int slice = 1; slice < kSlices; ++slice) {
    for (int byte = 0; byte < 256; ++byte) {
      const std::uint64_t state = (*tables)[slice - 1][byte];
      (*tables)[slice][byte] = state << 8 ^ feedback[state >> 56];
    }
  }
  tables_ = std::move(tables);
  if (spec.byte_field == 0) folding_ = folding_of(spec);
}

std::uint64_t Crc::advance(std::uint64_t state, std::span<const std::uint8_t> bytes) const {
  const Tables& tables = *tables_;
  for (; bytes.size() >= kSlices; bytes = bytes.subspan(kSlices)) {
    const std::uint64_t word = state ^ boost::endian::load_big_u64(bytes.data());
    state = 0;
    for (int slice = 0; slice < kSlices; ++slice)
      state ^= tables[slice][word >> (8 * slice) & 0xff];
  }
  for (const std::uint8_t byte : bytes) state = state << 8 ^ tables[0][state >> 56 ^ byte];
  return state;
}

std::uint64_t Crc::of(std::span<const std::uint8_t> bytes, int zeros) const {
  if (spec_.width == 0) return 0;
  CrcFolding::Block block{};
  boost::endian::store_big_u64(block.data(), first_state_);
  const std::size_t folded = folding_ ? fold_blocks(*folding_, bytes, block) : 0;
  std::uint64_t state =
      advance(folded > 0 ? advance(0, block) : first_state_, bytes.subspan(folded));
  for (; zeros > 0; --zeros) state = state << 8 ^ (*tables_)[0][state >> 56];
  const int unused = 64 - spec_.width;
  const std::uint64_t value =
      spec_.is_reflected ? boost::endian::endian_reverse(state) : state >> unused;
  return spec_.is_inverted ? value ^ UINT64_MAX >> unused : value;
}

}  // namespace faultline::link
