#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "analysis/count_sampler.h"
#include "analysis/frame_model.h"
#include "analysis/frame_probe.h"
#include "analysis/sampler.h"

namespace faultline::analysis {
namespace {

// Counts the bad symbols of a batch of frames. Only frames with too many get any real bits.
class MonteCarlo final : public Sampler {
 public:
  MonteCarlo(const LinkDesign& design, StreamKey key)
      : phy_(design.phy),
        key_(std::move(key)),
        probe_(design),
        format_(probe_.format()),
        clustering_(phy_, format_),
        frame_bits_(probe_.lane_map().lane_bits()),
        rows_(static_cast<std::uint32_t>(frame_bits_ / format_.symbol_bits)),
        batch_frames_(std::max<std::size_t>(kBatchSymbols / format_.symbols(), 1)),
        errors_in_a_frame_(raw_ber(phy_, format_, 0) * static_cast<double>(frame_bits_) *
                           phy_.lanes),
        counts_(CountSampler::of(phy_, format_)),
        errors_(phy_.lanes),
        bad_symbols_(batch_frames_ * (format_.codewords + 1)) {
    pattern_.lanes.resize(phy_.lanes);
    for (int lane = 0; lane < phy_.lanes && counts_rows(); ++lane) {
      for (std::uint32_t row = 0; row < rows_; ++row) {
        const int symbol =
            probe_.lane_map().in_codewords(lane, LaneBit{row} * format_.symbol_bits).symbol;
        codeword_at_.push_back(symbol == phy::LaneMap::kPadding
                                   ? format_.codewords
                                   : symbol / format_.codeword_symbols);
      }
    }
  }

 private:
  static constexpr std::size_t kBatchSymbols = 1 << 17;

  // Otherwise a lane's bits do not come symbol by symbol, and every error goes to the decoders.
  bool counts_rows() const { return phy_.bit_mux == 1 && !phy_.inner; }

  // Resume files count in chunks, so these must stay as they are.
  ChunkSizes chunk_sizes() const override {
    constexpr double kErrorsInAChunk = 2e6;
    constexpr int kFirstCodewords = 512;
    // The floor stands for the quiet steps of a channel's chain, which are not free either.
    const double cost = errors_in_a_frame_ * (counts_rows()                       ? 1
                                              : phy_.inner && phy_.inner->is_soft ? 200
                                                                                  : 10) +
                        0.1 * format_.codewords;
    return {static_cast<std::uint64_t>(kFirstCodewords / format_.codewords + 1),
            std::bit_ceil(static_cast<std::uint64_t>(kErrorsInAChunk / cost) + 1),
            format_.codewords};
  }

  Tally draw(std::uint64_t chunk, std::uint64_t frames, const FailureListener& listener) override {
    const std::string name = fmt::format("monte_carlo/{}/{}", key_.name, chunk);
    Tally tally{.cells = clustering_.cells(frames), .unseen = clustering_.unseen};
    histogram_.assign(format_.correctable() + 2, 0);
    if (counts_) {
      counts_->draw({key_.seed, name}, frames, probe_.lane_map(), histogram_,
                    [&](std::uint64_t frame, const faults::BitPattern& errors) {
                      send(frame, errors, tally, listener);
                    });
    } else {
      draw_errors(name, frames, tally, listener);
    }
    histogram_[0] = frames * format_.codewords -
                    std::accumulate(histogram_.begin() + 1, histogram_.end(), std::uint64_t{0});
    tally.failures = histogram_.back();
    tally.histogram.assign(histogram_.begin(), histogram_.end() - 1);
    return tally;
  }

  void send(std::uint64_t frame, const faults::BitPattern& errors, Tally& tally,
            const FailureListener& listener) {
    const observe::FrameFailures& failures = probe_.send(errors);
    tally.sums.add(frame / clustering_.cell_frames, failures, 1);
    if (listener) listener(errors, failures);
  }

  void draw_errors(const std::string& name, std::uint64_t frames, Tally& tally,
                   const FailureListener& listener) {
    std::vector<phy::LaneNoise> lanes;
    lanes.reserve(phy_.lanes);
    for (int lane = 0; lane < phy_.lanes; ++lane)
      lanes.push_back(phy_.make_noise(0, lane, key_.seed, fmt::format("{}/{}", name, lane), name));
    for (std::uint64_t first = 0; first < frames;) {
      const std::uint64_t end = std::min(first + (counts_rows() ? batch_frames_ : 1), frames);
      if (counts_rows()) {
        for (int lane = 0; lane < phy_.lanes; ++lane) count_lane(lanes[lane], lane, first, end);
        judge_batch(first, end, tally, listener);
      } else {
        decode_frame(lanes, first, tally, listener);
      }
      LaneBit quiet_until = kNoBit;
      for (const phy::LaneNoise& lane : lanes)
        quiet_until = std::min(quiet_until, lane.quiet_until());
      first = std::max<std::uint64_t>(end, quiet_until / frame_bits_);
    }
  }

