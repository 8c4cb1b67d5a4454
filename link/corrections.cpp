#include "link/corrections.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace faultline::link {
namespace {

// So that the counts stay in the second-level cache.
constexpr std::uint32_t kMostCountedCodewords = 1 << 16;

}  // namespace

std::uint32_t CorrectionCounter::most_frames(const phy::LaneMap& map) const {
  return std::min(kMostCountedCodewords >> std::bit_width<unsigned>(format_.codewords),
                  static_cast<std::uint32_t>(UINT32_MAX / map.lane_bits()));
}

void CorrectionCounter::survey(const phy::LaneMap& map) {
  surveyed_ = &map;
  frame_shift_ = static_cast<int>(std::bit_width<unsigned>(format_.codewords));
  damage_.resize(kMostCountedCodewords);
  is_damaged_.resize(kMostCountedCodewords / 64);
  codeword_at_.assign(map.wire_symbols(), static_cast<std::uint16_t>(format_.codewords));
  for (int symbol = 0; symbol < static_cast<int>(format_.symbols()); ++symbol) {
    const auto [lane, row] = map.place_of(symbol);
    if (format_.is_sent(symbol))
      codeword_at_[lane * map.rows() + row] =
          static_cast<std::uint16_t>(symbol / format_.codeword_symbols);
  }
}

// A lane holds whole symbols, so those of one FEC lane are numbered on through all the frames.
void CorrectionCounter::add_lane(int lane, std::span<const LaneBit> bits, const Frames& frames) {
  const auto rows = static_cast<std::uint32_t>(frames.map.rows());
  const auto mux = static_cast<std::uint32_t>(format_.bit_mux);
  const auto row_bits = static_cast<std::uint32_t>(format_.symbol_bits) * mux;
  const std::uint16_t* codeword_at = &codeword_at_[std::size_t{rows} * mux * lane];
  const int frame_shift = frame_shift_;
  std::uint32_t last_row = UINT32_MAX;
  std::uint64_t hit_in_row = 0;  // A bit for each FEC lane.
  for (const LaneBit bit : bits) {
    const auto offset = static_cast<std::uint32_t>(bit - frames.first_bit);
    const std::uint32_t row = offset / row_bits;
    const std::uint32_t fec_lane = mux > 1 ? offset % mux : 0;
    const std::uint32_t at =
        (row / rows << frame_shift) + codeword_at[fec_lane * rows + row % rows];
    hit_in_row = std::exchange(last_row, row) == row ? hit_in_row : 0;
    Damage& damage = damage_[at];
    damage.symbols += ~hit_in_row >> fec_lane & 1;
    ++damage.bits;
    hit_in_row |= std::uint64_t{1} << fec_lane;
    is_damaged_[at / 64] |= std::uint64_t{1} << at % 64;
  }
}

void CorrectionCounter::add_errors(const phy::LaneErrors& errors, const Frames& frames,
                                   const Cause* only) {
  for (int lane = 0; lane < frames.map.width(); ++lane) {
    merged_.clear();
    for (const phy::LaneErrors::Group& group : errors.groups) {
      if (group.lane != lane || (only != nullptr && group.cause != *only)) continue;
      const std::span<const LaneBit> bits = errors.of(group);
      const bool overlaps = !merged_.empty() && bits.front() <= merged_.back();
      const auto added = merged_.insert(merged_.end(), bits.begin(), bits.end());
      if (!overlaps) continue;
      std::ranges::inplace_merge(merged_, added);
      merged_.erase(std::ranges::unique(merged_).begin(), merged_.end());
    }
    add_lane(lane, merged_, frames);
  }
}

template <typename Visit>
void CorrectionCounter::take_damage(const Frames& frames, Visit visit) {
  const auto padding = static_cast<std::uint32_t>(format_.codewords);
  const int frame_shift = frame_shift_;
  for (std::uint32_t word = 0; word * 64 < frames.count << frame_shift; ++word) {
    for (std::uint64_t left = std::exchange(is_damaged_[word], 0); left != 0; left &= left - 1) {
      const std::uint32_t at = word * 64 + std::countr_zero(left);
      const Damage damage = std::exchange(damage_[at], {});
      if ((at & ((1U << frame_shift) - 1)) != padding) visit(at >> frame_shift, damage);
    }
  }
}

// Two sources of one cause that hit the same bit both count.
std::uint64_t CorrectionCounter::bits_of(const Cause& cause, const phy::LaneErrors& errors,
                                         const Frames& frames, std::uint32_t arrived) const {
  const LaneBit frame_bits = frames.map.lane_bits();
  const bool has_padding = frames.map.wire_symbols() != format_.symbols();
  std::uint64_t count = 0;
  for (const phy::LaneErrors::Group& group : errors.groups) {
    if (group.cause != cause) continue;
    std::span<const LaneBit> bits = errors.of(group);
    bits = {bits.begin(), std::ranges::lower_bound(bits, frames.first_bit + arrived * frame_bits)};
    count += bits.size();
    if (!has_padding) continue;
    count -= std::ranges::count_if(bits, [&](LaneBit bit) {
      return frames.map.in_codewords(group.lane, (bit - frames.first_bit) % frame_bits).symbol ==
             phy::LaneMap::kPadding;
    });
  }
  return count;
}

std::uint32_t CorrectionCounter::count(const phy::LaneErrors& errors, const Frames& frames,
                                       std::uint32_t arrived, Corrections& corrections) {
  std::vector<Corrections::Codeword>& codewords = corrections.codewords;
  std::vector<Corrections::OfCause>& causes = corrections.causes;
  codewords.clear();
  causes.clear();
  if (errors.empty()) return frames.count;
  if (surveyed_ != &frames.map) survey(frames.map);

  std::uint32_t first_failure = frames.count;
  add_errors(errors, frames, nullptr);
  take_damage(frames, [&, most = format_.correctable()](std::uint32_t frame, Damage damage) {
    if (damage.symbols > most) first_failure = std::min(first_failure, frame);
    if (frame < arrived) codewords.push_back({frame, damage.symbols, damage.bits});
  });
  if (first_failure < frames.count || codewords.empty()) return first_failure;

  for (const phy::LaneErrors::Group& group : errors.groups) {
    if (std::ranges::count(causes, group.cause, &Corrections::OfCause::cause) == 0)
      causes.push_back({group.cause, bits_of(group.cause, errors, frames, arrived)});
  }
  if (causes.size() == 1) {
    causes.front().codewords = codewords.size();
    causes.front().last_frame = codewords.back().frame;
    return frames.count;
  }
  for (Corrections::OfCause& own : causes) {
    add_errors(errors, frames, &own.cause);
    take_damage(frames, [&](std::uint32_t frame, Damage /*damage*/) {
      if (frame >= arrived) return;
      ++own.codewords;
      own.last_frame = frame;
    });
  }
  std::erase_if(causes, [](const Corrections::OfCause& own) { return own.codewords == 0; });
  return frames.count;
}

}  // namespace faultline::link
