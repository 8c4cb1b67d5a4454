#include "verify/device_checker.h"

#include <fmt/core.h>

#include <algorithm>

namespace faultline::verify {
namespace {

constexpr std::array kSegmentHeaders{67, 195, 323, 451, 579};
constexpr int kHeaderByte = 624;
constexpr int kHeaderEnd = 627;

bool has_stray_bits(const std::uint8_t* flit, const UalinkHeader& header) {
  return flit[kHeaderByte] != 0 || (header.is_explicit() && (flit[kHeaderEnd - 1] & 0x0e) != 0) ||
         std::ranges::any_of(kSegmentHeaders, [&](int at) { return flit[at] != 0; });
}

}  // namespace

UalinkPayload payload_of(const std::uint8_t* flit) {
  UalinkPayload payload;
  std::uint8_t* end = payload.data();
  int first = 0;
  for (const int segment_header : kSegmentHeaders)
    end = std::copy(flit + std::exchange(first, segment_header + 1), flit + segment_header, end);
  end = std::copy(flit + first, flit + kHeaderByte, end);
  std::copy_n(flit + kHeaderEnd, payload.data() + payload.size() - end, end);
  return payload;
}

std::string RuleViolation::describe() const {
  return fmt::format("{}{} at {}: the device {}", rule == Rule::kPins ? "" : "rule ", name(rule),
                     faultline::describe(at - kStart), detail);
}

std::optional<std::string> why_no_device(const link::LinkConfig& link, link::Fidelity fidelity) {
  if (link.protocol == nullptr || link.protocol->name != "ualink")
    return "its pins are those of a UALink port; use link.protocol: ualink";
  if (link.arq.sequence_bits != link.protocol->sequence_bits || link.arq.allows_unsafe)
    return "its numbers have 9 bits and it holds at most 255 flits; leave allow_unsafe out";
  if (fidelity == link::Fidelity::kFlow) return "it must see every flit; use flit or bit fidelity";
  return std::nullopt;
}

void DeviceChecker::check(const faultline_pins_in& in, const faultline_pins_out& out) {
  now_ = kStart + Duration{in.now_ps};
  if (in.restart != 0) {
    note(in, Seen::What::kRestart);
    rules_.restart(in);
  } else if (in.send != 0) {
    check_sent(in, out);
  } else if (in.receive != 0) {
    check_received(in, out);
  }
  if ((out.link_fault != 0) != rules_.has_link_fault())
    fail(Rule::kT5, out.link_fault != 0 ? "raises link_fault before its Ack timeout"
                                        : "does not raise link_fault at its Ack timeout");
}

void DeviceChecker::note_silence(const faultline_pins_in& in) {
  now_ = kStart + Duration{in.now_ps};
  fail(Rule::kPins, "does not finish its step");
}

void DeviceChecker::note(const faultline_pins_in& in, Seen::What what, const UalinkHeader& header) {
  constexpr std::size_t kFlitsShown = 16;
  if (history_.size() == kFlitsShown) history_.pop();
  history_.push() = {kStart + Duration{in.now_ps}, what, header};
}

void DeviceChecker::check_sent(const faultline_pins_in& in, const faultline_pins_out& out) {
  const UalinkRules::Sending due = rules_.send(in);
  const UalinkHeader sent = UalinkHeader::of(out.tx_flit);
  note(in, Seen::What::kSent, sent);
  if (!codec_.passes_crc(out.tx_flit)) fail(Rule::kF2, "sends a flit with a wrong CRC");
  if (has_stray_bits(out.tx_flit, sent) || sent.opcode > UalinkHeader::kRequest)
    fail(Rule::kF1, "sends a reserved opcode, or a 1 in a bit that must be 0");
  check_header(due, sent);
  if ((out.tx_taken != 0) != due.takes_payload)
    fail(due.flit_rule, due.takes_payload ? "sends new payload and does not raise tx_taken"
                                          : "takes payload that it cannot send");
  if (due.payload != nullptr && payload_of(out.tx_flit) != *due.payload)
    fail(Rule::kT1, fmt::format("sends other bytes than it was given, in {}", sent.describe()));
}

void DeviceChecker::check_header(const UalinkRules::Sending& due, const UalinkHeader& sent) {
  const UalinkHeader& right = due.header;
  const int compared = right.is_explicit() && sent.is_explicit() ? 511 : 7;
  const bool is_same_flit =
      sent.is_payload == right.is_payload && ((sent.own ^ right.own) & compared) == 0;
  if (is_same_flit && sent.opcode == right.opcode && sent.named == right.named) return;
  Rule rule = due.header_rule;
  if (due.flit_rule == Rule::kT1 && sent.opcode == UalinkHeader::kReplayed &&
      (!is_same_flit || right.opcode != UalinkHeader::kReplayed) && !right.is_explicit()) {
    rule = rules_.rule_against_a_replay();
  } else if (!is_same_flit) {
    rule = due.flit_rule;
  } else if (sent.is_explicit()) {
    rule = Rule::kT2;
  } else if (sent.opcode == UalinkHeader::kRequest && rule == Rule::kT4) {
    rule = rules_.rule_against_a_request();
  } else if (sent.opcode == right.opcode) {
    rule = sent.opcode == UalinkHeader::kAck ? Rule::kT4 : Rule::kT3;
  }
  fail(rule, fmt::format("sends {}, where {} is due", sent.describe(), right.describe()));
}

void DeviceChecker::check_received(const faultline_pins_in& in, const faultline_pins_out& out) {
  const bool passes_crc = codec_.passes_crc(in.rx_flit);
  const bool is_sound = passes_crc && in.rx_error == 0;
  const UalinkHeader header = UalinkHeader::of(in.rx_flit);
  note(in, is_sound ? Seen::What::kReceived : Seen::What::kDamaged, header);
  const auto [delivers, rule] = rules_.receive(in, passes_crc);
  if ((out.rx_valid != 0) != delivers) {
    fail(rule, fmt::format("{} {}, which it must {}", delivers ? "drops" : "delivers",
                           is_sound ? header.describe() : "a damaged flit",
                           delivers ? "deliver" : "drop"));
  } else if (delivers && !std::ranges::equal(out.rx_payload, payload_of(in.rx_flit))) {
    fail(Rule::kR6, fmt::format("delivers other bytes than came in {}", header.describe()));
  }
}

void DeviceChecker::fail(Rule rule, std::string detail) {
  if (violation_) return;
  violation_ = {rule, now_, std::move(detail)};
  for (std::size_t at = 0; at < history_.size(); ++at) {
    const auto& [time, what, header] = history_[at];
    violation_->flits.push_back(fmt::format("{:10.1f} ns  {}", to_nanoseconds(time - kStart),
                                            what == Seen::What::kRestart   ? "restart"
                                            : what == Seen::What::kDamaged ? "in   a damaged flit"
                                            : what == Seen::What::kSent
                                                ? "out  " + header.describe()
                                                : "in   " + header.describe()));
  }
  on_violation();
}

}  // namespace faultline::verify