  void decode_frame(std::vector<phy::LaneNoise>& lanes, std::uint64_t frame, Tally& tally,
                    const FailureListener& listener) {
    const LaneBit first_bit = static_cast<LaneBit>(frame) * frame_bits_;
    phy::LaneErrors& errors = probe_.errors();
    errors.clear();
    for (int lane = 0; lane < phy_.lanes; ++lane)
      lanes[lane].collect(first_bit, first_bit + frame_bits_, lane, errors);
    const observe::FrameFailures& failures = probe_.send(first_bit);
    for (const link::CodewordDamage& codeword : probe_.damage().codewords)
      ++histogram_[std::min(codeword.bad_symbols, format_.correctable() + 1)];
    if (failures.codewords == 0) return;
    tally.sums.add(frame / clustering_.cell_frames, failures, 1);
    if (!listener) return;
    for (std::vector<LaneBit>& bits : pattern_.lanes) bits.clear();
    for (const phy::LaneErrors::Group& group : errors.groups) {
      for (const LaneBit bit : errors.of(group))
        pattern_.lanes[group.lane].push_back(bit - first_bit);
    }
    for (std::vector<LaneBit>& bits : pattern_.lanes) {
      std::ranges::sort(bits);
      bits.erase(std::ranges::unique(bits).begin(), bits.end());
    }
    listener(pattern_, failures);
  }

  void count_lane(phy::LaneNoise& noise, int lane, std::uint64_t first_frame,
                  std::uint64_t end_frame) {
    phy::LaneErrors& errors = errors_[lane];
    const LaneBit first_bit = static_cast<LaneBit>(first_frame) * frame_bits_;
    errors.clear();
    noise.collect(first_bit, static_cast<LaneBit>(end_frame) * frame_bits_, lane, errors);
    if (errors.groups.size() > 1) {
      std::ranges::sort(errors.bits);
      errors.bits.erase(std::ranges::unique(errors.bits).begin(), errors.bits.end());
    }
    const int* codeword_at = &codeword_at_[std::size_t{rows_} * lane];
    const std::uint32_t rows = rows_;
    const std::uint32_t symbol_bits = format_.symbol_bits;
    const std::uint32_t stride = format_.codewords + 1;
    std::uint32_t last_row = UINT32_MAX;
    for (const LaneBit bit : errors.bits) {
      const std::uint32_t row = static_cast<std::uint32_t>(bit - first_bit) / symbol_bits;
      bad_symbols_[row / rows * stride + codeword_at[row % rows]] += row != last_row ? 1 : 0;
      last_row = row;
    }
  }

  void judge_batch(std::uint64_t first, std::uint64_t end, Tally& tally,
                   const FailureListener& listener) {
    const int failing = format_.correctable() + 1;
    const int codewords = format_.codewords;
    const std::uint16_t* counts = bad_symbols_.data();
    for (std::uint64_t frame = first; frame < end; ++frame, counts += codewords + 1) {
      const std::uint64_t failures_before = histogram_.back();
      for (int codeword = 0; codeword < codewords; ++codeword)
        ++histogram_[std::min<int>(counts[codeword], failing)];
      if (histogram_.back() > failures_before) send(frame, pattern_of(frame), tally, listener);
    }
    std::ranges::fill(bad_symbols_, 0);
  }

  const faults::BitPattern& pattern_of(std::uint64_t frame) {
    const LaneBit first_bit = static_cast<LaneBit>(frame) * frame_bits_;
    for (int lane = 0; lane < phy_.lanes; ++lane) {
      const std::vector<LaneBit>& bits = errors_[lane].bits;
      pattern_.lanes[lane].assign(std::ranges::lower_bound(bits, first_bit),
                                  std::ranges::lower_bound(bits, first_bit + frame_bits_));
      for (LaneBit& bit : pattern_.lanes[lane]) bit -= first_bit;
    }
    return pattern_;
  }

  phy::PhyConfig phy_;
  StreamKey key_;
  FrameProbe probe_;
  link::FrameFormat format_;
  observe::Clustering clustering_;
  LaneBit frame_bits_;
  std::uint32_t rows_;
  std::uint64_t batch_frames_;
  double errors_in_a_frame_;
  std::optional<CountSampler> counts_;
  std::vector<int> codeword_at_;  // By lane and row. Padding goes to one codeword more.

  std::vector<phy::LaneErrors> errors_;
  std::vector<std::uint16_t> bad_symbols_;
  std::vector<std::uint64_t> histogram_;  // Bins 0 to t, and then the failures.
  faults::BitPattern pattern_;
};

}  // namespace

std::unique_ptr<Sampler> make_monte_carlo(const LinkDesign& design, StreamKey key) {
  return std::make_unique<MonteCarlo>(design, std::move(key));
}

}  // namespace faultline::analysis
