#pragma once

#include <array>
#include <deque>
#include <string>

#include "faultline/device.h"
#include "verify/coverage.h"

namespace faultline::verify {

// F is the flit's format, T the transmitter and R the receiver. kPins is a device that is silent.
enum class Rule {
  kF1,
  kF2,
  kT1,
  kT2,
  kT3,
  kT4,
  kT5,
  kT6,
  kR1,
  kR2,
  kR3,
  kR4,
  kR5,
  kR6,
  kR7,
  kR8,
  kPins
};
inline constexpr std::array<std::string_view, 17> kRuleNames{"F1", "F2", "T1", "T2", "T3",  "T4",
                                                             "T5", "T6", "R1", "R2", "R3",  "R4",
                                                             "R5", "R6", "R7", "R8", "pins"};
constexpr std::string_view name(Rule rule) { return kRuleNames[static_cast<std::size_t>(rule)]; }

using UalinkPayload = std::array<std::uint8_t, FAULTLINE_UALINK_PAYLOAD_BYTES>;

struct UalinkHeader {
  enum Opcode { kOriginal, kReplayed, kAck, kRequest, kNoCommand };

  static UalinkHeader of(const std::uint8_t* flit);
  bool is_explicit() const { return opcode <= kReplayed; }
  std::string describe() const;

  int opcode = kOriginal;
  bool is_payload = false;
  int own = 0;    // All nine bits if it is explicit, and otherwise three.
  int named = 0;  // By an Ack or a request.
};

// The rules of docs/ualink.md, written apart from the model's port. From a port's input pins alone
// it says what the port must do, and which rule says so.
class UalinkRules {
 public:
  struct Sending {
    UalinkHeader header;
    const UalinkPayload* payload = nullptr;
    bool takes_payload = false;
    Rule flit_rule = Rule::kT1;
    Rule header_rule = Rule::kT4;
  };
  struct Receiving {
    bool delivers;
    Rule rule;
  };

  explicit UalinkRules(Coverage& coverage) : coverage_(coverage) {}

  void restart(const faultline_pins_in& pins);
  // Its payload lasts until the next call.
  Sending send(const faultline_pins_in& pins);
  Receiving receive(const faultline_pins_in& pins, bool passes_crc);

  bool has_link_fault() const { return has_link_fault_; }
  bool can_take_payload(const faultline_pins_in& pins) const;
  // For what a port does unasked: the rule that it most likely got wrong.
  Rule rule_against_a_replay() const { return against_replay_; }
  Rule rule_against_a_request() const;

 private:
  bool is_starting() const;
  void choose_flit(const faultline_pins_in& pins, Sending& flit);
  void choose_header(bool is_replay, Sending& flit);
  Receiving drop_bad_flit();
  bool free_through(int number, const faultline_pins_in& pins);
  void take_request(int number);
  Receiving take_number(const UalinkHeader& header, const faultline_pins_in& pins);
  void request(Rule by);

  Coverage& coverage_;

  int acked_ = 511;
  std::deque<UalinkPayload> held_;  // From the flit after that one.
  std::size_t to_replay_ = 0;       // The last so many of those.
  bool starts_replay_ = false;
  Rule against_replay_ = Rule::kR4;
  int headers_since_explicit_ = 0;
  int flits_to_ignore_ = 0;
  std::uint64_t freed_at_ps_ = 0;
  bool has_link_fault_ = false;
  int nops_owed_ = 0;
  int flits_to_hear_ = 0;

  int last_ = 511;
  int bad_flits_ = 0;
  bool is_waiting_ = false;
  std::uint64_t flits_waited_ = 0;
  int copies_owed_ = 0;
  int requested_ = 0;
  Rule requested_by_ = Rule::kR8;
  bool has_requested_in_group_ = false;
};

}  // namespace faultline::verify
