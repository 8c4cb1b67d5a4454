#include "verify/coverage_observer.h"

namespace faultline::verify {
namespace {

struct Transition {
  Point from;
  Point to;
  Point point;
};

constexpr auto kTransitions = std::to_array<Transition>({
    {Point::kIdle, Point::kSending, Point::kIdleToSending},
    {Point::kIdle, Point::kReplaying, Point::kIdleToReplaying},
    {Point::kSending, Point::kIdle, Point::kSendingToIdle},
    {Point::kSending, Point::kReplaying, Point::kSendingToReplaying},
    {Point::kSending, Point::kBufferFull, Point::kSendingToFull},
    {Point::kSending, Point::kNoCredit, Point::kSendingToNoCredit},
    {Point::kReplaying, Point::kIdle, Point::kReplayingToIdle},
    {Point::kReplaying, Point::kSending, Point::kReplayingToSending},
    {Point::kReplaying, Point::kBufferFull, Point::kReplayingToFull},
    {Point::kBufferFull, Point::kSending, Point::kFullToSending},
    {Point::kBufferFull, Point::kReplaying, Point::kFullToReplaying},
    {Point::kNoCredit, Point::kSending, Point::kNoCreditToSending},
});

}  // namespace

CoverageObserver::CoverageObserver(const link::ArqConfig& arq, int links, bool has_device,
                                   Coverage& coverage)
    : space_(arq.space()),
      window_(arq.buffer_flits),
      has_device_(has_device),
      coverage_(coverage),
      ports_(static_cast<std::size_t>(links) * link::kEnds) {}

CoverageObserver::Seen* CoverageObserver::seen_of(int link, int end) {
  return has_device_ && end != 0 ? nullptr : &ports_[link * link::kEnds + end];
}

void CoverageObserver::enter(Seen& port, Point state) {
  const Point before = std::exchange(port.sender, state);
  if (before == state) return;
  coverage_.hit(state);
  for (const auto& [from, to, point] : kTransitions) {
    if (from == before && to == state) coverage_.hit(point);
  }
}

void CoverageObserver::sent(const End& from, const link::Frame& frame, Instant /*start*/,
                            Instant /*done*/) {
  Seen* port = seen_of(from.link, from.end);
  if (port == nullptr) return;
  const link::Window window = from.port.window();
  const bool was_full = std::exchange(port->is_full, window.outstanding() >= window_);
  if (port->is_full && !was_full && space_.wrap(window.next - 1) < space_.wrap(window.oldest))
    coverage_.hit(Point::kWrapWhenFull);
  for (const link::Slot& slot : frame.slots) {
    if (slot.flit.link.kind == link::FlitKind::kControl) continue;
    if (slot.flit.link.kind != link::FlitKind::kData) {
      enter(*port, port->is_full             ? Point::kBufferFull
                   : from.port.has_credits() ? Point::kIdle
                                             : Point::kNoCredit);
      continue;
    }
    const bool is_replay = slot.number < port->next;
    if (slot.number > 0 && space_.wrap(slot.number) == space_.wrap(0)) {
      if (!is_replay) coverage_.hit(Point::kWrap);
      if (is_replay && port->sender == Point::kReplaying) coverage_.hit(Point::kWrapInReplay);
    }
    if (is_replay && slot.flit.link.has_nak) coverage_.hit(Point::kLossInReplay);
    enter(*port, is_replay ? Point::kReplaying : Point::kSending);
    port->next = std::max(port->next, slot.number + 1);
  }
}

void CoverageObserver::arriving(const End& to, const Arrival& arrival) {
  const Seen* port = seen_of(to.link, to.end);
  if (port == nullptr) return;
  const auto lose = [&](int slot, const link::LinkHeader& sent, const link::LinkHeader& left) {
    if (sent.has_nak && !left.has_nak) {
      coverage_.hit(Point::kNakLost);
      if (port->sender == Point::kReplaying) coverage_.hit(Point::kNakLostInReplay);
    }
    if (sent.has_ack && !left.has_ack && port->is_full) coverage_.hit(Point::kAckLostWhenFull);
    if (sent.kind == link::FlitKind::kData && left.kind != sent.kind &&
        port->awaited == arrival.frame.slots[slot].number)
      coverage_.hit(Point::kReplayedFlitLost);
  };
  for (int slot = 0; slot < std::ssize(arrival.frame.slots); ++slot) {
    if (arrival.reception.flits[slot] != nullptr) continue;
    coverage_.hit(Point::kBadFlitDropped);
    lose(slot, arrival.frame.slots[slot].flit.link, {});
  }
  for (const link::Withheld& withheld : arrival.frame.withheld)
    lose(withheld.slot, withheld.before, withheld.after);
}

void CoverageObserver::received(const End& to, const Arrival& /*arrival*/) {
  Seen* port = seen_of(to.link, to.end);
  if (port == nullptr || !port->awaited || to.port.window().expected <= port->awaited) return;
  port->awaited.reset();
  coverage_.hit(Point::kWaitingToInOrder);
}

void CoverageObserver::acted(const End& by, const link::PortAction& action) {
  Seen* port = seen_of(by.link, by.end);
  if (port == nullptr) return;
  if (action.kind == EventKind::kNak && !port->awaited) {
    port->awaited = action.first;
    coverage_.hit(Point::kWaiting);
  } else if (action.kind == EventKind::kReplay && action.trigger != Mechanism::kReplay) {
    coverage_.hit(action.trigger == Mechanism::kNak ? Point::kReplayOnNak
                                                    : Point::kReplayOnTimeout);
    if (port->sender == Point::kReplaying) coverage_.hit(Point::kReplayInReplay);
  } else if (action.kind == EventKind::kRetryLimit || action.kind == EventKind::kFlushed) {
    coverage_.hit(Point::kRetryLimit);
  } else if (action.kind == EventKind::kBadBlockLimit) {
    coverage_.hit(Point::kBadBlockLimit);
  }
}

void CoverageObserver::state_changed(int link, link::LinkState state, int /*lanes*/,
                                     Instant /*at*/) {
  for (int end = 0; end < link::kEnds; ++end) {
    Seen* port = seen_of(link, end);
    if (port == nullptr) continue;
    const bool was_down = std::exchange(port->link, state) == link::LinkState::kDown;
    if (state != link::LinkState::kRetraining) {
      coverage_.hit(state == link::LinkState::kDown ? Point::kDown
                    : was_down                      ? Point::kDownToUp
                                                    : Point::kRetrainingToUp);
      continue;
    }
    coverage_.hit(Point::kRetraining);
    if (port->is_full) coverage_.hit(Point::kRetrainingWhenFull);
    if (port->sender == Point::kReplaying) coverage_.hit(Point::kRetrainingInReplay);
    port->sender = Point::kIdle;
    port->awaited.reset();
  }
}

}  // namespace faultline::verify
