#include "observe/decoder_counts.h"

namespace faultline::observe {

DecoderCounts::DecoderCounts(const phy::PhyConfig& phy, const link::FrameFormat& format)
    : cell_frames_(Clustering(phy, format).cell_frames) {
  follows_every_frame_ = false;
  for (Counts& counts : counts_) counts.corrected_by_symbols.resize(format.correctable() + 1);
}

void DecoderCounts::arriving(const End& to, const Arrival& arrival) {
  using enum link::CodewordFate;
  Counts& counts = counts_[to.end];
  const std::uint64_t cell = cell_frames_ == 1 ? arrival.number : arrival.number / cell_frames_;
  bool any_failed = false;
  const bool has_inner = !arrival.damage.inner.empty();
  if (has_inner) counts.bit_errors.add(cell, arrival.damage.bit_errors_before_inner);
  for (const link::CodewordDamage& damage : arrival.damage.codewords) {
    if (!has_inner) counts.bit_errors.add(cell, damage.bit_errors);
    if (damage.fate == kCorrected) {
      ++counts.corrected;
      ++counts.corrected_by_symbols.at(damage.bad_symbols);
      continue;
    }
    any_failed = true;
    counts.uncorrectable += damage.fate == kUncorrectable ? 1 : 0;
    counts.miscorrected += damage.fate == kMiscorrected ? 1 : 0;
  }
  if (any_failed)
    counts.failures.add(cell, failures_of(arrival.frame, arrival.reception, arrival.damage), 1);
}

void DecoderCounts::corrected(const End& by, const link::Corrections& corrections) {
  Counts& counts = counts_[by.end];
  counts.corrected += corrections.codewords.size();
  ClusterSum bit_errors = counts.bit_errors;  // A copy stays in registers.
  for (const auto [frame, bad_symbols, bits] : corrections.codewords) {
    const std::uint64_t number = corrections.first_number + frame;
    bit_errors.add(cell_frames_ == 1 ? number : number / cell_frames_, bits);
    ++counts.corrected_by_symbols[bad_symbols];
  }
  counts.bit_errors = bit_errors;
}

}  // namespace faultline::observe
