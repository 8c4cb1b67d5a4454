#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/time.h"

namespace faultline::observe {

// Percentiles of any number of durations, to 0.05%, in bounded memory.
class LatencyHistogram {
 public:
  struct Summary {
    __extension__ using Sum = __int128;

    void add(Duration latency, std::uint64_t times = 1) {
      count += times;
      sum_ps += Sum{latency.count()} * static_cast<std::int64_t>(times);
      min = std::min(min, latency);
      max = std::max(max, latency);
    }

    Sum sum_ps = 0;
    std::uint64_t count = 0;
    Duration min = kForever;
    Duration max{};
  };

  [[gnu::always_inline]] void add(Duration latency, std::uint64_t times = 1) {
    bin_of(latency) += times;
    all_.add(latency, times);
  }
  void add(std::span<const Duration> latencies, std::uint64_t times);
  // Adds those durations, each so much longer, if that needs no more than their summary.
  bool add_if_in_one_bin(const Summary& durations, Duration longer);

  std::uint64_t count() const { return all_.count; }
  double sum_ns() const { return static_cast<double>(all_.sum_ps) / 1e3; }

  // These need at least one sample.
  Duration min() const { return all_.min; }
  Duration max() const { return all_.max; }
  Duration mean() const;
  Duration percentile(double fraction) const;

 private:
  static constexpr int kPrecisionBits = 10;

  static std::size_t index_of(Duration latency) {
    const auto value = static_cast<std::uint64_t>(latency.count());
    const int shift = static_cast<int>(std::bit_width(value >> kPrecisionBits | 1)) - 1;
    return (static_cast<std::size_t>(shift) << kPrecisionBits) + (value >> shift);
  }
  [[gnu::noinline]] void grow_to(std::size_t bin) { bins_.resize(bin + 1); }
  std::uint64_t& bin_of(Duration latency) {
    const std::size_t bin = index_of(latency);
    if (bin >= bins_.size()) [[unlikely]] {
      grow_to(bin);
    }
    return bins_[bin];
  }

  std::vector<std::uint64_t> bins_;
  Summary all_;
};

}  // namespace faultline::observe
