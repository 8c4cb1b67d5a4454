#include "workload/rate_model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "link/link_timing.h"
#include "switch/transport.h"

namespace faultline::workload {

using nvswitch::LinkEnd;
using nvswitch::LinkLoads;
using nvswitch::Stream;

LinkRates link_rates(const nvswitch::LinkDesigns& links, const nvswitch::SwitchConfig& switches) {
  const auto& [topology, phy, link, trunk] = links;
  const bool has_queues = topology.nodes() > topology.gpus();
  const int queue_flits = has_queues ? switches.buffer_flits + link.credit_flits : 0;
  const link::LinkTiming timing(phy, {phy, link.flit_bytes}, phy.lanes);
  const Duration longest =
      trunk
          ? link::LinkTiming(trunk->phy, {trunk->phy, link.flit_bytes}, trunk->phy.lanes).round_trip
          : timing.round_trip;
  // A path between racks has two more links than one within a rack.
  const auto round_trip_flits =
      timing.round_trip_flits +
      (trunk ? std::llround(1e12 * to_seconds(longest) / timing.slot_ps) : 0);
  return {1e12 / timing.slot_ps,
          link.payload_bytes(),
          timing.round_trip / 2,
          timing.frame,
          nvswitch::TransportSenders::window_for(topology, round_trip_flits),
          link.data_bytes(),
          queue_flits,
          longest / 2};
}

RateModel::RateModel(const nvswitch::Routes& routes, const LinkRates& rates)
    : routes_(routes),
      rates_(rates),
      capacities_(2 * static_cast<std::size_t>(routes.topology().links()), rates.flits_per_s),
      pull_(capacities_.size(), 1),
      spreader_(routes),
      all_loads_(capacities_.size()) {
  for (std::size_t way = 0; way < capacities_.size(); ++way)
    capacities_[way] *= routes.topology().speed(LinkEnd::at(way).link);
}

void RateModel::set_capacity(LinkEnd way, double share) {
  const double capacity = share * rates_.flits_per_s * routes_.topology().speed(way.link);
  if (std::exchange(capacities_[way.index()], capacity) != capacity) ++version_;
  // A port that stands still has flits that everything after them waits for.
  pull_[way.index()] = share > 0 ? share : 1;
}

double RateModel::capacity_from(int gpu) const {
  double sum = 0;
  for (const LinkEnd port : routes_.topology().ports(gpu)) sum += capacities_[port.index()];
  return sum;
}

void RateModel::set_nic_slowdowns(const std::vector<double>& slowdowns) {
  if (std::exchange(nic_slowdowns_, slowdowns) != slowdowns) ++version_;
}

double RateModel::nic_slowdown(const Chain& chain) const {
  double worst = 1;
  if (nic_slowdowns_.empty()) return worst;
  for (const int gpu : chain.nics) worst = std::max(worst, nic_slowdowns_[gpu]);
  return worst;
}

std::vector<Stream> RateModel::streams_of(const Collective& collective, int owner) const {
  std::vector<Stream> streams;
  if (collective.is_empty() || collective.algorithm == Algorithm::kInSwitch) return streams;
  for (const auto& [from, to, flits] : collective.streams_in_flits(rates_.payload_bytes))
    streams.push_back({from, to, flits, 1, owner});
  return streams;
}

LinkLoads RateModel::loads_of(const Collective& collective) const {
  if (!collective.is_empty() && collective.algorithm == Algorithm::kInSwitch)
    return spreader_.through_switches(
        collective.gpus, flits_of(collective) / static_cast<double>(collective.gpus.size()));
  std::vector<Stream> streams = streams_of(collective, 0);
  bundle(streams, routes_);
  return loads_of(streams);
}

// In the switch, a GPU gets its own part of the sum, and then every part.
double RateModel::flits_of(const Collective& collective) const {
  if (collective.is_empty()) return 0;
  const auto gpus = static_cast<double>(collective.gpus.size());
  if (collective.algorithm == Algorithm::kInSwitch)
    return gpus * (gpus + 1) * static_cast<double>(collective.chunk_flits(rates_.payload_bytes));
  double flits = 0;
  for (const Transfer& stream : collective.streams_in_flits(rates_.payload_bytes))
    flits += stream.bytes;
  return flits;
}

Wire RateModel::wire_of(const LinkLoads& own, std::span<const double> all) const {
  if (own.is_cut_off) return {.from_gpus = INFINITY};
  const nvswitch::Topology& topology = routes_.topology();
  Wire wire{.latency = to_seconds(own.longest_path * rates_.hop_latency +
                                  (own.longest_path - 1) * rates_.switch_latency)};
  if (topology.has_spines() && own.longest_path > 2)
    wire.latency += 2 * to_seconds(rates_.trunk_latency - rates_.hop_latency);
  for (const auto& [way, flits] : own.loads) {
    const bool leaves_gpu = topology.is_gpu(topology.address(LinkEnd::at(way)).node);
    double& fullest = leaves_gpu ? wire.from_gpus : wire.from_switches;
    fullest = std::max(fullest, all[way] / capacities_[way]);
  }
  return wire;
}

double RateModel::window_in_queues() const {
  return rates_.queue_flits > 0 ? static_cast<double>(rates_.window_flits) / rates_.queue_flits : 0;
}

RateModel::Sharing RateModel::share(std::span<const Collective* const> collectives) const {
  constexpr double kJustAbove = 1 + 1e-6;
  Sharing sharing;
  for (const Collective* collective : collectives)
    sharing.loads.emplace_back(loads_of(*collective)).add_to(all_loads_);
  bool& is_congested = sharing.is_congested;
  for (std::size_t at = 0; at < collectives.size(); ++at) {
    const Wire& wire = sharing.wires.emplace_back(wire_of(sharing.loads[at], all_loads_));
    const double at_the_gpus = wire.from_gpus / collectives[at]->overhead.efficiency;
    is_congested = is_congested || (std::isfinite(wire.from_switches) &&
                                    wire.from_switches > at_the_gpus * kJustAbove);
  }
  // A stage that stands still gains nothing by it.
  const auto stands_still = [](const Wire& wire) { return std::isinf(wire.sending(1)); };
  if (is_congested && std::ranges::none_of(sharing.wires, stands_still))
    add_relief(collectives, sharing);
  for (const LinkLoads& own : sharing.loads) {
    for (const LinkLoads::Load& load : own.loads) all_loads_[load.way] = 0;
  }
  return sharing;
}

void RateModel::add_relief(std::span<const Collective* const> collectives, Sharing& sharing) const {
  const nvswitch::Topology& topology = routes_.topology();
  std::vector<Stream> streams;
  std::vector<double> capacities = capacities_;
  std::vector<double> most_on_a_port(collectives.size());
  for (int owner = 0; const Collective* collective : collectives) {
    std::ranges::copy(streams_of(*collective, owner), std::back_inserter(streams));
    for (const int gpu : collective->gpus) {
      for (const LinkEnd port : topology.ports(gpu)) {
        capacities[port.index()] = capacities_[port.index()] * collective->overhead.efficiency;
        most_on_a_port[owner] = std::max(most_on_a_port[owner], all_loads_[port.index()]);
      }
    }
    ++owner;
  }
  bundle(streams, routes_);
  const nvswitch::FairShares shares = share_fairly(
      routes_, spreader_, {streams, collectives.size(), capacities, pull_, window_in_queues()});
  for (std::size_t at = 0; at < collectives.size(); ++at) {
    Wire& wire = sharing.wires[at];
    if (shares.rates[at] == 0) continue;
    wire.relief = std::max(wire.from_switches - 1 / shares.rates[at], 0.0);
    wire.queued = rates_.queue_flits / most_on_a_port[at];
    for (LinkLoads::Load& load : sharing.loads[at].loads)
      load.flits *= std::lerp(shares.steering[load.way], 1.0, std::min(wire.queued, 1.0));
  }
}

Wire RateModel::wire_of(const Collective& collective) const {
  return share(std::array{&collective}).wires.front();
}

RateModel::Timing RateModel::time(const Program& program) const {
  Timing timing{.loads = std::vector<double>(capacities_.size())};
  std::map<std::optional<int>, Timing> teams;
  for (const Stage& stage : program) {
    std::vector<const Collective*> collectives;
    collectives.reserve(stage.size());
    for (const Chain& chain : stage) collectives.push_back(&chain.collective);
    const auto [own, wires, is_congested] = share(collectives);
    timing.is_congested = timing.is_congested || is_congested;
    // With the part of it that is exposed.
    std::map<std::optional<int>, std::pair<double, double>> longest;
    for (std::size_t at = 0; at < stage.size(); ++at) {
      const Chain& chain = stage[at];
      const auto repeats = static_cast<double>(chain.repeats);
      const double after =
          chain.seconds_after(chain.collective.seconds(wires[at]), nic_slowdown(chain));
      longest[chain.team] =
          std::max(longest[chain.team], {repeats * (to_seconds(chain.compute) + after),
                                         repeats * (after - to_seconds(chain.beside))});
      own[at].add_to(timing.loads, repeats);
      timing.flits += repeats * flits_of(chain.collective);
      timing.is_cut_off = timing.is_cut_off || own[at].is_cut_off;
    }
    for (const auto& [team, seconds] : longest) {
      teams[team].seconds += seconds.first;
      teams[team].exposed[stage.front().purpose] += seconds.second;
    }
  }
  const Timing together = std::exchange(teams[std::nullopt], {});
  const Timing slowest = std::ranges::max(teams | std::views::values, {}, &Timing::seconds);
  timing.seconds = together.seconds + slowest.seconds;
  std::ranges::transform(together.exposed.values, slowest.exposed.values,
                         timing.exposed.values.begin(), std::plus{});
  return timing;
}

nvswitch::Routes RateModel::routes_around_stalls() const {
  std::vector<nvswitch::LinkView> views = routes_.links();
  for (std::size_t way = 0; way < capacities_.size(); ++way) {
    if (capacities_[way] == 0) views[LinkEnd::at(way).link].rate = 0;
  }
  nvswitch::Routes around = routes_;
  around.update(views);
  return around;
}

RateModel RateModel::on(const nvswitch::Routes& routes) const {
  RateModel model(routes, rates_);
  model.capacities_ = capacities_;
  model.pull_ = pull_;
  return model;
}

RateModel::Timing RateModel::time_around_stalls(const Program& program) const {
  return on(routes_around_stalls()).time(program);
}

double RateModel::window_share(const Collective& collective) const {
  const auto cells = static_cast<double>(collective.chunk_flits(rates_.payload_bytes));
  if (collective.algorithm == Algorithm::kInSwitch) return kMostCellsAhead / cells;
  const auto window = static_cast<double>(rates_.window_flits);
  const double stream = cells * collective.dependent_steps();
  if (collective.algorithm == Algorithm::kRing) return std::min(window, cells) / stream;
  // In a mesh only the stream over that link fills it.
  const bool is_mesh = routes_.topology().nodes() == routes_.topology().gpus();
  return std::min(window / (is_mesh ? 1 : static_cast<double>(collective.gpus.size() - 1)), cells) /
         stream;
}

std::vector<Stream> RateModel::traffic_streams(const TrafficConfig& traffic,
                                               std::uint64_t seed) const {
  auto all = traffic.destinations(routes_.topology().gpus(), seed);
  std::vector<Stream> streams;
  for (int source = 0; source < std::ssize(all); ++source) {
    // A source gives to the others what it cannot send to one.
    std::erase_if(all[source], [&](int to) { return !routes_.reaches(source, to); });
    for (const int to : all[source])
      streams.push_back({source, to, 1 / static_cast<double>(all[source].size()), 1, source});
  }
  bundle(streams, routes_);
  return streams;
}

nvswitch::FairShares RateModel::traffic_rates(std::span<const Stream> streams, double drain) const {
  const nvswitch::Topology& topology = routes_.topology();
  std::vector<double> capacities = capacities_;
  for (std::size_t way = 0; way < capacities.size(); ++way) {
    if (topology.is_gpu(topology.peer(LinkEnd::at(way))))
      capacities[way] = std::min(capacities[way], drain * rates_.flits_per_s);
  }
  return share_with_a_choice_of_ports(
      routes_, spreader_,
      {streams, static_cast<std::size_t>(topology.gpus()), capacities, pull_, window_in_queues()});
}

}  // namespace faultline::workload
