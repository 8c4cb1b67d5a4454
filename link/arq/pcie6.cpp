// Modelled on the flit mode of PCI Express 6. The rules have the numbers of docs/pcie6.md.

#include <fmt/core.h>
#include <cmath>

#include "link/arq/variant.h"
#include "link/protocol.h"
#include "phy/codes/galois_field.h"

namespace faultline::link {

class Pcie6 : public ArqVariant<Pcie6> {
 public:
  enum Counter {
    kStandardNaks,
    kSelectiveNaks,
    kNaksIgnored,
    kStandardReplays,
    kSelectiveReplays,
    kTimeouts,
    kRollovers,
    kErrors
  };
  static constexpr auto kCounters = std::to_array<std::string_view>(
      {"standard_naks", "selective_naks", "naks_ignored", "standard_replays", "selective_replays",
       "replay_timer_timeouts", "replay_num_rollovers", "protocol_errors"});
  // A SKP ordered set takes 2.5 flits' time after every 748 at x16, and about that share at any
  // width.
  static constexpr int kPauseEvery = 300;
  static constexpr Duration kLongestMute = std::chrono::nanoseconds{300};
  static constexpr int kHandshakeLimit = 512;

  static constexpr ArqTraits traits(bool is_selective) {
    using enum ArqClosedForm::Resends;
    return {.name = is_selective ? "selective_repeat" : "go_back_n",
            .widest_window = [](int bits) { return (1 << (bits - 1)) - 1; },
            .buffer_round_trips = 4,
            .nak_acknowledges = true,
            .reorders = is_selective,
            .is_searched = true,
            .skips_zero = true,
            .nak_names_last_good = true,
            .is_published = true,
            .fewest_bits = 2,
            .counters = kCounters,
            .counter_of_peer_errors = kErrors,
            .closed_form = ArqClosedForm{.resends = is_selective ? kOnlyTheLoss : kAllFromTheLoss,
                                         .repeats_acks = true,
                                         .nak_copies = 1000,
                                         .pause_every = kPauseEvery}};
  }

  static Protocol describe_protocol();

  explicit Pcie6(const ArqContext& context) : ArqVariant(context), rx_{.seen = space_.before(0)} {}

  // A round trip, a SKP ordered set and two flits.
  void set_timing(const LinkTiming& timing) override {
    mute_for_ =
        std::min(kLongestMute, timing.round_trip + Duration{std::llround(4.5 * timing.slot_ps)});
  }

  void start_frame(Instant /*now*/) {}

  void send(Slot& slot, Instant now, PacketClient& client) {
    if (tx_.acked < sent_.next() && ++tx_.timer >= config_.timeout_flits && !has_replay())
        [[unlikely]] {
      time_out(now);
    }
    const bool in_handshake = tx_.handshake_flits && continue_handshake(now);
    const bool may_start_run = tx_.explicit_run == 0 && tx_.nak_run != 1 && tx_.nak_run != 2;
    const bool is_explicit = may_start_run ? has_replay() || tx_.ignore || in_handshake
                                           : tx_.explicit_run == 1 || tx_.explicit_run == 2;
    if (may_start_run && tx_.queued) start_replay(now);
    fill(slot, now, client);

    LinkHeader& header = slot.flit.link;
    const bool is_payload = header.kind == FlitKind::kData;
    header.follows_payload = std::exchange(tx_.sent_payload, is_payload);
    tx_.explicit_run = is_explicit ? tx_.explicit_run + 1 : 0;
    tx_.nak_run = !is_explicit && rx_.nak != Nak::kNone ? std::min(tx_.nak_run + 1, 3) : 0;
    if (is_explicit) [[unlikely]] {
      ++tx_.explicit_sent;
      if (is_payload && tx_.ignore == slot.number) tx_.muted_until = later(now, mute_for_);
      return;
    }
    header.is_implied = true;
    header.sequence = 0;
    tx_.acks_since_hearing += rx_.has_heard && tx_.acks_since_hearing < 3 ? 1 : 0;
    if (rx_.nak == Nak::kNone) {
      add_ack(header, space_.before(expected_));
    } else {
      add_nak(header, expected_ + space_.size() - 1);
      header.is_selective = rx_.nak == Nak::kSelective;
    }
  }

  void on_bad_flit(Instant now) {
    if (!rx_.has_heard) return;
    rx_.seen = space_.after(rx_.seen);
    const bool is_second = rx_.nak != Nak::kNone || rx_.doubt;
    rx_.doubt = !is_second;
    if (is_second) raise(Nak::kStandard, now);
  }

