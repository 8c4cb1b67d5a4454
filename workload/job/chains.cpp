#include "workload/job/chains.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace faultline::workload {
namespace {

double whole_repeats(const Exchange& exchange) {
  return std::max(std::round(exchange.repeats), 1.0);
}

}  // namespace

// The job's choice, where it can serve.
Algorithm ChainMaker::algorithm_for(Operation operation) const {
  if (operation == Operation::kAllToAll) return Algorithm::kDirect;
  const bool serves =
      config_.algorithm != Algorithm::kInSwitch || operation == Operation::kAllReduce;
  return serves ? config_.algorithm : Algorithm::kAuto;
}

Chain ChainMaker::chain_of(const Exchange& exchange, Collective collective, bool is_simulated,
                           double outside) const {
  if (collective.is_empty() && outside == 0) return {};
  Chain chain{.collective = tuner_.tuned(std::move(collective)),
              .repeats = static_cast<std::uint64_t>(whole_repeats(exchange)),
              .exposed = exchange.exposed};
  if (!is_simulated)
    outside = std::max(outside, tuner_.seconds(std::exchange(chain.collective, {})));
  chain.outside = from_seconds(outside);
  return chain;
}

// The fullest domain stands for all that are not simulated.
Chain ChainMaker::among(const Exchange& exchange, const std::vector<int>& gpus,
                        std::size_t members) const {
  if (exchange.repeats == 0 || gpus.empty()) return {};
  std::map<int, std::vector<int>> by_domain;
  for (const int gpu : gpus)
    by_domain[gpu / config_.domain_gpus].push_back(gpu % config_.domain_gpus);
  const auto fullest = std::ranges::max_element(
      by_domain, {}, [](const auto& domain) { return domain.second.size(); });
  const double bytes = exchange.bytes * exchange.repeats / whole_repeats(exchange);
  const auto among_these = [&](const std::vector<int>& part) {
    return Collective{exchange.operation, algorithm_for(exchange.operation), part, bytes};
  };
  const NetworkTime network = config_.network.time(
      exchange.operation, bytes, static_cast<int>(std::max(members, gpus.size())),
      static_cast<int>(fullest->second.size()), exchange.copies);
  double outside = network.seconds;
  if (fullest != by_domain.begin())
    outside = std::max(outside, tuner_.seconds(tuner_.tuned(among_these(fullest->second))));
  const auto& [first, its_gpus] = *by_domain.begin();
  Chain chain = chain_of(exchange, among_these(its_gpus), first == 0, outside);
  chain.network = network;
  if (first == 0 && network.sending > 0) chain.nics = its_gpus;
  return chain;
}

Chain ChainMaker::of_transfers(const Exchange& exchange,
                               const std::vector<Transfer>& transfers) const {
  if (exchange.repeats == 0) return {};
  const int size = config_.domain_gpus;
  std::map<int, std::vector<Transfer>> by_domain;
  std::map<std::pair<int, bool>, double> by_nic;  // And direction.
  double fullest = 0;
  for (auto [from, to, bytes] : transfers) {
    bytes *= exchange.repeats / whole_repeats(exchange);
    if (from / size == to / size) {
      by_domain[from / size].push_back({from % size, to % size, bytes});
    } else if (bytes > 0) {
      fullest = std::max({fullest, by_nic[{from, true}] += bytes, by_nic[{to, false}] += bytes});
    }
  }
  if (by_domain.empty()) by_domain.try_emplace(0);
  const auto& [domain, within] = *by_domain.begin();
  const NetworkTime network = config_.network.time_to_send(fullest);
  Chain chain = chain_of(exchange, Collective::of_transfers(within), domain == 0, network.seconds);
  chain.network = network;
  for (const auto& [nic, bytes] : by_nic) {
    if (nic.first < size) chain.nics.push_back(nic.first);
  }
  return chain;
}

void add_compute(Chain& chain, double compute, double window) {
  const auto repeats = static_cast<double>(chain.repeats);
  chain.beside = from_seconds(window / repeats);
  chain.compute = from_seconds(std::max(compute - window, 0.0) / repeats);
}

}  // namespace faultline::workload
