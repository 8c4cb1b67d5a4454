#pragma once

#include <functional>
#include <optional>

#include "core/ring.h"
#include "link/flit_codec.h"
#include "verify/ualink_rules.h"

namespace faultline::verify {

// One step of a port under test. False if it gave no answer.
using Device = std::function<bool(const faultline_pins_in& in, faultline_pins_out& out)>;

struct RuleViolation {
  // "rule R4 at 1.2 us: ...".
  std::string describe() const;

  Rule rule;
  Instant at;
  std::string detail;
  std::vector<std::string> flits;  // The last ones on its pins, up to the one at fault.
};

// Why no device can stand in for a port of this link, if none can.
std::optional<std::string> why_no_device(const link::LinkConfig& link, link::Fidelity fidelity);

UalinkPayload payload_of(const std::uint8_t* flit);

// Holds a device's output pins to the rules, step by step, until it breaks one.
class DeviceChecker {
 public:
  DeviceChecker(const link::LinkConfig& link, Coverage& coverage)
      : codec_(link.flit_format()), rules_(coverage) {}

  void check(const faultline_pins_in& in, const faultline_pins_out& out);
  void note_silence(const faultline_pins_in& in);

  const UalinkRules& rules() const { return rules_; }
  const std::optional<RuleViolation>& violation() const { return violation_; }
  std::function<void()> on_violation = [] {};

 private:
  struct Seen {
    enum class What { kSent, kReceived, kDamaged, kRestart };

    Instant at;
    What what;
    UalinkHeader header;
  };

  void note(const faultline_pins_in& in, Seen::What what, const UalinkHeader& header = {});
  void check_sent(const faultline_pins_in& in, const faultline_pins_out& out);
  void check_header(const UalinkRules::Sending& due, const UalinkHeader& sent);
  void check_received(const faultline_pins_in& in, const faultline_pins_out& out);
  void fail(Rule rule, std::string detail);

  link::FlitCodec codec_;
  UalinkRules rules_;
  Instant now_;
  Ring<Seen> history_;
  std::optional<RuleViolation> violation_;
};

}  // namespace faultline::verify
