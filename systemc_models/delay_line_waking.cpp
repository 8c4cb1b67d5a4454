// The part of a delay line that brings its link's ports up to date.

#include "core/ensure.h"
#include "systemc_models/delay_line.h"
#include "systemc_models/fec_decoder.h"

namespace faultline::models {

using link::far_end;
using link::kEnds;

// A port's client in a tick whose flits the real one has given and taken already.
class DelayLine::Rerun final : public PacketClient {
 public:
  bool take(ChannelMask /*open*/, Instant /*now*/, Packet& packet) override {
    if (to_give == 0) return false;
    --to_give;
    packet = line->packet(end, next++);
    return true;
  }

  bool offer(const Packet& packet, Instant now) override {
    if (to_swallow == 0) return line->directions_[far_end(end)].receiver->offer(packet, now);
    --to_swallow;
    return true;
  }

  DelayLine* line = nullptr;
  int end = 0;
  link::FlitNumber next = 0;
  std::uint32_t to_give = 0;
  std::uint64_t to_swallow = UINT64_MAX;
};

// The ports first empty, and then get the numbers and the time of that tick.
void DelayLine::jump_to(std::uint64_t tick) {
  const std::uint64_t empty_at = asleep_since_ + 2ULL * delay_ + 2;
  Rerun idle;
  for (std::uint64_t at = asleep_since_; at < empty_at; ++at) {
    link_.receive_unseen(time_of(at), {&idle, &idle});
    link_.send_unseen(time_of(at), {&idle, &idle});
  }
  link::Snapshot snapshot(link_.setup().link, link::RefreshTimer::kIgnored, frame_);
  link::Snapshot::Setting setting{time_of(empty_at)};
  link_.set_origins(setting.origins);
  snapshot.start_saving(setting);
  link_.snapshot(snapshot);
  ensure(snapshot.is_steady(), "a link that has lost nothing comes to rest");

  setting.now = time_of(tick);
  for (int sender = 0; sender < kEnds; ++sender) {
    link::FlitNumber next = directions_[sender].next;
    for (std::uint64_t at = tick; at < tick_; ++at) next -= flits_sent(sender, at);
    link::Snapshot::Origin& origin = setting.origins[sender];
    origin.credits[0] += static_cast<std::uint16_t>(next - origin.flit);
    origin.flit = next;
  }
  snapshot.start_loading(setting, snapshot.state());
  link_.snapshot(snapshot);
  link_.skip_frames(tick - empty_at);
}

// A timer may have been set by the ACK of a flit that left two round trips ago.
void DelayLine::catch_up() {
  is_asleep_ = false;
  const std::uint64_t slept = tick_ - asleep_since_;
  const std::uint64_t remembered = 4ULL * delay_ + 2;
  const std::array before{link_.port(0).counters(), link_.port(1).counters()};
  const std::array windows{link_.port(0).window(), link_.port(1).window()};
  std::uint64_t tick = asleep_since_;
  if (slept > remembered + 2ULL * delay_ + 2) jump_to(tick = tick_ - remembered);

  std::array<Rerun, kEnds> clients;
  for (int end = 0; end < kEnds; ++end) {
    clients[end].line = this;
    clients[end].end = end;
    clients[end].next = link_.port(end).window().next;
  }
  for (; tick < tick_; ++tick) {
    for (int end = 0; end < kEnds; ++end) clients[end].to_give = flits_sent(end, tick);
    link_.receive_unseen(time_of(tick), {&clients[0], &clients[1]});
    link_.send_unseen(time_of(tick), {&clients[0], &clients[1]});
  }

  for (int end = 0; end < kEnds; ++end) {
    const Direction& sent = directions_[end];
    const Direction& received = directions_[far_end(end)];
    const link::Window window = link_.port(end).window();
    ensure(window.oldest == sent.oldest && window.next == sent.next &&
               window.expected == received.expected,
           "a port wakes where its delay line stands");
    link::PortCounters& counters = link_.counters(end) = before[end];
    counters.flits_sent += sent.next - windows[end].next;
    counters.flits_accepted += received.expected - windows[end].expected;
    counters.acks_sent += received.acks;
    counters.peak_replay_flits =
        std::max<std::uint64_t>(counters.peak_replay_flits, sent.most_outstanding);
    counters.peak_receive_flits =
        std::max<std::uint64_t>(counters.peak_receive_flits, received.most_arriving);
    link_.decoder(end).frames = frames_decoded_[end] + slept;
  }

  // A link that keeps being woken is better left awake.
  constexpr std::uint32_t kMostPatience = 64;
  frames_slept_ += slept;
  patience_ = slept < 4 * remembered ? std::min(2 * patience_, kMostPatience) : 1;
  ticks_to_next_try_ = patience_;
  in_step_at_.reset();
}

void DelayLine::return_errors() {
  for (; !errors_.empty(); errors_.pop()) {
    auto& [tick, errors] = errors_.front();
    auto& in_flight = link_.decoder(far_end(errors.sender)).in_flight;
    const LaneBit frames = (first_bit_of(tick) - in_flight.front().frame->first_bit) / frame_bits_;
    std::swap(in_flight[frames].frame->errors, errors);
  }
}

void DelayLine::wake() {
  if (!is_asleep_) return;
  catch_up();
  return_errors();
}

Instant DelayLine::finish_tick_awake(Instant now, std::array<std::uint32_t, kEnds> taken) {
  catch_up();
  std::array<Rerun, kEnds> clients;
  for (int end = 0; end < kEnds; ++end) {
    clients[end].line = this;
    clients[end].end = end;
    clients[end].to_swallow = taken[end];
  }
  link_.receive_unseen(now, {&clients[0], &clients[1]});
  const Instant next = link_.send(now);
  return_errors();
  return next;
}

}  // namespace faultline::models
