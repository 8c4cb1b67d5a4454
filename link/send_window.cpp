#include "link/send_window.h"

#include <algorithm>
#include <bit>

#include "core/ensure.h"

namespace faultline::link {

SendWindow::SendWindow(const ArqConfig& config, std::unique_ptr<ReplayBuffer> buffer,
                       PortReport& report)
    : space_(config.space()),
      window_(config.buffer_flits),
      timeout_(config.timeout),
      max_retries_(config.max_retries),
      buffer_(std::move(buffer)),
      report_(report),
      retries_(std::bit_ceil(window_)) {
  ensure(config.buffer_flits > 0 &&
             (config.allows_unsafe || config.buffer_flits <= config.widest_window()),
         "the sequence numbers cover the window");
}

std::vector<Packet> SendWindow::packets() const {
  std::vector<Packet> packets;
  packets.reserve(outstanding());
  for (FlitNumber offset = 0; offset < outstanding(); ++offset)
    packets.push_back(buffer_->read(offset));
  return packets;
}

void SendWindow::note_timeout(Instant now) {
  ++report_.counters.timeouts;
  report_.acted({EventKind::kTimeout, now, oldest_, oldest_ + 1});
  deadline_ = later(now, timeout_);
}

bool SendWindow::may_retry(FlitNumber number, Instant now) {
  if (out_of_retries_) return false;
  if (++retries_of(number) <= max_retries_) return true;
  run_out_of_retries(number, now);
  return false;
}

void SendWindow::run_out_of_retries(FlitNumber number, Instant now) {
  if (!std::exchange(out_of_retries_, true))
    report_.acted({EventKind::kRetryLimit, now, number, number + 1});
}

void SendWindow::queue_replay(FlitNumber first, FlitNumber end, Mechanism trigger, Instant now) {
  for (FlitNumber number = first; number < end; ++number) to_replay_.push() = number;
  report_.counters.replays += trigger != Mechanism::kReplay ? 1 : 0;
  report_.acted({EventKind::kReplay, now, first, end, trigger});
}

void SendWindow::go_back_to(FlitNumber first, Mechanism trigger, Instant now) {
  to_replay_.clear();
  queue_replay(first, next_, trigger, now);
}

bool SendWindow::replay_next(Slot& slot, Instant now) {
  // An ACK may have overtaken the replay.
  while (!to_replay_.empty() && to_replay_.front() < oldest_) to_replay_.pop();
  if (to_replay_.empty()) return false;
  const FlitNumber number = to_replay_.front();
  to_replay_.pop();
  slot.flit.packet = buffer_->read(number - oldest_);
  stamp(slot, FlitKind::kData, number);
  if (number == oldest_) deadline_ = later(now, timeout_);
  ++report_.counters.flits_replayed;
  report_.replayed(number);
  return true;
}

void SendWindow::restart(Instant now) {
  out_of_retries_ = false;
  to_replay_.clear();
  std::ranges::fill(retries_, 0);
  if (outstanding() == 0) return;
  deadline_ = later(now, timeout_);
  queue_replay(oldest_, next_, Mechanism::kReplay, now);
}

void SendWindow::exchange(StateExchange& state) {
  if (state.is_loading()) {
    buffer_->release(outstanding());
    std::ranges::fill(retries_, 0);
  }
  state.sent(oldest_);
  state.sent(next_);
  for (FlitNumber offset = 0; offset < outstanding(); ++offset) {
    Packet packet = state.is_loading() ? Packet{} : buffer_->read(offset);
    state.sent(packet);
    if (state.is_loading()) buffer_->store(packet);
  }
  state.queue(to_replay_, [&](FlitNumber& number) { state.sent(number); });
}

void SendWindow::snapshot(Snapshot& state) {
  state.require(buffer_->allows_skipping() && to_replay_.empty() && !out_of_retries_);
  if (state.is_loading()) buffer_->release(outstanding());
  state.number(oldest_, state.sent());
  state.number(next_, state.sent());
  state.timer(deadline_);
  for (FlitNumber offset = 0; offset < outstanding() && state.is_at_rest(); ++offset) {
    Packet packet = state.is_loading() ? Packet{} : buffer_->read(offset);
    state.packet(packet, state.sent());
    state(retries_of(oldest_ + offset));
    if (state.is_loading()) buffer_->store(packet);
  }
}

}  // namespace faultline::link
