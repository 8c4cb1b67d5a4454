#include "harness/scenario/campaign_section.h"

#include <fmt/core.h>

#include "analysis/campaign/campaign.h"
#include "analysis/campaign/outages.h"
#include "harness/input/quantity.h"
#include "harness/input/spelling.h"
#include "harness/input/yaml.h"
#include "harness/keys/conform.h"
#include "harness/keys/overlay.h"
#include "harness/keys/section.h"
#include "harness/scenario/campaign_checks.h"
#include "harness/scenario/event_trace.h"
#include "harness/scenario/failure_trace.h"
#include "harness/scenario/job_section.h"
#include "harness/scenario/resolve.h"
#include "harness/scenario/scenario_keys.h"
#include "harness/scenario/topology_section.h"
#include "harness/scenario/upkeep_section.h"

namespace faultline::harness {
namespace {

using campaign::Part;

// 419 interruptions in 54 days on 16,384 GPUs (arXiv 2407.21783), of which 78% take 3 to 5 days to
// repair and 22% take 3 hours (arXiv 2504.06095).
constexpr const char* kUsualFailures = R"(
- {id: hardware, mtbf_hours: 64971, repair: 3d, longest_repair: 5d}
- {id: software, mtbf_hours: 230350, repair: 3h, labour: 0s})";

class CampaignReader {
 public:
  explicit CampaignReader(Node merged)
      : scenario_(std::move(merged)), block_(take_block()), section_(block_, key(), "campaign") {}

  ResolvedCampaign read(const std::function<TraceFile(const Node&)>& load_trace) {
    const std::optional<TraceFile> trace =
        section_.has("trace") ? std::optional(load_trace(section_.raw("trace"))) : std::nullopt;
    has_event_trace_ = trace && is_event_trace(trace->text);
    take_network();
    if (scenario_.find("monitor") != nullptr && given("monitor", "interval") == nullptr)
      set("monitor.interval", "10min", scenario_.find("monitor")->place);
    read_cluster();
    config_.packs = section_.get<bool>("packing") && config_.stack.job.is_training;
    if (!config_.stack.job.is_training)
      section_.set_aside("packing", "a server of inference keeps its GPUs", warnings_);
    name_network_rate_once();
    config_.seeds = section_.get<int>("seeds");
    config_.switches_layers_off = section_.get<bool>("layers_off");
    config_.ber_spread_decades = section_.get<double>("ber_spread");
    config_.ber_cutoff_decades =
        section_.get("ber_cutoff", std::round(3e6 * config_.ber_spread_decades) / 1e6);
    config_.reset_time = section_.get<LongDuration>("reset_time");
    read_policies();
    read_sources();
    if (trace) {
      const auto read_trace = has_event_trace_ ? read_event_trace : read_failure_trace;
      std::ranges::move(read_trace(trace->text, {trace->path, Origin::kFile}, config_),
                        std::back_inserter(warnings_));
    }
    read_upkeep(section_, config_, warnings_);
    read_duration();
    check_campaign(config_, scenario_, section_, warnings_);
    ensure_all_read(block_);
    sort_keys(block_, key());
    scenario_.add("campaign", block_);
    return {config_, scenario_, warnings_};
  }

 private:
  static const Key& key() { return *scenario_keys().find_member("campaign"); }

