#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "core/ensure.h"
#include "core/event.h"
#include "core/packet.h"
#include "core/queue_pool.h"
#include "link/snapshot.h"
#include "observe/latency_histogram.h"

namespace faultline::observe {

struct TrafficCounts {
  std::uint64_t sent = 0;
  std::uint64_t delivered = 0;  // Everything handed to the workload, sound or not.
  std::uint64_t intact = 0;     // Right data, for the first time.
  std::uint64_t lost = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t reordered = 0;
  std::uint64_t corrupted = 0;
};

struct Violation {
  EventKind kind;  // kLost, kDuplicated, kReordered or kCorrupted.
  PacketId packet;
  Instant at;
};

// Compares what the workload got with what it sent. It sits outside the stack, and sees only the
// two ends.
class Scoreboard {
 public:
  using Listener = std::function<void(const Violation&)>;

  explicit Scoreboard(Listener listener = {}) : listener_(std::move(listener)) {}

  // Each flow's packets must be numbered from 0.
  void sent(const Packet& packet, Instant at) { sent(packet, at, at); }
  // `turn` is its place among all of its source's packets, and matters only to skipping.
  void sent(const Packet& packet, Instant at, Instant offered_at, std::uint32_t turn = 0);
  void delivered(const Packet& packet, std::uint16_t receiver, Instant at);

  // The workload no longer wants what is under way from these GPUs.
  void abandon(const std::vector<bool>& sources);
  void abandon_all();

  // At the end of a run: whatever is undelivered and no longer inside the stack is lost.
  void audit(const std::set<PacketId>& still_held, Instant at);

  // Of each flow, in order: the next packet that is due, if one is under way.
  std::vector<PacketId> oldest_waiting();

  const TrafficCounts& counts() const { return counts_; }
  // The histograms are most of its memory.
  void keep_no_times() { keeps_times_ = false; }
  const LatencyHistogram& latency() const { return latency_; }
  // From when the workload offered each packet.
  const LatencyHistogram& response() const { return response_; }

  // For skipping.
  struct Delivery {
    int source;
    std::uint32_t turn;
    Instant sent_at;
    Instant at;
  };
  // Of the sound ones, until it is given null.
  void log_to(std::vector<Delivery>* log) { log_ = log; }
  LatencyHistogram& latency() { return latency_; }
  LatencyHistogram& response() { return response_; }
  void snapshot_counts(link::Snapshot& state);
  // `due` gives the time of the source's packet with that turn.
  void snapshot(link::Snapshot& state, const Flow& flow, std::uint64_t next_turn,
                const std::function<Instant(std::uint64_t)>& due);

 private:
  struct Sent {
    Packet packet() const { return {id, payload}; }

    PacketId id;
    std::uint32_t turn;
    decltype(Packet::payload) payload;
    Instant at;
    Instant offered_at;
  };

  struct FlowState {
    QueuePool<Sent>::Queue expected;
    std::uint64_t sent = 0;
    std::uint64_t waiting = 0;  // The length of `expected`.
  };

  // More packets than any stack can hold. It bounds memory when nothing arrives at all.
  static constexpr std::size_t kMostExpected = 1 << 18;

  FlowState* find(const Flow& flow) {
    std::vector<std::vector<FlowState>>& rows = flows_[flow.channel];
    return flow.source < rows.size() && flow.destination < rows[flow.source].size()
               ? &rows[flow.source][flow.destination]
               : nullptr;
  }
  FlowState& add(const Flow& flow);
  template <typename Visit>
  void for_each_flow(Visit visit);
  void compare(FlowState& state, const Packet& packet, Instant at);
  void deliver_unexpected(FlowState* state, const Packet& packet, Instant at);
  void accept(const Sent& sent, Instant at);
  void pop(FlowState& state) {
    packets_.pop(state.expected);
    --state.waiting;
  }
  void skip_next(FlowState& state, Instant at);
  void report(std::uint64_t& count, const Violation& violation);

  Listener listener_;
  // By channel, source and destination.
  std::array<std::vector<std::vector<FlowState>>, kMaxChannels> flows_;
  QueuePool<Sent> packets_;
  // Counted as lost, and remembered for a while in case they were only overtaken.
  std::map<Flow, std::map<std::uint32_t, Sent>> skipped_;
  TrafficCounts counts_;
  bool keeps_times_ = true;
  LatencyHistogram latency_;
  LatencyHistogram response_;
  std::vector<Delivery>* log_ = nullptr;
};

// These three are on the path of every flit.

inline void Scoreboard::sent(const Packet& packet, Instant at, Instant offered_at,
                             std::uint32_t turn) {
  FlowState* found = find(packet.id.flow);
  FlowState& state = found != nullptr ? *found : add(packet.id.flow);
  ensure(packet.id.sequence == (state.sent & kPacketSequenceMask), "packets are numbered in turn");
  if (state.waiting == kMostExpected) skip_next(state, at);
  Sent& entry = packets_.push(state.expected);
  entry.id = packet.id;
  entry.turn = turn;
  if (entry.payload || packet.payload) entry.payload = packet.payload;
  entry.at = at;
  entry.offered_at = offered_at;
  ++state.waiting;
  ++state.sent;
  ++counts_.sent;
}

inline void Scoreboard::accept(const Sent& sent, Instant at) {
  ++counts_.intact;
  if (keeps_times_) {
    latency_.add(at - sent.at);
    response_.add(at - sent.offered_at);
  }
  if (log_ != nullptr) log_->push_back({sent.id.flow.source, sent.turn, sent.at, at});
}

inline void Scoreboard::delivered(const Packet& packet, std::uint16_t receiver, Instant at) {
  ++counts_.delivered;
  FlowState* state = packet.id.flow.destination == receiver ? find(packet.id.flow) : nullptr;
  if (state == nullptr || state->waiting == 0 ||
      packets_.front(state->expected).id.sequence != packet.id.sequence) [[unlikely]] {
    deliver_unexpected(state, packet, at);
    return;
  }
  if (const Sent& sent = packets_.front(state->expected); sent.payload || packet.payload) {
    compare(*state, packet, at);
  } else {
    accept(sent, at);
  }
  pop(*state);
}

}  // namespace faultline::observe
