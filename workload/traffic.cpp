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
      is_spaced_(config.load > 0 && config.load < 1),
      clock_(is_spaced_ ? slot_ps / config.load : slot_ps),
      offers_(config.offers),
      last_offer_(offers_.empty() ? kStart : offers_.back()),
      is_paced_(is_spaced_ || !offers_.empty()) {
  pace();
}

void TrafficSource::pace() {
  if (sent_ < offers_.size()) {
    next_ready_ = offers_[sent_];
    return;
  }
  next_ready_ = std::max(is_spaced_ ? clock_.ready(sent_) : kStart, last_offer_);
}

void TrafficSource::narrow_to_same_answer(Instant now, PhaseRange& shifts) const {
  if (!is_spaced_ || sent_ == limit_) return;
  const OfferClock::Phase too_late = OfferClock::kPicosecond / 2 - clock_.phase(sent_, now);
  if (too_late > 0) {
    shifts.high = std::min(shifts.high, too_late);
  } else {
    shifts.low = std::max(shifts.low, too_late);
  }
}

void TrafficSource::snapshot(link::Snapshot& state, std::uint64_t sent) {
  bool is_done = sent_ == limit_;
  state.require(offers_.empty());
  state(is_done);
  state.constant(is_done ? 1 : 0);
  rotation_.fields(state);
  if (!state.is_loading()) return;
  sent_ = sent;
  sequences_ = state.sent().packets;
  pace();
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
