#pragma once

#include "harness/chaos/device_library.h"
#include "harness/chaos/draws.h"
#include "harness/scenario/resolve.h"
#include "runner/simulation.h"

namespace faultline::harness {

Key chaos_keys();

// What one run of a search adds to the scenario.
struct ChaosCase {
  std::uint64_t seed = 1;
  std::vector<Override> settings;
  std::vector<Node> faults;
};

struct ChaosVerdict {
  std::optional<runner::Invariant> broken;
  bool has_crashed = false;  // One of the model's own assertions failed.
  bool was_calm = true;      // If not, progress could not be judged.
  std::string detail;
  Node scenario;              // As it was run.
  Duration first_duration{};  // Before it was extended.
  std::vector<observe::FaultRecord> faults;
  std::optional<verify::RuleViolation> violation;  // By a device.
  verify::Coverage coverage;

  bool is_failure() const { return broken || has_crashed || violation; }
  std::string check() const {
    return std::string(has_crashed ? "assertion"
                       : violation ? name(violation->rule)
                                   : name(broken.value()));
  }
};

class ChaosPlan {
 public:
  // `device` is a library's path, or empty.
  explicit ChaosPlan(Node merged, const std::string& device = "");
  // As text for a worker.
  std::string pack() const;
  static ChaosPlan unpack(const std::string& packed);

  // The same seed, number and aim give the same case.
  ChaosCase draw(std::uint64_t number, verify::Aim aim = verify::Aim::kAny) const;
  // It throws InputError for a case that is no valid scenario. One whose first run would be longer
  // than
  // `longest` passes untried, as does one that `goes_on` cuts short.
  ChaosVerdict judge(const ChaosCase& drawn, const std::function<bool()>& goes_on = {},
                     Duration longest = kForever) const;

  // As written, with the defaults of its chaos block. A plan made from it is the same.
  Node scenario() const;
  std::uint64_t seed() const { return seed_; }
  const std::vector<runner::Invariant>& invariants() const { return invariants_; }
  const link::Protocol* protocol() const { return protocol_; }
  const std::optional<DeviceLibrary>& device() const { return device_; }
  bool steers() const { return steers_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  // For each run. Tests plant bugs with it.
  std::function<runner::Extensions()> make_extensions = [] { return runner::Extensions{}; };

 private:
  void read_block();
  bool varies(Varied part) const { return std::ranges::count(varied_, part) > 0; }
  Node with_settings(const ChaosCase& drawn) const;
  void add_warnings(const runner::Scenario& typical);
  ChaosVerdict run(Node scenario, Duration duration, const std::function<bool()>& goes_on) const;

  Node base_;
  Node block_;
  std::uint64_t seed_ = 1;
  std::vector<Varied> varied_;
  std::vector<runner::Invariant> invariants_;
  const link::Protocol* protocol_ = nullptr;
  std::optional<DeviceLibrary> device_;
  bool steers_ = true;
  Wiring wiring_ = Wiring::kOneLink;
  int most_faults_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace faultline::harness
