#pragma once

#include "switch/link_loads.h"

namespace faultline::nvswitch {

// Traffic that sends all that it can through a fabric that drops nothing.
struct Contention {
  std::span<const Stream> streams;  // Bundled.
  std::size_t owners;
  std::span<const double> capacities;  // These two are by LinkEnd::index().
  std::span<const double> pull;
  // A source's window, in the queues that lie before one full link. Data arrives in order, so a
  // source can be only so many times as fast as its slowest port.
  double window_in_queues;
};

struct FairShares {
  std::vector<double> rates;  // For each owner, as a multiple of its streams.
  // For each way: its load, over what it would be if traffic went by the routes' weights alone.
  std::vector<double> steering;
};

// All owners rise together. A link that is full holds back the links that feed it, and what an
// owner sends beyond that takes its other ways, until it has none left. One that uses a link that
// stands still gets nothing.
FairShares share_fairly(const Routes& routes, Spreader& spreader, const Contention& contention);
// The same for sources whose ports first take the flits that have waited for them, so that a full
// port is left to the destinations that have no other.
FairShares share_with_a_choice_of_ports(const Routes& routes, Spreader& spreader,
                                        Contention contention);

}  // namespace faultline::nvswitch
