#include "systemc_models/skipper.h"

namespace faultline::models {

Skipper::Skipper(Fabric& links, Scheduler& scheduler, SteadyTraffic* traffic, bool counts_errors)
    : fabric_(links), scheduler_(scheduler), counter_(links[0].format()) {
  const bool has_counter = counts_errors && !links[0].format().has_inner;
  for (const auto& link : links)
    links_.emplace_back(*link, traffic, has_counter ? &counter_ : nullptr);
}

void Skipper::interrupt() {
  ticks_left_ = std::max<std::int64_t>(ticks_left_, links_.front().frames());
  if (!std::exchange(is_recording_, false)) return;
  for (LinkSkipper& link : links_) link.discard_recording();
}

// A link whose states never come again would only fill memory, so it tries ever less often.
void Skipper::limit_memory() {
  constexpr std::size_t kMostBytes = 2 << 20;
  if (links_.front().bytes() < kMostBytes / std::min<std::size_t>(links_.size(), 64)) return;
  for (LinkSkipper& link : links_) link.forget();
  rest_ = stretches_skipped_ > stretches_run_ ? 1 : 4 * rest_;
  ticks_left_ += (rest_ - 1) * stretches_run_ * links_.front().frames();
  stretches_run_ = stretches_skipped_ = 0;
}

std::int64_t Skipper::between_stretches(Instant now) {
  bool is_steady = true;
  for (LinkSkipper& link : links_) is_steady = link.arrive(now) && is_steady;
  const std::int64_t frames = links_.front().frames();
  ticks_left_ = frames;
  if (!is_steady) return 0;

  std::int64_t stretches = 0;
  const bool is_stopped = skip_batches(stretches);
  if (stretches > 0) {
    for (LinkSkipper& link : links_) link.land();
    const Link& first = fabric_[0];
    scheduler_.move_to(kStart + first.setup().phy.lane_rate.time_of(first.next_bit() -
                                                                    first.lane_map().lane_bits()));
    // The tick that comes next is the first of a stretch, and asks again.
    ticks_left_ = is_stopped ? frames + 1 : 0;
    stretches_skipped_ += stretches;
    frames_skipped_ += stretches * frames;
  }
  if (is_stopped) {
    for (LinkSkipper& link : links_) link.record();
    is_recording_ = true;
    ++stretches_run_;
    limit_memory();
  }
  return stretches * frames;
}

std::uint32_t Skipper::draw(std::uint32_t stretches) {
  for (LinkSkipper& link : links_) {
    const std::uint32_t good = link.draw(stretches);
    if (good == stretches) continue;
    for (LinkSkipper& drawn : links_) drawn.rewind();
    return good;
  }
  return stretches;
}

bool Skipper::skip_batches(std::int64_t& stretches) {
  constexpr std::size_t kErrorsInABatch = 8'000;
  // About a millisecond, so that a run can still be interrupted.
  constexpr std::size_t kMostWork = 100'000;
  const Instant until = scheduler_.free_until();
  // One stretch's room is for the frames in flight.
  const std::uint32_t room = counter_.most_frames(fabric_[0].lane_map()) / links_.front().frames();
  if (room < 2) return true;
  for (std::size_t work = 0; work < kMostWork;) {
    const std::uint32_t wanted = batch_ = std::min(batch_, room - 1);
    std::uint32_t count = wanted;
    for (LinkSkipper& link : links_) count = link.plan(count, until);
    for (std::uint32_t good = 0; count > 0 && (good = draw(count)) < count; count = good)
      batch_ = std::max(batch_ / 2, 1U);
    if (count == 0) return true;
    std::size_t errors = 0;
    for (LinkSkipper& link : links_) {
      errors += link.errors_drawn();
      link.accept(count);
    }
    stretches += count;
    if (count < wanted) return true;
    work += errors + count * links_.size();
    batch_ = errors < kErrorsInABatch ? 2 * count : (count + 1) * 3 / 4;
  }
  return false;
}

}  // namespace faultline::models
