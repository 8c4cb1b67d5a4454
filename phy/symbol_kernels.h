#pragma once

// The vector loops that move symbols about. Highway picks the instruction set at run time.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "phy/fec.h"

namespace faultline::phy {

// Copies symbols to other places, eight at a time.
class SymbolShuffle {
 public:
  static constexpr std::size_t kBlock = 8;

  // Those of an output block that lie within one block of the input.
  struct Part {
    std::array<std::uint8_t, 2 * kBlock> bytes;  // The top bit stands for none.
    std::uint32_t first;
  };

  // Output i is input `sources[i]`, or zero where that is negative.
  SymbolShuffle(std::vector<std::int32_t> sources, std::size_t inputs);

  void apply(std::span<const Symbol> input, std::span<Symbol> output) const;

 private:
  std::vector<std::int32_t> sources_;
  std::size_t parts_in_a_block_ = 0;
  std::vector<Part> parts_;  // Empty where vectors would gain nothing.
};

// Those that are not zero.
struct SymbolWeight {
  int symbols;
  int bits;
};
SymbolWeight weight_of(std::span<const Symbol> symbols);

// Eight symbols of 10 bits fill ten bytes, highest bit first. These two do as many eights as they
// can, and give how many symbols that is. They touch up to six bytes more.
std::size_t unpack_ten_bits(const std::uint8_t* bytes, std::span<Symbol> symbols);
std::size_t pack_ten_bits(std::span<const Symbol> symbols, std::uint8_t* bytes);

}  // namespace faultline::phy