  Node take_block() {
    const Node* written = scenario_.find("campaign");
    if (written == nullptr) {
      conform(scenario_, scenario_keys(), "");  // A misspelt `campaign` is reported as that.
      throw InputError(scenario_.place,
                       "there is no campaign block; add one, such as campaign: {gpus: 16384}");
    }
    Node block = *written;
    conform(block, key(), "campaign");
    if (Node* duration = scenario_.find("duration");
        duration != nullptr && (block.find("duration") == nullptr ||
                                duration->place.origin > block.find("duration")->place.origin)) {
      conform(*duration, *key().find_member("duration"), "duration");
      block.erase("duration");
      block.add("duration", *duration);
    }
    for (const char* own : {"campaign", "duration"}) scenario_.erase(own);
    conform(scenario_, scenario_keys(), "");
    for (const char* unused : {"fidelity", "stop_at", "watchdog", "answers", "faults", "expect"}) {
      if (const Node* node = scenario_.find(unused);
          node != nullptr && node->place.origin > Origin::kPreset)
        warnings_.push_back(
            fmt::format("{}: warning: `campaign` leaves {} aside", node->place.describe(), unused));
      scenario_.erase(unused);
    }
    for (const char* unused : {"policy", "compare"}) {
      if (const Node* node = given("workload", unused);
          node != nullptr && node->place.origin > Origin::kPreset)
        warnings_.push_back(fmt::format(
            "{}: warning: workload.{} has no effect, since campaign.policies names them",
            node->place.describe(), unused));
    }
    return block;
  }

  const Node* given(const char* block, const char* name) const {
    const Node* map = scenario_.find(block);
    return map != nullptr ? map->find(name) : nullptr;
  }

  std::optional<int> given_count(const char* block, const char* name) const {
    const Node* node = given(block, name);
    return node != nullptr ? std::optional(static_cast<int>(parse_count(node->text).value()))
                           : std::nullopt;
  }

  void set(const char* path, const std::string& value, const Place& place) {
    Node node = parse_yaml(value, place);
    relocate(node, place);
    apply_overrides(scenario_, {{path, node}}, scenario_keys());
  }

  // A key that the campaign works out. The file may say the same again.
  void impose(const char* block, const char* name, int value, const char* because) {
    const Node* written = given(block, name);
    if (written != nullptr && written->place.origin > Origin::kPreset &&
        given_count(block, name) != value) {
      section_.fail(because,
                    fmt::format("makes {}.{} {}, and the scenario has {}; leave one out", block,
                                name, value, written->text),
                    {written->place});
    }
    set(fmt::format("{}.{}", block, name).c_str(), std::to_string(value), section_.place(because));
  }

  // A cluster always has a network.
  void take_network() {
    if (scenario_.find("network") == nullptr) scenario_.add("network", Node::map(section_.place()));
    if (!section_.has("network_rate")) return;
    const std::string rate = section_.raw("network_rate").text;
    const Node* other = given("network", "rate");
    if (other != nullptr && other->text != rate) {
      if (other->place.origin == section_.place("network_rate").origin)
        section_.fail("network_rate", "differs from network.rate; leave one out", {other->place});
      if (other->place.origin > section_.place("network_rate").origin) {
        section_.respell("network_rate", other->text);
        return;
      }
    }
    set("network.rate", rate, section_.place("network_rate"));
  }

  // So that the resolved scenario can be changed in one place.
  void name_network_rate_once() {
    Node& network = *scenario_.find("network");
    if (!section_.has("network_rate")) block_.add("network_rate", *network.find("rate"));
    section_.raw("network_rate");
    network.erase("rate");
  }

  int read_domain_gpus() {
    const Node* kind = given("topology", "kind");
    const bool has_fabric = kind != nullptr && kind->text != "point_to_point";
    const bool has_racks = has_fabric && kind->text == "two_level";
    if (!has_fabric) set("topology", "{kind: switched, switches: 18}", section_.place());
    if (has_event_trace_ && given("topology", "node_gpus") == nullptr)
      set("topology.node_gpus", std::to_string(kEventTraceNodeGpus), section_.place("trace"));
    int usual = has_fabric ? given_count("topology", "gpus").value_or(8)
                           : std::max(given_count("workload", "tp").value_or(8), 2);
    if (has_racks && !section_.has("domain_gpus")) {
      Node copy = scenario_;
      Section root(copy, scenario_keys(), "");
      usual = read_topology(root).gpus();
    }
    const int gpus = section_.get("domain_gpus", usual);
    if (gpus > kMostGpusOnOneLevel && !has_racks)
      section_.fail("domain_gpus",
                    fmt::format("is {}, and one level of switches joins at most {}; give "
                                "topology: {{kind: two_level}}",
                                gpus, kMostGpusOnOneLevel));
    impose("topology", "gpus", gpus, "domain_gpus");
    return gpus;
  }

