#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "core/bit_rate.h"
#include "phy/fec.h"
#include "phy/inner/inner_code.h"

namespace faultline::phy {

// The codewords that a link moves at a time: whole blocks of `interleave`.
struct FrameShape {
  int blocks() const { return codewords / interleave; }
  std::size_t symbols() const { return static_cast<std::size_t>(codewords) * codeword_symbols; }

  bool is_sent(int symbol) const {
    return symbol % codeword_symbols != unsent_symbol ||
           symbol / codeword_symbols % interleave < interleave - shortened;
  }
  // The share of the symbols that are.
  double sent_share() const { return 1 - 1.0 * shortened / (interleave * codeword_symbols); }

  int symbol_bits = 8;
  int codeword_symbols = 1;
  int interleave = 1;
  int codewords = 1;
  // Of a code with a block of its own.
  int shortened = 0;
  int unsent_symbol = -1;
  int bit_mux = 1;
  bool has_inner = false;
};

// Says which bit of which codeword each lane bit of a frame is. Within a block, symbol j of lane l
// belongs to codeword (j + l) mod interleave, unless the code has a block of its own. Once a
// codeword is complete, its further places are padding. The map changes only with a retraining.
//
// With a bit mux those are FEC lanes, and lane l sends one bit of each of its M in turn, from M ×
// l. With an inner code, 8 bits of parity follow each 120, and the frame's last bits.
class LaneMap {
 public:
  static constexpr std::int32_t kPadding = -1;

  // `lanes` holds the physical lane of each logical one.
  LaneMap(const FrameShape& shape, std::vector<int> lanes);

  const std::vector<int>& lanes() const { return lanes_; }
  int width() const { return static_cast<int>(lanes_.size()); }
  // The symbols on each FEC lane, in a frame and in one of its blocks.
  int rows() const { return rows_; }
  int block_rows() const { return block_rows_; }
  // The length of a frame on each lane.
  LaneBit lane_bits() const { return lane_bits_; }
  // An inner word starts with a PAM4 symbol.
  LaneBit next_start(LaneBit bit) const { return has_inner_ ? bit + bit % 2 : bit; }
  int inner_words() const { return (data_bits_ + InnerWord::kDataBits - 1) / InnerWord::kDataBits; }
  int inner_data_bits(int word) const {
    return std::min(InnerWord::kDataBits, data_bits_ - word * InnerWord::kDataBits);
  }

  struct Bit {
    std::int32_t symbol;  // An index into the wire or into the codewords; or kPadding.
    Symbol mask;
  };
  // Where the lane's bit, counted from the start of the frame, lies. The wire holds the FEC lanes
  // end to end, and the codewords lie end to end too.
  Bit on_wire(int lane, LaneBit offset) const {
    auto bit = static_cast<std::uint32_t>(offset);
    if (!is_plain_) [[unlikely]] {
      if (!to_fec_lane(lane, bit)) return {kPadding, 0};
    }
    return {static_cast<std::int32_t>(lane * rows_ + bit / symbol_bits_),
            static_cast<Symbol>(1U << (symbol_bits_ - 1 - bit % symbol_bits_))};
  }
  Bit in_codewords(int lane, LaneBit offset) const {
    const Bit bit = on_wire(lane, offset);
    return {bit.symbol == kPadding ? kPadding : symbol_at_[bit.symbol], bit.mask};
  }

  // The symbol of the codewords, or kPadding, in each row of an FEC lane.
  std::span<const std::int32_t> symbols_on(int lane) const {
    return std::span(symbol_at_).subspan(static_cast<std::size_t>(lane) * rows_, rows_);
  }

  struct Place {
    int lane;  // An FEC lane.
    int row;
  };
  // Of a symbol of the codewords that is sent.
  Place place_of(int symbol) const {
    return {place_of_[symbol] / rows_, place_of_[symbol] % rows_};
  }

  struct LanePlace {
    int lane;
    LaneBit offset;
  };
  // Of one of its bits, counted from the first that is sent.
  LanePlace place_of(int symbol, int bit) const;

  std::size_t wire_symbols() const { return symbol_at_.size(); }
  // Padding is zero.
  void deal(std::span<const Symbol> codewords, std::span<Symbol> wire) const;
  void gather(std::span<const Symbol> wire, std::span<Symbol> codewords) const;

 private:
  struct Shuffles;

  const Shuffles& shuffles() const;
  // False for the inner code's parity.
  bool to_fec_lane(int& lane, std::uint32_t& bit) const;

  std::vector<int> lanes_;
  std::uint32_t symbol_bits_;
  int bit_mux_;
  bool has_inner_;
  bool is_plain_;
  int data_bits_ = 0;  // Of a lane, before the inner code.
  LaneBit lane_bits_ = 0;
  int block_rows_ = 0;
  int rows_ = 0;
  std::vector<std::int32_t> symbol_at_;
  std::vector<std::int32_t> place_of_;
  std::shared_ptr<Shuffles> shuffles_;
};

// What a LaneMap of this width would give, without its tables.
LaneBit lane_bits_of(const FrameShape& shape, int lanes);

// Lanes 0 to width - 1.
std::vector<int> first_lanes(int width);

}  // namespace faultline::phy