  void on_flit(const Flit& flit, Instant now) {
    const LinkHeader& header = flit.link;
    if (header.has_ack || header.has_nak) on_command(header, now);
    const bool is_payload = header.kind == FlitKind::kData;
    const bool had_doubt = std::exchange(rx_.doubt, false);
    if (header.is_implied) {
      if (!rx_.has_heard) return;
      if (is_payload) rx_.seen = space_.after(rx_.seen);
      if (had_doubt && !header.follows_payload) rx_.seen = space_.before(rx_.seen - 1);
    } else if (header.sequence == 0) {
      count(kErrors);
      return;
    } else {
      rx_.seen = header.sequence;
      rx_.has_heard = true;
    }

    const FlitNumber ahead = space_.distance(expected_, rx_.seen);
    const bool is_old = is_behind(ahead);
    if (had_doubt && header.follows_payload) [[unlikely]] {
      raise(config_.kind->reorders && !(is_payload && is_old) ? Nak::kSelective : Nak::kStandard,
            now);
      if (!is_payload) return;
    }
    if (rx_.nak != Nak::kNone) [[unlikely]] {
      on_flit_with_nak_out(flit, ahead, now);
    } else if (is_payload && ahead == 0) {
      accept(flit.packet);
    } else if (!is_old) {
      raise(Nak::kStandard, now);
    }
  }

 private:
  enum class Nak { kNone, kStandard, kSelective };

  struct Replay {
    FlitNumber first;
    bool is_selective;
    Mechanism trigger;
  };

  struct Transmitter {
    FlitNumber acked = 0;  // The first that no Ack has covered.
    std::optional<Replay> queued;
    std::optional<FlitNumber> ignore;  // The flit that such a Nak asks for.
    Instant muted_until = kStart;
    bool last_was_selective = false;
    int tries = 0;
    int timer = 0;
    int explicit_run = 0;
    int nak_run = 0;
    bool sent_payload = false;
    std::optional<int> handshake_flits;
    std::uint64_t explicit_sent = 0;
    int acks_since_hearing = 0;
  };

  struct Receiver {
    Sequence seen = 0;
    bool doubt = false;
    bool has_heard = true;
    Nak nak = Nak::kNone;
    std::vector<Packet> store;
  };

  void restart(Instant /*now*/) override {
    tx_ = {.acked = sent_.oldest(), .handshake_flits = 0};
    rx_ = {.seen = space_.before(0), .has_heard = false};
  }

  // The handshake and the count of tries matter only to a retraining.
  void exchange_own(StateExchange& state) override {
    const auto number = [&](FlitNumber& flit) { state.sent(flit); };
    if (state.is_loading()) tx_.tries = 0;
    // Only an explicit number ends a standard Nak, so until then the count has no effect.
    if (rx_.nak == Nak::kStandard) rx_.seen = 1;
    pauses_.exchange(state);
    number(tx_.acked);
    state.optional(tx_.queued, [&](Replay& replay) {
      number(replay.first);
      state(replay.is_selective);
    });
    state.optional(tx_.ignore, number);
    state.deadline(tx_.muted_until);
    state.flags(tx_.last_was_selective, tx_.sent_payload, rx_.doubt);
    std::size_t stored = rx_.store.size();
    state(tx_.timer, tx_.explicit_run, tx_.nak_run, rx_.seen, rx_.nak, stored);
    rx_.store.resize(stored);
    for (Packet& packet : rx_.store) state.received(packet);
  }

  void snapshot_own(Snapshot& state) override {
    state.require(!tx_.queued && !tx_.ignore && !tx_.handshake_flits && rx_.nak == Nak::kNone &&
                  !rx_.doubt && rx_.has_heard);
    pauses_.snapshot(state);
    state.number(tx_.acked, state.sent());
    state.sequence(rx_.seen, state.received());
    state(tx_.tries, tx_.timer, tx_.explicit_run, tx_.nak_run, tx_.sent_payload,
          tx_.acks_since_hearing);
    state.counters(tx_.explicit_sent);
  }

  Sequence sequence_of(const Slot& slot) const override {
    return slot.flit.link.is_implied ? 0 : payload_or_nop_sequence(slot);
  }

  bool is_behind(FlitNumber ahead) const { return ahead > space_.size() / 2; }

  bool continue_handshake(Instant now) {
    if (tx_.explicit_sent >= 9 && tx_.acks_since_hearing >= 3) {
      tx_.handshake_flits.reset();
      return false;
    }
    tx_.handshake_flits = tx_.handshake_flits.value_or(0) + 1;
    if (tx_.handshake_flits > kHandshakeLimit) sent_.run_out_of_retries(tx_.acked, now);
    return true;
  }

  bool has_replay() const { return tx_.queued || sent_.replays_queued() > 0; }

