#include "systemc_models/stretch_graph.h"

namespace faultline::models {

StretchGraph::State& StretchGraph::state_of(const std::string& snapshot) {
  const auto [entry, is_new] = states_.try_emplace(snapshot);
  entry->second.snapshot = entry->first;
  if (is_new) bytes_ += sizeof *entry + snapshot.size();
  return entry->second;
}

void StretchGraph::add(State& from, State& to, const link::Snapshot::Setting& before,
                       const link::Snapshot::Setting& after,
                       const SteadyTraffic::Passages& passages) {
  Stretch& stretch = stretches_.emplace_back(passages, &to);
  for (int end = 0; end < link::kEnds; ++end) {
    for (int channel = 0; channel < kMaxChannels; ++channel)
      stretch.taken[end][channel] =
          after.origins[end].packets[channel] - before.origins[end].packets[channel];
  }
  stretch.counts.resize(after.counters.size());
  for (std::size_t at = 0; at < stretch.counts.size(); ++at)
    stretch.counts[at] = static_cast<std::uint32_t>(after.counters[at] - before.counters[at]);
  from.stretches.push_back(&stretch);
  bytes_ += sizeof stretch + stretch.counts.size() * sizeof stretch.counts.front();
}

void StretchGraph::count_skipped(link::Snapshot::Setting& setting) {
  for (Stretch* stretch : skipped_) {
    const std::uint64_t times = std::exchange(stretch->skips, 0);
    for (int end = 0; end < link::kEnds; ++end) {
      link::Snapshot::Origin& origin = setting.origins[end];
      for (int channel = 0; channel < kMaxChannels; ++channel) {
        const std::uint64_t flits = times * stretch->taken[end][channel];
        origin.flit += flits;
        origin.packets[channel] += static_cast<std::uint32_t>(flits);
        origin.credits[channel] += static_cast<std::uint16_t>(flits);
      }
    }
    for (std::size_t at = 0; at < stretch->counts.size(); ++at)
      setting.counters[at] += times * stretch->counts[at];
  }
  skipped_.clear();
}

}  // namespace faultline::models
