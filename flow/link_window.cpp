#include "flow/link_window.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include "core/statistics.h"

namespace faultline::flow {
namespace {

using link::kEnds;
using link::LinkState;

constexpr std::int64_t kFewestRoundFrames = 4096;
constexpr std::int64_t kMostRoundFrames = 1 << 18;
// Until a fault is sampled, its rate is reported this often.
constexpr int kSlicesInARound = 16;
// A pause between rounds is this share of the fault's age, and at most this share of the run.
constexpr int kAgeShare = 16;
constexpr int kRunShare = 256;

// Long enough for either of the limits that start a retraining to be reached.
std::int64_t round_frames(const models::Link& link) {
  const link::LinkConfig& config = link.setup().link;
  const double retries =
      (std::min(config.arq.max_retries,
                config.protocol != nullptr && config.bad_blocks ? 8 : INT32_MAX) +
       2.0) *
      to_seconds(config.arq.timeout) / to_seconds(link.timing().frame);
  const double blocks = config.bad_blocks ? config.bad_blocks->window : 0;
  const double round_trips =
      32.0 * to_seconds(link.timing().round_trip) / to_seconds(link.timing().frame);
  return std::llround(std::clamp<double>(2 * std::max({retries, blocks, round_trips}),
                                         kFewestRoundFrames, kMostRoundFrames));
}

}  // namespace

bool LinkWindow::Load::take(ChannelMask open, Instant now, Packet& packet) {
  if (!is_on) return false;
  const int channel = channels_.next(open);
  packet = {
      {{end_, static_cast<std::uint16_t>(link::far_end(end_)), static_cast<std::uint8_t>(channel)},
       sequences_[channel]++ & kPacketSequenceMask}};
  scoreboard_.sent(packet, now);
  ++taken;
  return true;
}

bool LinkWindow::Load::offer(const Packet& packet, Instant now) {
  scoreboard_.delivered(packet, end_, now);
  return true;
}

LinkWindow::LinkWindow(models::Link& link, const Noise& background, Scheduler& scheduler,
                       observe::Ledger& ledger, Listener listener)
    : link_(link),
      background_(background),
      scheduler_(scheduler),
      ledger_(ledger),
      listener_(std::move(listener)),
      scoreboard_([this](const observe::Violation& violation) {
        if (!link_.attribution().damaged_packets().blame(violation)) ++unexplained_damage_;
      }),
      loads_{Load(0, scoreboard_), Load(1, scoreboard_)},
      alarm_(scheduler),
      recovery_(scheduler),
      flits_per_frame_(link::FrameFormat(link.setup().phy, link.setup().link.flit_bytes).flits),
      round_frames_(round_frames(link)),
      frames_left_(round_frames_) {
  scoreboard_.keep_no_times();
  for (int end = 0; end < kEnds; ++end) link.bind(end, loads_[end]);
  if (background.retrainings_per_s > 0) {
    random_.emplace(link.setup().seed, link.setup().port_names[0] + "/retrainings");
    draw_background_retraining();
    sleep();
  }
}

void LinkWindow::draw_background_retraining() {
  const double wait_ps = random_->exponential() / background_.retrainings_per_s * 1e12;
  background_retraining_ = wait_ps < static_cast<double>(kLongestRun.count())
                               ? later(scheduler_.now(), Duration{std::llround(wait_ps)})
                               : kNever;
}

Duration LinkWindow::pause(Instant now, Instant since) const {
  return std::min((now - since) / kAgeShare, (link_.setup().run_end - kStart) / kRunShare);
}

void LinkWindow::reconsider() {
  next_change_ = std::min(next_change_, link_.injector().next_change(scheduler_.now() - lead()));
  if (is_asleep_) sleep();
}

// It wakes early enough to be at full load when the fault comes.
void LinkWindow::sleep() {
  is_asleep_ = true;
  Instant due = std::max(link_.injector().next_activity(link_.lane_map().lanes()), resting_until_);
  due = std::min({due, sampled_since_ ? next_change_ : kNever, background_retraining_});
  // Nothing may be left of a fault that was a rate.
  if (sampled_since_)
    due = std::min(due, later(std::max(scheduler_.now(), resting_until_),
                              round_frames_ * link_.timing().frame +
                                  pause(scheduler_.now(), *sampled_since_)));
  alarm_.set(due == kNever ? kNever : due - lead(), [this] { wake(); });
}

void LinkWindow::wake() {
  const Instant now = scheduler_.now();
  faults::FaultInjector::Skipped skipped;
  const Instant first = sleeper_.skip_frames(now, std::ranges::max(background_.raw_ber), skipped);
  if (sampled_since_) {
    ledger_.note(skipped.unseen, {EventKind::kSampled, now, link_.setup().port_names[0]});
    retrain_at_odds(skipped, now);
  } else {
    losses_at_waking_ = losses();
  }
  if (!sampled_since_ || resting_until_ != kStart) loss_ = {now};
  is_asleep_ = is_closing_ = false;
  resting_until_ = kStart;
  active_until_ = now + 2 * lead();
  for (int end = 0; end < kEnds; ++end) loads_[end].is_on = listener_.is_used(end);
  report();
  alarm_.set(first, [this] { tick(); });
}

// Retrainings that are too rare for any round to have seen one: a flit that fails at every try, or
// a window that fills with bad blocks.
void LinkWindow::retrain_at_odds(const faults::FaultInjector::Skipped& skipped, Instant now) {
  if (retrained_at_ >= changed_at_ || skipped.unseen.empty()) return;
  const link::LinkConfig& config = link_.setup().link;
  const link::FrameFormat format(link_.setup().phy, config.flit_bytes);
  double expected = 0;
  for (int end = 0; end < kEnds; ++end) {
    const auto any_of = [&](int codewords) {
      return -std::expm1(codewords * std::log1p(-skipped.failure_ratio[end]));
    };
    const double flits =
        listener_.is_used(end) ? skipped.codewords / format.codewords * format.flits : 0;
    expected += flits * background_.share[end] * kept_[end] *
                std::pow(any_of(format.group_codewords), config.arq.max_retries + 1);
    if (!config.bad_blocks) continue;
    const double bad = any_of(format.interleave);

    expected += skipped.codewords / format.interleave * bad *
                binomial_chance(config.bad_blocks->window - 1, bad, config.bad_blocks->limit - 1);
  }
  RandomStream random(link_.setup().seed, link_.setup().port_names[0] + "/unseen retrainings",
                      (now - kStart).count());
  if (random.exponential() < expected && link_.state() == LinkState::kUp)
    link_.retrain_for(skipped.unseen, now);
}

// A fault has started or ended, so what was measured no longer holds.
void LinkWindow::note_change(Instant now) {
  changed_at_ = now;
  if (sampled_since_) loss_ = {now};
  sampled_since_.reset();
  in_service_ = 1;
  frames_left_ = round_frames_;
  next_change_ = link_.injector().next_change(now + kShortestTime);
}

bool LinkWindow::is_drained() const {
  return std::ranges::none_of(std::array{0, 1}, [&](int end) {
    const link::Port& port = link_.port(end);
    return port.window().outstanding() > 0 || port.is_owed_credits();
  });
}

std::uint64_t LinkWindow::losses() const {
  std::uint64_t count = link_.injector().drops();
  for (int end = 0; end < kEnds; ++end) {
    const link::PortCounters& counters = link_.port(end).counters();
    count += counters.flits_discarded + counters.flits_replayed + counters.timeouts;
  }
  return count;
}

// Until all that was sent before the last loss is acknowledged, and under load a flit more. The
// ports tell that, so the window needs nothing from an observer.
bool LinkWindow::is_recovering() {
  const bool is_new = std::exchange(losses_seen_, losses()) != losses();
  bool is_behind = false;
  for (int end = 0; end < kEnds; ++end) {
    const link::Window sender = link_.port(end).window();
    if (is_new) next_at_loss_[end] = sender.next + (loads_[end].is_on ? 1 : 0);

    is_behind = is_behind ||
                sender.oldest < (loads_[end].is_on ? next_at_loss_[end]
                                                   : std::min(next_at_loss_[end], sender.next));
  }
  return is_behind;
}

void LinkWindow::tick() {
  const Instant now = scheduler_.now();
  if (now >= background_retraining_) {
    if (link_.state() == LinkState::kUp) link_.retrain_for(CauseSet(Cause{}), now);
    draw_background_retraining();
  }
  const std::array taken{loads_[0].taken, loads_[1].taken};
  const bool was_up = link_.state() == LinkState::kUp;
  const Instant next = link_.tick(now);

  if (next_change_ <= now) note_change(now);
  next_change_ = std::min(next_change_, link_.injector().next_change(now + kShortestTime));
  if (link_.is_training()) {
    wait_for_training(next);
    return;
  }
  for (int end = 0; end < kEnds && was_up; ++end) {
    if (!loads_[end].is_on) continue;
    loss_.slots[end] +=
        static_cast<double>(flits_per_frame_) -
        static_cast<double>(loads_[end].taken - taken[end]) / background_.share[end];
  }
  alarm_.set(next, [this] { tick(); });
  if (link_.state() == LinkState::kUp) run_frame(now);
}

void LinkWindow::run_frame(Instant now) {
  const bool is_touched = link_.injector().next_activity(link_.lane_map().lanes()) <= now + lead();
  if (is_recovering() || is_touched) active_until_ = now + 2 * lead();
  --frames_left_;
  if (!sampled_since_ &&
      now - loss_.since >= round_frames_ / kSlicesInARound * link_.timing().frame && !is_closing_)
    measure(now);
  const bool should_close = frames_left_ <= 0 || now >= active_until_;
  if (should_close != is_closing_) {
    is_closing_ = should_close;
    for (int end = 0; end < kEnds; ++end)
      loads_[end].is_on = !should_close && listener_.is_used(end);
  }
  // Timers would go off in its sleep, so it first waits for its last flits, if they come.
  if (!is_closing_ || (!is_drained() && frames_left_ > -round_frames_)) return;
  if (frames_left_ <= 0) {
    end_round(now);
  } else {
    close_window(now);
  }
  sleep();
}

// What the last slice lost is fed back over as long again.
void LinkWindow::close_window(Instant now) {
  const Duration length = now - loss_.since;
  if (sampled_since_ && link_.injector().next_activity(link_.lane_map().lanes()) < next_change_)
    return;
  sampled_since_.reset();
  in_service_ = 1;
  measure(now);
  recovery_.set(now + std::min(length, round_frames_ * link_.timing().frame), [this] {
    kept_ = {1, 1};
    report();
  });
}

void LinkWindow::end_round(Instant now) {
  sampled_since_ = sampled_since_.value_or(now);
  resting_until_ = now + pause(now, *sampled_since_) + round_frames_ * link_.timing().frame;
  frames_left_ = round_frames_;
  const Duration length = now - loss_.since;
  in_service_ = length > loss_.outage ? 1 - to_seconds(loss_.outage) / to_seconds(length) : 1;
  measure(now);
}

void LinkWindow::measure(Instant now) {
  const double slots =
      static_cast<double>((now - loss_.since - loss_.outage).count()) / link_.timing().slot_ps;
  for (int end = 0; end < kEnds; ++end) {
    const CauseSet causes = link_.attribution().causes_of_delay(end);
    const bool has_lost = loss_.slots[end] >= 1 && slots > 0 && losses() > losses_at_waking_;
    kept_[end] = has_lost ? std::max(1 - loss_.slots[end] / slots, 0.0) : 1;
    if (has_lost && !causes.empty()) causes_[end] = causes;
  }
  loss_ = {now};
  recovery_.cancel();
  report();
}

void LinkWindow::report() {
  const double rate = link_.state() == LinkState::kUp
                          ? link_.rate() * (resting_until_ != kStart ? in_service_ : 1)
                          : 0;
  for (int end = 0; end < kEnds; ++end)
    listener_.measured(end, rate * background_.share[end] * kept_[end], causes_[end]);
}

void LinkWindow::link_state_changed() {
  const Instant now = scheduler_.now();
  causes_.fill(link_.attribution().outage().latest_causes());
  if (link_.state() == LinkState::kRetraining) {
    out_since_ = retrained_at_ = now;
    frames_left_ -= round_frames_ / kSlicesInARound;
  } else if (link_.state() == LinkState::kUp) {
    loss_.outage += now - std::max(*out_since_, loss_.since);
    active_until_ = now + 2 * lead();
  } else {
    note_change(now);
  }
  if (!sampled_since_) {
    loss_ = {now};
    kept_ = {1, 1};
  }
  report();
}

// A link that is down keeps trying, but only an attempt after some change can end otherwise. Noise
// may be marginal, so there is one now and then as well.
void LinkWindow::wait_for_training(Instant attempt_ends) {
  const Instant now = scheduler_.now();
  const Instant doubtful = std::max(now + (now - changed_at_) / kAgeShare,
                                    std::min(link_.injector().dead_until(), link_.setup().run_end));
  const Instant until = std::min(next_change_, doubtful);
  alarm_.set(link_.state() == LinkState::kDown ? link_.skip_attempts(until) : attempt_ends,
             [this] { tick(); });
}

void LinkWindow::hand_over() {
  link_.hand_over([this] { scoreboard_.abandon_all(); });
}

void LinkWindow::catch_up() {
  faults::FaultInjector::Skipped skipped;
  if (is_asleep_) sleeper_.skip_frames(scheduler_.now(), std::nullopt, skipped);
  if (link_.state() == LinkState::kDown)
    link_.injector().skip_occurrences(scheduler_.now(), skipped.unseen);
}

}  // namespace faultline::flow
