#pragma once

#include "link/flit_codec.h"
#include "link/frame.h"
#include "link/frame_format.h"
#include "link/link_config.h"

namespace faultline::link {

// Turns a frame from the lanes back into flits.
//
// At bit fidelity it decodes the symbols on the wire. At flit fidelity it decodes the error pattern
// alone, which is the same thing because the code is linear, and builds real bits only for the
// flits that the decoder leaves damaged.
class FrameDecoder {
 public:
  FrameDecoder(const phy::PhyConfig& phy, const LinkConfig& link,
               std::shared_ptr<const FlitCodec> flits, Fidelity fidelity);

  // The results last until the next call, and point into `frame`.
  void decode(Frame& frame) {
    reception_.bad_blocks.clear();
    reception_.damaged.clear();
    damage_.codewords.clear();
    damage_.hits.clear();
    damage_.inner.clear();
    for (int slot = 0; slot < format_.flits; ++slot)
      reception_.flits[slot] = &frame.slots[slot].flit;
    if (!frame.errors.empty() || fidelity_ == Fidelity::kBit) decode_bits(frame);
  }
  Reception& reception() { return reception_; }
  const FrameDamage& damage() const { return damage_; }
  // Whether it can take a dead lane's errors as tosses.
  // An inner decoder turns random bits into other random bits, which only `flit` must have exactly.
  static bool takes_tosses(const FrameFormat& format, Fidelity fidelity) {
    return fidelity != Fidelity::kBit && format.bit_mux == 1 &&
           (!format.has_inner || fidelity == Fidelity::kFlow);
  }
  std::uint64_t crc_errors() const { return crc_errors_; }

 private:
  void decode_bits(Frame& frame);
  void survey_errors(const Frame& frame, const phy::LaneErrors& errors);
  void survey_tosses(const Frame& frame, std::size_t group, phy::CoinTosses tosses);
  // Makes room for what this group does to this codeword.
  void note_hit(std::size_t group, int codeword);
  void flip_wire(Frame& frame);
  void decode_wire(const Frame& frame);
  void decode_pattern(const Frame& frame);
  void check_group(int group);
  void judge_codewords();
  std::span<phy::Symbol> codeword(std::vector<phy::Symbol>& symbols, int index) const;

  FrameFormat format_;
  Fidelity fidelity_;
  Reception reception_;
  FrameDamage damage_;
  std::shared_ptr<const FlitCodec> flits_;
  std::unique_ptr<phy::Fec> fec_;
  std::optional<phy::InnerStage> inner_;
  bool has_fec_;
  // At flow fidelity, a code that all but never miscorrects is not asked about random bits.
  bool spares_the_decoder_;
  bool discard_uncorrectable_;
  bool shows_damaged_flits_;
  std::uint64_t crc_errors_ = 0;

  // The errors on the wire at first, and what the decoder left of them in the end.
  std::vector<phy::Symbol> pattern_;
  std::vector<std::int32_t> bad_symbols_;  // Those of listed errors.
  bool has_tosses_ = false;
  std::vector<int> damage_index_;       // Of each codeword, into damage_.codewords.
  std::vector<std::size_t> hit_index_;  // Of each damaged codeword's latest, into damage_.hits.
  // A bit mux leads back to a symbol several times. This is the last group that hit each.
  std::vector<std::uint64_t> hit_by_;
  std::uint64_t groups_seen_ = 0;
  std::vector<phy::Symbol> tossed_;
  std::vector<phy::Symbol> flipped_;  // Of the wire.
  std::vector<phy::Symbol> words_;
  std::vector<phy::DecodeResult> verdicts_;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint8_t> error_bytes_;
  std::vector<Flit> unpacked_;
};

}  // namespace faultline::link
