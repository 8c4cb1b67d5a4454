#include "systemc_models/link_skipper.h"

#include <numeric>

namespace faultline::models {

using link::kEnds;
using link::RefreshTimer;

// A link goes through as many states as the product of its periods. So a stretch is a whole number
// of the longest, and the credit timer is left out wherever it can have no effect.
LinkSkipper::Stride LinkSkipper::stride_for(const Link& link) {
  constexpr std::int64_t kFewestFrames = 50;
  constexpr std::int64_t kLongestPeriod = 2048;
  const link::LinkConfig& config = link.setup().link;
  const link::LinkTiming& timing = link.timing();
  const BitRate& rate = link.setup().phy.lane_rate;
  const LaneBit frame_bits = link.lane_map().lane_bits();
  const int flits = link.format().flits;

  const std::int64_t refresh_frames = (rate.bits_in(config.credit_refresh) - 1) / frame_bits + 1;
  const bool repeats_change_nothing = config.virtual_channels == 1 &&
                                      !config.arq.has_control_flits &&
                                      !config.arq.kind->paces_credits;
  const RefreshTimer refresh = refresh_frames > kLongestPeriod ? RefreshTimer::kAlarm
                               : repeats_change_nothing && rate.phase_of(frame_bits) == 0
                                   ? RefreshTimer::kIgnored
                                   : RefreshTimer::kState;
  const int pause_every = config.arq.kind->closed_form.value_or(link::ArqClosedForm{}).pause_every;
  const std::int64_t period = refresh == RefreshTimer::kState ? refresh_frames
                              : pause_every > 0 ? pause_every / std::gcd(pause_every, flits)
                                                : 1;
  const std::int64_t fewest = std::max(kFewestFrames, timing.round_trip_flits / flits + 2);
  return {static_cast<std::uint32_t>((fewest + period - 1) / period * period), refresh,
          timing.round_trip + timing.frame +
              (refresh == RefreshTimer::kIgnored ? config.credit_refresh : Duration{})};
}

LinkSkipper::LinkSkipper(Link& link, SteadyTraffic* traffic, link::CorrectionCounter* counter)
    : link_(link),
      traffic_(traffic),
      map_(&link.lane_map()),
      stride_(stride_for(link)),
      snapshot_(link.setup().link, stride_.refresh, link.timing().frame),
      errors_{SkippedErrors(link, 0, counter), SkippedErrors(link, 1, counter)} {}

std::size_t LinkSkipper::bytes() const {
  return graph_.bytes() + (traffic_ != nullptr ? traffic_->bytes() : 0);
}

void LinkSkipper::forget() {
  discard_recording();
  graph_ = {};
  if (traffic_ != nullptr) traffic_->forget();
}

void LinkSkipper::discard_recording() {
  recorded_from_ = nullptr;
  if (traffic_ != nullptr) traffic_->stop_recording();
}

bool LinkSkipper::has_settled(Instant now) {
  if (std::exchange(disturbances_, link_.disturbances()) != disturbances_) disturbed_at_ = now;
  if (map_ != &link_.lane_map()) {
    forget();
    map_ = &link_.lane_map();
    stride_ = stride_for(link_);
    snapshot_ = {link_.setup().link, stride_.refresh, link_.timing().frame};
  }
  return now - disturbed_at_ >= stride_.settling && link_.can_skip();
}

void LinkSkipper::exchange() {
  link_.snapshot(snapshot_);
  if (traffic_ != nullptr) traffic_->snapshot(snapshot_, position_);
}

bool LinkSkipper::arrive(Instant now) {
  bool is_steady = has_settled(now);
  if (is_steady) {
    setting_.now = now;
    next_bit_ = link_.next_bit();
    link_.set_origins(setting_.origins);
    if (traffic_ != nullptr) {
      traffic_->set_origins(setting_.origins);
      position_ = traffic_->position();
    }
    snapshot_.start_saving(setting_);
    exchange();
    is_steady = snapshot_.is_steady();
  }
  if (is_steady) {
    state_ = &graph_.state_of(snapshot_.state());
    remember(*state_);
    for (SkippedErrors& errors : errors_) errors.begin();
  }
  discard_recording();
  return is_steady;
}

StretchGraph::Stretch* LinkSkipper::known_stretch(const StretchGraph::State& from,
                                                  const SteadyTraffic::Position& position,
                                                  Instant at) const {
  for (StretchGraph::Stretch* stretch : from.stretches) {
    if (traffic_ == nullptr || traffic_->fits(stretch->passages, position, at)) return stretch;
  }
  return nullptr;
}

void LinkSkipper::record() {
  // A known stretch may have to be run, for a timer or for a frame beyond correction.
  if (known_stretch(*state_, position_, setting_.now) != nullptr) return;
  recorded_from_ = state_;
  recorded_setting_ = setting_;
  if (traffic_ != nullptr) traffic_->start_recording(setting_.now);
}

void LinkSkipper::remember(StretchGraph::State& reached) {
  if (recorded_from_ == nullptr || setting_.constants != recorded_setting_.constants) return;
  const std::optional<SteadyTraffic::Passages> passages =
      traffic_ != nullptr ? traffic_->recorded() : SteadyTraffic::Passages{};
  if (passages) graph_.add(*recorded_from_, reached, recorded_setting_, setting_, *passages);
}

std::uint32_t LinkSkipper::plan(std::uint32_t most, Instant until) {
  const BitRate& rate = link_.setup().phy.lane_rate;
  until = std::min({until, setting_.next_alarm - kShortestTime, kStart + kLongestRun});
  const LaneBit last_bit =
      std::min(rate.bits_in(until - kStart) - 1, link_.injector().next_start_bit());
  const LaneBit fitting = std::min<LaneBit>((last_bit - next_bit_) / stretch_bits(), most);
  const bool is_whole = rate.phase_of(stretch_bits()) == 0;
  const Duration length = rate.time_of(stretch_bits());

  path_.clear();
  Step step{nullptr, position_, setting_.now};
  for (const StretchGraph::State* state = state_; std::ssize(path_) < fitting;) {
    step.stretch = known_stretch(*state, step.position, step.at);
    if (step.stretch == nullptr) break;
    path_.push_back(step);
    state = step.stretch->to;
    for (int end = 0; end < kEnds; ++end) step.position[end] += step.stretch->passages[end].taken;
    step.at = is_whole ? step.at + length
                       : kStart + rate.time_of(next_bit_ + std::ssize(path_) * stretch_bits());
  }
  return static_cast<std::uint32_t>(path_.size());
}

std::uint32_t LinkSkipper::draw(std::uint32_t stretches) {
  for (SkippedErrors& errors : errors_) {
    const std::uint32_t good = errors.draw(stretches * frames()) / frames();
    if (good < stretches) return good;
  }
  return stretches;
}

void LinkSkipper::rewind() {
  for (SkippedErrors& errors : errors_) errors.rewind();
}

void LinkSkipper::accept(std::uint32_t stretches) {
  for (SkippedErrors& errors : errors_) errors.accept();
  for (const auto& [stretch, position, at] : std::span(path_).first(stretches)) {
    graph_.skip(*stretch);
    if (traffic_ != nullptr) traffic_->pass(stretch->passages, position, at);
  }
  const Step& last = path_[stretches - 1];
  state_ = last.stretch->to;
  for (int end = 0; end < kEnds; ++end)
    position_[end] = last.position[end] + last.stretch->passages[end].taken;
  next_bit_ += stretches * stretch_bits();
  setting_.now = kStart + link_.setup().phy.lane_rate.time_of(next_bit_);
}

void LinkSkipper::land() {
  graph_.count_skipped(setting_);
  snapshot_.start_loading(setting_, state_->snapshot);
  exchange();
  for (SkippedErrors& errors : errors_) errors.end();
}

}  // namespace faultline::models
