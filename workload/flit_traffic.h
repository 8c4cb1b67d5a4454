#pragma once

#include <vector>

#include "core/random.h"
#include "switch/port_quotas.h"
#include "workload/flit_workload.h"
#include "workload/index_set.h"
#include "workload/mailbox.h"
#include "workload/traffic.h"

namespace faultline::workload {

// A traffic pattern over a fabric. A GPU draws the destination of each packet, and its ports take
// the flits that they have a route for.
class FlitTraffic final : public FlitWorkload {
 public:
  FlitTraffic(const TrafficConfig& config, const nvswitch::Routes& routes, double slot_ps,
              std::uint64_t seed, Mailbox* mailbox);

  bool take(int gpu, nvswitch::LinkEnd port, ChannelMask open, Instant now,
            Packet& packet) override;
  Instant last_offered_at(Instant /*now*/) const override { return last_offered_at_; }
  void deliver(int gpu, const Packet& packet) override {
    if (mailbox_ != nullptr) mailbox_->deliver(gpu, packet);
  }
  void routes_changed() override;
  bool is_idle() const override;

 private:
  struct Source {
    std::vector<int> destinations;
    RandomStream random;
    double links;
    double spacing_ps;
    std::vector<std::uint16_t> reachable;
    // Drawn, and waiting for a port that goes their way. These go by the place in `reachable`.
    std::vector<int> waiting;
    IndexSet has_waiting;
    int all_waiting = 0;
    std::size_t turn = 0;
    int packet_place = 0;
    int packet_left = 0;
    ChannelRotation channels;
    std::uint64_t sent = 0;
    Instant paced_at = kNever;
    float pace = 1;
  };

  // What the routes say of the places in its GPU's `reachable`. Their own table outgrows the cache.
  struct Port {
    Dither dither;
    IndexSet takes_some;
    IndexSet takes_all;
  };

  float pace(Source& source, Instant now) const;
  int pick(Source& source, nvswitch::LinkEnd port, float dither);

  TrafficConfig config_;
  const nvswitch::Routes& routes_;
  nvswitch::PortQuotas quotas_{routes_};
  double slot_ps_;
  Mailbox* mailbox_;  // May be null. Its flits go first.
  std::vector<Source> sources_;
  std::vector<Port> ports_;
  Instant last_offered_at_;
};

}  // namespace faultline::workload
