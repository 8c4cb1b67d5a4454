#include "workload/traffic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.h"

namespace faultline::workload {

std::vector<std::vector<int>> TrafficConfig::destinations(int gpus, std::uint64_t seed) const {
  // Sattolo's shuffle, which leaves no GPU sending to itself.
  std::vector<int> partner(gpus);
  std::iota(partner.begin(), partner.end(), 0);
  RandomStream random(seed, "permutation");
  for (int at = gpus - 1; at > 0; --at) std::swap(partner[at], partner[random.below(at)]);
  std::vector<std::vector<int>> all(gpus);
  for (int from = 0; from < gpus; ++from) {
    const int only = pattern == TrafficPattern::kPermutation ? partner[from]
                     : pattern == TrafficPattern::kStream    ? 1
                                                             : 0;
    for (int to = 0; to < gpus && sends(from); ++to) {
      if (pattern == TrafficPattern::kUniform ? to != from : to == only) all[from].push_back(to);
    }
  }
  return all;
}

double TrafficConfig::offered_by(Instant now, double slots) const {
  const auto listed = static_cast<double>(std::ranges::lower_bound(offers, now) - offers.begin());
  const bool is_past_the_list = offers.empty() || offers.back() < now;
  return std::min(is_past_the_list ? std::max(load * slots, listed) : listed,
                  static_cast<double>(flits));
}

TrafficSource::TrafficSource(const TrafficConfig& config, int gpu, int destination, double slot_ps)
    : source_(static_cast<std::uint16_t>(gpu)),
      destination_(static_cast<std::uint16_t>(destination)),
      limit_(config.sends(gpu) && config.load > 0 ? config.flits : 0),
      spacing_ps_(config.load > 0 && config.load < 1 ? slot_ps / config.load : 0),
      slot_ps_(slot_ps),
      offers_(config.offers),
      last_offer_(offers_.empty() ? kStart : offers_.back()),
      is_paced_(spacing_ps_ > 0 || !offers_.empty()) {
  pace();
}

void TrafficSource::pace() {
  if (sent_ < offers_.size()) {
    next_ready_ = offers_[sent_];
    return;
  }
  const double ready_ps = spacing_ps_ * static_cast<double>(sent_);
  next_ready_ = ready_ps < static_cast<double>(kLongestRun.count())
                    ? std::max(kStart + Duration{std::llround(ready_ps)}, last_offer_)
                    : kNever;
}

TrafficSink::TrafficSink(const TrafficConfig& config, double slot_ps, Duration polling_interval)
    : spacing_(config.drain < 1 ? std::llround(slot_ps / config.drain) : 0),
      polling_interval_(polling_interval) {}

bool TrafficSink::try_consume_paced(Instant now) {
  if (now < next_free_) return false;
  next_free_ = later(std::max(next_free_, now - polling_interval_), spacing_);
  return true;
}

}  // namespace faultline::workload
