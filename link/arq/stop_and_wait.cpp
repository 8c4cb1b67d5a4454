// One flit at a time, sent again whenever the timer expires. docs/architecture.md uses it to show
// how a protocol is added.

#include "link/arq/variant.h"

namespace faultline::link {

class StopAndWait final : public ArqVariant<StopAndWait> {
 public:
  static constexpr ArqTraits kTraits{
      .name = "stop_and_wait",
      .widest_window = [](int /*bits*/) { return 1; },
      .closed_form = ArqClosedForm{.resends = ArqClosedForm::Resends::kAllFromTheLoss,
                                   .waits_for_the_timer = true}};

  explicit StopAndWait(const ArqContext& context) : ArqVariant(context), acks_(config_.ack_every) {}

  void start_frame(Instant now) {
    if (sent_.has_timed_out(now) && sent_.may_retry(sent_.oldest(), now))
      sent_.go_back_to(sent_.oldest(), Mechanism::kTimeout, now);
  }

  void send(Slot& slot, Instant now, PacketClient& client) {
    send_next(slot, now, client);
    if (acks_.is_due()) add_ack(slot.flit.link);
  }

  void on_feedback(const LinkHeader& header, Instant now) {
    if (header.has_ack) sent_.on_ack(header.ack, now);
  }

  void on_flit(const Flit& flit, Instant /*now*/) {
    if (flit.link.kind != FlitKind::kData) return;
    if (ahead_of(flit) == 0) accept(flit.packet);
    // A repeat draws an ACK too, since the first must have been lost.
    acks_.count_flit();
  }

 private:
  void restart(Instant /*now*/) override { acks_.clear(); }

  void exchange_own(StateExchange& state) override {
    sent_.exchange_timer(state);
    acks_.exchange(state);
  }

  void snapshot_own(Snapshot& state) override { acks_.snapshot(state); }

  AckCoalescer acks_;
};

template const ArqKind& arq_kind<StopAndWait>();

}  // namespace faultline::link
