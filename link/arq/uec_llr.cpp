// Modelled on second-hand accounts of Ultra Ethernet's link layer retry and credits. The rules have
// the numbers of docs/uec-llr.md.

#include <fmt/core.h>
#include <cmath>

#include "link/arq/variant.h"
#include "link/protocol.h"

namespace faultline::link {

class UecLlr final : public ArqVariant<UecLlr> {
 public:
  enum Counter {
    kTxInit,
    kTxEcho,
    kTxAck,
    kTxNack,
    kTxOk,
    kTxReplay,
    kTxDiscard,
    kTxCf,
    kTxCc,
    kRxInit,
    kRxEcho,
    kRxAck,
    kRxNack,
    kRxOk,
    kRxBad,
    kRxMissing,
    kRxDuplicate,
    kRxAckError,
    kRxExpected,
    kRxCf,
    kRxCc,
  };
  static constexpr auto kCounters =
      std::to_array<std::string_view>({"LLR_TX_INIT_CTL_OS",
                                       "LLR_TX_INIT_ECHO_CTL_OS",
                                       "LLR_TX_ACK_CTL_OS",
                                       "LLR_TX_NACK_CTL_OS",
                                       "LLR_TX_OK",
                                       "LLR_TX_REPLAY",
                                       "LLR_TX_DISCARD",
                                       "CBFC_NUM_CF_UPDATE_MESSAGES_TX",
                                       "CBFC_NUM_CC_UPDATE_MESSAGES_TX",
                                       "LLR_RX_INIT_CTL_OS",
                                       "LLR_RX_INIT_ECHO_CTL_OS",
                                       "LLR_RX_ACK_CTL_OS",
                                       "LLR_RX_NACK_CTL_OS",
                                       "LLR_RX_OK",
                                       "LLR_RX_BAD",
                                       "LLR_RX_MISSING_SEQ",
                                       "LLR_RX_DUPLICATE_SEQ",
                                       "LLR_RX_ACK_NACK_SEQ_ERROR",
                                       "LLR_RX_EXPECTED_SEQ_GOOD",
                                       "CBFC_NUM_CF_UPDATE_MESSAGES_RX",
                                       "CBFC_NUM_CC_UPDATE_MESSAGES_RX"});
  static constexpr int kNoLimit = 255;
  static constexpr ArqTraits kTraits{
      .name = "go_back_n",
      .widest_window = [](int bits) { return 1 << (bits - 1); },
      .nak_acknowledges = true,
      .is_searched = true,
      .nak_names_last_good = true,
      .is_published = true,
      .paces_credits = true,
      .flushes = true,
      .counters = kCounters,
      .closed_form = ArqClosedForm{.resends = ArqClosedForm::Resends::kAllFromTheLoss,
                                   .repeats_acks = true,
                                   .naks_a_lost_replay = false,
                                   .numbers_idle_flits = false}};

  static Protocol describe_protocol();

  explicit UecLlr(const ArqContext& context) : ArqVariant(context) {}

  void start_frame(Instant now) {
    last_frame_at_ = now;
    if (sent_.has_timed_out(now)) [[unlikely]] {
      if (config_.max_retries < kNoLimit && replays_ >= config_.max_retries) {
        flush(now);
      } else {
        replay(Mechanism::kTimeout, now);
      }
    }
    if (now >= too_old_at_) flush(now);
  }

  void send(Slot& slot, Instant now, PacketClient& client) {
    if (sent_.replay(slot, now)) {
      count(kTxOk);
    } else if (sending_ == Sending::kAdvance && take_new(slot, now, client)) {
      sent_.keep(slot, now);
      if (sent_.outstanding() == 1) restart_age_timer(now);
      count(kTxOk);
    } else {
      send_idles(slot, now);
    }
    add_ordered_set(slot.flit.link, now);
  }

  // Credits travel in ordered sets.
  void add_credit(LinkHeader& /*header*/, Instant /*now*/) {}

  void on_bad_flit(Instant /*now*/) { count(kRxBad); }

