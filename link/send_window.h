#pragma once

#include "core/ring.h"
#include "link/link_config.h"
#include "link/port_report.h"
#include "link/replay_buffer.h"
#include "link/snapshot.h"
#include "link/state_exchange.h"

namespace faultline::link {

// The flits that a sender has numbered and keeps until they are acknowledged, with the replay
// timer and the count of each one's retries. Its variant says what to replay, and when.
class SendWindow {
 public:
  SendWindow(const ArqConfig& config, std::unique_ptr<ReplayBuffer> buffer, PortReport& report);

  FlitNumber oldest() const { return oldest_; }
  FlitNumber next() const { return next_; }
  FlitNumber outstanding() const { return next_ - oldest_; }
  bool has_room() const { return outstanding() < window_; }
  std::vector<Packet> packets() const;
  // The kept flit with this number on the wire.
  std::optional<FlitNumber> find(Sequence sequence) const {
    const FlitNumber offset = space_.distance(oldest_, sequence);
    return offset < outstanding() ? std::optional(oldest_ + offset) : std::nullopt;
  }

  void stamp(Slot& slot, FlitKind kind, FlitNumber number) const {
    slot.number = number;
    slot.flit.link.kind = kind;
    slot.flit.link.sequence = space_.wrap(number);
  }
  // Gives a new flit its number, and keeps it.
  void keep(Slot& slot, Instant now) {
    stamp(slot, FlitKind::kData, next_);
    if (outstanding() == 0) deadline_ = later(now, timeout_);
    buffer_->store(slot.flit.packet);
    retries_of(next_++) = 0;
    std::uint64_t& peak = report_.counters.peak_replay_flits;
    peak = std::max(peak, outstanding());
  }
  // Gives it its number only.
  void send_unkept(Slot& slot) {
    stamp(slot, FlitKind::kData, next_);
    oldest_ = ++next_;
  }

  // Frees everything before `ack`. False when that number cannot be an ACK of ours.
  bool on_ack(Sequence ack, Instant now) {
    const FlitNumber count = space_.distance(oldest_, ack);
    if (count > outstanding()) return false;
    if (count == 0) return true;
    buffer_->release(count);
    oldest_ += count;
    deadline_ = outstanding() > 0 ? later(now, timeout_) : kNever;
    return true;
  }
  void abandon() { on_ack(space_.wrap(next_), kStart); }

  // The timer runs for the oldest flit. It starts again when it expires, and when an ACK frees any.
  bool has_timed_out(Instant now) {
    if (now < deadline_) [[likely]] {
      return false;
    }
    note_timeout(now);
    return true;
  }

  // Counts a retry of this flit. False means that it has had too many, and the link must retrain.
  bool may_retry(FlitNumber number, Instant now);
  void run_out_of_retries(FlitNumber number, Instant now);
  void note_timeout(Instant now);
  bool out_of_retries() const { return out_of_retries_; }
  // Queues these flits behind those that wait to be replayed.
  void queue_replay(FlitNumber first, FlitNumber end, Mechanism trigger, Instant now);
  // In place of those that wait.
  void go_back_to(FlitNumber first, Mechanism trigger, Instant now);
  std::size_t replays_queued() const { return to_replay_.size(); }
  // Fills the slot with the next of them, if there is one.
  bool replay(Slot& slot, Instant now) { return !to_replay_.empty() && replay_next(slot, now); }

  // After a retraining: replays all that is left.
  void restart(Instant now);

  // The counts of retries are left out. A variant that uses the timer adds it.
  void exchange(StateExchange& state);
  void exchange_timer(StateExchange& state) { state.deadline(deadline_); }
  void snapshot(Snapshot& state);

 private:
  int& retries_of(FlitNumber number) { return retries_[number & (retries_.size() - 1)]; }
  bool replay_next(Slot& slot, Instant now);

  SequenceSpace space_;
  FlitNumber window_;
  Duration timeout_;
  int max_retries_;
  std::unique_ptr<ReplayBuffer> buffer_;
  PortReport& report_;

  FlitNumber oldest_ = 0;
  FlitNumber next_ = 0;
  Ring<FlitNumber> to_replay_;
  std::vector<int> retries_;
  Instant deadline_ = kNever;
  bool out_of_retries_ = false;
};

}  // namespace faultline::link