  // In tensor-parallel groups.
  struct JobSize {
    int in_a_domain;
    std::int64_t in_a_replica;
    int replicas_in_a_team;
  };

  JobSize read_job_size(int size) {
    constexpr int kWidestUsualGroup = 64;
    constexpr int kUsualSmallGroup = 8;
    workload::JobConfig job{.cp = given_count("workload", "cp").value_or(1),
                            .ep = given_count("workload", "ep").value_or(1)};
    const bool is_dense_training = job.ep == 1 && given("workload", "kind")->text == "training";
    job.tp =
        given_count("workload", "tp")
            .value_or(std::min(size, is_dense_training ? kWidestUsualGroup : kUsualSmallGroup));
    if (job.tp > size)
      section_.fail(
          "domain_gpus",
          fmt::format("is {}, too few for a tensor-parallel group of {}; lower workload.tp", size,
                      job.tp),
          {given("workload", "tp")->place});
    if (given("workload", "tp") == nullptr)
      set("workload.tp", std::to_string(job.tp), section_.place("domain_gpus"));
    const int together = job.keeps_experts_within(size) ? job.cp * job.ep : 1;
    const int groups = size / job.tp / together * together;
    if (const auto domains = section_.find<int>("domains_per_replica")) {
      if (*domains * groups % (job.cp * job.ep) != 0)
        section_.fail("domains_per_replica",
                      fmt::format("makes {} groups, which workload.cp{} does not divide",
                                  *domains * groups, job.ep > 1 ? " times ep" : ""));
      impose("workload", "pp", *domains * groups / job.cp / job.ep, "domains_per_replica");
    }
    return {groups, std::int64_t{job.cp} * given_count("workload", "pp").value_or(1), job.ep};
  }

  void read_cluster() {
    constexpr int kUsualGpus = 16384;
    const int size = read_domain_gpus();
    const auto [groups, in_a_replica, ep] = read_job_size(size);
    const int tp = given_count("workload", "tp").value();
    const int usual_domains = has_event_trace_
                                  ? (kEventTraceNodes * kEventTraceNodeGpus + size - 1) / size
                                  : kUsualGpus / size;
    const std::int64_t replicas =
        given_count("workload", "dp")
            .value_or(std::max<int>(usual_domains * groups / in_a_replica / ep, 1) * ep);
    const std::int64_t needed = (replicas * in_a_replica + groups - 1) / groups;
    const int gpus = section_.get(
        "gpus", static_cast<int>(std::min<std::int64_t>(
                    std::max<std::int64_t>(needed, has_event_trace_ ? usual_domains : 0) * size,
                    INT32_MAX)));
    const int domains = gpus / size;
    if (domains * groups < in_a_replica * ep)
      section_.fail("gpus",
                    fmt::format("is {}, too few for one {} of {} groups of {}; raise it", gpus,
                                ep > 1 ? "expert group" : "replica", in_a_replica * ep, tp));
    if (gpus % size != 0)
      warnings_.push_back(section_.warning(
          "gpus", fmt::format("is no whole number of domains, so {} are used", domains * size)));
    const int spares = section_.get<int>("spare_domains");
    if (spares > domains)
      section_.fail("spare_domains", fmt::format("is {}, but must be at most the {} other domains",
                                                 spares, domains));
    config_.domains = domains + spares;
    adopt(resolve_domain(scenario_, domains * groups * tp));
  }

