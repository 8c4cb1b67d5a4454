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

}  // namespace faultline::link
