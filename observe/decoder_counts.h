#pragma once

#include "link/link_observer.h"
#include "observe/failure_sums.h"

namespace faultline::observe {

// The true counts at each end's decoder, including those that hardware could not tell apart.
class DecoderCounts final : public link::LinkObserver {
 public:
  struct Counts {
    std::uint64_t corrected = 0;
    std::uint64_t uncorrectable = 0;
    std::uint64_t miscorrected = 0;
    std::vector<std::uint64_t> corrected_by_symbols;  // Entry 0 stays empty.
    ClusterSum bit_errors;
    FailureSums failures;
  };

  DecoderCounts(const phy::PhyConfig& phy, const link::FrameFormat& format);

  void arriving(const End& to, const Arrival& arrival) override;
  void corrected(const End& by, const link::Corrections& corrections) override;
  const Counts& at(int end) const { return counts_[end]; }

 private:
  std::uint64_t cell_frames_;
  std::array<Counts, link::kEnds> counts_;
};

}  // namespace faultline::observe
