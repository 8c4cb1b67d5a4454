#pragma once

// The codecs behind the checks that the C++ API and the C API both make. They throw
// std::invalid_argument.

#include "link/crc.h"
#include "phy/codes/reed_solomon.h"

namespace faultline::api {

class CheckedReedSolomon {
 public:
  CheckedReedSolomon(int n, int k, int symbol_bits, std::uint32_t polynomial, int first_root);

  std::size_t length() const { return codec_.code().n; }
  void encode(std::span<phy::Symbol> words);
  // Gives the symbols changed in each word, or -1.
  void decode(std::span<phy::Symbol> words, std::span<int> changed);

 private:
  void check(std::span<const phy::Symbol> words, std::size_t symbols) const;

  phy::ReedSolomon codec_;
};

link::Crc checked_crc(const link::CrcSpec& spec);

}  // namespace faultline::api
