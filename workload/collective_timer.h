#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "workload/rate_model.h"

namespace faultline::workload {

// What the software above the links costs. These values are calibrated.
struct CollectiveSoftware {
  struct Protocol {
    double efficiency = 1;  // The share of its slots that a link is given.
    Duration startup{};
    Duration step_time{};  // To learn that the data of one step has come.
    Duration peer_time{};  // For each slice that it exchanges with each of many peers.
  };
  // Flags travel with the data, so a step needs no fence, and less of each flit is data.
  struct LowLatency {
    double share = 1;  // Of the ring's efficiency.
    Duration step_time{};
  };

  Protocol ring;  // Also of `direct`.
  Protocol in_switch;
  std::optional<LowLatency> low_latency;
  Duration channel_time{};  // To start on each peer that it sends to at once.
};

// The time of a collective that has the fabric to itself. It remembers the fullest link of each
// pattern, so another size costs a few multiplications.
class CollectiveTimer {
 public:
  explicit CollectiveTimer(const RateModel& rates) : rates_(rates) {}

  double seconds(const Collective& collective) const {
    return collective.seconds(wire(collective));
  }
  Wire wire(const Collective& collective) const;
  // From the end of its compute to its next repeat.
  double seconds_after(const Chain& chain) const {
    return chain.seconds_after(seconds(chain.collective), rates_.nic_slowdown(chain));
  }

 private:
  const RateModel& rates_;
  mutable std::uint64_t version_ = 0;
  mutable std::map<std::tuple<Operation, Algorithm, std::vector<int>>, Wire> for_one_flit_;
};

// Chooses as a collective library does: by what it expects of whole links, and not by their state.
class Tuner {
 public:
  Tuner(const nvswitch::Routes& whole_routes, const LinkRates& rates,
        const CollectiveSoftware& software);
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;

  // With its fastest protocol, and with its fastest algorithm if that is kAuto.
  Collective tuned(Collective collective) const;
  double seconds(const Collective& tuned) const { return timer_.seconds(tuned); }
  const RateModel& rates() const { return rates_; }
  int gpus() const { return routes_.topology().gpus(); }

 private:
  std::vector<Algorithm> choices_for(const Collective& collective) const;
  Overhead overhead_of(const Collective& collective, const Wire& wire, bool is_low_latency) const;

  nvswitch::Routes routes_;
  RateModel rates_;
  CollectiveTimer timer_;
  CollectiveSoftware software_;
};

}  // namespace faultline::workload
