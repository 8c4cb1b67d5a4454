#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>
#include "phy/fec.h"

namespace faultline::phy {

inline constexpr int kMinSymbolBits = 3;
inline constexpr int kMaxSymbolBits = 12;

// A primitive polynomial of that degree, with its top bit. Degree 10 gives Ethernet's 0x409.
std::uint32_t default_polynomial(int symbol_bits);
bool is_primitive(std::uint32_t polynomial, int symbol_bits);

// GF(2^m), with α a root of the given primitive polynomial.
class GaloisField {
 public:
  GaloisField(int symbol_bits, std::uint32_t polynomial);

  int symbol_bits() const { return symbol_bits_; }
  std::uint32_t polynomial() const { return polynomial_; }
  // The number of non-zero elements.
  int order() const { return order_; }

  // The logarithm of zero is so large that any sum with it leads exp() to zero, with no branch.
  int log(Symbol value) const { return log_[value]; }
  // Takes a sum of two logarithms.
  Symbol exp(std::ptrdiff_t logarithm) const { return exp_[logarithm]; }

  Symbol multiply(Symbol a, Symbol b) const { return exp(log(a) + log(b)); }
  Symbol divide(Symbol a, Symbol nonzero) const { return exp(log(a) + order_ - log(nonzero)); }
  // α to any power, negative ones too.
  Symbol power(std::int64_t exponent) const {
    return exp(static_cast<int>(exponent % order_) + order_);
  }

 private:
  int symbol_bits_;
  std::uint32_t polynomial_;
  int order_;
  std::vector<std::uint16_t> log_;
  std::vector<Symbol> exp_;
};

}  // namespace faultline::phy
