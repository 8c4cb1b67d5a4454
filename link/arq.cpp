#include "link/arq.h"

namespace faultline::link {

Arq::Arq(const ArqContext& context)
    : config_(context.config),
      space_(config_.space()),
      credits_(context.credits),
      buffers_(context.buffers),
      report_(context.report),
      sent_(config_, context.make_buffer(config_.buffer_flits), report_) {
  report_.counters.own.resize(config_.kind->counters.size());
  if (config_.implies_numbers || config_.has_control_flits)
    carrier_ = std::make_unique<FeedbackCarrier>(config_);
}

// If a corrupt header has put the two ends at odds, the receiver's number is no ACK that the sender
// could take. Both can see that, and the sender's view then wins.
void Arq::resume(const Window& peer, Instant now) {
  sent_.on_ack(space_.wrap(peer.expected), now);
  const FlitNumber arrived = space_.distance(peer.oldest, space_.wrap(expected_));
  expected_ = peer.oldest + (arrived <= peer.outstanding() ? arrived : 0);
  if (carrier_) carrier_->restart();
  restart(now);
  sent_.restart(now);
}

void Arq::exchange(StateExchange& state) {
  frame_start_ = kNever;
  sent_.exchange(state);
  state.received(expected_);
  buffers_.exchange(state);
  if (state.is_loading()) credits_.restart_totals({}, std::array{0});
  if (carrier_) carrier_->exchange(state);
  exchange_own(state);
}

void Arq::snapshot(Snapshot& state) {
  frame_start_ = kNever;
  sent_.snapshot(state);
  state.number(expected_, state.received());
  if (carrier_) carrier_->snapshot(state);
  snapshot_own(state);
}

void Arq::snapshot_sent(Slot& slot, Snapshot& state) const {
  LinkHeader& header = slot.flit.link;
  state.require(!header.has_nak && !header.is_replay && !header.is_init && !header.is_echo);
  state(header.kind);
  state.flags(header.has_ack, header.has_credit, header.pass, header.is_implied,
              header.follows_payload, header.has_total);
  if (header.has_ack) state.sequence(header.ack, state.received());
  if (header.has_credit) {
    state(header.credit_channel);
    state.credit_limit(header.credit_limit, header.credit_channel);
  }
  if (header.kind == FlitKind::kControl) return;
  state.number(slot.number, state.sent());
  if (state.is_loading()) header.sequence = sequence_of(slot);
  state.require(header.sequence == sequence_of(slot));

  PacketId& id = slot.flit.packet.id;
  if (header.kind == FlitKind::kData) {
    state.packet(slot.flit.packet, state.sent());
  } else if (header.has_total || !config_.kind->is_published) {
    state(id.flow.channel);
    state.wrapping(id.sequence, state.sent().credits[id.flow.channel], UINT16_MAX);
  }
}

}  // namespace faultline::link
