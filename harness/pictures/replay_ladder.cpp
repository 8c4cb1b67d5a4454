#include "harness/pictures/replay_ladder.h"

#include <fmt/core.h>

#include <algorithm>

#include "link/arq_kind.h"

namespace faultline::harness {
namespace {

constexpr std::size_t kMostArrows = 40;
constexpr std::size_t kMostMarks = 24;
constexpr std::size_t kMostCrossings = 20'000;
constexpr Duration kRounding = 2 * kShortestTime;
constexpr int kMostFramesFollowed = 200'000;

bool carries_flits(Ladder::Kind kind) {
  return kind == Ladder::Kind::kFlits || kind == Ladder::Kind::kReplay;
}

}  // namespace

LadderRecorder::LadderRecorder(const link::LinkTiming& timing, const link::LinkConfig& link)
    : timing_(timing), link_(link) {}

void LadderRecorder::note_trouble(int sender, Instant at) {
  directions_[sender].has_trouble = true;
  last_trouble_ = std::max(last_trouble_, at);
}

// A flit that is early counts as discarded, until the receiver moves past it with no other copy.
void LadderRecorder::add_flit(int from, const link::Slot& slot, const link::Flit* received,
                              Instant sent, Instant at) {
  using enum Ladder::Fate;
  Direction& direction = directions_[from];
  // All slots of a frame are filled at its start.
  const Instant filled = frame_start(timing_, from, at) + kRounding;
  Crossing crossing{from, Ladder::Kind::kFlits, kArrived, std::nullopt, sent, at};
  const bool is_lost = received == nullptr || received->link.kind == link::FlitKind::kBlank;
  if (is_lost) {
    crossing.fate = kDamaged;
  } else if (!same_payload(received->packet, slot.flit.packet)) {
    crossing.fate = kEscaped;
  }
  if (slot.flit.link.kind != link::FlitKind::kData) {
    if (!is_lost) return;
    note_trouble(from, at);
    crossings_.push_back(crossing);
    return;
  }
  crossing.number = slot.number;
  if (slot.number < direction.next_new || slot.number < direction.expected ||
      std::ranges::any_of(
          direction.replays,
          [&](const link::PortAction& replay) {
            return filled >= replay.at && slot.number < replay.end;
          }))
    crossing.kind = Ladder::Kind::kReplay;
  direction.next_new = std::max(direction.next_new, slot.number + 1);
  if (crossing.fate != kArrived || crossing.kind == Ladder::Kind::kReplay) {
    note_trouble(from, at);
    direction.owed = std::max(direction.owed, slot.number + 1);
  }
  if (crossing.fate == kArrived && link_.arq.kind->replays) {
    crossing.fate = kDiscarded;
    crossing.is_repeat = slot.number < direction.expected;
    if (!crossing.is_repeat) direction.early[slot.number] = crossings_.size();
  }
  crossings_.push_back(crossing);
}

void LadderRecorder::add_feedback(int from, const link::LinkHeader& header,
                                  const link::Flit* received, Instant sent, Instant at) {
  const int sender = link::far_end(from);
  Direction& direction = directions_[sender];
  const auto add = [&](Ladder::Kind kind, link::Sequence number, bool has_arrived) {
    crossings_.push_back({from, kind, has_arrived ? Ladder::Fate::kArrived : Ladder::Fate::kDamaged,
                          number, sent, at});
  };
  if (header.has_nak) {
    add(Ladder::Kind::kNak, header.nak, received != nullptr && received->link.has_nak);
    note_trouble(sender, at);
  }
  if (!header.has_ack) return;
  const bool has_arrived = received != nullptr && received->link.has_ack;
  // An ACK that says nothing new is left out.
  if (has_arrived && std::exchange(direction.last_ack, header.ack) == header.ack) return;
  if (!has_arrived && direction.last_ack == header.ack) return;
  add(Ladder::Kind::kAck, header.ack, has_arrived);
  // Where a whole flit is lost, its own direction is the story.
  if (!has_arrived && (received != nullptr || directions_[from].next_new == 0))
    note_trouble(sender, at);
}

void LadderRecorder::settle(Direction& direction, link::FlitNumber expected) {
  const auto taken = direction.early.lower_bound(expected);
  for (auto flit = direction.early.begin(); flit != taken; ++flit)
    crossings_[flit->second].fate = Ladder::Fate::kArrived;
  direction.early.erase(direction.early.begin(), taken);
}

void LadderRecorder::add(const link::LinkObserver::End& to,
                         const link::LinkObserver::Arrival& arrival,
                         link::FlitNumber expected_before) {
  const link::Frame& frame = arrival.frame;
  const int from = link::far_end(to.end);
  directions_[from].expected = expected_before;
  ++frames_;
  const std::int64_t slots = std::ssize(frame.slots);
  for (int index = 0; index < slots; ++index) {
    link::Slot slot = frame.slots[index];
    for (const link::Withheld& withheld : frame.withheld) {
      if (withheld.slot == index) slot.flit.link = withheld.before;
    }
    const Instant sent =
        arrival.at - timing_.pipeline[from] - timing_.frame * (slots - index) / slots;
    add_flit(from, slot, arrival.reception.flits[index], sent, arrival.at);
    add_feedback(from, slot.flit.link, arrival.reception.flits[index], sent, arrival.at);
  }
  const link::Window window = to.port.window();
  settle(directions_[from], window.expected);
  Direction& own = directions_[to.end];
  own.acknowledged = window.oldest;
  // Whatever it had sent when the trouble began may still time out.
  if (frames_ == 1 && own.has_trouble) own.owed = window.next;
  const bool is_calm =
      arrival.at - last_trouble_ > timing_.round_trip &&
      std::ranges::all_of(directions_, [&](const Direction& direction) {
        return !link_.arq.kind->replays || direction.acknowledged >= direction.owed;
      });
  is_cut_ = !is_calm;
  is_done_ = is_calm || frames_ == kMostFramesFollowed || crossings_.size() >= kMostCrossings;
}

void LadderRecorder::add(int end, const link::PortAction& action) {
  last_trouble_ = std::max(last_trouble_, action.at);
  if (action.kind == EventKind::kReplay) note_replay(end, action);
  // A NAK is an arrow.
  if (action.kind == EventKind::kNak) return;
  if (marks_.size() == kMostMarks) {
    is_done_ = is_cut_ = true;
    return;
  }
  const std::int64_t number = action.kind == EventKind::kBadBlockLimit
                                  ? static_cast<std::int64_t>(link_.bad_blocks->limit)
                                  : link_.arq.space().wrap(action.first);
  marks_.push_back({end, action.at, describe(action.kind, number)});
}

void LadderRecorder::end_with_retraining(int end, Instant at) {
  marks_.push_back({end, at, describe(EventKind::kRetraining, 0)});
  is_done_ = true;
  is_cut_ = false;
}

Ladder::Arrow LadderRecorder::arrow_of(const Crossing& first, const Crossing& last,
                                       int count) const {
  using enum Ladder::Kind;
  const auto shown = [&](const Crossing& one) -> link::FlitNumber {
    return carries_flits(one.kind) ? link_.arq.space().wrap(*one.number) : *one.number;
  };
  std::string label = count == 1 ? "idle flit" : fmt::format("{} idle flits", count);
  if (first.number) {
    constexpr std::array kWords{"flit", "replay", "ACK", "NAK"};
    const bool is_range = first.number != last.number;
    label = fmt::format("{}{} {}{}", kWords.at(static_cast<std::size_t>(first.kind)),
                        first.kind == kFlits && is_range ? "s" : "", shown(first),
                        is_range    ? fmt::format("-{}", shown(last))
                        : count > 1 ? fmt::format(" x{}", count)
                                    : "");
  }
  constexpr std::array kOutcomes{"accepted", "lost", "not accepted", "wrong, yet passed"};
  std::string outcome = kOutcomes.at(static_cast<std::size_t>(first.fate));
  if (first.is_repeat) outcome = "duplicate";
  if (!carries_flits(first.kind) && first.fate == Ladder::Fate::kArrived) outcome = "arrived";
  return {first.from, first.kind, first.fate, label,         outcome,
          count,      first.sent, last.sent,  first.arrived, last.arrived};
}

Ladder LadderRecorder::ladder() const {
  struct Run {
    const Crossing* first;
    const Crossing* last;
    int count = 1;
  };
  std::vector<Run> runs;
  // The latest run of each end's data, of its idle flits and of its feedback.
  std::map<std::tuple<int, bool, bool>, std::size_t> open;
  for (const Crossing& next : crossings_) {
    const bool is_flit = carries_flits(next.kind);
    if (!directions_[is_flit ? next.from : link::far_end(next.from)].has_trouble) continue;
    const auto [latest, is_first] =
        open.try_emplace({next.from, is_flit, next.number.has_value()}, runs.size());
    if (!is_first) {
      Run& run = runs[latest->second];
      const Crossing& last = *run.last;
      const bool follows = next.kind == Ladder::Kind::kAck || !next.number || !last.number
                               ? next.sent - last.sent < timing_.round_trip
                               : *next.number == *last.number + (is_flit ? 1 : 0);
      if (follows && last.kind == next.kind && last.fate == next.fate &&
          last.is_repeat == next.is_repeat) {
        run = {run.first, &next, run.count + 1};
        continue;
      }
    }
    latest->second = runs.size();
    runs.push_back({&next, &next});
  }
  Ladder ladder{.marks = marks_, .is_cut = is_cut_ || runs.size() > kMostArrows};
  for (const auto& [first, last, count] : runs)
    ladder.arrows.push_back(arrow_of(*first, *last, count));
  std::ranges::stable_sort(ladder.arrows, {}, &Ladder::Arrow::sent);
  if (ladder.arrows.size() > kMostArrows) {
    const Instant end = ladder.arrows[kMostArrows].sent;
    ladder.arrows.resize(kMostArrows);
    std::erase_if(ladder.marks, [&](const Ladder::Mark& mark) { return mark.at > end; });
  }
  return ladder;
}

}  // namespace faultline::harness
