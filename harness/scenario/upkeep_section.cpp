#include "harness/scenario/upkeep_section.h"

#include <fmt/core.h>

#include "analysis/campaign/alarms.h"
#include "harness/scenario/trace_targets.h"

namespace faultline::harness {
namespace {

using campaign::Part;
using workload::HookEvent;
using workload::Rule;

void read_drift(Section& item, const campaign::Config& config, campaign::FailureSource& source) {
  source.drift = item.find<LongDuration>("drift").value_or(LongDuration{});
  source.drift_to = item.find<double>("drift_to");
  if (!item.has("drift")) {
    if (source.drift_to)
      item.fail("drift_to", "needs `drift`, the time that it takes to get there");
    return;
  }
  if (source.kind != Part::kLink)
    item.fail("drift", "is that of a link's BER; use kind: link_down", {item.place("kind")});
  if (source.times > 1) item.fail("drift", "ends in one failure; leave out `repeat`");
  for (const bool of_trunk : {false, true}) {
    if (of_trunk && !config.stack.trunk) continue;
    const analysis::LinkDesign design = config.stack.design(of_trunk);
    const double ber = design.phy.lane_ber(0, 0);
    const double last = source.drift_to.value_or(design.link.lane_ber_limit);
    if (ber < 1e-30)
      item.fail(
          "drift",
          fmt::format("raises the BER by equal factors, and the {}links have none; give {}.channel",
                      of_trunk ? "trunks' " : "", of_trunk ? "trunk" : "phy"));
    if (last <= ber)
      item.fail("drift_to",
                fmt::format("is {:.2g}, and must be above the {}links' own BER of {:.2g}", last,
                            of_trunk ? "trunks' " : "", ber));
  }
}

}  // namespace

campaign::FailureSource read_failure_source(Section& item, campaign::Config& config) {
  campaign::FailureSource source{.kind = item.choice<Part>("kind"),
                                 .per_second = 1 / item.get<double>("mtbf_hours") / 3600,
                                 .shortest_repair = item.get<LongDuration>("repair")};
  source.longest_repair =
      item.find<LongDuration>("longest_repair").value_or(source.shortest_repair);
  if (source.longest_repair < source.shortest_repair)
    item.fail("longest_repair", "must be at least `repair`");
  if (config.parts(source.kind) == 0)
    item.fail("kind", source.kind == Part::kTrunk
                          ? "needs a topology with trunks; use link_down"
                          : "needs a topology with switches; use link_down");
  source.labour = item.find<LongDuration>("labour").value_or(source.labour);
  if (item.has("labour") && source.labour > source.longest_repair)
    item.fail("labour", "is a part of the repair, and cannot be longer; raise `repair`");
  if (item.has("repeat")) {
    Section repeat = item.section("repeat");
    source.times = repeat.get<int>("times");
    source.every = repeat.get<LongDuration>("every");
    if (source.every <= source.longest_repair)
      repeat.fail("every",
                  "must be longer than the repair, since a part that is broken cannot fail again");
  }
  read_drift(item, config, source);
  const std::size_t known = config.causes.size();
  source.cause =
      cause_named(item.get("id", item.get<std::string>("kind")), item.place("id"), config);
  if (config.causes.size() == known)
    item.fail("id", "belongs to an earlier source; give each its own");
  return source;
}

void read_upkeep(Section& section, campaign::Config& config, std::vector<std::string>& warnings) {
  config.crew = section.find<int>("crew");
  if (config.crew && !config.trace.empty())
    warnings.push_back(
        section.warning("crew", "has no part in the trace's repairs, which end when it says"));
  if (section.has("replace_time") || !config.rules.empty())
    config.replace_time = section.get<LongDuration>("replace_time", std::chrono::hours{1});
  if (!config.monitor) return;
  std::string name = "false_alarms";
  while (std::ranges::count(config.causes, name) > 0) name += "_";
  config.false_alarm_cause = static_cast<int>(config.causes.size());
  config.causes.push_back(name);
}

void keep_rules_of_links(const Node* hooks, campaign::Config& config,
                         std::vector<std::string>& warnings) {
  if (hooks == nullptr) return;
  auto rule = config.rules.begin();
  for (const Node& written : hooks->children) {
    const bool is_of_gpu =
        rule->on == HookEvent::Kind::kGpuLost || rule->on == HookEvent::Kind::kGpuRepaired;
    if (is_of_gpu || std::holds_alternative<workload::Policy>(rule->action))
      warnings.push_back(fmt::format(
          "{}: warning: {}", written.place.describe(),
          is_of_gpu ? "`campaign` leaves this rule aside, since campaign.policies answer for GPUs"
                    : "this rule leaves the link's GPU out, and each of campaign.policies then "
                      "answers in its own way"));
    rule = is_of_gpu ? config.rules.erase(rule) : rule + 1;
  }
}

void check_false_alarms(const Node* monitor, const campaign::Config& config) {
  const bool takes_links_out = std::ranges::any_of(config.rules, [](const Rule& rule) {
    return rule.on == HookEvent::Kind::kHealthAlert &&
           rule.action != decltype(rule.action)(Rule::Step::kIgnore);
  });
  const double alarms = takes_links_out ? campaign::expected_false_alarms(config) : 0;
  if (const double most = campaign::most_link_outages(config.domain); alarms > most)
    throw InputError(monitor->place, fmt::format("the monitor would raise about {:.2g} alarms on "
                                                 "healthy links, past the limit of {:.2g}; "
                                                 "raise its rules' limits, or use fewer GPUs",
                                                 alarms, most));
}

}  // namespace faultline::harness
