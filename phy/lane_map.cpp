#include "phy/lane_map.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>

#include "core/ensure.h"
#include "phy/symbol_kernels.h"

namespace faultline::phy {
namespace {

constexpr int kInnerParityBits = InnerWord::kBits - InnerWord::kDataBits;

}  // namespace

// Only bit fidelity needs them.
struct LaneMap::Shuffles {
  std::once_flag are_built;
  std::optional<SymbolShuffle> to_wire;
  std::optional<SymbolShuffle> to_codewords;
};

LaneMap::LaneMap(const FrameShape& shape, std::vector<int> lanes)
    : lanes_(std::move(lanes)),
      symbol_bits_(shape.symbol_bits),
      bit_mux_(shape.bit_mux),
      has_inner_(shape.has_inner),
      is_plain_(bit_mux_ == 1 && !has_inner_),
      shuffles_(std::make_shared<Shuffles>()) {
  ensure(shape.symbols() > 0 && shape.interleave > 0 && width() > 0, "a block is not empty");
  const int fec_lanes = width() * bit_mux_;
  std::vector<Place> places(shape.symbols() / shape.blocks());
  std::vector<int> dealt(shape.interleave);
  for (std::size_t left = places.size() - shape.shortened; left > 0; ++block_rows_) {
    for (int lane = 0; lane < fec_lanes; ++lane) {
      const int turn = shape.shortened > 0 ? block_rows_ * fec_lanes + lane : block_rows_ + lane;
      const int codeword = turn % shape.interleave;
      if (shape.shortened > 0 &&
          !shape.is_sent(codeword * shape.codeword_symbols + dealt[codeword]))
        ++dealt[codeword];
      if (dealt[codeword] == shape.codeword_symbols) continue;
      places[codeword * shape.codeword_symbols + dealt[codeword]++] = {lane, block_rows_};
      --left;
    }
  }
  rows_ = block_rows_ * shape.blocks();
  data_bits_ = rows_ * shape.symbol_bits * bit_mux_;
  lane_bits_ = lane_bits_of(shape, width());
  // The symbols that are not sent stand after the last lane, where no error falls.
  const std::int32_t off_the_wire = fec_lanes * rows_;
  symbol_at_.assign(off_the_wire + (shape.shortened > 0 ? 1 : 0), kPadding);
  place_of_.reserve(shape.symbols());
  for (int first_row = 0; first_row < rows_; first_row += block_rows_) {
    for (const auto [lane, row] : places) {
      if (shape.shortened > 0 && !shape.is_sent(static_cast<int>(place_of_.size()))) {
        place_of_.push_back(off_the_wire);
        continue;
      }
      symbol_at_[lane * rows_ + first_row + row] = static_cast<std::int32_t>(place_of_.size());
      place_of_.push_back(lane * rows_ + first_row + row);
    }
  }
}

bool LaneMap::to_fec_lane(int& lane, std::uint32_t& bit) const {
  if (has_inner_) {
    const int word = static_cast<int>(bit / InnerWord::kBits);
    if (static_cast<int>(bit % InnerWord::kBits) >= inner_data_bits(word)) return false;
    bit -= word * kInnerParityBits;
  }
  lane = lane * bit_mux_ + static_cast<int>(bit % bit_mux_);
  bit /= bit_mux_;
  return true;
}

LaneMap::LanePlace LaneMap::place_of(int symbol, int bit) const {
  const auto [fec_lane, row] = place_of(symbol);
  const LaneBit offset = (LaneBit{row} * symbol_bits_ + bit) * bit_mux_ + fec_lane % bit_mux_;
  return {fec_lane / bit_mux_,
          offset + (has_inner_ ? offset / InnerWord::kDataBits * kInnerParityBits : 0)};
}

const LaneMap::Shuffles& LaneMap::shuffles() const {
  std::call_once(shuffles_->are_built, [this] {
    shuffles_->to_wire.emplace(symbol_at_, place_of_.size());
    shuffles_->to_codewords.emplace(place_of_, symbol_at_.size());
  });
  return *shuffles_;
}

void LaneMap::deal(std::span<const Symbol> codewords, std::span<Symbol> wire) const {
  shuffles().to_wire->apply(codewords, wire);
}

void LaneMap::gather(std::span<const Symbol> wire, std::span<Symbol> codewords) const {
  shuffles().to_codewords->apply(wire, codewords);
}

// In `interleave` rows, each codeword gets one symbol on every lane.
LaneBit lane_bits_of(const FrameShape& shape, int lanes) {
  const int width = lanes * shape.bit_mux;
  const int interleave = shape.interleave;
  int rows = (interleave * shape.codeword_symbols - shape.shortened + width - 1) / width;
  if (shape.shortened == 0) {
    const int rounds = (shape.codeword_symbols - 1) / width;
    std::vector<int> dealt(interleave, rounds * width);
    for (rows = rounds * interleave; std::ranges::min(dealt) < shape.codeword_symbols; ++rows) {
      for (int lane = 0; lane < width; ++lane) ++dealt[(rows + lane) % interleave];
    }
  }
  const LaneBit bits = LaneBit{rows} * shape.blocks() * shape.symbol_bits * shape.bit_mux;
  const LaneBit inner_words =
      shape.has_inner ? (bits + InnerWord::kDataBits - 1) / InnerWord::kDataBits : 0;
  return bits + inner_words * kInnerParityBits;
}

std::vector<int> first_lanes(int width) {
  std::vector<int> lanes(width);
  std::iota(lanes.begin(), lanes.end(), 0);
  return lanes;
}

}  // namespace faultline::phy
