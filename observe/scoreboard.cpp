#include "observe/scoreboard.h"

#include <algorithm>

#include "core/ensure.h"

namespace faultline::observe {
namespace {

// More packets than any stack can hold. It bounds memory when nothing arrives at all.
constexpr std::size_t kMostExpected = 1 << 18;
constexpr std::size_t kMostSkipped = 1 << 12;

std::size_t row_of(const Flow& flow) {
  return std::size_t{flow.source} * kMaxChannels + flow.channel;
}

}  // namespace

Scoreboard::FlowState* Scoreboard::find(const Flow& flow) {
  const std::size_t row = row_of(flow);
  return row < flows_.size() && flow.destination < flows_[row].size()
             ? &flows_[row][flow.destination]
             : nullptr;
}

void Scoreboard::pop(FlowState& state) {
  packets_.pop(state.expected);
  --state.waiting;
}

void Scoreboard::abandon() {
  for (std::vector<FlowState>& row : flows_) {
    for (FlowState& state : row) {
      while (state.waiting > 0) pop(state);
    }
  }
}

void Scoreboard::sent(const Packet& packet, Instant at, Instant offered_at, std::uint32_t turn) {
  const Flow& flow = packet.id.flow;
  FlowState* state = find(flow);
  if (state == nullptr) {
    flows_.resize(std::max(flows_.size(), row_of(flow) + 1));
    flows_[row_of(flow)].resize(flow.destination + 1);
    state = &flows_[row_of(flow)].back();
  }
  ensure(packet.id.sequence == (state->sent & kPacketSequenceMask), "packets are numbered in turn");
  if (state->waiting == kMostExpected) skip_next(*state, at);
  Sent& entry = packets_.push(state->expected);
  entry.id = packet.id;
  entry.turn = turn;
  entry.payload = packet.payload;
  entry.at = at;
  entry.offered_at = offered_at;
  ++state->waiting;
  ++state->sent;
  ++counts_.sent;
}

void Scoreboard::delivered(const Packet& packet, std::uint16_t receiver, Instant at) {
  ++counts_.delivered;
  FlowState* state = packet.id.flow.destination == receiver ? find(packet.id.flow) : nullptr;
  if (state == nullptr || state->waiting == 0 || packets_.front(state->expected).id != packet.id)
      [[unlikely]] {
    deliver_unexpected(state, packet, at);
    return;
  }
  const Sent& sent = packets_.front(state->expected);
  if ((!sent.payload && !packet.payload) || same_payload(sent.packet(), packet)) {
    accept(sent, at);
  } else {
    report(counts_.corrupted, {EventKind::kCorrupted, packet.id, at});
  }
  pop(*state);
}

// The header may be the damaged part, so a packet is believed only when its payload agrees.
void Scoreboard::deliver_unexpected(FlowState* state, const Packet& packet, Instant at) {
  if (state != nullptr) {
    const std::uint64_t age = (state->sent - 1 - packet.id.sequence) & kPacketSequenceMask;
    auto& skipped = skipped_[packet.id.flow];
    const auto late = skipped.find(packet.id.sequence);
    if (age < state->waiting) {
      const std::size_t ahead = state->waiting - 1 - age;
      if (same_payload(packets_.at(state->expected, ahead).packet(), packet)) {
        for (std::size_t missed = 0; missed < ahead; ++missed) skip_next(*state, at);
        accept(packets_.front(state->expected), at);
        pop(*state);
        return;
      }
    } else if (late != skipped.end()) {
      if (same_payload(late->second.packet(), packet)) {
        --counts_.lost;
        accept(late->second, at);
        skipped.erase(late);
        report(counts_.reordered, {EventKind::kReordered, packet.id, at});
        return;
      }
    } else if (age < state->sent && !packet.payload) {
      report(counts_.duplicated, {EventKind::kDuplicated, packet.id, at});
      return;
    }
  }
  report(counts_.corrupted, {EventKind::kCorrupted, packet.id, at});
}

void Scoreboard::accept(const Sent& sent, Instant at) {
  ++counts_.intact;
  latency_.add(at - sent.at);
  response_.add(at - sent.offered_at);
  if (log_ != nullptr) log_->push_back({sent.id.flow.source, sent.turn, sent.at, at});
}

void Scoreboard::skip_next(FlowState& state, Instant at) {
  const Sent& missing = packets_.front(state.expected);
  auto& skipped = skipped_[missing.id.flow];
  if (skipped.size() == kMostSkipped) skipped.erase(skipped.begin());
  skipped[missing.id.sequence] = missing;
  report(counts_.lost, {EventKind::kLost, missing.id, at});
  pop(state);
}

void Scoreboard::audit(const std::set<PacketId>& still_held, Instant at) {
  for (std::vector<FlowState>& row : flows_) {
    for (FlowState& state : row) {
      while (state.waiting > 0) {
        if (still_held.contains(packets_.front(state.expected).id)) {
          pop(state);
        } else {
          skip_next(state, at);
        }
      }
    }
  }
}

std::vector<PacketId> Scoreboard::oldest_waiting() {
  std::vector<PacketId> packets;
  for (std::vector<FlowState>& row : flows_) {
    for (FlowState& state : row) {
      if (state.waiting > 0) packets.push_back(packets_.front(state.expected).id);
    }
  }
  std::ranges::sort(packets);
  return packets;
}

void Scoreboard::snapshot_counts(link::Snapshot& state) {
  state.counters(counts_.sent, counts_.delivered, counts_.intact);
  for (const std::uint64_t count :
       {counts_.lost, counts_.duplicated, counts_.reordered, counts_.corrupted})
    state.constant(count);
}

void Scoreboard::snapshot(link::Snapshot& state, const Flow& flow, std::uint64_t next_turn,
                          const std::function<Instant(std::uint64_t)>& due) {
  FlowState unused;
  FlowState* found = find(flow);
  state.constant(found != nullptr ? 1 : 0);
  FlowState& own = found != nullptr ? *found : unused;
  state.counters(own.sent);
  while (state.is_loading() && own.waiting > 0) pop(own);
  state(own.waiting);
  // To be saved, the queue goes round once.
  for (std::uint64_t left = own.waiting; left > 0; --left) {
    Sent entry{{flow, static_cast<std::uint32_t>((own.sent - left) & kPacketSequenceMask)}};
    if (!state.is_loading()) {
      entry = std::move(packets_.front(own.expected));
      packets_.pop(own.expected);
    }
    state.require(!entry.payload);
    state.instant(entry.at);
    state.wrapping(entry.turn, next_turn, UINT32_MAX);
    if (state.is_loading()) {
      const auto age = static_cast<std::uint32_t>(next_turn - entry.turn);
      entry.offered_at = std::min(due(next_turn - age), entry.at);
    }
    packets_.push(own.expected) = std::move(entry);
  }
}

void Scoreboard::report(std::uint64_t& count, const Violation& violation) {
  ++count;
  if (listener_) listener_(violation);
}

}  // namespace faultline::observe
