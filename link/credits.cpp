#include "link/credits.h"

#include <algorithm>

namespace faultline::link {

CreditAccount::CreditAccount(const LinkConfig& config)
    : capacity_(config.credit_flits),
      mask_((1 << config.credit_bits) - 1),
      all_(first_channels(config.virtual_channels)),
      open_(all_) {
  limit_.fill(static_cast<std::uint16_t>(capacity_));
}

void CreditAccount::restart_totals(std::span<const Packet> unacknowledged,
                                   std::span<const int> fill) {
  sent_ = {};
  for (const Packet& packet : unacknowledged) ++sent_[packet.id.flow.channel];
  for (int channel = 0; channel < std::ssize(fill); ++channel)
    set_limit(channel, static_cast<std::uint16_t>(capacity_ - fill[channel]));
}

void CreditAccount::snapshot(Snapshot& state) {
  for (int channel = 0; channel < channels(); ++channel) {
    for (std::uint16_t* total : {&sent_[channel], &limit_[channel]})
      state.wrapping(*total, state.sent().credits[channel], UINT16_MAX);
  }
  state(open_);
  announced_.fields(state);
}

ReceiveBuffers::ReceiveBuffers(const LinkConfig& config, PortReport& report)
    : capacity_(config.credit_flits),
      mask_(static_cast<std::uint16_t>((1 << config.credit_bits) - 1)),
      all_(first_channels(config.virtual_channels)),
      refresh_(config.credit_refresh),
      report_(report),
      queues_(config.virtual_channels),
      next_refresh_(later(kStart, refresh_)) {}

void ReceiveBuffers::push(const Packet& packet) {
  const std::size_t channel = packet.id.flow.channel;
  ++received_[channel];
  PortCounters& counters = report_.counters;
  if (channel >= queues_.size() || queues_[channel].size() == capacity_) [[unlikely]] {
    ++counters.flits_refused;
    return;
  }
  queues_[channel].push() = packet;
  occupied_ |= 1U << channel;
  ++counters.flits_accepted;
  counters.peak_receive_flits =
      std::max<std::uint64_t>(counters.peak_receive_flits, queues_[channel].size());
}

std::vector<Packet> ReceiveBuffers::contents() const {
  std::vector<Packet> packets;
  for (const Ring<Packet>& queue : queues_) {
    for (std::size_t at = 0; at < queue.size(); ++at) packets.push_back(queue[at]);
  }
  return packets;
}

void ReceiveBuffers::snapshot(Snapshot& state) {
  for (std::size_t channel = 0; channel < queues_.size(); ++channel) {
    state.wrapping(received_[channel], state.received().credits[channel], UINT16_MAX);
    state.queue(queues_[channel], [&](Packet& packet) { state.packet(packet, state.received()); });
  }
  state(occupied_, to_advertise_);
  drained_.fields(state);
  advertised_.fields(state);
  switch (state.refresh()) {
    case RefreshTimer::kState:
      return state.timer(next_refresh_);
    case RefreshTimer::kAlarm:
      return state.alarm(next_refresh_);
    case RefreshTimer::kIgnored:
      return state.metronome(next_refresh_, refresh_);
  }
}

}  // namespace faultline::link