  void time_out(Instant now) {
    count(kTimeouts);
    sent_.note_timeout(now);
    tx_.queued = {tx_.acked, false, Mechanism::kTimeout};
    tx_.timer = tx_.explicit_run = tx_.nak_run = 0;
  }

  void start_replay(Instant now) {
    const auto [first, is_selective, trigger] =
        std::exchange(tx_.queued, std::nullopt).value_or(Replay{});
    if (++tx_.tries > config_.max_retries) {
      if (!sent_.out_of_retries()) count(kRollovers);
      sent_.run_out_of_retries(first, now);
      return;
    }
    count(is_selective ? kSelectiveReplays : kStandardReplays);
    tx_.last_was_selective = is_selective;
    sent_.queue_replay(first, is_selective ? first + 1 : sent_.next(), trigger, now);
  }

  void fill(Slot& slot, Instant now, PacketClient& client) {
    pauses_.count_slot();
    if (sent_.replay(slot, now)) {
      free_acked(now);
    } else if (!pauses_.take() && take_new(slot, now, client)) {
      sent_.keep(slot, now);
    } else {
      send_nop(slot, sent_.next());
    }
  }

  // Acks do not interrupt a replay, since the receiver counts its flits.
  void free_acked(Instant now) {
    if (sent_.replays_queued() == 0) sent_.on_ack(space_.wrap(tx_.acked), now);
  }

  void on_command(const LinkHeader& header, Instant now) {
    const Sequence last_good = header.has_ack ? header.ack : header.nak;
    if (last_good == 0) return;
    const FlitNumber wanted = tx_.acked + space_.distance(tx_.acked, space_.after(last_good));
    if (wanted > sent_.next()) [[unlikely]] {
      count(kErrors);
      return;
    }
    if (std::exchange(tx_.acked, wanted) != wanted) {
      tx_.tries = tx_.timer = 0;
      free_acked(now);
      if (tx_.queued && tx_.queued->first < wanted) tx_.queued.reset();
    }
    if (header.has_ack) {
      tx_.ignore.reset();
    } else {
      on_nak(wanted, header.is_selective, now);
    }
  }

  void on_nak(FlitNumber wanted, bool is_selective, Instant now) {
    if (tx_.ignore != wanted) {
      tx_.ignore.reset();
      tx_.muted_until = kStart;
    }
    if (wanted == sent_.next()) {
      tx_.ignore = wanted;
      return;
    }
    if (!is_selective) {
      if (tx_.queued && tx_.queued->first == wanted) tx_.queued->is_selective = false;
      if (std::exchange(tx_.last_was_selective, false)) tx_.muted_until = kStart;
    }
    if (has_replay() || now < tx_.muted_until) {
      count(kNaksIgnored);
      return;
    }
    tx_.queued = {wanted, is_selective, Mechanism::kNak};
    tx_.ignore = wanted;
  }

  void raise(Nak nak, Instant now) {
    if (std::exchange(rx_.nak, nak) == nak) return;
    rx_.store.clear();
    count(nak == Nak::kStandard ? kStandardNaks : kSelectiveNaks);
    report_.acted({EventKind::kNak, now, expected_, expected_ + 1});
  }

  void on_flit_with_nak_out(const Flit& flit, FlitNumber ahead, Instant now) {
    const bool is_payload = flit.link.kind == FlitKind::kData;
    const bool is_explicit = !flit.link.is_implied;
    if (is_explicit && is_payload && ahead == 0) {
      accept(flit.packet);
      for (const Packet& packet : rx_.store) accept(packet);
      rx_.store.clear();
      rx_.nak = Nak::kNone;
    } else if (rx_.nak == Nak::kStandard) {
      if (is_explicit && !is_payload && ahead == space_.size() - 1) rx_.nak = Nak::kNone;
    } else if (is_payload && !is_behind(ahead)) {
      if (ahead == rx_.store.size() + 1 && std::ssize(rx_.store) < config_.buffer_flits) {
        rx_.store.push_back(flit.packet);
      } else {
        raise(Nak::kStandard, now);
      }
    }
  }

