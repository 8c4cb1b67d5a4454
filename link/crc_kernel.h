#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace faultline::link {

// Carry-less multiplication moves a block of 16 bytes further down a message, with the same CRC.
struct CrcFolding {
  static constexpr std::size_t kBlock = 16;
  static constexpr std::size_t kBlocksAtOnce = 4;
  using Block = std::array<std::uint8_t, kBlock>;

  Block byte_order;  // From the message's to that of a polynomial.
  // The powers of x for its two halves, to go on by one block and by four.
  std::array<std::uint64_t, 2> by_one;
  std::array<std::uint64_t, 2> by_four;
};

// Adds `block` to the start of the message, and folds all of its whole blocks into `block`. Gives
// how many bytes that is, or 0 if the message is short or the processor has no such instruction.
std::size_t fold_blocks(const CrcFolding& folding, std::span<const std::uint8_t> message,
                        CrcFolding::Block& block);

}  // namespace faultline::link
