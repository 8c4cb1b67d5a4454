#pragma once

#include <map>

#include "core/time.h"
#include "switch/transport.h"

namespace faultline::nvswitch {

// Carries end-to-end ACKs back to their sources, link by link along the routes. They are taken to
// ride in spare bits, so they take time and no slots. A link that is out of service keeps them, as
// its replay buffer would.
class AckPaths {
 public:
  AckPaths(const Routes& routes, Duration hop_time);

  void send(const FlowAck& ack, Instant now) { forward(ack, ack.flow.destination, now); }
  // Hands the ACKs that have arrived by now to their senders.
  void advance(Instant now, TransportSenders& senders);

  bool is_empty() const { return under_way_.empty(); }

  void set_link_up(int link, bool is_up, Instant now);
  // Throws away those that wait for it.
  void give_up_on(int link) { waiting_[link].clear(); }

 private:
  struct Crossing {
    FlowAck ack;
    int link;
    int to;  // The node.
    Instant arrives;
  };

  void forward(FlowAck ack, int node, Instant now) {
    const std::span<const Hop> hops = routes_.hops(node, ack.flow.source);
    if (hops.empty()) return;
    const Hop& hop = hops.size() == 1 ? hops.front() : choose(hops);
    under_way_.push() = {ack, hop.via.link, hop.peer, now + hop_time_};
  }
  const Hop& choose(std::span<const Hop> hops);

  const Routes& routes_;
  Duration hop_time_;
  Ring<Crossing> under_way_;
  std::vector<char> is_up_;
  std::vector<std::map<Flow, Crossing>> waiting_;  // The latest of each flow.
  std::size_t turn_ = 0;
};

}  // namespace faultline::nvswitch
