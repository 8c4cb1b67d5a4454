#pragma once

// The vector loops of the Reed-Solomon codec. Highway picks the instruction set at run time.

#include <array>
#include <span>

#include "phy/codes/division_table.h"

namespace faultline::phy {

// For each of at most kWordsInFlight words, `word_stride` apart: its first `message_symbols` times
// x^parity, modulo the generator, highest coefficient first.
void divide_words(const DivisionTable& table, const Symbol* words, std::size_t word_count,
                  std::size_t word_stride, std::size_t message_symbols, Symbol* remainders);

struct SymbolMatrix {
  std::size_t row_symbols = 0;
  Aligned<Symbol> rows;
};

// sum = Σ weights[i] × row i. `picked` is scratch space, one longer than `weights`.
void combine_rows(const GaloisField& field, const SymbolMatrix& matrix,
                  std::span<const Symbol> weights, const Symbol** picked, Symbol* sum);

// The low byte of a map that is linear over GF(2): what each of a symbol's three nibbles adds.
struct alignas(16) NibbleMap {
  static constexpr std::size_t kNibbles = 3;
  static constexpr std::size_t kValues = 16;

  std::array<std::uint8_t, kNibbles * kValues> bytes;
};

inline constexpr std::size_t kNibbleRowGranule = 64;

// Map i is applied to the symbols whose nibbles are rows 3i to 3i + 2. Writes the columns in which
// the results add up to 1, and returns how many there are. `sums` is a row of scratch space.
std::size_t find_ones(std::span<const NibbleMap> maps, const std::uint8_t* nibble_rows,
                      std::span<std::uint8_t> sums, std::uint16_t* columns);

}  // namespace faultline::phy
