#include "verify/ualink_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace faultline::verify {
namespace {

constexpr int kUalinkNumbers = 511;
constexpr int kHeadersInARound = 7;
constexpr int kBadFlitsToAmbiguity = 7;
constexpr int kCopiesOfARequest = 3;
constexpr int kFlitsIgnoring = 12;
constexpr int kStartingNops = 10;
constexpr int kSoundFlitsToStart = 2;

int advance(int number, std::size_t by) {
  return static_cast<int>((number - 1 + by) % kUalinkNumbers) + 1;
}

std::size_t distance(int from, int to) { return (to - from + kUalinkNumbers) % kUalinkNumbers; }

}  // namespace

UalinkHeader UalinkHeader::of(const std::uint8_t* flit) {
  const int bits = flit[626] << 8 | flit[625];
  UalinkHeader header{bits >> 13, (bits >> 12 & 1) != 0};
  header.own = bits & (header.is_explicit() ? 511 : 7);
  if (!header.is_explicit()) header.named = bits >> 3 & 511;
  return header;
}

std::string UalinkHeader::describe() const {
  const char* kind = is_payload ? "payload" : "NOP";
  if (is_explicit())
    return fmt::format("{}{} {}", opcode == kReplayed ? "replayed " : "", kind, own);
  if (opcode > kNoCommand) return fmt::format("a flit with the reserved opcode {}", opcode);
  return fmt::format("{} with low bits {} and {}", kind, own,
                     opcode == kAck       ? fmt::format("Ack {}", named)
                     : opcode == kRequest ? fmt::format("a request from {}", named)
                                          : "no command");
}

void UalinkRules::restart(const faultline_pins_in& pins) {
  free_through(pins.restart_acked, pins);
  freed_at_ps_ = pins.now_ps;
  last_ = pins.restart_received;
  to_replay_ = held_.size();
  starts_replay_ = true;
  has_link_fault_ = is_waiting_ = false;
  headers_since_explicit_ = flits_to_ignore_ = bad_flits_ = copies_owed_ = 0;
  nops_owed_ = kStartingNops;
  flits_to_hear_ = kSoundFlitsToStart;
}

bool UalinkRules::is_starting() const { return nops_owed_ > 0 || flits_to_hear_ > 0; }

bool UalinkRules::can_take_payload(const faultline_pins_in& pins) const {
  return !is_starting() && to_replay_ == 0 && held_.size() < pins.buffer_flits;
}

Rule UalinkRules::rule_against_a_request() const {
  return is_waiting_ ? Rule::kR7 : bad_flits_ > 0 ? Rule::kR2 : Rule::kR8;
}

UalinkRules::Sending UalinkRules::send(const faultline_pins_in& pins) {
  if (pins.group_start != 0) {
    has_requested_in_group_ = false;
    if (!held_.empty() && pins.now_ps - freed_at_ps_ >= pins.stall_timeout_ps) {
      has_link_fault_ = true;
      coverage_.hit(Point::kT5Timeout);
    }
  }
  Sending flit;
  choose_flit(pins, flit);
  flit.header.is_payload = flit.payload != nullptr;
  choose_header(flit.header.is_payload && !flit.takes_payload, flit);
  return flit;
}

void UalinkRules::choose_flit(const faultline_pins_in& pins, Sending& flit) {
  std::size_t place = held_.size();  // Of the flit whose number it has, from 1.
  if (is_starting()) {
    coverage_.hit(nops_owed_ > 0 ? Point::kT6Nop : Point::kT6NotHeard);
    nops_owed_ = std::max(nops_owed_ - 1, 0);
    flit.flit_rule = Rule::kT6;
    place = 0;
  } else if (to_replay_ > 0) {
    coverage_.hit(Point::kT1Replay);
    place -= --to_replay_;
    flit.payload = &held_[place - 1];
    if (starts_replay_) flit.flit_rule = Rule::kR4;
  } else if (pins.tx_valid != 0 && can_take_payload(pins)) {
    coverage_.hit(Point::kT1Payload);
    if (place++ == 0) freed_at_ps_ = pins.now_ps;
    std::ranges::copy(pins.tx_payload, held_.emplace_back().begin());
    flit.payload = &held_.back();
    flit.takes_payload = true;
  } else {
    coverage_.hit(pins.tx_valid != 0 ? Point::kT1Refused : Point::kT1Nop);
  }
  flit.header.own = advance(acked_, place);
}

