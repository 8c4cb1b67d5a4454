#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/packet.h"
#include "core/ring.h"
#include "switch/routes.h"

namespace faultline::nvswitch {

// Numbers the flows between all pairs of GPUs.
class FlowIndex {
 public:
  FlowIndex(int gpus, int channels) : gpus_(gpus), channels_(channels) {}

  std::size_t size() const { return gpus_ * gpus_ * channels_; }
  bool has(const Flow& flow) const {
    return flow.source < gpus_ && flow.destination < gpus_ && flow.channel < channels_;
  }
  std::size_t of(const Flow& flow) const {
    return (flow.source * gpus_ + flow.destination) * channels_ + flow.channel;
  }
  Flow at(std::size_t index) const;

 private:
  std::size_t gpus_;
  std::size_t channels_;
};

// An end-to-end ACK: all of the flow's packets before this one have arrived.
using FlowAck = PacketId;

// The sending half of the end-to-end layer, for all GPUs. A source keeps each packet until an ACK
// for it has come back, and knows nothing else of the destination.
class TransportSenders {
 public:
  // `window` bounds the packets that one source keeps.
  TransportSenders(int gpus, int channels, std::size_t window);

  // Enough for several round trips over all of a GPU's links, with room for queues.
  static std::size_t window_for(const Topology& topology, std::int64_t round_trip_flits);

  bool has_room(int source) const { return sources_[source].kept < window_; }
  // Numbers the packet within its flow.
  void send(Packet& packet) {
    Window& window = windows_[flows_.of(packet.id.flow)];
    packet.id.sequence = window.end();
    if (packet.payload) keep_payload(window, packet);
    ++window.size;
    ++sources_[packet.id.flow.source].kept;
  }
  void on_ack(const FlowAck& ack);

  // Gives a packet to send again that can leave by this port, if there is one.
  bool resend(int source, LinkEnd port, ChannelMask open, const Routes& routes, Packet& packet) {
    return !sources_[source].resends.empty() && next_resend(source, port, open, routes, packet);
  }

  bool has_resends() const {
    return std::ranges::any_of(sources_, [](const Source& one) { return !one.resends.empty(); });
  }

  // After the routes have changed. The flows that may have lost flits send again all that has no
  // ACK.
  void reroute(const Routes& routes, const std::function<bool(const Flow&)>& may_have_lost);
  // Gives up on all that is under way from these GPUs. Returns where each of those flows goes on.
  std::vector<PacketId> abort(const std::vector<bool>& gpus);

  std::uint64_t packets_resent() const { return resent_; }
  std::set<PacketId> packets_kept() const;

 private:
  using Payload = decltype(Packet::payload);

  // Small, since there is one for each pair of GPUs.
  struct Window {
    std::uint32_t end() const { return (first + size) & kPacketSequenceMask; }

    std::uint32_t first = 0;
    std::uint32_t size : 30 = 0;
    bool is_cut_off : 1 = false;  // It then waits outside the source's window.
    bool has_payloads : 1 = false;
  };

  struct Resend {
    Flow flow;
    std::uint32_t next;
    std::uint32_t end;
  };

  struct Source {
    std::size_t kept = 0;
    std::vector<Resend> resends;
  };

  void keep_payload(Window& window, const Packet& packet);
  bool next_resend(int source, LinkEnd port, ChannelMask open, const Routes& routes,
                   Packet& packet);

  FlowIndex flows_;
  std::size_t window_;
  std::vector<Source> sources_;
  std::vector<Window> windows_;
  std::unordered_map<std::size_t, Ring<Payload>> payloads_;  // Of a window's first so many.
  std::uint64_t resent_ = 0;
};

// The receiving half. A destination puts back in order what the planes have shuffled, and drops
// repeats.
class TransportReceivers {
 public:
  TransportReceivers(int gpus, int channels, std::size_t window);

  // Calls deliver(packet) for all that are now in order. False means that no source can have sent
  // this packet here.
  template <typename Deliver>
  bool receive(const Packet& packet, int gpu, Deliver deliver) {
    const Flow& flow = packet.id.flow;
    if (!flows_.has(flow) || flow.destination != gpu) return false;
    const std::size_t index = flows_.of(flow);
    Reassembly& state = states_[index];
    const std::uint32_t ahead = (packet.id.sequence - state.expected) & kPacketSequenceMask;
    if (ahead >= window_ && ahead <= kPacketSequenceMask / 2) return false;
    // A repeat draws an ACK too, since the last may have been lost.
    if (!state.owes_ack) owed_.push_back(flow);
    state.owes_ack = true;
    if (ahead >= window_) return true;
    if (ahead == 0 && !state.holds_early) [[likely]] {
      state.advance();
      deliver(packet);
      return true;
    }
    Ring<Early>& early = hold(index, ahead, packet);
    while (!early.empty() && early.front().has_arrived) {
      const Packet next{{flow, state.expected}, std::move(early.front().payload)};
      early.pop();
      state.holds_early = !early.empty();
      state.advance();
      deliver(next);
    }
    return true;
  }

  // Calls send(ack) for each flow that has had a packet since its last ACK.
  template <typename Send>
  void send_acks(Send send) {
    for (const Flow& flow : owed_) {
      Reassembly& state = states_[flows_.of(flow)];
      state.owes_ack = false;
      send(FlowAck{flow, state.expected});
    }
    owed_.clear();
  }

  bool owes_acks() const { return !owed_.empty(); }

  // The software at both ends has set the flow up anew.
  void restart(const PacketId& next);

 private:
  struct Early {
    decltype(Packet::payload) payload;
    bool has_arrived = false;
  };

  // Small, since there is one for each pair of GPUs.
  struct Reassembly {
    void advance() { expected = (expected + 1) & kPacketSequenceMask; }

    std::uint32_t expected : 30 = 0;
    bool holds_early : 1 = false;
    bool owes_ack : 1 = false;
  };

  Ring<Early>& hold(std::size_t flow, std::uint32_t ahead, const Packet& packet);

  FlowIndex flows_;
  std::size_t window_;
  std::vector<Reassembly> states_;
  std::vector<std::unique_ptr<Ring<Early>>> early_;  // By flow, from its expected packet on.
  std::vector<Flow> owed_;
};

}  // namespace faultline::nvswitch
