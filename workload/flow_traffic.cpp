#include <algorithm>
#include <map>

#include "workload/flow_workload.h"

namespace faultline::workload {

FlowTraffic::FlowTraffic(const TrafficConfig& config, const nvswitch::Topology& topology,
                         const RateModel& rates, const Scheduler& scheduler, std::uint64_t seed)
    : config_(config),
      topology_(topology),
      rates_(rates),
      scheduler_(scheduler),
      seed_(seed),
      sent_(topology.gpus()),
      queued_(sent_),
      repeats_(sent_) {
  carried_.by_way.resize(2 * static_cast<std::size_t>(topology.links()));
  rates_changed();
}

void FlowTraffic::rates_changed() {
  if (version_ == rates_.version()) return;
  settle();
  version_ = rates_.version();
  const std::vector<nvswitch::Stream> streams = rates_.traffic_streams(config_, seed_);
  most_per_s_ = rates_.traffic_rates(streams, config_.drain);
  note_queues();
  // A few kinds of sender are enough for the ports' counters, and each kind costs a pass over the
  // streams.
  constexpr double kKinds = 16;
  const double fastest = std::max(std::ranges::max(most_per_s_.rates), 1.0);
  std::map<long, std::vector<int>> by_rate;
  for (int gpu = 0; gpu < topology_.gpus() && config_.load > 0; ++gpu) {
    if (sent_[gpu] < static_cast<double>(config_.flits) && config_.sends(gpu))
      by_rate[std::lround(std::ceil(kKinds * most_per_s_.rates[gpu] / fastest - 1e-6))].push_back(
          gpu);
  }
  senders_.clear();
  is_used_.assign(carried_.by_way.size(), false);
  for (const auto& [unused, gpus] : by_rate) {
    std::vector<double> sends(sent_.size());
    for (const int gpu : gpus) sends[gpu] = 1;
    senders_.push_back({gpus, rates_.loads_of(streams, sends)});
    for (auto& [way, flits] : senders_.back().loads.loads) {
      is_used_[way] = true;
      flits *= most_per_s_.steering[way];
    }
  }
}

// A source that the fabric holds back has filled the queues before the full link, of which a
// path between racks has three.
void FlowTraffic::note_queues() {
  constexpr double kNearlyAll = 0.98;
  const LinkRates& link = rates_.rates();
  for (int gpu = 0; gpu < topology_.gpus(); ++gpu) {
    const auto ports = static_cast<double>(topology_.ports(gpu).size());
    const double rate = most_per_s_.rates[gpu];
    if (rate == 0) continue;
    const bool is_held_back = rate < kNearlyAll * std::min(config_.load * ports * link.flits_per_s,
                                                           rates_.capacity_from(gpu));
    queued_[gpu] = is_held_back
                       ? std::min(static_cast<double>(link.window_flits),
                                  ports * link.queue_flits * (topology_.has_spines() ? 3 : 1))
                       : 0;
  }
}

// What it sent while it stood still was never counted, so only the queues are lost.
void FlowTraffic::resend(const nvswitch::SuspectFlows& flows) {
  settle();
  const auto destinations = config_.destinations(topology_.gpus(), seed_);
  for (int gpu = 0; gpu < topology_.gpus(); ++gpu) {
    if (destinations[gpu].empty()) continue;
    const auto suspects = std::ranges::count_if(destinations[gpu], [&](int to) {
      return flows.has({static_cast<std::uint16_t>(gpu), static_cast<std::uint16_t>(to)});
    });
    repeats_[gpu] =
        std::max(repeats_[gpu], std::min(queued_[gpu], sent_[gpu]) * static_cast<double>(suspects) /
                                    static_cast<double>(destinations[gpu].size()));
  }
}

double FlowTraffic::room_since_update(int gpu) const {
  return most_per_s_.rates[gpu] * to_seconds(scheduler_.now() - updated_at_);
}

// What a source could not send waits, and goes when there is room.
double FlowTraffic::sent_since_update(int gpu) const {
  const Instant now = scheduler_.now();
  const double offered = config_.load * static_cast<double>(topology_.ports(gpu).size()) *
                         rates_.rates().flits_per_s * to_seconds(now - kStart);
  return std::min(std::max(room_since_update(gpu) - repeats_[gpu], 0.0),
                  std::min(offered, static_cast<double>(config_.flits)) - sent_[gpu]);
}

double FlowTraffic::delivered() const {
  double flits = carried_.delivered;
  for (int gpu = 0; gpu < std::ssize(most_per_s_.rates); ++gpu) flits += sent_since_update(gpu);
  return flits;
}

// Sources that are alike in what they can send are taken to be alike in what they did.
FlowWorkload::Carried FlowTraffic::carried() const {
  Carried all = carried_;
  for (const auto& [gpus, loads] : senders_) {
    double sum = 0;
    for (const int gpu : gpus) sum += sent_since_update(gpu);
    all.delivered += sum;
    loads.add_to(all.by_way, sum / static_cast<double>(gpus.size()));
  }
  return all;
}

void FlowTraffic::settle() {
  carried_ = carried();
  for (int gpu = 0; gpu < std::ssize(most_per_s_.rates); ++gpu) {
    sent_[gpu] += sent_since_update(gpu);
    repeats_[gpu] = std::max(repeats_[gpu] - room_since_update(gpu), 0.0);
  }
  updated_at_ = scheduler_.now();
}

}  // namespace faultline::workload
