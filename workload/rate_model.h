#pragma once

#include <numeric>
#include <vector>

#include "switch/crossbar.h"
#include "switch/fair_share.h"
#include "switch/link_designs.h"
#include "workload/program.h"
#include "workload/traffic.h"

namespace faultline::workload {

struct LinkRates {
  double flits_per_s;  // At full width.
  int payload_bytes;
  Duration hop_latency;
  Duration switch_latency;
  std::size_t window_flits;        // That a source may have under way.
  int data_bytes = payload_bytes;  // The part of a payload that real bytes can fill.
  int queue_flits = 0;  // That a port sends before a switch holds it back. 0 if none does.
  Duration trunk_latency = hop_latency;
};

LinkRates link_rates(const nvswitch::LinkDesigns& links, const nvswitch::SwitchConfig& switches);

// How long things take when traffic moves as rates. Data is spread as the routes say, and arrives
// in order, so the link that is slowest for its load sets the pace, but for what it can turn to
// other ways. One that stands still stops it.
class RateModel {
 public:
  RateModel(const nvswitch::Routes& routes, const LinkRates& rates);

  // As a share of full width.
  void set_capacity(nvswitch::LinkEnd way, double share);
  // Of all its ports, in flits a second.
  double capacity_from(int gpu) const;
  // For each GPU: how many times as long it takes to send over the network. It may be infinite.
  void set_nic_slowdowns(const std::vector<double>& slowdowns);
  double nic_slowdown(const Chain& chain) const;
  void routes_changed() { ++version_; }
  // Changes whenever a result might.
  std::uint64_t version() const { return version_; }

  struct Timing {
    double seconds = 0;         // Infinite while it is stalled.
    ByPurpose<double> exposed;  // The parts of it that only communicate.
    double flits = 0;           // Delivered.
    std::vector<double> loads;  // In flits, by LinkEnd::index().
    bool is_cut_off = false;
    bool is_congested = false;  // A link beyond the GPUs' own sets the pace somewhere.

    double communication_seconds() const {
      return std::accumulate(exposed.values.begin(), exposed.values.end(), 0.0);
    }
  };
  Timing time(const Program& program) const;
  // While links stand still, a collective goes on over the others until its window is full.
  Timing time_around_stalls(const Program& program) const;
  double window_share(const Collective& collective) const;

  // Each GPU sends one flit, and owns its streams.
  std::vector<nvswitch::Stream> traffic_streams(const TrafficConfig& traffic,
                                                std::uint64_t seed) const;
  // In flits a second, if every source sends all that it can.
  nvswitch::FairShares traffic_rates(std::span<const nvswitch::Stream> streams, double drain) const;
  nvswitch::LinkLoads loads_of(std::span<const nvswitch::Stream> streams,
                               std::span<const double> scales = {}) const {
    return spreader_.spread(streams, {pull_}, scales);
  }
  // With the fabric to itself.
  Wire wire_of(const Collective& collective) const;
  const LinkRates& rates() const { return rates_; }

 private:
  // Of collectives that run side by side.
  struct Sharing {
    std::vector<nvswitch::LinkLoads> loads;
    std::vector<Wire> wires;
    bool is_congested = false;
  };

  Sharing share(std::span<const Collective* const> collectives) const;
  void add_relief(std::span<const Collective* const> collectives, Sharing& sharing) const;
  std::vector<nvswitch::Stream> streams_of(const Collective& collective, int owner) const;
  nvswitch::LinkLoads loads_of(const Collective& collective) const;
  Wire wire_of(const nvswitch::LinkLoads& own, std::span<const double> all) const;
  double window_in_queues() const;
  nvswitch::Routes routes_around_stalls() const;
  RateModel on(const nvswitch::Routes& routes) const;
  double flits_of(const Collective& collective) const;

  const nvswitch::Routes& routes_;
  LinkRates rates_;
  std::vector<double> capacities_;
  std::vector<double> pull_;
  std::vector<double> nic_slowdowns_;
  std::uint64_t version_ = 0;
  mutable nvswitch::Spreader spreader_;
  mutable std::vector<double> all_loads_;  // All 0 between calls.
};

}  // namespace faultline::workload
