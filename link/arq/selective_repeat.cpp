// The receiver holds flits that come early, and NAKs each missing one. Only that one is replayed.

#include <algorithm>
#include <bit>

#include "link/arq/variant.h"

namespace faultline::link {

class SelectiveRepeat final : public ArqVariant<SelectiveRepeat> {
 public:
  static constexpr ArqTraits kTraits{
      .name = "selective_repeat",
      .widest_window = [](int bits) { return 1 << (bits - 1); },
      // It keeps sending while it mends a hole, which can take two more round trips.
      .buffer_round_trips = 4,
      .reorders = true,
      .is_searched = true,
      .acks_at_once = true,
      .closed_form = ArqClosedForm{ArqClosedForm::Resends::kOnlyTheLoss}};

  explicit SelectiveRepeat(const ArqContext& context)
      : ArqVariant(context),
        window_(config_.buffer_flits),
        acks_(config_.ack_every),
        held_(std::bit_ceil(window_)) {}

  // The margin covers a NAK that had to wait for its slot.
  void set_timing(const LinkTiming& timing) override {
    nak_interval_ = timing.round_trip + 2 * timing.frame;
  }

  void start_frame(Instant now) {
    if (sent_.has_timed_out(now)) repeat(sent_.oldest(), Mechanism::kTimeout, now);
  }

  void send(Slot& slot, Instant now, PacketClient& client) {
    send_next(slot, now, client);
    if (acks_.is_due()) add_ack(slot.flit.link);
    if (owes_guess_) [[unlikely]] {
      owes_guess_ = false;
      if (guessed_ >= expected_) add_nak(slot.flit.link, guessed_.value_or(0));
    } else if (!to_nak_.empty() || !naked_.empty()) [[unlikely]] {
      add_next_nak(slot.flit.link, now);
    }
  }

  void on_feedback(const LinkHeader& header, Instant now) {
    if (header.has_ack) sent_.on_ack(header.ack, now);
    if (header.has_nak) {
      if (const auto missing = sent_.find(header.nak)) repeat(*missing, Mechanism::kNak, now);
    }
  }

  // It may have been the next new flit. If a gap shows that it was, that needs no second NAK.
  void on_bad_flit(Instant now) {
    const FlitNumber guess = std::max(frontier_, expected_);
    if (!config_.naks_bad_flits || std::exchange(guessed_, guess) == guess) return;
    owes_guess_ = true;
    report_.acted({EventKind::kNak, now, guess, guess + 1});
  }

  void on_flit(const Flit& flit, Instant now) {
    const LinkHeader& header = flit.link;
    if (const FlitNumber ahead = ahead_of(flit); ahead != 0) [[unlikely]] {
      hold(flit, expected_ + ahead, now);
    } else if (header.kind == FlitKind::kIdle) {
      accept_idle(flit);
    } else {
      deliver(flit.packet);
      if (frontier_ >= expected_) [[unlikely]] {
        deliver_held();
      }
    }
  }

 private:
  struct SentNak {
    FlitNumber number = 0;
    Instant repeat_at;
  };

  void restart(Instant /*now*/) override {
    acks_.clear();
    frontier_ = 0;
    guessed_.reset();
    owes_guess_ = false;
    to_nak_.clear();
    naked_.clear();
    std::ranges::fill(held_, std::nullopt);
  }

  void exchange_own(StateExchange& state) override {
    // What lies before the expected flit has no more effect, and would only multiply the states.
    frontier_ = std::max(frontier_, expected_);
    if (guessed_ < expected_) guessed_.reset();
    const auto number = [&](FlitNumber& flit) { state.received(flit); };
    sent_.exchange_timer(state);
    acks_.exchange(state);
    for (FlitNumber ahead = 0; ahead < held_.size(); ++ahead)
      state.optional(held(expected_ + ahead), [&](Packet& packet) { state.received(packet); });
    number(frontier_);
    state.queue(to_nak_, number);
    state.queue(naked_, [&](SentNak& nak) {
      number(nak.number);
      state.deadline(nak.repeat_at);
    });
    state.optional(guessed_, number);
    state(owes_guess_);
  }

  void snapshot_own(Snapshot& state) override {
    state.require(frontier_ <= expected_ && to_nak_.empty() && naked_.empty() && !owes_guess_);
    acks_.snapshot(state);
  }

  void repeat(FlitNumber number, Mechanism trigger, Instant now) {
    if (sent_.may_retry(number, now) && sent_.replays_queued() < window_)
      sent_.queue_replay(number, number + 1, trigger, now);
  }

  std::optional<Packet>& held(FlitNumber number) { return held_[number & (held_.size() - 1)]; }
  bool is_missing(FlitNumber number) { return number >= expected_ && !held(number); }

  void deliver(const Packet& packet) {
    accept(packet);
    acks_.count_flit();
  }

  void deliver_held() {
    while (std::optional<Packet>& next = held(expected_)) {
      deliver(*next);
      next.reset();
    }
  }

  void hold(const Flit& flit, FlitNumber number, Instant now) {
    const bool has_data = flit.link.kind == FlitKind::kData;
    const FlitNumber end = number + (has_data ? 1 : 0);
    if (end > expected_ + window_) {
      acks_.hurry();
      return;
    }
    if (const FlitNumber first_new = std::max(frontier_, expected_); first_new < number) {
      for (FlitNumber hole = first_new; hole < number; ++hole) {
        if (hole == guessed_) {
          naked_.push() = {hole, later(now, nak_interval_)};
        } else {
          to_nak_.push() = hole;
        }
      }
      report_.acted({EventKind::kNak, now, first_new, number});
    }
    frontier_ = std::max(frontier_, end);
    if (has_data) held(number) = flit.packet;
  }

  // New holes go first, and then those whose NAK has had no answer in time.
  void add_next_nak(LinkHeader& header, Instant now) {
    while (!to_nak_.empty() && !is_missing(to_nak_.front())) to_nak_.pop();
    while (!naked_.empty() && !is_missing(naked_.front().number)) naked_.pop();
    FlitNumber number = 0;
    if (!to_nak_.empty()) {
      number = to_nak_.front();
      to_nak_.pop();
    } else if (!naked_.empty() && naked_.front().repeat_at <= now) {
      number = naked_.front().number;
      naked_.pop();
      report_.acted({EventKind::kNak, now, number, number + 1});
    } else {
      return;
    }
    naked_.push() = {number, later(now, nak_interval_)};
    add_nak(header, number);
  }

  FlitNumber window_;
  AckCoalescer acks_;
  std::vector<std::optional<Packet>> held_;
  FlitNumber frontier_ = 0;  // Past the highest flit that is known to have been sent.
  Ring<FlitNumber> to_nak_;
  Ring<SentNak> naked_;
  Duration nak_interval_ = kForever;
  std::optional<FlitNumber> guessed_;
  bool owes_guess_ = false;
};

template const ArqKind& arq_kind<SelectiveRepeat>();

}  // namespace faultline::link
