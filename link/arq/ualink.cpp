// Modelled on the data link layer of UALink 200G. The rules have the numbers of docs/ualink.md.

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "link/arq/variant.h"
#include "link/protocol.h"

namespace faultline::link {

class Ualink final : public ArqVariant<Ualink> {
 public:
  enum Counter {
    kRequestsSent,
    kRequestsReceived,
    kRequestsIgnored,
    kAmbiguous,
    kLimitReached,
    kInvalid
  };
  static constexpr auto kCounters = std::to_array<std::string_view>(
      {"replay_requests_sent", "replay_requests_received", "replay_requests_ignored",
       "ambiguous_flits_dropped", "replay_limit_reached", "invalid_numbers"});
  static constexpr int kPauseEvery = 1024;
  static constexpr ArqTraits kTraits{
      .name = "go_back_n",
      .widest_window = [](int bits) { return (1 << (bits - 1)) - 1; },
      .skips_zero = true,
      .is_published = true,
      .has_replay_timer = false,
      .fewest_bits = 4,
      .narrowed = "2 low bits, 2 copies of a request, and 3 for each 7 or 12",
      .counters = kCounters,
      .counter_of_peer_errors = kInvalid,
      .closed_form = ArqClosedForm{.resends = ArqClosedForm::Resends::kAllFromTheLoss,
                                   .repeats_acks = true,
                                   .nak_copies = 3,
                                   .naks_a_lost_replay = false,
                                   .pause_every = kPauseEvery}};

  static constexpr int kSequenceBits = 9;

  struct Constants {
    Sequence low_mask = 7;
    int explicit_every = 7;
    int ambiguous_after = 7;
    int copies = 3;
    int ignore_for = 12;
  };

  // With narrower numbers the rest shrinks too, or no search could finish.
  static constexpr Constants constants(int sequence_bits) {
    return sequence_bits < kSequenceBits ? Constants{3, 3, 3, 2, 3} : Constants{};
  }

  static Protocol describe_protocol();

  explicit Ualink(const ArqContext& context)
      : ArqVariant(context),
        fixed_(constants(config_.sequence_bits)),
        state_{space_.before(0), space_.before(0), fixed_.explicit_every} {}

  void start_frame(Instant now) {
    has_requested_in_group_ = false;
    if (now >= stalls_at_) sent_.run_out_of_retries(sent_.oldest(), now);
  }

  void send(Slot& slot, Instant now, PacketClient& client) {
    LinkHeader& header = slot.flit.link;
    const bool is_replay = fill(slot, now, client);
    const bool starts_replay = is_replay && std::exchange(state_.is_replay_new, false);
    if (--state_.countdown == 0 || starts_replay) {
      state_.countdown = fixed_.explicit_every;
      header.is_replay = is_replay;
      return;
    }
    header.is_implied = true;
    header.sequence &= fixed_.low_mask;
    if (state_.requests > 0 && !std::exchange(has_requested_in_group_, true)) [[unlikely]] {
      if (state_.requests-- == fixed_.copies) wanted_ = expected_;
      add_nak(header, wanted_);
      count(kRequestsSent);
    } else {
      add_ack(header, state_.last);
    }
  }

  void on_bad_flit(Instant /*now*/) {
    state_.ignore -= state_.ignore > 0 ? 1 : 0;
    state_.bad += state_.bad < fixed_.ambiguous_after ? 1 : 0;
    state_.missed += state_.is_waiting ? 1 : 0;
    if (state_.heard < kFlitsToHear) state_.heard = 0;
  }

  void on_flit(const Flit& flit, Instant now) {
    const LinkHeader& header = flit.link;
    state_.ignore -= state_.ignore > 0 ? 1 : 0;
    state_.heard += state_.heard < kFlitsToHear ? 1 : 0;
    if (header.has_ack   ? header.ack == 0
        : header.has_nak ? header.nak == 0
                         : !header.is_implied && header.sequence == 0) [[unlikely]] {
      count(kInvalid);
      return;
    }
    if (header.has_ack && header.ack != state_.acked) on_ack(header.ack, now);
    if (header.has_nak) on_request(header.nak, now);

    const bool is_payload = header.kind == FlitKind::kData;
    const Sequence last = state_.last;
    Sequence number = header.sequence;
    if (header.is_implied) {
      const Sequence step = (number - last) & fixed_.low_mask;
      number = (last + (step == 0 && is_payload ? fixed_.low_mask + 1 : step)) & space_.size();
    }
    const bool is_trusted =
        !header.is_implied || (state_.bad < fixed_.ambiguous_after && !state_.is_waiting);
    if (is_trusted && number == (is_payload ? space_.after(last) : last)) [[likely]] {
      if (is_payload) accept(flit.packet);
      state_.last = number;
      state_.bad = state_.missed = 0;
      state_.is_waiting = false;
    } else if (state_.is_waiting) {
      if (++state_.missed < config_.timeout_flits) return;
      count(kLimitReached);
      request(now);
    } else if (is_trusted) {
      request(now);
    } else {
      count(kAmbiguous);
    }
  }