  Transmitter tx_;
  Receiver rx_;
  Pauses pauses_{kPauseEvery};
  Duration mute_for_ = kLongestMute;
};

namespace {

template <bool kIsSelective>
struct Pcie6Mode final : Pcie6 {
  static constexpr ArqTraits kTraits = traits(kIsSelective);
  using Pcie6::Pcie6;
};

// (x + α)...(x + α^8), without its top coefficient.
CrcSpec pcie6_crc() {
  constexpr std::uint32_t kField = 0x12b;
  const phy::GaloisField field(8, kField);
  std::array<phy::Symbol, 9> terms{1};
  for (int root = 1; root <= 8; ++root) {
    for (int power = root; power >= 0; --power)
      terms[power] =
          field.multiply(terms[power], field.power(root)) ^ (power > 0 ? terms[power - 1] : 0);
  }
  CrcSpec crc{.width = 64, .initial = 0, .is_inverted = false, .byte_field = kField};
  for (int power = 0; power < 8; ++power)
    crc.polynomial |= std::uint64_t{terms[power]} << (8 * power);
  return crc;
}

// Without its six ECC bytes, which are the FEC's.
FlitFormat pcie6_format(int /*flit_bytes*/) {
  using enum Field;
  constexpr int kDlp = 8 * 236;
  const auto usage = [](std::uint64_t value) { return std::vector{Mark{kDlp, 2, value}}; };
  const auto command = [](std::uint64_t value) { return std::vector{Mark{kDlp + 4, 2, value}}; };
  const auto number = [](Field field) { return std::vector{FieldPlace{field, kDlp + 6, 10}}; };
  FlitFormat format{
      .bytes = 250,
      .payload_bytes = 236,
      .fields = {{kFollowsPayload, kDlp + 2, 1}},
      .choices = {{"type",
                   {{"nop", usage(0), {{kKind, 1}}},
                    {"payload", usage(1), {{kKind, 2}}},
                    {"reserved", usage(3), {{kKind, 0}}}}},
                  {"dllp",
                   {{"dllp", {{kDlp + 3, 1, 0}}, {{kHasCredit, 0}}},
                    {"update_or_marker", {{kDlp + 3, 1, 1}}, {{kHasCredit, 1}}}}},
                  {"command",
                   {{"explicit", command(0), {{kIsImplied, 0}}, number(kSequence)},
                    {"ack_of_nothing",
                     {{kDlp + 4, 12, 0x400}},
                     {{kIsImplied, 1}, {kHasAck, 0}, {kHasNak, 0}}},
                    {"ack", command(1), {{kIsImplied, 1}, {kHasAck, 1}}, number(kAck)},
                    {"standard_nak",
                     command(2),
                     {{kIsImplied, 1}, {kHasNak, 1}, {kIsSelective, 0}},
                     number(kNak)},
                    {"selective_nak",
                     command(3),
                     {{kIsImplied, 1}, {kHasNak, 1}, {kIsSelective, 1}},
                     number(kNak)}}}},
      .crc = pcie6_crc(),
      .crc_place = {{0, 242}, 0, CrcPlace::Order::kLowestByteFirst}};
  format.add_label(238, {{kCreditChannel, kChannelBits}, {kCreditLimit, 16}});
  format.data = {{format.add_label(0, with_address()), 236}};
  return format;
}

void set_pcie6_defaults(const phy::PhyConfig& phy, const LinkTiming& /*full*/, LinkConfig& config) {
  config.arq.timeout_flits = 1500;
  config.arq.max_retries = phy.lane_rate.bits_per_second() <= 32'000'000'000 ? 3 : 7;
}

std::vector<Caution> pcie6_cautions(const LinkTiming& full, const LinkConfig& config) {
  if (config.arq.timeout_flits < full.round_trip_flits)
    return {
        {"timeout_flits",
         fmt::format("is shorter than the round trip of {} flits, so sound flits will be replayed",
                     full.round_trip_flits)}};
  if (full.round_trip <= Pcie6::kLongestMute) return {};
  return {
      {"mode",
       fmt::format(
           "mutes a repeated Nak for at most 300 ns, and the round trip is {}. So one loss starts "
           "several replays, and enough of them lead to Recovery",
           describe(full.round_trip))}};
}

}  // namespace

Protocol Pcie6::describe_protocol() {
  return {.name = "pcie6",
          .title = "PCIe 6",
          .modes = {&arq_kind<Pcie6Mode<false>>(), &arq_kind<Pcie6Mode<true>>()},
          .settings = {"buffer_flits", "timeout_flits", "max_retries"},
          .sequence_bits = 10,
          .flit_bytes = 250,
          .format = pcie6_format,
          .code = "pcie6",
          .halves_width = true,
          .set_defaults = set_pcie6_defaults,
          .cautions = pcie6_cautions,
          .phrases = {{EventKind::kDiscarded, "an invalid flit is dropped"},
                      {EventKind::kNak, "the receiver sends Naks for flit {}"},
                      {EventKind::kAckRestored, "a later Ack covers the lost one"},
                      {EventKind::kRetryLimit,
                       "the replay count rolls over on flit {}, or the handshake fails"},
                      {EventKind::kRetraining, "the link enters Recovery"}}};
}

template const Protocol& protocol<Pcie6>();

}  // namespace faultline::link
