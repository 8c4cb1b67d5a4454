#include "systemc_models/steady_traffic.h"

#include <utility>

namespace faultline::models {

using link::kEnds;
using workload::OfferClock;
using workload::PhaseRange;

// Response times run from when a packet was due, so they depend on the source's phase. At a load
// such as 0.37 the same phase comes again and again, and is only counted.
struct SteadyTraffic::Deliveries {
  int end;
  const std::vector<Batch>& batches;
  std::size_t packets = 0;
  std::uint64_t passes = 0;

  Start usual;
  PhaseRange usual_phases;  // They give the same response times.
  std::uint64_t usual_passes = 0;
  Phase last_other_phase = 0;
  // Of the usual response times, if all their packets were overdue when they left.
  std::optional<observe::LatencyHistogram::Summary> overdue;
  Phase overdue_below = 0;  // The phase at which one no longer is.
};

SteadyTraffic::SteadyTraffic(std::array<Endpoint*, kEnds> ends, int channels,
                             observe::Scoreboard& scoreboard)
    : ends_(ends), channels_(channels), scoreboard_(scoreboard) {}

SteadyTraffic::~SteadyTraffic() = default;

SteadyTraffic::Position SteadyTraffic::position() const {
  return {source(0).sent(), source(1).sent()};
}

void SteadyTraffic::set_origins(std::array<link::Snapshot::Origin, kEnds>& origins) const {
  for (int end = 0; end < kEnds; ++end) origins[end].packets = source(end).sequences();
}

void SteadyTraffic::snapshot(link::Snapshot& state, const Position& position) {
  for (int end = 0; end < kEnds; ++end) {
    state.face(end);
    ends_[end]->snapshot(state, position[end], channels_);
  }
  scoreboard_.snapshot_counts(state);
}

void SteadyTraffic::start_recording(Instant now) {
  delivered_.clear();
  scoreboard_.log_to(&delivered_);
  for (int end = 0; end < kEnds; ++end) {
    recorded_from_[end] = {source(end).sent(), now};
    answers_[end] = {};
    ends_[end]->log_answers_to(&answers_[end]);
  }
}

void SteadyTraffic::stop_recording() {
  scoreboard_.log_to(nullptr);
  for (Endpoint* end : ends_) end->log_answers_to(nullptr);
}

std::optional<SteadyTraffic::Passages> SteadyTraffic::recorded() {
  const std::optional<Passage> first = recorded(0);
  const std::optional<Passage> second = recorded(1);
  return first && second ? std::optional(Passages{*first, *second}) : std::nullopt;
}

std::optional<SteadyTraffic::Passage> SteadyTraffic::recorded(int end) {
  const Start& start = recorded_from_[end];
  const OfferClock& clock = source(end).clock();
  const Phase phase = clock.phase(start.packet, start.at);
  Passage passage{.answers = {phase + answers_[end].low, phase + answers_[end].high},
                  .taken = static_cast<std::uint32_t>(source(end).sent() - start.packet)};
  std::vector<Batch> batches;
  for (const auto& [from, turn, sent_at, delivered_at] : delivered_) {
    if (from != ends_[end]->gpu()) continue;
    const Batch next{static_cast<std::int32_t>(turn - static_cast<std::uint32_t>(start.packet)), 1,
                     sent_at - start.at, delivered_at - start.at};
    passage.oldest = std::min<std::int64_t>(passage.oldest, next.first);
    if (!batches.empty() && next == Batch{batches.back().first + batches.back().count, 1,
                                          batches.back().sent, batches.back().delivered}) {
      ++batches.back().count;
    } else {
      batches.push_back(next);
    }
  }
  if (!clock.is_even(start.packet + passage.oldest, start.packet + passage.taken))
    return std::nullopt;
  if (batches.empty()) return passage;
  auto& [key, known] = *known_.try_emplace({end, batches}).first;
  if (!known) {
    known = std::make_unique<Deliveries>(end, key.second);
    take_as_usual(*known, start);
    bytes_ += sizeof(Deliveries) + batches.size() * sizeof(Batch);
  }
  passage.deliveries = known.get();
  return passage;
}

bool SteadyTraffic::fits(const Passages& passages, const Position& position, Instant now) const {
  for (int end = 0; end < kEnds; ++end) {
    const Passage& passage = passages[end];
    const std::uint64_t first = position[end];
    if (first == source(end).limit() && passage.deliveries == nullptr) continue;
    const OfferClock& clock = source(end).clock();
    if (!passage.answers.holds(clock.phase(first, now)) ||
        (passage.taken > 0 && passage.taken >= source(end).limit() - first) ||
        !clock.is_even(first + passage.oldest, first + passage.taken))
      return false;
  }
  return true;
}

template <typename Visit>
void SteadyTraffic::for_each_packet(const Deliveries& deliveries, Start start, Visit visit) {
  for (const auto [first, count, sent, delivered] : deliveries.batches) {
    for (int at = 0; at < count; ++at)
      visit(start.packet + first + at, start.at + sent, start.at + delivered);
  }
}

void SteadyTraffic::add_responses(const Deliveries& deliveries, const Start& start,
                                  std::uint64_t times) {
  const OfferClock clock = source(deliveries.end).clock();
  responses_.resize(deliveries.packets);
  Duration* response = responses_.data();
  for_each_packet(deliveries, start, [&](std::uint64_t packet, Instant sent, Instant delivered) {
    *response++ = delivered - std::min(clock.due(packet), sent);
  });
  scoreboard_.response().add(responses_, times);
}

void SteadyTraffic::take_as_usual(Deliveries& deliveries, const Start& start) {
  settle(deliveries);
  const OfferClock& clock = source(deliveries.end).clock();
  const Phase phase = clock.phase(start.packet, start.at);
  PhaseRange shifts;
  Phase latest = -OfferClock::kEndless;
  observe::LatencyHistogram::Summary summary;
  for_each_packet(deliveries, start, [&](std::uint64_t packet, Instant sent, Instant delivered) {
    const Phase due = clock.phase(packet, sent);
    const Phase fraction = due & (OfferClock::kPicosecond - 1);
    shifts.low = std::max(shifts.low, -fraction);
    shifts.high = std::min(shifts.high, OfferClock::kPicosecond - fraction);
    latest = std::max(latest, due);
    summary.add(delivered - clock.due(packet));
  });
  deliveries.packets = summary.count;
  deliveries.usual = start;
  deliveries.usual_phases = {phase + shifts.low, phase + shifts.high};
  deliveries.overdue = latest < 0 ? std::optional(summary) : std::nullopt;
  deliveries.overdue_below = phase - latest;
}

// Behind a backlog that grows, all the response times are the usual ones plus the same wait.
bool SteadyTraffic::add_shifted(const Deliveries& deliveries, Phase phase) {
  if (!deliveries.overdue || phase >= deliveries.overdue_below) return false;
  const Phase earlier = -((phase - deliveries.usual_phases.low) >> OfferClock::kFractionBits);
  return deliveries.usual_phases.holds(phase + earlier * OfferClock::kPicosecond) &&
         scoreboard_.response().add_if_in_one_bin(*deliveries.overdue,
                                                  Duration{static_cast<std::int64_t>(earlier)});
}

void SteadyTraffic::pass(const Passages& passages, const Position& position, Instant now) {
  // Phases that agree this well, but for whole picoseconds, are likely to come again.
  constexpr Phase kAlike = OfferClock::kPicosecond >> 10;
  for (int end = 0; end < kEnds; ++end) {
    if (passages[end].deliveries == nullptr) continue;
    Deliveries& deliveries = *passages[end].deliveries;
    const Start start{position[end], now};
    const Phase phase = source(end).clock().phase(start.packet, now);
    if (deliveries.usual_phases.holds(phase)) {
      ++deliveries.usual_passes;
    } else if (!add_shifted(deliveries, phase)) {
      const Phase step = phase - std::exchange(deliveries.last_other_phase, phase) + kAlike;
      const bool is_behind = phase < deliveries.usual_phases.low && !deliveries.overdue;
      if ((step & (OfferClock::kPicosecond - 1)) < 2 * kAlike &&
          (step >> OfferClock::kFractionBits == 0 || is_behind))
        take_as_usual(deliveries, start);
      add_responses(deliveries, start, 1);
    }
    ++deliveries.passes;
  }
}

void SteadyTraffic::settle(Deliveries& deliveries) {
  if (deliveries.usual_passes > 0)
    add_responses(deliveries, deliveries.usual, std::exchange(deliveries.usual_passes, 0));
  if (deliveries.passes == 0) return;
  for (const Batch& batch : deliveries.batches) {
    scoreboard_.latency().add(batch.delivered - batch.sent, deliveries.passes * batch.count);
  }
  deliveries.passes = 0;
}

void SteadyTraffic::settle() {
  for (const auto& [key, deliveries] : known_) settle(*deliveries);
}

void SteadyTraffic::forget() {
  settle();
  known_.clear();
  bytes_ = 0;
}

}  // namespace faultline::models
