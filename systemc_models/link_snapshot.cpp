// The part of a link that lets it skip its steady stretches, or sleep behind a delay line.

#include "systemc_models/fec_decoder.h"
#include "systemc_models/lane.h"
#include "systemc_models/link.h"

namespace faultline::models {

using link::far_end;
using link::kEnds;

bool Link::can_skip() const {
  return state_ == link::LinkState::kUp && !observers_.any_follows_every_frame() &&
         !injector_.awaits_frame() && std::ranges::all_of(ends_, [&](const auto& end) {
           const modules::LinkPort::State& port = end->port.state();
           return port.is_in_service(kNever) && !port.training.has_notice() &&
                  port.next_bit == next_bit();
         });
}

std::uint64_t Link::disturbances() const {
  return actions_ + injector_.drops() + ends_[0]->decoder.state().damaged_frames +
         ends_[1]->decoder.state().damaged_frames;
}

phy::LaneNoise& Link::noise(int sender, int lane) {
  return ends_[sender]->lanes[lane]->state().noise;
}

void Link::count_corrections(int end, const link::Corrections& corrections) {
  decoder(end).corrected += corrections.codewords.size();
  observers_.tell(&link::LinkObserver::corrected, seen(end), corrections);
}

void Link::receive_unseen(Instant now, std::array<PacketClient*, kEnds> clients) {
  for (int end = 0; end < kEnds; ++end) {
    link::Port& protocol = *ends_[end]->protocol;
    modules::FecDecoder::State& own = decoder(end);
    for (; !own.in_flight.empty() && own.in_flight.front().ready <= now; own.in_flight.pop()) {
      own.decoder.decode(*own.in_flight.front().frame);
      ++own.frames;
      protocol.receive(own.decoder.reception(), own.in_flight.front().ready, *clients[end]);
    }
    if (protocol.has_undelivered()) protocol.deliver(now, *clients[end]);
  }
}

void Link::send_unseen(Instant now, std::array<PacketClient*, kEnds> clients) {
  for (int end = 0; end < kEnds; ++end) {
    modules::LinkPort::State& port = ends_[end]->port.state();
    modules::FecDecoder::State::InFlight& sent = decoder(far_end(end)).in_flight.push();
    port.fill(sent.frame, now, *clients[end]);
    sent.ready = port.due + port.timing.pipeline[end];
  }
}

void Link::correct_alone(int end, phy::LaneErrors& errors, LaneBit first_bit, Instant at) {
  modules::FecDecoder::State& own = decoder(end);
  link::FramePtr& frame = own.decoded.frame;
  ends_[end]->port.state().prepare(frame);
  frame->first_bit = first_bit;
  std::swap(frame->errors, errors);
  const link::LinkObserver::Arrival arrival = own.decode(at);
  observers_.tell(&link::LinkObserver::arriving, seen(end), arrival);
}

void Link::set_origins(std::array<link::Snapshot::Origin, kEnds>& origins) const {
  for (int end = 0; end < kEnds; ++end) {
    origins[end].flit = port(end).window().next;
    for (int channel = 0; channel < setup().link.virtual_channels; ++channel)
      origins[end].credits[channel] = port(end).channel(channel).sent;
  }
}

void Link::snapshot(link::Snapshot& state) {
  state.constant(disturbances());
  for (int end = 0; end < kEnds; ++end) {
    modules::LinkPort::State& port = ends_[end]->port.state();
    auto next_bit = static_cast<std::uint64_t>(port.next_bit);
    state.counters(next_bit, decoder(end).frames);
    port.next_bit = static_cast<LaneBit>(next_bit);
    std::int64_t phase = port.rate.phase_of(port.next_bit);
    state(phase);
    state.instant(port.due);
    state.require(port.due == state.now() && port.due == kStart + port.rate.time_of(port.next_bit));
    state.face(end);
    ends_[end]->protocol->snapshot(state);
  }
  for (int end = 0; end < kEnds && state.is_at_rest(); ++end) {
    state.face(end);
    snapshot_in_flight(end, state);
  }
}

void Link::snapshot_in_flight(int sender, link::Snapshot& state) {
  const modules::LinkPort::State& from = ends_[sender]->port.state();
  auto known_limit = static_cast<std::uint16_t>(port(far_end(sender)).channel(0).limit &
                                                ((1 << setup().link.credit_bits) - 1));
  state.queue(decoder(far_end(sender)).in_flight, [&](modules::FecDecoder::State::InFlight& entry) {
    if (state.is_loading()) from.prepare(entry.frame);
    link::Frame& frame = *entry.frame;
    state.require(!frame.training && frame.withheld.empty() && frame.map == from.map &&
                  std::ranges::none_of(frame.errors.groups,
                                       [](const auto& group) { return group.tosses.has_value(); }));
    state.instant(entry.ready);
    state.relative(frame.first_bit, from.next_bit);
    for (link::Slot& slot : frame.slots) {
      if (state.is_loading()) {
        from.port->snapshot_sent(slot = {}, state);
        continue;
      }
      link::Slot plain = slot;
      link::LinkHeader& header = plain.flit.link;
      if (state.refresh() == link::RefreshTimer::kIgnored && header.has_credit)
        header.has_credit = std::exchange(known_limit, header.credit_limit) != header.credit_limit;
      from.port->snapshot_sent(plain, state);
    }
  });
}

}  // namespace faultline::models
