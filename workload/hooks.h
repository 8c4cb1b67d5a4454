#pragma once

// How upper layers hear of what happens below them, and answer. The built-in policies and the rules
// of a scenario are hooks like any other.

#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "switch/topology.h"
#include "workload/job/step_timer.h"

namespace faultline::workload {

struct HookEvent {
  enum class Kind {
    kLinkRetraining,
    kLinkNarrowed,
    kLinkDown,
    kLinkUp,
    kLinkContained,
    kGpuLost,
    kGpuRepaired,
    kHealthAlert,
  };

  Kind kind;
  Instant at;
  std::optional<int> link;
  std::optional<int> gpu;    // Of a link: the GPU at its first end that has one.
  std::string rule;          // Of an alert.
  std::uint64_t number = 0;  // Among all events of the run, from 1.
};
inline constexpr std::array<std::string_view, 8> kHookEventNames{
    "link_retraining", "link_narrowed", "link_down",    "link_up",
    "link_contained",  "gpu_lost",      "gpu_repaired", "health_alert"};

struct JobView {
  const JobConfig& config;
  const StepTimer& timer;
  const Layout& layout;
  std::vector<bool> is_usable;  // For each GPU in the job's reach.
  std::vector<bool> is_alive;   // It may still be cut off, or have been left out by a hook.
};

struct HookContext {
  const nvswitch::Topology& topology;
  const JobView* job;  // Null when the workload is no job.
};

struct Ignore {};
struct Drain {
  std::vector<int> links;
  Duration duration = kForever;
};
struct SaveCheckpoint {};
// A layout with no GPUs stops the job until the next event. The job also rolls back, whatever is
// asked, when no intact replica is left to take the weights from.
struct Reconfigure {
  Layout layout;
  bool rolls_back = false;
  bool is_warm = false;  // The new GPUs are a standby. One that has died since is not.
};
using Action = std::variant<Ignore, Drain, SaveCheckpoint, Reconfigure>;

class Hook {
 public:
  virtual ~Hook() = default;

  // Nothing passes the event on to the next hook.
  virtual std::optional<Action> on_event(const HookEvent& event, const HookContext& context) = 0;
};

// On this event, do that.
struct Rule {
  enum class Step { kIgnore, kDrainLink, kDrainSwitch, kCheckpoint };

  HookEvent::Kind on;
  std::uint64_t from_occurrence = 1;  // At one link, or one GPU.
  std::variant<Step, Policy> action;
  Duration duration = kForever;            // Of a drain.
  std::optional<std::string> health_rule;  // Only its alerts.
};
std::unique_ptr<Hook> make_rule(const Rule& rule);

// Counts the events that reach a rule.
class RuleTrigger {
 public:
  bool fires(const Rule& rule, const HookEvent& event) {
    return event.kind == rule.on && rule.health_rule.value_or(event.rule) == event.rule &&
           ++seen_[event.link.value_or(event.gpu.value_or(0))] >= rule.from_occurrence;
  }

 private:
  std::map<int, std::uint64_t> seen_;
};

}  // namespace faultline::workload