  void on_flit(const Flit& flit, Instant now) {
    const LinkHeader& header = flit.link;
    on_ordered_set(header, now);
    if (header.kind != FlitKind::kData) {
      if (!header.has_total) return;
      count(kRxCc);
      accept_idle(flit);
      return;
    }
    count(kRxOk);
    const FlitNumber ahead = ahead_of(flit);
    if (ahead == 0) [[likely]] {
      count(kRxExpected);
      accept(flit.packet);
      receiving_ = Receiving::kSendAcks;
    } else if (ahead >= space_.size() / 2) {
      count(kRxDuplicate);
    } else {
      count(kRxMissing);
      if (receiving_ != Receiving::kSendAcks) return;
      receiving_ = Receiving::kSendNack;
      report_.acted({EventKind::kNak, now, expected_, expected_ + ahead});
    }
  }

 private:
  // It is in REPLAY while its window has flits to replay.
  enum class Sending { kInit, kAdvance, kFlush };
  enum class Receiving { kSendAcks, kSendNack, kNackSent };

  static constexpr int kSpacingsBetweenInits = 4;
  static constexpr Duration kCcUpdateEvery = std::chrono::microseconds{256};

  void restart(Instant now) override {
    receiving_ = Receiving::kSendAcks;
    echo_.reset();
    replays_ = 0;
    if (sending_ == Sending::kFlush) start_init();
    if (now - last_frame_at_ > config_.pcs_lost_timeout || now >= too_old_at_) {
      discard_held(now);
      start_init();
    }
    restart_age_timer(now);
  }

  void exchange_own(StateExchange& state) override {
    sent_.exchange_timer(state);
    state(sending_, receiving_, echo_, slots_to_ack_, slots_to_credit_, slots_to_init_,
          totals_owed_);
    if (config_.max_retries < kNoLimit) {
      replays_ = std::min(replays_, config_.max_retries);
      state(replays_);
    }
    state.deadline(too_old_at_);
    if (state.is_loading()) next_cc_update_ = kNever;
  }

  void snapshot_own(Snapshot& state) override {
    state.require(sending_ == Sending::kAdvance && !echo_);
    state(receiving_, replays_, slots_to_ack_, slots_to_credit_, slots_to_init_, totals_owed_);
    state.timer(too_old_at_);
    state.instant(last_frame_at_);
    state.alarm(next_cc_update_);
  }

  Sequence sequence_of(const Slot& slot) const override {
    return slot.flit.link.kind == FlitKind::kData ? space_.wrap(slot.number) : 0;
  }

  void restart_age_timer(Instant now) {
    too_old_at_ = sent_.outstanding() > 0 ? later(now, config_.stall_timeout) : kNever;
  }

  void replay(Mechanism trigger, Instant now) {
    ++replays_;
    count(kTxReplay);
    sent_.go_back_to(sent_.oldest(), trigger, now);
  }

  void discard_held(Instant now) {
    too_old_at_ = kNever;
    if (sent_.outstanding() == 0) return;
    count(kTxDiscard, sent_.outstanding());
    report_.acted({EventKind::kFlushed, now, sent_.oldest(), sent_.next()});
    sent_.abandon();
  }

  // Without re-init it waits for management, which retrains the link.
  void flush(Instant now) {
    if (!config_.reinitialises) sent_.run_out_of_retries(sent_.oldest(), now);
    discard_held(now);
    sending_ = Sending::kFlush;
    if (config_.reinitialises) start_init();
  }

  void start_init() {
    sending_ = Sending::kInit;
    replays_ = slots_to_init_ = 0;
  }

  // With nothing held, every frame that was counted has arrived or is lost for good.
  void send_idles(Slot& slot, Instant now) {
    slot = {{{.kind = FlitKind::kIdle}}, sent_.next()};
    if (sent_.outstanding() > 0) return;
    if (now >= next_cc_update_ || sending_ == Sending::kInit) {
      totals_owed_ = credits_.channels();
      next_cc_update_ = later(now, kCcUpdateEvery);
    }
    if (totals_owed_ == 0) return;
    --totals_owed_;
    count(kTxCc);
    slot.flit.link.has_total = true;
    credits_.announce_total(slot.flit.packet);
  }

