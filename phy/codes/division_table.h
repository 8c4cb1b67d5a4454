#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <vector>

#include "phy/codes/galois_field.h"

namespace faultline::phy {

template <typename T>
using Aligned = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

// Rows are whole cache lines, so that no loop has a tail.
inline constexpr std::size_t kRowGranule = 32;
constexpr std::size_t padded_row(std::size_t symbols) {
  return (symbols + kRowGranule - 1) / kRowGranule * kRowGranule;
}

// Divides by the generator polynomial kStep symbols at a time. Multiplication is linear, so a
// feedback symbol is looked up in two halves: RS(544,514) then needs 16 KiB, which stays in the
// first-level cache.
struct DivisionTable {
  static constexpr std::size_t kStep = 4;
  static constexpr std::size_t kWordsInFlight = 3;

  // The generator has its highest coefficient first.
  DivisionTable(const GaloisField& field, const std::vector<Symbol>& generator);

  // The distance between two remainders. The spare zeros are shifted in.
  std::size_t remainder_stride() const { return row_symbols + kRowGranule; }

  std::size_t row_symbols;
  int half_bits;
  Aligned<Symbol> rows;  // [position in the step][half][value][symbol]
};

}  // namespace faultline::phy
