#pragma once

#include <deque>

#include "faultline/modules.h"
#include "observe/scoreboard.h"
#include "switch/transport.h"
#include "workload/flit_workload.h"
#include "workload/traffic.h"

namespace faultline::models {

// What the GPUs of one fabric share.
struct GpuContext {
  const nvswitch::Routes& routes;
  nvswitch::TransportSenders& senders;
  nvswitch::TransportReceivers& receivers;
  workload::FlitWorkload& workload;
  observe::Scoreboard& scoreboard;
};

// A GPU on a fabric. Each port pulls what it has a route for, so traffic spreads over the links by
// their rates. The scoreboard sees what passes between the workload and the transport.
//
// What it forwards waits in its memory, and goes before its own traffic. Only the sources' windows
// bound that, so it never refuses a flit, and no circle of GPUs can deadlock.
class Gpu final : public sc_core::sc_module {
 public:
  sc_core::sc_vector<sc_core::sc_export<modules::PacketInterface>> ports{"ports"};

  // Each port has a copy of the sink.
  Gpu(const sc_core::sc_module_name& name, int gpu, const GpuContext& context,
      const workload::TrafficSink& sink);

  // These are of what it forwards. While a port discards, what is meant for it is thrown away.
  void set_discarding(int port, bool discards);
  void lose_everything();
  bool is_empty() const { return in_transit_ == 0; }

 private:
  class Port final : public modules::PacketInterface {
   public:
    Port(Gpu& owner, nvswitch::LinkEnd end, const workload::TrafficSink& sink)
        : owner_(owner), gpu_(owner.gpu_), context_(owner.context_), end_(end), sink_(sink) {}

    bool take(ChannelMask open, Instant now, Packet& packet) override;
    bool offer(const Packet& packet, Instant now) override;
    void drop_transit();

    std::vector<Ring<Packet>> transit;  // By channel. Empty unless it forwards.
    std::size_t backlog = 0;
    bool discards = false;

   private:
    bool take_transit(ChannelMask open, Packet& packet);

    Gpu& owner_;
    ChannelRotation channels_;
    std::uint16_t gpu_;
    const GpuContext& context_;
    nvswitch::LinkEnd end_;
    workload::TrafficSink sink_;
  };

  void forward(const Packet& packet);

  std::uint16_t gpu_;
  std::size_t in_transit_ = 0;
  std::size_t turn_ = 0;
  GpuContext context_;
  std::deque<Port> ports_;
};

}  // namespace faultline::models
