#pragma once

#include <deque>

#include "faultline/modules.h"
#include "switch/crossbar.h"
#include "switch/group_engine.h"
#include "switch/routes.h"
#include "systemc_models/link_setup.h"

namespace faultline::models {

// A switch within a fabric, whose manager keeps the routes and the groups.
struct SwitchSetup {
  const LinkSetup& link;
  int node;
  const nvswitch::Routes& routes;
  const nvswitch::GroupTable& groups;
  int trunk_frame_flits = 0;
};

}  // namespace faultline::models

namespace faultline::modules {

// A crossbar with an engine for reduction and multicast. A full buffer refuses a flit, which then
// stays in the link's receive buffer and holds back its credit.
class Crossbar::State {
 public:
  // The tables of a switch that stands alone, with a GPU on each port.
  struct Star {
    explicit Star(int gpus)
        : topology(nvswitch::Topology::switched(gpus, std::array{1})), routes(topology) {}

    nvswitch::Topology topology;
    nvswitch::Routes routes;
    nvswitch::GroupTable groups;
  };

  explicit State(const models::SwitchSetup& setup, std::unique_ptr<Star> star = nullptr);

  // Once a frame, after its links.
  void clock();
  // While this is on, what is meant for the port is thrown away.
  void set_discarding(int port, bool discards);
  void drop_partial_sums(const std::vector<bool>& gpus) { reducer_.drop_sums_of(gpus); }
  void lose_everything();
  bool is_empty() const;
  int backlog(int port) const { return crossbar_.backlog(port); }
  // Moves its clock on.
  void count_frames(LaneBit frames);

 private:
  friend Crossbar;

  class Port final : public PacketInterface {
   public:
    Port(State& owner, int index) : owner_(owner), index_(index) {}

    bool take(ChannelMask open, Instant now, Packet& packet) override;
    bool offer(const Packet& packet, Instant now) override;

    // The engine's results wait at their outputs, and go first.
    Ring<Packet> results;
    bool discards = false;

   private:
    State& owner_;
    int index_;
  };

  // A crossbar that is faster than its links gains by it only with room to run ahead.
  int output_flits() const { return (config_.speedup > 1 ? 8 : 2) * most_flits_at_once_; }
  // The port that is least behind for its rate, or -1 when there is no route.
  int route(int gpu) const;
  int least_behind(std::span<const nvswitch::Hop> hops) const;
  int better_of_two(std::span<const nvswitch::Hop> hops) const;
  bool has_room_for_result(int gpu) const;
  void send_result(int gpu, const Packet& packet);
  bool offer_to_engine(const Packet& packet);

  std::unique_ptr<Star> star_;
  int node_;
  nvswitch::SwitchConfig config_;
  int channels_;
  int flits_per_frame_;
  int most_flits_at_once_;  // That a link takes.
  const nvswitch::Routes& routes_;
  const nvswitch::GroupTable& groups_;
  nvswitch::Crossbar crossbar_;
  nvswitch::Reducer reducer_;
  std::deque<Port> ports_;
  std::size_t turn_ = 0;

  BitRate lane_rate_;
  LaneBit frame_bits_;
  LaneBit frames_ = 0;
  Instant due_ = kStart;
  std::uint64_t flits_taken_in_ = 0;
};

}  // namespace faultline::modules
