#include "systemc_models/endpoint.h"

namespace faultline::models {

Endpoint::Endpoint(const sc_core::sc_module_name& name, int gpu,
                   const workload::TrafficSource& source, const workload::TrafficSink& sink,
                   observe::Scoreboard& scoreboard, workload::Mailbox* mailbox)
    : sc_module(name),
      gpu_(static_cast<std::uint16_t>(gpu)),
      source_(source),
      sink_(sink),
      scoreboard_(scoreboard),
      mailbox_(mailbox) {}

bool Endpoint::take(ChannelMask open, Instant now, Packet& packet) {
  if (mailbox_ != nullptr && (open & 1) != 0 && mailbox_->destination(gpu_)) {
    mailbox_->take(gpu_, packet);
    source_.number(packet);
    scoreboard_.sent(packet, now);
    return true;
  }
  if (answers_ != nullptr) source_.narrow_to_same_answer(now, *answers_);
  const auto turn = static_cast<std::uint32_t>(source_.sent());
  if (!source_.take(open, now, packet)) return false;
  scoreboard_.sent(packet, now, source_.last_offered_at(now), turn);
  return true;
}

bool Endpoint::offer(const Packet& packet, Instant now) {
  if (!sink_.try_consume(now)) return false;
  scoreboard_.delivered(packet, gpu_, now);
  if (mailbox_ != nullptr) mailbox_->deliver(gpu_, packet);
  return true;
}

void Endpoint::snapshot(link::Snapshot& state, std::uint64_t sent, int channels) {
  if (mailbox_ != nullptr) {
    state.require(mailbox_->flits_queued() == 0);
    state.constant(mailbox_->flits_taken());
  }
  source_.snapshot(state, sent);
  sink_.snapshot(state);
  for (int channel = 0; channel < channels; ++channel) {
    scoreboard_.snapshot(state, source_.flow(channel), sent,
                         [&](std::uint64_t turn) { return source_.clock().due(turn); });
  }
}

}  // namespace faultline::models