  void adopt(ResolvedScenario domain) {
    const runner::Scenario& scenario = domain.scenario;
    if (scenario.singles_out_links())
      throw InputError(given("phy", "lane_overrides")->place,
                       "a campaign's links differ only by campaign.ber_spread; leave out the "
                       "overrides that have a target");
    config_.stack = {.link = {scenario.phy, scenario.link, scenario.traffic},
                     .trunk = scenario.trunk,
                     .fabric = scenario.fabric,
                     .job = scenario.job.value()};
    config_.domain = scenario.topology;
    config_.switches = scenario.switches;
    config_.collectives = scenario.collectives;
    config_.seed = scenario.seed;
    config_.monitor = scenario.monitor;
    config_.rules = scenario.rules;
    keep_rules_of_links(domain.keys.find("hooks"), config_, warnings_);
    warnings_.insert(warnings_.end(), domain.warnings.begin(), domain.warnings.end());
    scenario_ = std::move(domain.keys);
    for (const char* unused : {"duration", "fidelity"}) scenario_.erase(unused);
    for (const char* unused : {"policy", "compare"}) scenario_.find("workload")->erase(unused);
  }

  void read_policies() {
    const workload::JobConfig& job = config_.stack.job;
    if (!section_.has("policies"))
      block_.add("policies", parse_yaml(fmt::format("[restart, {}, {}]",
                                                    job.is_training ? "dp_drop" : "failover",
                                                    job.ep > 1 ? "nep" : "ntp, ntp_power"),
                                        section_.place()));
    for (const Node& item : section_.raw("policies").children) {
      const auto policy = static_cast<workload::Policy>(
          std::ranges::find(workload::kPolicyNames, item.text) - workload::kPolicyNames.begin());
      if (const auto reason = why_not(policy, job)) section_.fail("policies", *reason);
      if (std::ranges::count(config_.policies, policy) == 0) config_.policies.push_back(policy);
    }
    if (config_.policies.empty()) section_.fail("policies", "is empty; name one, or leave it out");
  }

  void read_sources() {
    if (!section_.has("failures") && !section_.has("trace")) {
      Node& usual = block_.add("failures", parse_yaml(kUsualFailures, section_.place()));
      relocate(usual, section_.place("failed_fraction"));
      conform(usual, *key().find_member("failures"), "campaign.failures");
    }
    for (Section& item : section_.sections("failures"))
      config_.sources.push_back(read_failure_source(item, config_));
    const auto fraction = section_.find<double>("failed_fraction");
    if (!fraction) return;
    if (std::ranges::count(config_.sources, Part::kGpu, &campaign::FailureSource::kind) == 0)
      section_.fail(
          "failed_fraction",
          "scales the rates of GPU failures, and `failures` has none; add one, or leave it out");
    campaign::hold_failed_fraction(config_.sources, *fraction);
  }

  void read_duration() {
    using std::chrono::days;
    LongDuration usual = days{30};
    if (!config_.trace.empty())
      usual = std::min<LongDuration>(std::chrono::floor<days>(config_.trace.back().from) + days{1},
                                     kLongestCampaign);
    config_.duration = section_.get("duration", usual);
    const auto late = std::erase_if(config_.trace, [&](const campaign::Outage& outage) {
      return outage.from >= config_.duration;
    });
    if (late > 0)
      warnings_.push_back(section_.warning(
          "duration", fmt::format("ends before the last {} of the trace's failures", late)));
  }

  std::vector<std::string> warnings_;
  Node scenario_;
  Node block_;
  Section section_;
  campaign::Config config_;
  bool has_event_trace_ = false;
};

// Which keys a workload has depends on its kind, so this comes before any is checked.
void require_job(Node& merged) {
  if (merged.find("workload") == nullptr) merged.add("workload", Node::map(merged.place));
  Node& workload = *merged.find("workload");
  if (!workload.is_map()) return;
  const Node* kind = workload.find("kind");
  if (kind == nullptr) {
    workload.add("kind", Node::scalar("training", workload.place));
  } else if (fold(kind->text) != "training" && fold(kind->text) != "inference") {
    throw InputError(kind->place, "a campaign follows a job; use kind: training or inference");
  }
}

}  // namespace

ResolvedCampaign resolve_campaign(Node merged,
                                  const std::function<TraceFile(const Node& name)>& load_trace) {
  if (merged.find("campaign") != nullptr) require_job(merged);
  return CampaignReader(std::move(merged)).read(load_trace);
}

}  // namespace faultline::harness
