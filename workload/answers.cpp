#include "workload/answers.h"

#include <fmt/core.h>

#include "workload/job/policies.h"

namespace faultline::workload {
namespace {

// On a link's event, the policy acts as if the link's GPU were lost.
std::optional<Action> apply_policy(Policy policy, HookEvent event, const HookContext& context) {
  JobView job = *context.job;
  if (event.link) {
    job.is_usable[*event.gpu] = false;
    event.kind = HookEvent::Kind::kGpuLost;
  }
  return make_policy(policy)->on_event(event, {context.topology, &job});
}

class RuleHook final : public Hook {
 public:
  explicit RuleHook(const Rule& rule) : rule_(rule) {}

  std::optional<Action> on_event(const HookEvent& event, const HookContext& context) override {
    if (!trigger_.fires(rule_, event)) return std::nullopt;
    return std::visit(
        [&](auto action) { return action_of({action, rule_.duration}, event, context); },
        rule_.action);
  }

 private:
  Rule rule_;
  RuleTrigger trigger_;
};

class ScriptHook final : public Hook {
 public:
  explicit ScriptHook(Script script) : script_(std::move(script)) {}

  std::optional<Action> on_event(const HookEvent& event, const HookContext& context) override {
    const auto found = script_.find(event.number);
    return found == script_.end() ? std::nullopt : action_of(found->second, event, context);
  }

 private:
  Script script_;
};

}  // namespace

std::optional<std::string> find_misfit(const Answer& answer, const HookEvent& event,
                                       const HookContext& context) {
  const auto* step = std::get_if<Rule::Step>(&answer.action);
  if (step != nullptr && *step == Rule::Step::kIgnore) return std::nullopt;
  if (step != nullptr && *step != Rule::Step::kCheckpoint) {
    if (!event.link) return "a drain needs an event of a link";
    if (*step == Rule::Step::kDrainSwitch && !context.topology.switch_at(*event.link))
      return "that link has no switch";
    return std::nullopt;
  }
  if (context.job == nullptr) return "it needs a job, and the workload is none";
  if (std::holds_alternative<Policy>(answer.action) && !event.gpu) return "that link has no GPU";
  const auto* change = std::get_if<Reconfigure>(&answer.action);
  return change != nullptr ? find_flaw(change->layout, context.job->config) : std::nullopt;
}

std::optional<std::string> find_impossibility(const Reconfigure& change, const JobView& job) {
  for (const int gpu : gpus_of(change.layout)) {
    if (!job.is_alive[gpu]) return fmt::format("gpu{} is dead", gpu);
  }
  for (const Replica& replica : change.layout) {
    if (replica.power > job.config.max_power)
      return fmt::format("a power of {} is above max_power, which is {}", replica.power,
                         job.config.max_power);
  }
  return std::nullopt;
}

std::optional<Action> action_of(const Answer& answer, const HookEvent& event,
                                const HookContext& context) {
  if (find_misfit(answer, event, context)) return std::nullopt;
  if (const auto* policy = std::get_if<Policy>(&answer.action))
    return apply_policy(*policy, event, context);
  if (const auto* change = std::get_if<Reconfigure>(&answer.action)) return *change;
  const auto step = std::get<Rule::Step>(answer.action);
  if (step == Rule::Step::kIgnore) return Ignore{};
  if (step == Rule::Step::kCheckpoint) return SaveCheckpoint{};
  if (step == Rule::Step::kDrainLink) return Drain{{*event.link}, answer.duration};
  Drain drain{{}, answer.duration};
  for (const nvswitch::LinkEnd port :
       context.topology.ports(*context.topology.switch_at(*event.link)))
    drain.links.push_back(port.link);
  return drain;
}

std::unique_ptr<Hook> make_rule(const Rule& rule) { return std::make_unique<RuleHook>(rule); }

std::unique_ptr<Hook> make_script(Script script) {
  return std::make_unique<ScriptHook>(std::move(script));
}

}  // namespace faultline::workload
