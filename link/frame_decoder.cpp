#include "link/frame_decoder.h"
#include "phy/symbol_kernels.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <tuple>
#include <utility>

namespace faultline::link {

FrameDecoder::FrameDecoder(const phy::PhyConfig& phy, const LinkConfig& link,
                           std::shared_ptr<const FlitCodec> flits, Fidelity fidelity)
    : format_(phy, link.flit_bytes),
      fidelity_(fidelity),
      flits_(std::move(flits)),
      fec_(phy.make_codec(link.flit_bytes)),
      has_fec_(phy.fec.has_value()),
      spares_the_decoder_(fidelity == Fidelity::kFlow && has_fec_ &&
                          fec_->miscorrected_share() < 1e-15),
      discard_uncorrectable_(link.discard_uncorrectable),
      shows_damaged_flits_(link.shows_damaged_flits),
      pattern_(format_.symbols()),
      damage_index_(format_.codewords, -1),
      hit_index_(format_.codewords),
      hit_by_(phy.bit_mux > 1 ? format_.symbols() : 0),
      words_(fidelity == Fidelity::kBit ? format_.symbols() : 0),
      verdicts_(format_.codewords),
      bytes_(format_.group_buffer_bytes()),
      error_bytes_(format_.group_buffer_bytes()),
      unpacked_(format_.flits) {
  reception_.flits.resize(format_.flits);
  if (phy.inner) inner_.emplace(phy);
}

void FrameDecoder::decode_bits(Frame& frame) {
  survey_errors(frame, inner_ ? inner_->decode_pattern(frame.errors, *frame.map, frame.first_bit)
                              : frame.errors);
  if (inner_) {
    damage_.inner = inner_->outcomes();
    damage_.bit_errors_before_inner = inner_->raw_bit_errors();
  }
  if (fidelity_ == Fidelity::kBit) {
    if (inner_) {
      inner_->decode_wire(*frame.map, frame.wire);
    } else {
      flip_wire(frame);
    }
    decode_wire(frame);
  } else {
    decode_pattern(frame);
  }
  judge_codewords();
  bad_symbols_.clear();
  has_tosses_ = false;
  for (const CodewordDamage& damage : damage_.codewords) {
    damage_index_[damage.index] = -1;
    verdicts_[damage.index] = {};
  }
}

std::span<phy::Symbol> FrameDecoder::codeword(std::vector<phy::Symbol>& symbols, int index) const {
  const std::size_t length = format_.codeword_symbols;
  return std::span(symbols).subspan(index * length, length);
}

inline void FrameDecoder::note_hit(std::size_t group, int codeword) {
  const bool is_first = damage_index_[codeword] < 0;
  if (is_first) {
    damage_index_[codeword] = static_cast<int>(damage_.codewords.size());
    damage_.codewords.push_back({codeword});
  }
  if (is_first || damage_.hits[hit_index_[codeword]].group != group) {
    hit_index_[codeword] = damage_.hits.size();
    damage_.hits.push_back({group, codeword});
  }
}

// A whole symbol at a time, and then each codeword in one sweep.
void FrameDecoder::survey_tosses(const Frame& frame, std::size_t group, phy::CoinTosses tosses) {
  has_tosses_ = true;
  const std::span<const std::int32_t> symbols =
      frame.map->symbols_on(frame.errors.groups[group].lane);
  const int bits = format_.symbol_bits;
  const std::size_t in_a_word = 64 / bits;
  // Padding goes before the first symbol.
  tossed_.assign(format_.symbols() + 1, 0);
  phy::Symbol* tossed = tossed_.data() - phy::LaneMap::kPadding;
  for (std::size_t row = 0; row < symbols.size();) {
    std::uint64_t wrong = tosses.from(frame.first_bit + static_cast<LaneBit>(row) * bits);
    for (const std::size_t end = std::min(row + in_a_word, symbols.size()); row < end; ++row) {
      wrong = std::rotl(wrong, bits);
      tossed[symbols[row]] = static_cast<phy::Symbol>(wrong & ((1U << bits) - 1));
    }
  }
  const std::size_t first_hit = damage_.hits.size();
  for (const std::int32_t symbol : symbols) {
    if (damage_.hits.size() == first_hit + format_.codewords) break;
    if (symbol != phy::LaneMap::kPadding && tossed[symbol] != 0)
      note_hit(group, symbol / format_.codeword_symbols);
  }
  for (FrameDamage::Hit& hit : std::span(damage_.hits).subspan(first_hit)) {
    const std::span<phy::Symbol> pattern = codeword(pattern_, hit.codeword);
    const phy::Symbol* added = tossed + (pattern.data() - pattern_.data());
    const phy::SymbolWeight own = phy::weight_of({added, pattern.size()});
    for (std::size_t at = 0; at < pattern.size(); ++at) pattern[at] |= added[at];
    const phy::SymbolWeight all = phy::weight_of(pattern);
    CodewordDamage& damage = damage_.codewords[damage_index_[hit.codeword]];
    std::tie(hit.symbols, hit.bits) = std::tie(own.symbols, own.bits);
    std::tie(damage.bad_symbols, damage.bit_errors) = std::tie(all.symbols, all.bits);
  }
}

void FrameDecoder::survey_errors(const Frame& frame, const phy::LaneErrors& errors) {
  for (std::size_t at = 0; at < errors.groups.size(); ++at) {
    const phy::LaneErrors::Group& group = errors.groups[at];
    if (group.tosses) survey_tosses(frame, at, *group.tosses);
    ++groups_seen_;
    std::int32_t last = phy::LaneMap::kPadding;
    int index = 0;
    for (const LaneBit bit : errors.of(group)) {
      const auto [symbol, mask] = frame.map->in_codewords(group.lane, bit - frame.first_bit);
      if (symbol == phy::LaneMap::kPadding) continue;
      if (std::exchange(last, symbol) != symbol) {
        index = symbol / format_.codeword_symbols;
        note_hit(at, index);
        if (hit_by_.empty() || std::exchange(hit_by_[symbol], groups_seen_) != groups_seen_)
          ++damage_.hits[hit_index_[index]].symbols;
      }
      ++damage_.hits[hit_index_[index]].bits;
      CodewordDamage& damage = damage_.codewords[damage_index_[index]];
      if (pattern_[symbol] == 0) {
        ++damage.bad_symbols;
        bad_symbols_.push_back(symbol);
      }
      damage.bit_errors += (pattern_[symbol] & mask) == 0 ? 1 : 0;
      pattern_[symbol] |= mask;
    }
  }
}

// Two sources that hit one bit do not cancel.
void FrameDecoder::flip_wire(Frame& frame) {
  if (frame.errors.empty()) return;
  flipped_.assign(frame.wire.size(), 0);
  for (const phy::LaneErrors::Group& group : frame.errors.groups) {
    for (const LaneBit bit : frame.errors.of(group)) {
      const auto [symbol, mask] = frame.map->on_wire(group.lane, bit - frame.first_bit);
      frame.wire[symbol] ^= mask & ~flipped_[symbol];
      flipped_[symbol] |= mask;
    }
  }
}

void FrameDecoder::decode_wire(const Frame& frame) {
  frame.map->gather(frame.wire, words_);
  fec_->decode(words_, verdicts_);
  for (const CodewordDamage& damage : damage_.codewords)
    format_.refuse_unsent(damage.index, codeword(words_, damage.index), verdicts_[damage.index]);
  const std::size_t size = format_.group_symbols();
  for (int group = 0; group < format_.groups(); ++group) {
    format_.to_bytes(std::span(words_).subspan(group * size, size), bytes_);
    check_group(group);
  }
  if (damage_.codewords.empty()) return;
  std::ranges::transform(words_, frame.codewords, pattern_.begin(), std::bit_xor<phy::Symbol>{});
}

void FrameDecoder::decode_pattern(const Frame& frame) {
  const auto beyond_correction = [&](int index) {
    const int at = damage_index_[index];
    return at >= 0 && damage_.codewords[at].bad_symbols > format_.correctable();
  };
  bool any_failed = false;
  for (const CodewordDamage& damage : damage_.codewords) {
    any_failed = any_failed || beyond_correction(damage.index);
    if (has_tosses_ && !beyond_correction(damage.index))
      std::ranges::fill(codeword(pattern_, damage.index), phy::Symbol{0});
  }
  for (const std::int32_t symbol : bad_symbols_) {
    if (!any_failed || !beyond_correction(symbol / format_.codeword_symbols)) pattern_[symbol] = 0;
  }
  if (!any_failed) return;
  const bool is_all_random = has_tosses_ && spares_the_decoder_ &&
                             std::ranges::all_of(damage_.codewords, [&](const CodewordDamage& one) {
                               return one.bad_symbols > format_.codeword_symbols / 4;
                             });
  for (const CodewordDamage& damage : damage_.codewords)
    verdicts_[damage.index].uncorrectable = is_all_random;
  // Those in a row go together, which is faster.
  for (int first = 0, end = 0; first < format_.codewords && !is_all_random; first = end + 1) {
    for (end = first; end < format_.codewords && beyond_correction(end);) ++end;
    const auto count = static_cast<std::size_t>(end - first);
    if (count == 0) continue;
    fec_->decode({codeword(pattern_, first).data(), count * format_.codeword_symbols},
                 {&verdicts_[first], count});
    for (int index = first; index < end; ++index)
      format_.refuse_unsent(index, codeword(pattern_, index), verdicts_[index]);
  }

  const std::size_t size = format_.group_symbols();
  const std::size_t flit_bytes = format_.flit_bytes;
  for (int group = 0; group < format_.groups(); ++group) {
    const auto codewords =
        std::views::iota(group * format_.group_codewords, (group + 1) * format_.group_codewords);
    if (std::ranges::none_of(codewords, beyond_correction)) continue;
    for (int flit = 0; flit < format_.group_flits; ++flit) {
      flits_->pack(frame.slots[group * format_.group_flits + flit].flit,
                   std::span(bytes_).subspan(flit * flit_bytes, flit_bytes));
    }
    format_.to_bytes(std::span(pattern_).subspan(group * size, size), error_bytes_);
    std::ranges::transform(bytes_, error_bytes_, bytes_.begin(), std::bit_xor<std::uint8_t>{});
    check_group(group);
  }
}

// The receiver's own checks, on the group that is in bytes_.
void FrameDecoder::check_group(int group) {
  const auto mark_bad = [&](int index) {
    std::vector<int>& bad = reception_.bad_blocks;
    const int block = index / format_.interleave;
    if (bad.empty() || bad.back() != block) bad.push_back(block);
  };
  const int first = group * format_.group_codewords;
  bool flagged = false;
  for (int index = first; index < first + format_.group_codewords; ++index) {
    if (!verdicts_[index].uncorrectable) continue;
    flagged = true;
    mark_bad(index);
  }
  const std::size_t flit_bytes = format_.flit_bytes;
  for (int flit = 0; flit < format_.group_flits; ++flit) {
    const auto bytes = std::span(bytes_).subspan(flit * flit_bytes, flit_bytes);
    const int slot = group * format_.group_flits + flit;
    const bool passes = flits_->passes_crc(bytes);
    if (!passes) ++crc_errors_;
    if (!passes && !flagged) mark_bad(first + format_.group_codewords - 1);
    const bool usable = passes && !(flagged && discard_uncorrectable_);
    if (usable) flits_->unpack(bytes, unpacked_[slot]);
    if (!usable && shows_damaged_flits_)
      reception_.damaged.push_back(
          {{bytes.begin(), bytes.end()}, flagged && discard_uncorrectable_});
    reception_.flits[slot] = usable ? &unpacked_[slot] : nullptr;
  }
}

void FrameDecoder::judge_codewords() {
  for (CodewordDamage& damage : damage_.codewords) {
    const std::span<phy::Symbol> left = codeword(pattern_, damage.index);
    const bool known_clean =
        fidelity_ != Fidelity::kBit && damage.bad_symbols <= format_.correctable();
    if (known_clean || std::ranges::all_of(left, [](phy::Symbol symbol) { return symbol == 0; }))
      continue;
    damage.fate = !has_fec_                               ? CodewordFate::kUnprotected
                  : verdicts_[damage.index].uncorrectable ? CodewordFate::kUncorrectable
                                                          : CodewordFate::kMiscorrected;
    damage.residual_bit_errors = phy::weight_of(left.first(format_.data_symbols)).bits;
    std::ranges::fill(left, phy::Symbol{0});
  }
}

}  // namespace faultline::link
