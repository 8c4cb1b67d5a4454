#include "switch/transport.h"

#include <algorithm>

namespace faultline::nvswitch {

Flow FlowIndex::at(std::size_t index) const {
  const std::size_t pair = index / channels_;
  return {static_cast<std::uint16_t>(pair / gpus_), static_cast<std::uint16_t>(pair % gpus_),
          static_cast<std::uint8_t>(index % channels_)};
}

TransportSenders::TransportSenders(int gpus, int channels, std::size_t window)
    : flows_(gpus, channels), window_(window), sources_(gpus), windows_(flows_.size()) {}

std::size_t TransportSenders::window_for(const Topology& topology, std::int64_t round_trip_flits) {
  std::size_t window = 4096;
  for (int gpu = 0; gpu < topology.gpus(); ++gpu)
    window = std::max<std::size_t>(window, 8 * topology.ports(gpu).size() * round_trip_flits);
  return std::min<std::size_t>(window, 1 << 17);
}

void TransportSenders::keep_payload(Window& window, const Packet& packet) {
  Ring<Payload>& payloads = payloads_[flows_.of(packet.id.flow)];
  while (payloads.size() < window.size) payloads.push() = nullptr;
  payloads.push() = packet.payload;
  window.has_payloads = true;
}

void TransportSenders::on_ack(const FlowAck& ack) {
  Window& window = windows_[flows_.of(ack.flow)];
  const std::uint32_t count = (ack.sequence - window.first) & kPacketSequenceMask;
  if (count > window.size) return;  // A later one has overtaken it.
  if (window.has_payloads) {
    Ring<Payload>& payloads = payloads_[flows_.of(ack.flow)];
    for (std::uint32_t freed = 0; freed < count && !payloads.empty(); ++freed, payloads.pop())
      payloads.front().reset();
    window.has_payloads = !payloads.empty();
  }
  window.first = ack.sequence;
  window.size -= count;
  sources_[ack.flow.source].kept -= window.is_cut_off ? 0 : count;
}

bool TransportSenders::next_resend(int source, LinkEnd port, ChannelMask open, const Routes& routes,
                                   Packet& packet) {
  std::vector<Resend>& resends = sources_[source].resends;
  for (std::size_t at = resends.size(); at-- > 0;) {
    auto& [flow, next, end] = resends[at];
    if (routes.share(port, flow.destination) == 0 || (open >> flow.channel & 1) == 0) continue;
    const Window& window = windows_[flows_.of(flow)];
    while (next != end) {
      const std::uint32_t sequence = next;
      next = (next + 1) & kPacketSequenceMask;
      const std::uint32_t offset = (sequence - window.first) & kPacketSequenceMask;
      if (offset >= window.size) continue;
      packet = {{flow, sequence}};
      if (window.has_payloads) {
        const Ring<Payload>& payloads = payloads_[flows_.of(flow)];
        if (offset < payloads.size()) packet.payload = payloads[offset];
      }
      ++resent_;
      return true;
    }
    resends.erase(resends.begin() + static_cast<std::ptrdiff_t>(at));
  }
  return false;
}

void TransportSenders::reroute(const Routes& routes,
                               const std::function<bool(const Flow&)>& may_have_lost) {
  for (Source& source : sources_) {
    source.kept = 0;
    std::erase_if(source.resends, [&](const Resend& one) { return may_have_lost(one.flow); });
  }
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    Window& window = windows_[at];
    const Flow flow = flows_.at(at);
    const bool was_cut_off = window.is_cut_off;
    window.is_cut_off = !routes.reaches(flow.source, flow.destination);
    if (window.is_cut_off || window.size == 0) continue;
    Source& source = sources_[flow.source];
    source.kept += window.size;
    if (was_cut_off || may_have_lost(flow))
      source.resends.push_back({flow, window.first, window.end()});
  }
}

std::vector<PacketId> TransportSenders::abort(const std::vector<bool>& gpus) {
  for (std::size_t gpu = 0; gpu < sources_.size(); ++gpu) {
    if (gpus[gpu]) sources_[gpu] = {};
  }
  std::erase_if(payloads_, [&](const auto& entry) { return gpus[flows_.at(entry.first).source]; });
  std::vector<PacketId> next;
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    if (!gpus[flows_.at(at).source]) continue;
    Window& window = windows_[at];
    if (window.size > 0) next.push_back({flows_.at(at), window.end()});
    window = {.first = window.end(), .is_cut_off = window.is_cut_off};
  }
  return next;
}

std::set<PacketId> TransportSenders::packets_kept() const {
  std::set<PacketId> packets;
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    for (std::uint32_t offset = 0; offset < windows_[at].size; ++offset)
      packets.insert(packets.end(),
                     {flows_.at(at), (windows_[at].first + offset) & kPacketSequenceMask});
  }
  return packets;
}

TransportReceivers::TransportReceivers(int gpus, int channels, std::size_t window)
    : flows_(gpus, channels), window_(window), states_(flows_.size()), early_(flows_.size()) {}

Ring<TransportReceivers::Early>& TransportReceivers::hold(std::size_t flow, std::uint32_t ahead,
                                                          const Packet& packet) {
  if (!early_[flow]) early_[flow] = std::make_unique<Ring<Early>>();
  Ring<Early>& early = *early_[flow];
  while (early.size() <= ahead) early.push() = {};
  if (Early& entry = early[ahead]; !entry.has_arrived) entry = {packet.payload, true};
  states_[flow].holds_early = true;
  return early;
}

void TransportReceivers::restart(const PacketId& next) {
  Reassembly& state = states_[flows_.of(next.flow)];
  state = {.expected = next.sequence, .owes_ack = state.owes_ack};
  if (const auto& early = early_[flows_.of(next.flow)]) *early = {};
}

}  // namespace faultline::nvswitch
