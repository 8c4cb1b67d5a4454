#include "observe/latency_histogram.h"

#include <cmath>

#include "core/ensure.h"

namespace faultline::observe {

void LatencyHistogram::add(std::span<const Duration> latencies, std::uint64_t times) {
  if (latencies.empty()) return;
  Summary added;
  for (const Duration latency : latencies) added.add(latency);
  bin_of(added.max);
  std::uint64_t* bins = bins_.data();
  for (const Duration latency : latencies) bins[index_of(latency)] += times;
  all_ = {all_.sum_ps + added.sum_ps * times, all_.count + added.count * times,
          std::min(all_.min, added.min), std::max(all_.max, added.max)};
}

bool LatencyHistogram::add_if_in_one_bin(const Summary& durations, Duration longer) {
  const Duration shortest = durations.min + longer;
  const Duration longest = durations.max + longer;
  if (index_of(shortest) != index_of(longest)) return false;
  bin_of(shortest) += durations.count;
  all_ = {all_.sum_ps + durations.sum_ps + Summary::Sum{longer.count()} * durations.count,
          all_.count + durations.count, std::min(all_.min, shortest), std::max(all_.max, longest)};
  return true;
}

Duration LatencyHistogram::mean() const {
  ensure(all_.count > 0, "the mean of no samples");
  return Duration{std::llround(static_cast<double>(all_.sum_ps) / static_cast<double>(all_.count))};
}

Duration LatencyHistogram::percentile(double fraction) const {
  ensure(all_.count > 0, "a percentile of no samples");
  const double rank = std::max(std::ceil(fraction * static_cast<double>(all_.count)), 1.0);
  std::uint64_t seen = 0;
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    seen += bins_[bin];
    if (static_cast<double>(seen) < rank) continue;
    const int shift = std::max(static_cast<int>(bin >> kPrecisionBits) - 1, 0);
    const std::uint64_t lowest = (bin - (static_cast<std::size_t>(shift) << kPrecisionBits))
                                 << shift;
    const std::uint64_t middle = lowest + ((std::uint64_t{1} << shift) >> 1);
    return std::clamp(Duration{static_cast<std::int64_t>(middle)}, all_.min, all_.max);
  }
  return all_.max;
}

}  // namespace faultline::observe
