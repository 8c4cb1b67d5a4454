#include "systemc_models/gpu.h"

#include <algorithm>
#include <utility>

#include "switch/group_engine.h"

namespace faultline::models {

using nvswitch::kReduceAddress;

Gpu::Gpu(const sc_core::sc_module_name& name, int gpu, const GpuContext& context,
         const workload::TrafficSink& sink)
    : sc_module(name), gpu_(static_cast<std::uint16_t>(gpu)), context_(context) {
  const std::vector<nvswitch::LinkEnd>& ends = context.routes.topology().ports(gpu);
  ports.init(ends.size());
  for (std::size_t at = 0; at < ends.size(); ++at)
    ports[at](ports_.emplace_back(*this, ends[at], sink));
  for (Port& port : ports_)
    port.transit.resize(context.routes.topology().forwards(gpu) ? kMaxChannels : 0);
}

void Gpu::set_discarding(int port, bool discards) {
  ports_[port].discards = discards;
  if (discards) ports_[port].drop_transit();
}

void Gpu::lose_everything() { std::ranges::for_each(ports_, &Port::drop_transit); }

// To the port that is least behind for its rate. With no route, its source will send it again.
void Gpu::forward(const Packet& packet) {
  const auto hops = context_.routes.hops(gpu_, packet.id.flow.destination);
  const nvswitch::Hop* best = nullptr;
  const auto wait = [&](const nvswitch::Hop& hop) {
    return static_cast<double>(ports_[hop.port].backlog + 1) / hop.weight;
  };
  ++turn_;
  for (std::size_t step = 0; step < hops.size(); ++step) {
    const nvswitch::Hop& hop = hops[(turn_ + step) % hops.size()];
    if (best == nullptr || wait(hop) < wait(*best)) best = &hop;
  }
  if (best == nullptr || ports_[best->port].discards) return;
  ports_[best->port].transit[packet.id.flow.channel].push() = packet;
  ++ports_[best->port].backlog;
  ++in_transit_;
}

void Gpu::Port::drop_transit() {
  for (Ring<Packet>& queue : transit) queue.clear();
  owner_.in_transit_ -= std::exchange(backlog, 0);
}

bool Gpu::Port::take_transit(ChannelMask open, Packet& packet) {
  ChannelMask ready = 0;
  for (int channel = 0; channel < kMaxChannels; ++channel)
    ready |= (transit[channel].empty() ? 0U : 1U) << channel;
  if ((ready & open) == 0) return false;
  Ring<Packet>& queue = transit[channels_.next(ready & open)];
  packet = std::move(queue.front());
  queue.pop();
  --backlog;
  --owner_.in_transit_;
  return true;
}

bool Gpu::Port::take(ChannelMask open, Instant now, Packet& packet) {
  if (backlog > 0 && take_transit(open, packet)) return true;
  nvswitch::TransportSenders& transport = context_.senders;
  if (transport.resend(gpu_, end_, open, context_.routes, packet)) return true;
  if (!transport.has_room(gpu_) || !context_.workload.take(gpu_, end_, open, now, packet))
    return false;
  if (packet.id.flow.destination < kReduceAddress) {
    transport.send(packet);
    context_.scoreboard.sent(packet, now, context_.workload.last_offered_at(now));
  }
  return true;
}

bool Gpu::Port::offer(const Packet& packet, Instant now) {
  if (const int to = packet.id.flow.destination;
      to != gpu_ && !transit.empty() && to < context_.routes.topology().gpus()) {
    owner_.forward(packet);
    return true;
  }
  if (!sink_.try_consume(now)) return false;
  if (packet.id.flow.source >= kReduceAddress || packet.id.flow.destination >= kReduceAddress) {
    context_.workload.deliver(gpu_, packet);
    return true;
  }
  const bool was_sent = context_.receivers.receive(packet, gpu_, [&](const Packet& next) {
    context_.scoreboard.delivered(next, gpu_, now);
    context_.workload.deliver(gpu_, next);
  });
  if (!was_sent) context_.scoreboard.delivered(packet, gpu_, now);
  return true;
}

}  // namespace faultline::models
