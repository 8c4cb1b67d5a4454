#include "phy/codes/gf_kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phy/codes/gf_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faultline::phy::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<Symbol, kRowGranule / 2>;
constexpr std::size_t kStep = DivisionTable::kStep;

// The first symbol in the lowest bits. Compilers make one load of it.
HWY_INLINE std::uint64_t load_step(const Symbol* symbols) {
  static_assert(kStep == 4);
  return std::uint64_t{symbols[0]} | std::uint64_t{symbols[1]} << 16 |
         std::uint64_t{symbols[2]} << 32 | std::uint64_t{symbols[3]} << 48;
}

HWY_INLINE void division_step(const DivisionTable& table, const Symbol* HWY_RESTRICT message,
                              Symbol* HWY_RESTRICT remainder) {
  const Symbol* HWY_RESTRICT rows = table.rows.data();
  const hn::CappedTag<Symbol, kRowGranule> tag;
  const std::size_t values = std::size_t{1} << table.half_bits;
  const std::uint64_t feedback = load_step(remainder) ^ load_step(message);
  std::array<const Symbol*, 2 * kStep> picked{};
  for (std::size_t half = 0; half < 2 * kStep; ++half) {
    const std::size_t value =
        feedback >> (16 * (half / 2) + table.half_bits * (half % 2)) & (values - 1);
    picked[half] = rows + half * values * table.row_symbols + value * table.row_symbols;
  }
  for (std::size_t column = 0; column < table.row_symbols; column += hn::Lanes(tag)) {
    auto sum = hn::LoadU(tag, remainder + column + kStep);
    for (const Symbol* row : picked) sum = hn::Xor(sum, hn::Load(tag, row + column));
    hn::Store(sum, tag, remainder + column);
  }
}

// Each step waits for the one before it, so several words take turns to keep the core busy.
HWY_INLINE void divide_wide(const DivisionTable& table, const Symbol* words, std::size_t word_count,
                            std::size_t word_stride, std::size_t message_symbols,
                            Symbol* remainders) {
  const std::size_t stride = table.remainder_stride();
  std::fill_n(remainders, word_count * stride, Symbol{0});
  const std::size_t head = message_symbols % kStep;
  for (std::size_t word = 0; word < word_count; ++word) {
    std::array<Symbol, kStep> first{};
    std::copy_n(words + word * word_stride, head, first.end() - head);
    division_step(table, first.data(), remainders + word * stride);
  }
  for (std::size_t at = head; at < message_symbols; at += kStep) {
    for (std::size_t word = 0; word < word_count; ++word) {
      division_step(table, words + word * word_stride + at, remainders + word * stride);
    }
  }
}

// The compiler's own vector, since its width must be the same on every processor.
using HalfRow = std::uint64_t __attribute__((vector_size(kRowGranule), may_alias));
struct __attribute__((may_alias)) Row {
  HalfRow high;
  HalfRow low;
};
constexpr int kNarrowHalfBits = 5;

// The same for a remainder that fits two registers. Through memory, the shift would stall.
HWY_INLINE void narrow_step(const Symbol* rows, const Symbol* message, Row& remainder) {
  constexpr std::size_t kValues = 1 << kNarrowHalfBits;
  auto& [high, low] = remainder;
  const std::uint64_t feedback = high[0] ^ load_step(message);
  high = __builtin_shufflevector(high, low, 1, 2, 3, 4);
  low = __builtin_shufflevector(low, HalfRow{}, 1, 2, 3, 4);
  HWY_UNROLL(8)
  for (std::size_t half = 0; half < 2 * kStep; ++half) {
    const int first_bit = static_cast<int>(16 * (half / 2) + kNarrowHalfBits * (half % 2));
    const std::size_t offset = std::rotr(feedback, first_bit - 6) & ((kValues - 1) * sizeof(Row));
    const char* row = reinterpret_cast<const char*>(rows) + offset;
    // Otherwise g++ works out the address of every table before the loop, and keeps them in memory.
    asm("" : "+r"(row));
    const Row& added = reinterpret_cast<const Row*>(row)[half * kValues];
    high ^= added.high;
    low ^= added.low;
  }
}

template <std::size_t kWords>
HWY_NOINLINE void divide_narrow(const DivisionTable& table, const Symbol* words,
                                std::size_t word_stride, std::size_t message_symbols,
                                Symbol* remainders) {
  const Symbol* rows = table.rows.data();
  const std::size_t head = message_symbols % kStep;
  std::array<Row, kWords> left{};
  HWY_UNROLL(3)
  for (std::size_t word = 0; word < kWords; ++word) {
    std::array<Symbol, kStep> first{};
    std::copy_n(words + word * word_stride, head, first.end() - head);
    narrow_step(rows, first.data(), left[word]);
  }
  for (std::size_t at = head; at < message_symbols; at += kStep) {
    HWY_UNROLL(3)
    for (std::size_t word = 0; word < kWords; ++word)
      narrow_step(rows, words + word * word_stride + at, left[word]);
  }
  HWY_UNROLL(3)
  for (std::size_t word = 0; word < kWords; ++word)
    *reinterpret_cast<Row*>(remainders + word * table.remainder_stride()) = left[word];
}

void divide(const DivisionTable& table, const Symbol* words, std::size_t word_count,
            std::size_t word_stride, std::size_t message_symbols, Symbol* remainders) {
  // Every Ethernet and NVLink code has this shape.
  if (table.row_symbols != kRowGranule || table.half_bits != kNarrowHalfBits ||
      std::endian::native != std::endian::little)
    return divide_wide(table, words, word_count, word_stride, message_symbols, remainders);
  constexpr std::array kByCount{divide_narrow<1>, divide_narrow<2>, divide_narrow<3>};
  static_assert(kByCount.size() == DivisionTable::kWordsInFlight);
  kByCount[word_count - 1](table, words, word_stride, message_symbols, remainders);
}