  // The gap after a frame holds one.
  void add_ordered_set(LinkHeader& header, Instant now) {
    for (int* slots : {&slots_to_ack_, &slots_to_credit_, &slots_to_init_})
      *slots -= *slots > 0 ? 1 : 0;
    if (echo_) {
      header.is_echo = true;
      header.ack = *echo_;
      echo_.reset();
      count(kTxEcho);
    } else if (receiving_ == Receiving::kSendNack) {
      add_nak(header, expected_ + space_.size() - 1);
      receiving_ = Receiving::kNackSent;
      count(kTxNack);
    } else if (sending_ == Sending::kInit && slots_to_init_ == 0) {
      header.is_init = true;
      header.ack = space_.wrap(sent_.next());
      slots_to_init_ = kSpacingsBetweenInits * config_.ack_every;
      count(kTxInit);
    } else if (slots_to_credit_ == 0 && buffers_.has_news(now)) {
      buffers_.add_credit(header, now);
      slots_to_credit_ = config_.credit_every;
      count(kTxCf);
    } else if (receiving_ == Receiving::kSendAcks && slots_to_ack_ == 0) {
      add_ack(header, space_.before(expected_));
      slots_to_ack_ = config_.ack_every;
      count(kTxAck);
    }
  }

  void on_ordered_set(const LinkHeader& header, Instant now) {
    if (header.has_credit) {
      count(kRxCf);
    } else if (header.has_ack || header.has_nak) {
      on_ack_or_nack(header, now);
    } else if (header.is_init) {
      count(kRxInit);
      expected_ += space_.distance(expected_, header.ack);
      receiving_ = Receiving::kSendAcks;
      echo_ = header.ack;
    } else if (header.is_echo) {
      count(kRxEcho);
      if (sending_ == Sending::kInit && header.ack == space_.wrap(sent_.next()))
        sending_ = Sending::kAdvance;
    }
  }

  void on_ack_or_nack(const LinkHeader& header, Instant now) {
    count(header.has_ack ? kRxAck : kRxNack);
    const FlitNumber oldest = sent_.oldest();
    if (!sent_.on_ack(space_.after(header.has_ack ? header.ack : header.nak), now)) {
      count(kRxAckError);
      return;
    }
    if (sent_.oldest() != oldest) {
      restart_age_timer(now);
      if (header.has_ack) replays_ = 0;
    }
    if (header.has_nak && sent_.outstanding() > 0) replay(Mechanism::kNak, now);
  }

