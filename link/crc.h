#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "link/crc_kernel.h"

namespace faultline::link {

// The parameters are those of the catalogues of CRCs.
struct CrcSpec {
  int width = 0;                       // 0 is no CRC.
  std::uint64_t polynomial = 0;        // Without its top bit.
  std::uint64_t initial = UINT64_MAX;  // Its low `width` bits count.
  bool is_reflected = false;           // It takes each byte's lowest bit first.
  bool is_inverted = true;
  // Of a CRC whose coefficients are bytes: their field's polynomial. `polynomial` holds them.
  std::uint32_t byte_field = 0;

  constexpr int bytes() const { return (width + 7) / 8; }
  bool operator==(const CrcSpec&) const = default;
};

struct NamedCrc {
  std::string_view name;
  CrcSpec spec;
};

inline constexpr std::array<NamedCrc, 5> kNamedCrcs{{
    {"none", {}},
    {"crc8", {8, 0x2f}},
    {"crc16", {16, 0x1021}},
    {"crc32", {32, 0x04c11db7}},
    {"crc64", {64, 0x42f0e1eba9ea3693}},
}};

std::uint64_t reverse_bits(std::uint64_t value, int bits);

class Crc {
 public:
  explicit Crc(const CrcSpec& spec);

  // Of these bytes, and then of so many zeros.
  std::uint64_t of(std::span<const std::uint8_t> bytes, int zeros = 0) const;

 private:
  static constexpr int kSlices = 8;
  using Tables = std::array<std::array<std::uint64_t, 256>, kSlices>;

  std::uint64_t advance(std::uint64_t state, std::span<const std::uint8_t> bytes) const;

  CrcSpec spec_;
  std::uint64_t first_state_ = 0;
  std::shared_ptr<const Tables> tables_;
  std::optional<CrcFolding> folding_;  // Only for a polynomial over GF(2).
};

}  // namespace faultline::link