// Horner's rule over the bits of the weights: the sum is multiplied by α, and takes the rows whose
// weight has the next bit. It needs no table lookup, so it serves any field.
void combine(const GaloisField& field, const SymbolMatrix& matrix, std::span<const Symbol> weights,
             const Symbol** picked, Symbol* HWY_RESTRICT sum) {
  const Tag tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t columns = matrix.row_symbols;
  const auto polynomial = hn::Set(tag, static_cast<Symbol>(field.polynomial()));
  const auto overflow = hn::Set(tag, static_cast<Symbol>(1U << field.symbol_bits()));
  std::fill_n(sum, columns, Symbol{0});
  for (int bit = field.symbol_bits() - 1; bit >= 0; --bit) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      picked[count] = matrix.rows.data() + row * columns;
      count += (weights[row] >> bit) & 1U;
    }
    for (std::size_t column = 0; column < columns; column += 2 * lanes) {
      auto left = hn::ShiftLeft<1>(hn::Load(tag, sum + column));
      auto right = hn::ShiftLeft<1>(hn::Load(tag, sum + column + lanes));
      left = hn::Xor(left, hn::IfThenElseZero(hn::TestBit(left, overflow), polynomial));
      right = hn::Xor(right, hn::IfThenElseZero(hn::TestBit(right, overflow), polynomial));
      for (std::size_t row = 0; row < count; ++row) {
        left = hn::Xor(left, hn::Load(tag, picked[row] + column));
        right = hn::Xor(right, hn::Load(tag, picked[row] + column + lanes));
      }
      hn::Store(left, tag, sum + column);
      hn::Store(right, tag, sum + column + lanes);
    }
  }
}

HWY_INLINE void add_images(const NibbleMap& map, const std::uint8_t* HWY_RESTRICT rows,
                           std::size_t columns, std::uint8_t* HWY_RESTRICT sums) {
  const std::uint8_t* bytes = map.bytes.data();
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t nibble = 0; nibble < NibbleMap::kNibbles; ++nibble) {
    for (std::size_t at = 0; at < columns; ++at)
      sums[at] ^= bytes[nibble * NibbleMap::kValues + rows[nibble * columns + at]];
  }
#else
  const hn::CappedTag<std::uint8_t, kNibbleRowGranule> tag;
  const auto low = hn::LoadDup128(tag, bytes);
  const auto middle = hn::LoadDup128(tag, bytes + NibbleMap::kValues);
  const auto high = hn::LoadDup128(tag, bytes + 2 * NibbleMap::kValues);
  HWY_UNROLL(2)
  for (std::size_t at = 0; at < columns; at += hn::Lanes(tag)) {
    const auto image =
        hn::Xor(hn::Xor(hn::TableLookupBytes(low, hn::Load(tag, rows + at)),
                        hn::TableLookupBytes(middle, hn::Load(tag, rows + columns + at))),
                hn::TableLookupBytes(high, hn::Load(tag, rows + 2 * columns + at)));
    hn::Store(hn::Xor(image, hn::Load(tag, sums + at)), tag, sums + at);
  }
#endif
}

std::size_t ones(std::span<const NibbleMap> maps, const std::uint8_t* nibble_rows,
                 std::span<std::uint8_t> sums, std::uint16_t* columns) {
  std::ranges::fill(sums, 1);
  for (const NibbleMap& map : maps) {
    add_images(map, nibble_rows, sums.size(), sums.data());
    nibble_rows += NibbleMap::kNibbles * sums.size();
  }
  const hn::CappedTag<std::uint8_t, kNibbleRowGranule> tag;
  std::size_t found = 0;
  for (std::size_t start = 0; start < sums.size(); start += kNibbleRowGranule) {
    std::uint64_t zeros = 0;
    for (std::size_t at = 0; at < kNibbleRowGranule; at += hn::Lanes(tag)) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(tag, hn::Eq(hn::Load(tag, &sums[start + at]), hn::Zero(tag)), bits.data());
      zeros |= boost::endian::load_little_u64(bits.data()) << at;
    }
    // A fixed number of writes, kept or not, is cheaper than a branch that nothing can predict.
    do {
      HWY_UNROLL(4)
      for (int write = 0; write < 4; ++write, zeros &= zeros - 1) {
        columns[found] = static_cast<std::uint16_t>(start + std::countr_zero(zeros));
        found += zeros != 0 ? 1 : 0;
      }
    } while (zeros != 0);
  }
  return found;
}

}  // namespace faultline::phy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faultline::phy {

HWY_EXPORT(divide);
HWY_EXPORT(combine);
HWY_EXPORT(ones);

void divide_words(const DivisionTable& table, const Symbol* words, std::size_t word_count,
                  std::size_t word_stride, std::size_t message_symbols, Symbol* remainders) {
  HWY_DYNAMIC_DISPATCH(divide)(table, words, word_count, word_stride, message_symbols, remainders);
}

void combine_rows(const GaloisField& field, const SymbolMatrix& matrix,
                  std::span<const Symbol> weights, const Symbol** picked, Symbol* sum) {
  HWY_DYNAMIC_DISPATCH(combine)(field, matrix, weights, picked, sum);
}

std::size_t find_ones(std::span<const NibbleMap> maps, const std::uint8_t* nibble_rows,
                      std::span<std::uint8_t> sums, std::uint16_t* columns) {
  return HWY_DYNAMIC_DISPATCH(ones)(maps, nibble_rows, sums, columns);
}

}  // namespace faultline::phy
#endif