 private:
  static constexpr int kNopsToSend = 10;
  static constexpr int kFlitsToHear = 2;

  // As at the start of a run, with the link up.
  struct State {
    Sequence last;
    Sequence acked;
    int countdown;
    int requests = 0;
    int ignore = 0;
    int bad = 0;
    int missed = 0;
    bool is_waiting = false;
    bool is_replay_new = false;
    int nops_sent = kNopsToSend;
    int heard = kFlitsToHear;
  };

  void restart(Instant now) override {
    state_ = {.last = space_.before(expected_),
              .acked = space_.before(sent_.oldest()),
              .countdown = fixed_.explicit_every,
              .is_replay_new = true,
              .nops_sent = 0,
              .heard = 0};
    restart_ack_timer(now);
  }

  // The rest of its state matters only to a retraining.
  void exchange_own(StateExchange& state) override {
    pauses_.exchange(state);
    state(state_.last, state_.acked, state_.countdown, state_.requests, state_.ignore, state_.bad);
    state_.missed = std::min(state_.missed, config_.timeout_flits);
    state(state_.missed);
    state.flags(state_.is_waiting, state_.is_replay_new);
    if (state_.requests > 0 && state_.requests < fixed_.copies) state.received(wanted_);
  }

  void snapshot_own(Snapshot& state) override {
    state.require(state_.requests == 0 && !state_.is_waiting);
    pauses_.snapshot(state);
    state.sequence(state_.last, state.received());
    state.sequence(state_.acked, state.sent());
    state(state_.countdown, state_.ignore, state_.bad, state_.missed, state_.nops_sent,
          state_.heard);
    state.timer(stalls_at_);
  }

  Sequence sequence_of(const Slot& slot) const override {
    return payload_or_nop_sequence(slot) & (slot.flit.link.is_implied ? fixed_.low_mask : ~0U);
  }

  void restart_ack_timer(Instant now) {
    stalls_at_ = sent_.outstanding() > 0 ? later(now, config_.stall_timeout) : kNever;
  }

  // Returns whether it is a replayed flit.
  bool fill(Slot& slot, Instant now, PacketClient& client) {
    pauses_.count_slot();
    if (state_.nops_sent < kNopsToSend || state_.heard < kFlitsToHear) [[unlikely]] {
      state_.nops_sent += state_.nops_sent < kNopsToSend ? 1 : 0;
      send_nop(slot, sent_.oldest());
    } else if (sent_.replay(slot, now)) {
      return true;
    } else if (!pauses_.take() && take_new(slot, now, client)) {
      sent_.keep(slot, now);
      if (sent_.outstanding() == 1) restart_ack_timer(now);
    } else {
      send_nop(slot, sent_.next());
    }
    return false;
  }

  void on_ack(Sequence ack, Instant now) {
    if (!sent_.on_ack(space_.after(ack), now)) {
      count(kInvalid);
      return;
    }
    state_.acked = ack;
    restart_ack_timer(now);
  }

  void on_request(Sequence wanted, Instant now) {
    count(kRequestsReceived);
    const std::optional<FlitNumber> first = sent_.find(wanted);
    if (state_.ignore > 0 || !first) {
      count(kRequestsIgnored);
      return;
    }
    state_.ignore = fixed_.ignore_for;
    state_.is_replay_new = true;
    sent_.go_back_to(*first, Mechanism::kNak, now);
  }

  void request(Instant now) {
    state_.is_waiting = true;
    state_.requests = fixed_.copies;
    state_.missed = 0;
    report_.acted({EventKind::kNak, now, expected_, expected_ + 1});
  }

