#include "workload/collective_timer.h"

#include <algorithm>
#include <cmath>

namespace faultline::workload {
namespace {

// Each peer of a direct exchange needs a channel of its own, and a GPU has few.
constexpr std::size_t kMostDirectGpus = 8;
// A smaller part starts fewer of a peer's channels.
constexpr double kBytesForAllChannels = 4096;

}  // namespace

Wire CollectiveTimer::wire(const Collective& collective) const {
  if (collective.is_empty()) return {};
  if (collective.operation == Operation::kTransfers) return rates_.wire_of(collective);
  if (std::exchange(version_, rates_.version()) != version_) for_one_flit_.clear();
  const auto [entry, is_new] =
      for_one_flit_.try_emplace({collective.operation, collective.algorithm, collective.gpus});
  if (is_new)
    entry->second = rates_.wire_of({collective.operation, collective.algorithm, collective.gpus});
  Wire wire = entry->second;
  const auto flits = static_cast<double>(collective.chunk_flits(rates_.rates().payload_bytes));
  wire.from_gpus *= flits;
  wire.from_switches *= flits;
  wire.relief *= flits;
  wire.queued /= flits;
  return wire;
}

Tuner::Tuner(const nvswitch::Routes& whole_routes, const LinkRates& rates,
             const CollectiveSoftware& software)
    : routes_(whole_routes), rates_(routes_, rates), timer_(rates_), software_(software) {}

std::vector<Algorithm> Tuner::choices_for(const Collective& collective) const {
  if (collective.algorithm != Algorithm::kAuto) return {collective.algorithm};
  if (collective.operation == Operation::kAllToAll) return {Algorithm::kDirect};
  std::vector choices{Algorithm::kRing};
  const bool has_switches = routes_.topology().nodes() > gpus();
  if (!has_switches || collective.gpus.size() <= kMostDirectGpus)
    choices.push_back(Algorithm::kDirect);
  if (has_switches && collective.operation == Operation::kAllReduce)
    choices.push_back(Algorithm::kInSwitch);
  return choices;
}

Overhead Tuner::overhead_of(const Collective& collective, const Wire& wire,
                            bool is_low_latency) const {
  const bool is_in_switch = collective.algorithm == Algorithm::kInSwitch;
  const bool is_ring = collective.algorithm == Algorithm::kRing;
  CollectiveSoftware::Protocol protocol = is_in_switch ? software_.in_switch : software_.ring;
  if (is_low_latency) {
    protocol.efficiency *= software_.low_latency->share;
    protocol.step_time = software_.low_latency->step_time;
    protocol.peer_time = {};
  }
  const auto peers = static_cast<double>(collective.most_peers());
  const int phases = collective.operation == Operation::kAllReduce ? 2 : 1;
  const bool is_one_step = is_in_switch || collective.operation >= Operation::kAllToAll;
  double seconds = to_seconds(protocol.step_time) * (is_one_step ? 1 : phases * peers);
  if (!is_in_switch) {
    seconds += to_seconds(software_.channel_time) * (is_ring ? 1 : peers) *
               std::min(collective.largest_part() / kBytesForAllChannels, 1.0);
  }
  // With k slices, the pipeline takes 1/k of the sending to fill, and each slice costs each peer's
  // time. This is the sum at the best k.
  const double sending = wire.sending(protocol.efficiency);
  if (!is_ring && std::isfinite(sending))
    seconds += 2 * std::sqrt(peers * to_seconds(protocol.peer_time) * sending);
  return {protocol.efficiency, protocol.startup + from_seconds(seconds)};
}

Collective Tuner::tuned(Collective collective) const {
  std::optional<std::tuple<double, Algorithm, Overhead>> best;
  for (const Algorithm algorithm : choices_for(collective)) {
    collective.algorithm = algorithm;
    if (collective.is_empty()) return collective;
    const Wire wire = timer_.wire(collective);
    for (const bool is_low_latency : {false, true}) {
      if (is_low_latency && (!software_.low_latency || algorithm == Algorithm::kInSwitch)) continue;
      collective.overhead = overhead_of(collective, wire, is_low_latency);
      if (const double time = collective.seconds(wire); !best || time < std::get<0>(*best))
        best = {time, algorithm, collective.overhead};
    }
  }
  std::tie(std::ignore, collective.algorithm, collective.overhead) = best.value();
  return collective;
}

}  // namespace faultline::workload