  Sending sending_ = Sending::kAdvance;
  Receiving receiving_ = Receiving::kSendAcks;
  std::optional<Sequence> echo_;
  int replays_ = 0;
  int slots_to_ack_ = 0;
  int slots_to_credit_ = 0;
  int slots_to_init_ = 0;
  int totals_owed_ = 0;
  Instant too_old_at_ = kNever;
  Instant last_frame_at_ = kStart;
  Instant next_cc_update_ = kStart + kCcUpdateEvery;
};

namespace {

// A preamble, a frame with its FCS, and a gap. The places of the numbers are assumed.
FlitFormat uec_format(int slot_bytes) {
  using enum Field;
  const int gap = slot_bytes - 12;
  const int set = 8 * (gap + 4);
  const auto starts = [](std::uint64_t control) { return std::vector{Mark{0, 8, control}}; };
  const auto type = [&](std::uint64_t code) { return std::vector{Mark{set, 16, 0x5c00 | code}}; };
  const auto number = [&](Field field) { return std::vector{FieldPlace{field, set + 16, 20}}; };
  FlitFormat format{
      .bytes = slot_bytes,
      .payload_bytes = slot_bytes - 24,
      .choices = {{"type",
                   {{"frame", starts(0xfb), {{kKind, 2}}, {{kSequence, 32, 20}}},
                    {"idle", starts(0x07), {{kKind, 1}}},
                    {"error", starts(0xfe), {{kKind, 0}}}}},
                  {"ordered_set",
                   {{"LLR_ACK", type(1), {{kHasAck, 1}}, number(kAck)},
                    {"LLR_NACK", type(2), {{kHasNak, 1}}, number(kNak)},
                    {"LLR_INIT", type(3), {{kIsInit, 1}}, number(kAck)},
                    {"LLR_INIT_ECHO", type(4), {{kIsEcho, 1}}, number(kAck)},
                    {"CF_Update",
                     type(0x10),
                     {{kHasCredit, 1}},
                     {{kCreditChannel, set + 18, kChannelBits}, {kCreditLimit, set + 24, 16}}},
                    {"none"}}}},
      .crc = {.width = 32, .polynomial = 0x04c11db7, .is_reflected = true},
      .crc_place = {{8, gap - 4}, 0, CrcPlace::Order::kLowestByteFirst}};
  format.data = {{format.add_label(8, with_address({{kHasTotal, 1}})), gap - 4}};
  return format;
}

// SAI's spacings, in bytes. Its replay count of 1 would lose frames, so that is not the default.
void set_uec_defaults(const phy::PhyConfig& /*phy*/, const LinkTiming& full, LinkConfig& config) {
  const auto slots_of = [&](int bytes) {
    return (bytes + config.flit_bytes - 1) / config.flit_bytes;
  };
  config.arq.ack_every = slots_of(2048);
  config.arq.credit_every = std::max(slots_of(6400), 2);
  config.arq.max_retries = UecLlr::kNoLimit;
  config.credit_refresh = std::chrono::ceil<std::chrono::nanoseconds>(
      Duration{std::llround(slots_of(262'144) * full.slot_ps)});
}

std::vector<Caution> uec_cautions(const LinkTiming& /*full*/, const LinkConfig& config) {
  const std::string harm = "lets the transmitter FLUSH, which discards the frames that it holds";
  std::vector<Caution> cautions;
  if (config.arq.max_retries < UecLlr::kNoLimit)
    cautions.push_back({"max_retries", "is below 255, and so " + harm});
  if (config.arq.stall_timeout != kForever) cautions.push_back({"stall_timeout", harm});
  if (config.arq.pcs_lost_timeout != kForever) cautions.push_back({"pcs_lost_timeout", harm});
  return cautions;
}

}  // namespace

Protocol UecLlr::describe_protocol() {
  return {
      .name = "uec_llr",
      .title = "Ultra Ethernet LLR",
      .modes = {&arq_kind<UecLlr>()},
      .settings = {"buffer_flits", "timeout", "max_retries", "ack_every", "stall_timeout",
                   "pcs_lost_timeout", "reinit"},
      .sequence_bits = 20,
      .flit_bytes = 640,
      .fewest_flit_bytes = 84,
      .format = uec_format,
      .shared_codewords =
          [](const phy::PhyConfig& phy) { return phy.fec ? phy.fec->interleave : 1; },
      .relies_on_the_decoder = true,
      .set_defaults = set_uec_defaults,
      .cautions = uec_cautions,
      .phrases = {
          {EventKind::kDiscarded, "a damaged frame is dropped"},
          {EventKind::kNak, "the receiver misses frame {}, and sends an LLR_NACK"},
          {EventKind::kTimeout, "the replay timer expires on frame {}"},
          {EventKind::kReplay, "the transmitter enters REPLAY, from frame {}"},
          {EventKind::kRedelivered, "frame {} is accepted at last"},
          {EventKind::kAckRestored, "a later LLR_ACK covers the lost one"},
          {EventKind::kCreditRestored, "a later CF_Update restores the credits of channel {}"},
          {EventKind::kFlushed, "the transmitter enters FLUSH, and discards its frames from {} on"},
          {EventKind::kRetryLimit,
           "the transmitter gives up on frame {}, and waits for management"}}};
}

template const Protocol& protocol<UecLlr>();

}  // namespace faultline::link