  Constants fixed_;
  State state_;
  Pauses pauses_{kPauseEvery};
  FlitNumber wanted_ = 0;
  bool has_requested_in_group_ = false;
  Instant stalls_at_ = kNever;
};

namespace {

// The header's bits 7:0 are in byte 624, and bits 23:16 in byte 626.
FlitFormat ualink_format(int /*flit_bytes*/) {
  using enum Field;
  constexpr int kMiddle = 8 * 625;
  constexpr int kTop = 8 * 626;
  const auto opcode = [](std::uint64_t value) { return std::vector{Mark{kTop, 3, value}}; };
  const std::vector<FieldPlace> number{{kSequence, kMiddle, 8}, {kSequence, kTop + 7, 1, 8}};
  const FieldPlace low_bits{kSequence, kMiddle + 5, 3};
  const auto command = [&](Field field) {
    return std::vector<FieldPlace>{{field, kMiddle, 5}, {field, kTop + 4, 4, 5}, low_bits};
  };
  FlitFormat format{
      .bytes = 640,
      .payload_bytes = 628,
      .choices = {{"type",
                   {{"payload", {{kTop + 3, 1, 1}}, {{kKind, 2}}},
                    {"nop", {{kTop + 3, 1, 0}}, {{kKind, 1}}}}},
                  {"header",
                   // The specification reserves 4 and 7. Only `drop` faults make them.
                   {{"reserved", opcode(7), {{kKind, 0}}},
                    {"explicit", opcode(0), {{kIsImplied, 0}, {kIsReplay, 0}}, number},
                    {"replay", opcode(1), {{kIsImplied, 0}, {kIsReplay, 1}}, number},
                    {"ack", opcode(2), {{kIsImplied, 1}, {kHasAck, 1}}, command(kAck)},
                    {"replay_request", opcode(3), {{kIsImplied, 1}, {kHasNak, 1}}, command(kNak)},
                    {"reserved", opcode(4), {{kIsImplied, 1}}, {low_bits}}}}},
      .crc = {.width = 32, .polynomial = 0x04c11db7, .is_reflected = true},
      .crc_place = {{0, 636}, 4, CrcPlace::Order::kBitsReversed}};
  const int first = format.add_label(
      0, with_address({{kHasCredit, 1}, {kCreditChannel, kChannelBits}, {kCreditLimit, 16}}));
  format.data = {{first, 67}, {68, 195},  {196, 323}, {324, 451},
                 {452, 579},  {580, 624}, {627, 636}};
  return format;
}

int ualink_shared_codewords(const phy::PhyConfig& phy) {
  const bool is_800g = phy.lanes * phy.lane_rate.bits_per_second() >= 800'000'000'000;
  return std::gcd(phy.fec ? phy.fec->interleave : 1, is_800g ? 4 : 2);
}

void set_ualink_defaults(const phy::PhyConfig& /*phy*/, const LinkTiming& full,
                         LinkConfig& config) {
  config.arq.timeout_flits =
      static_cast<int>(std::clamp<std::int64_t>(2 * full.round_trip_flits, 50, 255));
  config.arq.stall_timeout = std::chrono::milliseconds{1};
}

std::vector<Caution> ualink_cautions(const LinkTiming& full, const LinkConfig& config) {
  constexpr std::string_view kHarm =
      "so needless replays start. If one loses its first flit, an old flit can be delivered as new";
  const std::int64_t group = std::llround(static_cast<double>(full.frame.count()) / full.slot_ps);
  // The last copy of a request leaves two groups after the first.
  const int copies = Ualink::constants(config.arq.sequence_bits).copies;
  const std::int64_t answer = full.round_trip_flits + copies * group + 2;
  if (config.arq.timeout_flits < answer)
    return {{"timeout_flits",
             fmt::format("is {}, and a replay request can take {} flits to be answered, {}",
                         config.arq.timeout_flits, answer, kHarm)}};
  if (group > 4)
    return {{"mode", fmt::format("ignores a request's copies for 12 flits, and with {} flits in a "
                                 "block they come later, {}",
                                 group, kHarm)}};
  return {};
}

}  // namespace

Protocol Ualink::describe_protocol() {
  return {
      .name = "ualink",
      .title = "UALink",
      .modes = {&arq_kind<Ualink>()},
      .settings = {"buffer_flits", "timeout_flits", "stall_timeout"},
      .sequence_bits = kSequenceBits,
      .flit_bytes = 640,
      .format = ualink_format,
      .shared_codewords = ualink_shared_codewords,
      .set_defaults = set_ualink_defaults,
      .cautions = ualink_cautions,
      .phrases = {
          {EventKind::kDiscarded, "a flit with a bad CRC is dropped"},
          {EventKind::kNak, "the receiver sends a replay request for flit {}, three times"},
          {EventKind::kAckRestored, "a later Ack covers the lost one"},
          {EventKind::kRetryLimit, "no Ack has freed flit {} in time, so the link falls to Idle"}}};
}

template const Protocol& protocol<Ualink>();

}  // namespace faultline::link
