#include "systemc_models/delay_line.h"

#include <bit>

#include "systemc_models/fec_decoder.h"

namespace faultline::models {

using link::far_end;
using link::kEnds;

DelayLine::DelayLine(Link& link)
    : frame_(link.timing().frame), link_(link), frame_bits_(link.lane_map().lane_bits()) {
  const link::LinkConfig& config = link.setup().link;
  const link::ArqConfig& arq = config.arq;
  const link::LinkTiming& timing = link.timing();
  const std::int64_t round_trip = timing.round_trip_flits;
  const bool is_plain = arq.kind->acks_at_once && arq.ack_every == 1 && !arq.implies_numbers &&
                        !arq.has_control_flits && config.virtual_channels == 1;
  const bool is_never_short = arq.buffer_flits >= round_trip &&
                              config.credit_flits >= 2 * round_trip &&
                              arq.timeout > timing.round_trip + frame_;
  if (!is_plain || !is_never_short || link.format().has_inner || link.format().flits > UINT16_MAX ||
      link.setup().phy.lane_rate.phase_of(frame_bits_) != 0 ||
      timing.pipeline[0] != timing.pipeline[1])
    return;
  flits_ = link.format().flits;
  delay_ = static_cast<std::uint32_t>(round_trip / flits_ / 2);
  arrival_before_tick_ = (delay_ - 1) * frame_ - timing.pipeline[0];
  packet_mask_ = std::bit_ceil<std::uint32_t>(round_trip) - 1;
  tick_mask_ = std::bit_ceil(6 * delay_ + 5) - 1;
}

bool DelayLine::carries_flits() const {
  return is_asleep_ && std::ranges::any_of(directions_, [](const Direction& direction) {
           return direction.oldest < direction.next;
         });
}

bool DelayLine::is_correctable(const phy::LaneErrors& errors) const {
  return std::ssize(errors.bits) <= link_.format().correctable();
}

// Two tries more than a round trip apart must find it in step, with nothing lost between them.
Instant DelayLine::tick_awake(Instant now, bool may_sleep) {
  if (!may_sleep || delay_ == 0 || --ticks_to_next_try_ > 0) return link_.tick(now);
  ticks_to_next_try_ = patience_ * (2 * delay_ + 2);
  const auto disturbances = can_sleep() ? std::optional(link_.disturbances()) : std::nullopt;
  if (std::exchange(in_step_at_, disturbances) != disturbances || !disturbances)
    return link_.tick(now);
  fall_asleep(now);
  return tick_asleep(now);
}

// All that has not arrived is in flight and in order, and so are the latest ACK and credits.
bool DelayLine::is_in_step(int sender) const {
  const link::Port& from = link_.port(sender);
  const link::Port& to = link_.port(far_end(sender));
  const link::LinkConfig& config = link_.setup().link;
  const auto& forth = link_.decoder(far_end(sender)).in_flight;
  const auto& back = link_.decoder(sender).in_flight;
  if (forth.size() != delay_ || back.size() != delay_ || to.has_undelivered()) return false;
  link::FlitNumber next = to.window().expected;
  link::Sequence ack = config.arq.space().wrap(from.window().oldest);
  std::uint16_t limit = from.channel(0).limit;
  for (std::size_t at = 0; at < delay_; ++at) {
    if (!is_correctable(forth[at].frame->errors)) return false;
    for (const link::Slot& slot : forth[at].frame->slots) {
      if (slot.flit.link.kind == link::FlitKind::kData && slot.number != next++) return false;
    }
    for (const link::Slot& slot : back[at].frame->slots) {
      ack = slot.flit.link.has_ack ? slot.flit.link.ack : ack;
      limit = slot.flit.link.has_credit ? slot.flit.link.credit_limit : limit;
    }
  }
  const std::uint16_t offered = to.channel(0).offered;
  const auto counted =
      static_cast<std::uint16_t>(offered - config.credit_flits + next - to.window().expected);
  return next == from.window().next && ack == config.arq.space().wrap(to.window().expected) &&
         ((limit ^ offered) & ((1 << config.credit_bits) - 1)) == 0 &&
         counted == from.channel(0).sent && from.window().outstanding() <= 2ULL * delay_ * flits_ &&
         from.channel(0).credits() >= link_.timing().round_trip_flits;
}

bool DelayLine::can_sleep() {
  if (!link_.can_skip() || !is_in_step(0) || !is_in_step(1)) return false;
  link::Snapshot snapshot(link_.setup().link, link::RefreshTimer::kIgnored, frame_);
  link::Snapshot::Setting setting{link_.due()};
  link_.set_origins(setting.origins);
  snapshot.start_saving(setting);
  link_.snapshot(snapshot);
  return snapshot.is_at_rest();
}

void DelayLine::fall_asleep(Instant now) {
  is_asleep_ = true;
  asleep_since_ = tick_ = (now - kStart) / frame_;
  quiet_until_ = 0;
  packets_.resize(std::size_t{kEnds} * (packet_mask_ + 1));
  flits_sent_.resize(std::size_t{kEnds} * (tick_mask_ + 1));
  for (int sender = 0; sender < kEnds; ++sender) take_over(sender);
  for (std::size_t at = 0; at < delay_; ++at) {
    for (int end = 0; end < kEnds; ++end) {
      phy::LaneErrors& errors = link_.decoder(end).in_flight[at].frame->errors;
      if (!errors.empty()) errors_.push() = {tick_ - delay_ + at, std::exchange(errors, {})};
    }
  }
}

// The frames in flight tell what it sent in the last ticks, and the ACKs what it sent before those.
void DelayLine::take_over(int sender) {
  const link::Window window = link_.port(sender).window();
  const link::SequenceSpace space = link_.setup().link.arq.space();
  directions_[sender] = {link_.client(sender).operator->(),
                         link_.client(far_end(sender)).operator->(), window.oldest,
                         link_.port(far_end(sender)).window().expected, window.next};
  frames_decoded_[sender] = link_.decoder(sender).frames;
  for (link::FlitNumber number = window.oldest;
       const Packet& held : link_.port(sender).packets_held())
    packet(sender, number++) = held;
  link::FlitNumber acknowledged = window.oldest;
  for (std::size_t at = 0; at < delay_; ++at) {
    flits_sent(sender, tick_ - delay_ + at) = static_cast<std::uint16_t>(std::ranges::count(
        link_.decoder(far_end(sender)).in_flight[at].frame->slots, link::FlitKind::kData,
        [](const link::Slot& slot) { return slot.flit.link.kind; }));
    const link::FlitNumber before = acknowledged;
    for (const link::Slot& slot : link_.decoder(sender).in_flight[at].frame->slots) {
      if (slot.flit.link.has_ack) acknowledged += space.distance(acknowledged, slot.flit.link.ack);
    }
    flits_sent(sender, tick_ - delay_ - delay_ + at) =
        static_cast<std::uint16_t>(acknowledged - before);
  }
}

Instant DelayLine::tick_asleep(Instant now) {
  const Instant arrival = now - arrival_before_tick_;
  const std::uint64_t tick = tick_;
  const std::uint64_t arriving = tick - delay_;
  if (!errors_.empty() && errors_.front().tick == arriving) count_errors(arrival);
  std::array<std::uint32_t, kEnds> taken{};
  for (int end = 0; end < kEnds; ++end) {
    const int sender = far_end(end);
    const Direction& direction = directions_[sender];
    for (const std::uint32_t count = flits_sent(sender, arriving); taken[end] < count;
         ++taken[end]) {
      if (!direction.receiver->offer(packet(sender, direction.expected + taken[end]), arrival))
        return finish_tick_awake(now, taken);
    }
  }
  if (tick >= quiet_until_ && !draw_errors()) return finish_tick_awake(now, taken);

  for (int sender = 0; sender < kEnds; ++sender) {
    Direction& direction = directions_[sender];
    const std::uint32_t arrived = taken[far_end(sender)];
    direction.expected += arrived;
    direction.acks += arrived > 0 ? 1 : 0;
    direction.most_arriving = std::max(direction.most_arriving, arrived);
    direction.oldest += flits_sent(sender, arriving - delay_);
    link::FlitNumber next = direction.next;
    for (std::uint32_t slot = 0; slot < flits_; ++slot)
      next += direction.sender->take(1, now, packet(sender, next)) ? 1 : 0;
    flits_sent(sender, tick) = static_cast<std::uint16_t>(next - direction.next);
    direction.next = next;
    direction.most_outstanding =
        std::max(direction.most_outstanding, static_cast<std::uint32_t>(next - direction.oldest));
  }
  ++tick_;
  return now + frame_;
}

void DelayLine::count_errors(Instant arrival) {
  for (; !errors_.empty() && errors_.front().tick == tick_ - delay_; errors_.pop()) {
    phy::LaneErrors& errors = errors_.front().errors;
    const int end = far_end(errors.sender);
    link_.decoder(end).frames = frames_decoded_[end] + tick_ - asleep_since_;
    link_.correct_alone(end, errors, first_bit_of(tick_ - delay_), arrival);
  }
}

bool DelayLine::draw_errors() {
  const LaneBit first = first_bit_of(tick_);
  LaneBit quiet_until = link_.injector().next_start_bit();
  if (quiet_until < first + frame_bits_) return false;
  bool is_sound = true;
  const std::vector<int>& lanes = link_.lane_map().lanes();
  // As they will arrive: first at end 0.
  for (const int sender : {1, 0}) {
    Errors& drawn = errors_.push();
    drawn.tick = tick_;
    drawn.errors.clear();
    drawn.errors.sender = sender;
    for (int lane = 0; lane < std::ssize(lanes); ++lane) {
      phy::LaneNoise& noise = link_.noise(sender, lanes[lane]);
      noise.collect(first, first + frame_bits_, lane, drawn.errors);
      quiet_until = std::min(quiet_until, noise.quiet_until());
    }
    is_sound = is_sound && is_correctable(drawn.errors);
    if (drawn.errors.empty()) errors_.pop_last();
  }
  quiet_until_ = quiet_until / frame_bits_;
  return is_sound;
}

}  // namespace faultline::models
