#pragma once

#include <array>
#include <vector>

#include "phy/codes/galois_field.h"
#include "phy/codes/rs_code.h"

namespace faultline::phy {

// Works on 48 words at once, side by side in vector lanes, with almost nothing but XOR. It serves
// the codes of Ethernet's field with up to 30 roots from α^0, on processors with AVX2.
class EthernetBatch {
 public:
  static constexpr std::size_t kWords = 48;
  static constexpr int kRoots = 30;
  static constexpr int kSymbolBits = 10;
  static constexpr std::uint32_t kPolynomial = 0x409;
  // Syndromes are summed in groups of so many, from a table of all their sums.
  static constexpr int kGroup = 5;

  struct Syndromes {
    alignas(32) std::array<Symbol, kRoots * kWords> by_root;  // [root][word]
    alignas(32) std::array<Symbol, kWords> any;               // Zero for a codeword.
  };
  // For one bit of a parity symbol's weights: the syndromes of each group whose weight has it.
  using Picks = std::array<std::uint8_t, kRoots / kGroup>;

  EthernetBatch(const RsCode& code, const GaloisField& field, const std::vector<Symbol>& generator);

  // How many of so many it takes.
  std::size_t words_served(std::size_t words) const;
  Syndromes syndromes_of(const Symbol* words) const;
  void encode(Symbol* words) const;

 private:
  RsCode code_;
  std::vector<Picks> parity_picks_;  // [parity symbol][bit]. Empty for a code that it cannot serve.
};

}  // namespace faultline::phy
