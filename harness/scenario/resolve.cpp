#include "harness/scenario/resolve.h"

#include <fmt/core.h>

#include <algorithm>

#include "flow/background.h"
#include "harness/input/quantity.h"
#include "harness/keys/conform.h"
#include "harness/keys/overlay.h"
#include "harness/scenario/answer_section.h"
#include "harness/scenario/expect_section.h"
#include "harness/scenario/fabric_section.h"
#include "harness/scenario/fault_section.h"
#include "harness/scenario/job_section.h"
#include "harness/scenario/link_section.h"
#include "harness/scenario/model_section.h"
#include "harness/scenario/monitor_section.h"
#include "harness/scenario/phy_section.h"
#include "harness/scenario/rack_section.h"
#include "harness/scenario/scenario_keys.h"
#include "harness/scenario/topology_section.h"
#include "harness/scenario/workload_section.h"
#include "link/link_timing.h"

namespace faultline::harness {
namespace {

using namespace std::chrono_literals;

void read_time_and_fidelity(Section& root, runner::Scenario& scenario) {
  constexpr double kMostBytesAsFlits = 0x1p32;
  const auto& collective = scenario.collective;
  scenario.duration = root.get<Duration>("duration", collective     ? kLongestRun
                                                     : scenario.job ? Duration{1h}
                                                                    : Duration{20us});
  scenario.stop_at = root.find<Duration>("stop_at").value_or(kForever);
  const bool is_large =
      collective &&
      collective->bytes * static_cast<double>(collective->gpus.size()) > kMostBytesAsFlits;
  scenario.fidelity = root.choice<link::Fidelity>(
      "fidelity", scenario.job || is_large || why_no_flits(scenario.topology) ? "flow" : "flit");
}

void check_fidelity(const Section& root, const runner::Scenario& scenario,
                    std::vector<std::string>& warnings) {
  if (scenario.fidelity == link::Fidelity::kFlow) {
    if (const auto obstacle = scenario.why_no_flows())
      root.fail("fidelity", fmt::format("cannot be flow here, since {}; use flit", *obstacle));
    for (const std::string& omission : scenario.flow_background().omissions(
             // A collective's duration is only a limit.
             scenario.collective ? std::chrono::seconds{1} : scenario.duration))
      warnings.push_back(root.warning("fidelity", "is flow, which leaves out " + omission));
    return;
  }
  if (const auto obstacle = why_no_flits(scenario.topology))
    root.fail("fidelity", "must be flow here, since " + *obstacle);
  constexpr double kMostFlitsUnremarked = 1e10;
  const link::LinkTiming timing(scenario.phy, {scenario.phy, scenario.link.flit_bytes},
                                scenario.phy.lanes);
  // A collective waits for the fabric manager, with every link running.
  const bool waits = scenario.collective && !scenario.faults.empty() && scenario.fabric.reroute;
  const Duration span = waits ? scenario.fabric.reaction_time : scenario.duration;
  const double flits =
      2.0 * scenario.topology.links() * static_cast<double>(span.count()) / timing.slot_ps;
  if ((waits || !scenario.collective) && !scenario.is_bare_link() && flits > kMostFlitsUnremarked) {
    warnings.push_back(root.warning(
        waits ? "fabric" : "duration",
        fmt::format("{} {:.0e} flit slots, which will take an hour or more; use fidelity: flow",
                    waits ? "reacts only after" : "holds", flits)));
  }
}

void warn_of_excess_power(const Section& root, const runner::Scenario& scenario,
                          std::vector<std::string>& warnings) {
  for (const auto& [event, answer] : scenario.answers) {
    const auto* change = std::get_if<workload::Reconfigure>(&answer.action);
    if (change != nullptr && std::ranges::any_of(change->layout, [&](const workload::Replica& one) {
          return one.power > scenario.job->max_power;
        })) {
      warnings.push_back(root.warning(
          "answers",
          fmt::format("ask at event {} for more than max_power, and get only that", event)));
    }
  }
}

void drop_derived(Node& node) {
  node.children.remove_if([](const Node& child) { return child.is_derived; });
  for (Node& child : node.children) drop_derived(child);
}

void warn_of_short_trace(Section& root, const runner::Scenario& scenario,
                         std::vector<std::string>& warnings) {
  const phy::PhyConfig& phy = scenario.phy;
  if (!phy.has_recording()) return;
  phy::Channel sources = phy.behind_inner();
  sources.insert(sources.end(), phy.channel.begin(), phy.channel.end());
  for (const phy::LaneOverride& change : phy.overrides) {
    if (change.channel)
      sources.insert(sources.end(), change.channel->begin(), change.channel->end());
  }
  for (const phy::NoiseModel& source : sources) {
    const auto* recorded = std::get_if<phy::RecordedErrors>(&source);
    if (recorded == nullptr ||
        recorded->recording->bits() >= phy.lane_rate.bits_in(scenario.duration) / 10 * 9)
      continue;
    warnings.push_back(root.warning(
        "duration", fmt::format("outlasts the trace, whose last error comes after {}. The lanes "
                                "are clean from then on, which lowers every error ratio",
                                describe(phy.lane_rate.time_of(recorded->recording->bits())))));
    return;
  }
}

ResolvedScenario resolve_within(Node merged, std::optional<int> cluster_gpus) {
  ResolvedScenario resolved{.keys = std::move(merged)};
  conform(resolved.keys, scenario_keys(), "");
  for (const char* block : kCommandBlocks) resolved.keys.erase(block);
  expand_model(resolved.keys, resolved.warnings);
  const Node written = links_as_written(resolved.keys);
  Section root(resolved.keys, scenario_keys(), "");
  runner::Scenario& scenario = resolved.scenario;

  root.get<int>("version");
  root.find<std::string>("description");
  scenario.name = root.find<std::string>("name").value_or("");
  scenario.seed = root.get<std::uint64_t>("seed");
  scenario.topology = read_topology(root);
  read_workload(root, scenario, cluster_gpus, resolved.warnings);

  read_time_and_fidelity(root, scenario);
  check_requests(root, scenario);
  if (!scenario.traffic.offers.empty() && !scenario.is_bare_link())
    root.section("workload")
        .fail("offer_at", "needs one link at flit or bit fidelity; use load and flits here");
  scenario.phy = read_phy(root.section("phy"), scenario.topology, read_protocol(root));
  if (root.has("monitor")) scenario.monitor = read_monitor(root.section("monitor"), scenario);
  read_fabric(root, scenario, resolved.warnings);
  scenario.link = read_link(root, scenario.phy, resolved.warnings);
  read_trunk(root, written, scenario, resolved.warnings);

  if (scenario.job) {
    root.leave_unused("watchdog", "a job has its own timeout", resolved.warnings);
  } else {
    scenario.watchdog = root.get("watchdog", runner::default_watchdog(scenario));
  }
  if (root.has("answers")) scenario.answers = read_answers(root, scenario);
  warn_of_excess_power(root, scenario, resolved.warnings);
  scenario.faults = read_faults(root, scenario);
  if (!cluster_gpus) check_fidelity(root, scenario, resolved.warnings);
  if (root.has("expect")) scenario.expect = read_expectations(root.section("expect"), scenario);

  warn_of_short_trace(root, scenario, resolved.warnings);
  if (scenario.phy.precoding && !scenario.phy.has_pam4_model()) {
    root.section("phy").set_aside(
        "precoding", "it changes only the errors of dfe, burst_table and awgn channels",
        resolved.warnings);
  }
  ensure_all_read(resolved.keys);
  sort_keys(resolved.keys, scenario_keys());
  return resolved;
}

}  // namespace

ResolvedScenario resolve(Node merged) { return resolve_within(std::move(merged), std::nullopt); }

ResolvedScenario resolve_domain(Node merged, int job_gpus) {
  return resolve_within(std::move(merged), job_gpus);
}

Node resolve_as_base(const Node& merged, const std::vector<std::string_view>& kept) {
  Node base = resolve(merged).keys;
  for (const std::string_view key : kept) {
    if (Node* node = base.find("workload")->find(key)) node->is_derived = false;
  }
  drop_derived(base);
  return base;
}

ResolvedScenario resolve_to_carry(Node merged) {
  const Place place = merged.place;
  const bool is_endless = merged.find("duration") == nullptr;
  if (is_endless) merged.add("duration", Node::scalar(exact_text(kLongestRun), place));
  if (merged.find("workload") == nullptr)
    merged.add("workload", Node::map(place)).add("load", Node::scalar("0", place));
  ResolvedScenario resolved = resolve(std::move(merged));
  if (const auto reason = resolved.scenario.why_no_messages())
    throw InputError(place, "this scenario cannot carry data from outside: " + *reason);
  std::erase_if(resolved.warnings, [&](const std::string& warning) {
    return is_endless && warning.find("flit slots") != std::string::npos;
  });
  return resolved;
}

void reduce_to_one_link(Node& keys, const runner::Scenario& scenario) {
  if (scenario.is_bare_link()) return;
  for (const char* key :
       {"topology", "trunk", "switch", "fabric", "hooks", "answers", "monitor", "stop_at", "gpu",
        "collectives", "network", "fidelity", "duration", "watchdog"})
    keys.erase(key);
  if (!scenario.has_traffic()) keys.erase("workload");
  if (scenario.topology.links() == 1 && scenario.has_traffic()) return;
  apply_overrides(keys, {{"workload.pattern", Node::scalar("uniform", keys.place)}},
                  scenario_keys());
}

}  // namespace faultline::harness