void UalinkRules::choose_header(bool is_replay, Sending& flit) {
  UalinkHeader& header = flit.header;
  const bool is_seventh = ++headers_since_explicit_ == kHeadersInARound;
  const bool is_first = is_replay && std::exchange(starts_replay_, false);
  if (is_seventh || is_first) {
    coverage_.hit(!is_first ? Point::kT2Seventh : is_seventh ? Point::kT2Both : Point::kT2Replay);
    headers_since_explicit_ = 0;
    header.opcode = is_replay ? UalinkHeader::kReplayed : UalinkHeader::kOriginal;
    flit.header_rule = Rule::kT2;
    return;
  }
  header.own &= 7;
  if (copies_owed_ > 0 && !std::exchange(has_requested_in_group_, true)) {
    coverage_.hit(Point::kT3Request);
    const bool is_first_copy = copies_owed_-- == kCopiesOfARequest;
    if (is_first_copy) requested_ = advance(last_, 1);
    header.opcode = UalinkHeader::kRequest;
    header.named = requested_;
    flit.header_rule = is_first_copy ? requested_by_ : Rule::kT3;
    return;
  }
  coverage_.hit(copies_owed_ > 0 ? Point::kT3Waits : Point::kT4Ack);
  header.opcode = UalinkHeader::kAck;
  header.named = last_;
  if (has_requested_in_group_) flit.header_rule = Rule::kT3;
}

UalinkRules::Receiving UalinkRules::receive(const faultline_pins_in& pins, bool passes_crc) {
  flits_to_ignore_ = std::max(flits_to_ignore_ - 1, 0);
  const UalinkHeader header = UalinkHeader::of(pins.rx_flit);
  if (pins.rx_error != 0 || !passes_crc) {
    coverage_.hit(pins.rx_error != 0 ? Point::kR2Flagged : Point::kR2BadCrc);
    return drop_bad_flit();
  }
  if (header.opcode > UalinkHeader::kNoCommand) return drop_bad_flit();
  flits_to_hear_ = std::max(flits_to_hear_ - 1, 0);
  if (header.opcode != UalinkHeader::kNoCommand &&
      (header.is_explicit() ? header.own : header.named) == 0) {
    coverage_.hit(Point::kR3Zero);
    return {false, Rule::kR3};
  }
  if (header.opcode == UalinkHeader::kAck && header.named != acked_)
    coverage_.hit(free_through(header.named, pins) ? Point::kR4Frees : Point::kR4AckSkipped);
  if (header.opcode == UalinkHeader::kRequest) take_request(header.named);
  return take_number(header, pins);
}

UalinkRules::Receiving UalinkRules::drop_bad_flit() {
  bad_flits_ = std::min(bad_flits_ + 1, kBadFlitsToAmbiguity);
  ++flits_waited_;
  if (flits_to_hear_ > 0) flits_to_hear_ = kSoundFlitsToStart;
  return {false, Rule::kR2};
}

bool UalinkRules::free_through(int number, const faultline_pins_in& pins) {
  const std::size_t count = distance(acked_, number);
  if (count > held_.size()) return false;
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(count));
  if (to_replay_ > held_.size() && pins.receive != 0) coverage_.hit(Point::kR4Overtakes);
  to_replay_ = std::min(to_replay_, held_.size());
  acked_ = number;
  freed_at_ps_ = pins.now_ps;
  return true;
}

void UalinkRules::take_request(int number) {
  const std::size_t skipped = distance(advance(acked_, 1), number);
  against_replay_ = Rule::kR4;
  if (skipped >= held_.size()) {
    coverage_.hit(Point::kR4RequestSkipped);
  } else if (flits_to_ignore_ > 0) {
    coverage_.hit(Point::kR1Ignored);
    against_replay_ = Rule::kR1;
  } else {
    coverage_.hit(Point::kR4Replays);
    flits_to_ignore_ = kFlitsIgnoring;
    to_replay_ = held_.size() - skipped;
    starts_replay_ = true;
  }
}

UalinkRules::Receiving UalinkRules::take_number(const UalinkHeader& header,
                                                const faultline_pins_in& pins) {
  const int due = header.is_payload ? advance(last_, 1) : last_;
  const bool fits = header.own == (header.is_explicit() ? due : due & 7);
  const bool is_ambiguous = bad_flits_ == kBadFlitsToAmbiguity;
  const bool is_trusted = header.is_explicit() || (!is_ambiguous && !is_waiting_);
  if (fits && is_trusted) {
    coverage_.hit(header.is_payload ? Point::kR6Payload : Point::kR6Nop);
    if (!header.is_explicit()) coverage_.hit(due < last_ ? Point::kR5Wraps : Point::kR5Counted);
    if (std::exchange(is_waiting_, false)) coverage_.hit(Point::kR6EndsWaiting);
    last_ = due;
    bad_flits_ = 0;
    return {header.is_payload, header.is_explicit() || !header.is_payload ? Rule::kR6 : Rule::kR5};
  }
  if (fits) coverage_.hit(Point::kR5Distrusted);
  if (is_waiting_) {
    const bool is_at_limit = ++flits_waited_ >= pins.replay_limit;
    coverage_.hit(is_at_limit ? Point::kR7Limit : Point::kR7Counts);
    if (is_at_limit) request(Rule::kR7);
  } else {
    coverage_.hit(is_trusted ? Point::kR8Request : Point::kR2Ambiguous);
    if (is_trusted) request(Rule::kR8);
  }
  return {false, fits ? Rule::kR5 : Rule::kR6};
}

void UalinkRules::request(Rule by) {
  is_waiting_ = true;
  flits_waited_ = 0;
  copies_owed_ = kCopiesOfARequest;
  requested_by_ = by;
}

}  // namespace faultline::verify
