#include "harness/server/live_run.h"

#include <fmt/core.h>

#include "harness/input/quantity.h"
#include "harness/input/yaml.h"
#include "harness/scenario/fault_section.h"
#include "harness/scenario/scenario_keys.h"
#include "harness/server/hook_messages.h"
#include "harness/server/limits.h"
#include "harness/server/request.h"
#include "harness/traces/trace_filter.h"
#include "link/link_timing.h"

namespace faultline::harness {

LiveRun::LiveRun(ResolvedScenario input, const runner::Extensions& extensions)
    : input_(std::move(input)), ids_{std::string(observe::Ledger::kBackgroundId)} {
  for (const faults::Fault& fault : scenario().faults) ids_.push_back(fault.id);
  simulation_ = std::make_unique<runner::Simulation>(scenario(), extensions);
}

runner::Simulation& LiveRun::running() const {
  if (!simulation_)
    throw RequestError("over", "the run is finished; `finish` gives its result again");
  return *simulation_;
}

// A slice may end after the events of its last instant. A replay can pause only before them.
void LiveRun::advance(Instant goal) {
  running().run_slice(goal);
  simulation_->run_until(std::min(goal, now() + kShortestTime));
}

void LiveRun::append(const char* list, Node item) {
  if (input_.keys.find(list) == nullptr) input_.keys.add(list, {.shape = Node::Shape::kList});
  input_.keys.find(list)->children.push_back(std::move(item));
  ++records_;
}

Json LiveRun::inject(Node fault) {
  if (is_over()) throw RequestError("over", "the run is over");
  if (records_ >= ServerLimits::kRecords)
    throw RequestError("limit",
                       fmt::format("a run takes {} faults and answers", ServerLimits::kRecords));
  if (std::ranges::any_of(scenario().faults,
                          [&](const faults::Fault& other) { return other.added_at > now(); }))
    throw RequestError("busy", "the scenario has faults that it adds later; step past them first");
  // Frames are under way, and a sleeping link must wake first.
  const link::LinkTiming timing(scenario().phy, {scenario().phy, scenario().link.flit_bytes},
                                scenario().link.min_lanes);
  const Duration earliest =
      now() == kStart
          ? Duration{}
          : std::chrono::ceil<std::chrono::nanoseconds>(now() - kStart + 2 * timing.round_trip);
  fault.erase("added_at");
  fault.add("added_at", Node::scalar(exact_text(now() - kStart), fault.place));
  if (fault.find("at") == nullptr && fault.find("when") == nullptr)
    fault.add("at", Node::scalar(exact_text(earliest), fault.place));
  if (fault.find("id") == nullptr)
    fault.add("id", Node::scalar(fmt::format("injected{}", ids_.size()), fault.place));
  Node root = alone_in("faults", std::move(fault));
  Section section(root, scenario_keys(), "");
  const faults::Fault added = read_faults(section, scenario()).front();
  const auto* at = std::get_if<Instant>(&added.timing.start);
  if (at != nullptr && *at < kStart + earliest)
    throw RequestError("bad_request",
                       fmt::format("at must be {} or later, or be left out", exact_text(earliest)));
  if (std::ranges::count(ids_, added.id) > 0)
    throw RequestError("bad_request",
                       quote(added.id) + " belongs to an earlier fault; give each its own id");
  ids_.push_back(added.id);
  append("faults", root.find("faults")->children.front());
  simulation_->add_fault(added);
  return {{"fault", added.id},
          {"at_ns", at != nullptr ? Json(to_nanoseconds(*at - kStart)) : Json()}};
}

workload::Answer LiveRun::take_answer(Node answer, const workload::HookEvent& event,
                                      const workload::HookContext& context) {
  if (records_ >= ServerLimits::kRecords)
    throw RequestError("limit",
                       fmt::format("a run takes {} faults and answers", ServerLimits::kRecords));
  if (!scenario().answers.empty() && scenario().answers.rbegin()->first >= event.number)
    throw RequestError("busy", "the scenario has answers of its own up to a later event; pass");
  workload::Answer read = read_hook_answer(answer, scenario(), event, context);
  append("answers", std::move(answer));
  return read;
}

Json LiveRun::counters(const std::vector<std::string>& ports) {
  const nvswitch::Topology& topology = scenario().topology;
  const TraceFilter filter("", ports, topology, scenario().duration);
  const std::vector<nvswitch::PortHealth> health = running().health();
  Json all = Json::object();
  for (std::size_t at = 0; const nvswitch::LinkEnd port : topology.all_ports()) {
    const nvswitch::PortHealth& counted = health[at++];
    if (!filter.keeps(port)) continue;
    Json json;
    for (const nvswitch::HealthCounter& counter : nvswitch::health_counters())
      json[counter.name] = counter.total != nullptr ? Json(counted.*counter.total)
                                                    : Json(counter.value(counted, {}));
    json["fec_errors"] = counted.fec_errors;
    // Its keys are known to differ, and a search for each would take long on a rack.
    all.get_ref<Json::object_t&>().emplace_back(topology.port_name(port), std::move(json));
  }
  return {{"ports", std::move(all)}};
}

Json LiveRun::ledger() const {
  Json json{{"faults", Json::array()}};
  for (const observe::FaultRecord& fault : running().faults())
    (fault.id == observe::Ledger::kBackgroundId ? json["background"]
                                                : json["faults"].emplace_back()) = json_of(fault);
  return json;
}

const std::string& LiveRun::id_of(FaultId fault) const {
  return ids_.at(static_cast<std::size_t>(fault));
}

Node LiveRun::record() const {
  Node keys = input_.keys;
  if (!is_over()) {
    keys.erase("stop_at");
    keys.add("stop_at", Node::scalar(exact_text(now() - kStart)));
  }
  return keys;
}

std::string LiveRun::saved() const { return to_yaml(resolve(record()).keys); }

const Json& LiveRun::finish(const runner::ProgressCallback& progress) {
  if (!simulation_) return result_;
  input_ = resolve(record());
  ended_at_ = now();
  simulation_->end_now();
  runner::RunResult result = simulation_->finish();
  simulation_.reset();
  runner::complete(scenario(), progress, result);
  return result_ = run_json({"", input_, std::move(result)});
}

}  // namespace faultline::harness
