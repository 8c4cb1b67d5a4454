// The receiver takes flits only in order. A NAK or a timeout replays all from the missing one.

#include "link/arq/variant.h"

namespace faultline::link {

class GoBackN final : public ArqVariant<GoBackN> {
 public:
  static constexpr ArqTraits kTraits{
      .name = "go_back_n",
      .widest_window = [](int bits) { return (1 << bits) - 1; },
      .nak_acknowledges = true,
      .is_searched = true,
      .acks_at_once = true,
      .closed_form = ArqClosedForm{ArqClosedForm::Resends::kAllFromTheLoss}};

  explicit GoBackN(const ArqContext& context) : ArqVariant(context), acks_(config_.ack_every) {}

  void start_frame(Instant now) {
    if (sent_.has_timed_out(now)) go_back(sent_.oldest(), Mechanism::kTimeout, now);
  }

  void send(Slot& slot, Instant now, PacketClient& client) {
    send_next(slot, now, client);
    LinkHeader& header = slot.flit.link;
    header.pass = sending_pass_;
    if (acks_.is_due()) add_ack(header);
    if (to_nak_ == expected_) [[unlikely]] {
      add_nak(header, expected_);
      header.nak_pass = receiving_pass_;
      to_nak_.reset();
    }
  }

  void on_feedback(const LinkHeader& header, Instant now) {
    if (header.has_ack) sent_.on_ack(header.ack, now);
    if (header.has_nak) on_nak(header, now);
  }

  void on_bad_flit(Instant now) {
    if (config_.naks_bad_flits && !awaits_replay_) nak(1, now);
  }

  void on_flit(const Flit& flit, Instant now) {
    const LinkHeader& header = flit.link;
    if (const FlitNumber ahead = ahead_of(flit); ahead != 0) [[unlikely]] {
      on_flit_out_of_order(header, ahead, now);
      return;
    }
    receiving_pass_ = header.pass;
    awaits_replay_ = false;
    if (header.kind == FlitKind::kIdle) {
      accept_idle(flit);
    } else {
      accept(flit.packet);
      acks_.count_flit();
    }
  }

 private:
  void restart(Instant /*now*/) override {
    acks_.clear();
    to_nak_.reset();
    sending_pass_ = receiving_pass_ = awaits_replay_ = false;
  }

  void exchange_own(StateExchange& state) override {
    sent_.exchange_timer(state);
    acks_.exchange(state);
    state.optional(to_nak_, [&](FlitNumber& number) { state.received(number); });
    state.flags(sending_pass_, receiving_pass_, awaits_replay_);
  }

  void snapshot_own(Snapshot& state) override {
    state.require(to_nak_ < expected_ && !awaits_replay_);
    acks_.snapshot(state);
    state(sending_pass_, receiving_pass_);
  }

  void go_back(FlitNumber first, Mechanism trigger, Instant now) {
    if (!sent_.may_retry(first, now)) return;
    sending_pass_ = !sending_pass_;
    sent_.go_back_to(first, trigger, now);
  }

  // A NAK of an earlier pass has been answered already.
  void on_nak(const LinkHeader& header, Instant now) {
    if (sent_.on_ack(header.nak, now) && header.nak_pass == sending_pass_ &&
        sent_.outstanding() > 0)
      go_back(sent_.oldest(), Mechanism::kNak, now);
  }

  void on_flit_out_of_order(const LinkHeader& header, FlitNumber ahead, Instant now) {
    // With a window of more than half the numbers, some could lie ahead or behind. Within one pass
    // the sender only moves forward, and an idle flit is never behind.
    const FlitNumber window = config_.buffer_flits;
    const bool is_same_pass = header.pass == receiving_pass_;
    const bool may_be_repeat = header.kind == FlitKind::kData && ahead >= space_.size() - window;
    if (ahead > window || (may_be_repeat && !awaits_replay_ && !is_same_pass)) {
      acks_.hurry();
      return;
    }
    if (awaits_replay_ && is_same_pass) return;
    receiving_pass_ = header.pass;
    nak(ahead, now);
  }

  void nak(FlitNumber missing, Instant now) {
    awaits_replay_ = true;
    to_nak_ = expected_;
    report_.acted({EventKind::kNak, now, expected_, expected_ + missing});
  }

  AckCoalescer acks_;
  std::optional<FlitNumber> to_nak_;
  // The pass bit flips with each replay, so that a gap is NAKed once in each.
  bool sending_pass_ = false;
  bool receiving_pass_ = false;
  bool awaits_replay_ = false;
};

template const ArqKind& arq_kind<GoBackN>();

}  // namespace faultline::link
