// Campaigns with parts that fail together, rules, a crew, expert groups and inference.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/statistics.h"
#include "tests/support/campaigns.h"
#include "tests/support/program.h"

namespace faultline::testing {
namespace {

using campaign::kLostGroup;
using campaign::kMonitorGroup;
using ::testing::HasSubstr;

// A job of 16 nodes runs while at most two of the rack's 18 are broken.
TEST(Spares, GiveTheAvailabilityOfKOutOfN) {
  const Campaigned rack(
      "preset: gb200-nvl72\nworkload: {tp: 64, timeout: 1ms, restart_time: 0s, checkpoint: "
      "{interval: 1s, save_time: 0s, load_time: 0s}}\n"
      "campaign: {gpus: 72, duration: 365d, seeds: 16, policies: [restart], layers_off: false, "
      "failures: [{kind: node_down, mtbf_hours: 90, repair: 10h}]}");
  double available = 0;
  for (int broken = 0; broken <= 2; ++broken) available += binomial_chance(18, 0.1, broken);
  EXPECT_NEAR(rack("restart", "failed_fraction"), 0.1, 0.002);
  EXPECT_NEAR(rack("restart", "goodput") / available, 1, 0.02);
}

// Pollaczek and Khinchine: with fixed service times s, the wait is s × load / (2 × (1 - load)).
TEST(Crew, MakesRepairsWaitAsAQueueDoes) {
  const Campaigned cluster(
      "campaign: {gpus: 4096, duration: 365d, seeds: 16, policies: [dp_drop], layers_off: false, "
      "crew: 1, "
      "failures: [{mtbf_hours: 6826.7, repair: 2h, labour: 1h}]}");
  EXPECT_NEAR(cluster("dp_drop", "repair_wait_hours"), 0.6 / 0.8, 0.04);
  EXPECT_NEAR(cluster("dp_drop", "failed_fraction") * 6826.7, 2.75, 0.06);
}

struct RuleCase {
  const char* name;
  std::string scenario;
  const char* faults;
  const char* trace;
};

class SmallCluster : public ::testing::TestWithParam<RuleCase> {};

TEST_P(SmallCluster, LosesInACampaignWhatItLosesInARun) {
  const RuleCase& given = GetParam();
  const Workspace workspace;
  workspace.write("trace.csv", std::string("target,failed_at,repaired_at\n") + given.trace);
  const runner::Scenario scenario = resolve_yaml(given.scenario).scenario;
  const std::string policy(name(scenario.job->policy));
  const runner::RunResult run = run_yaml(given.scenario + "\nfaults: " + given.faults);
  const Campaigned days(
      given.scenario +
          "\ncampaign: {duration: 1h, seeds: 1, layers_off: false, packing: false, ber_spread: 0}",
      {"campaign.trace=" + workspace.path("trace.csv"), "campaign.policies=[" + policy + "]",
       fmt::format("campaign.gpus={}", std::max(scenario.job->gpus(), scenario.topology.gpus()))});
  const double healthy = run_yaml(given.scenario).job->figures.mfu;
  const double lost = 1 - run.job->figures.mfu / healthy;
  const double share = 1.0 * scenario.job->gpus() / days.config.gpus();
  ASSERT_GT(lost, 1e-3);
  EXPECT_NEAR((1 - days(policy, "mfu") / share / healthy) / lost, 1, 0.05);
  EXPECT_EQ(days(policy, "restarts"), run.job->figures.restarts);
  EXPECT_EQ(days(policy, "rollbacks"), run.job->figures.rollbacks);
}

const std::string kServer =
    "preset: [hgx-b200, published-recovery]\nworkload: {kind: training, model: llama-3.1-8b, tp: "
    "4, dp: 2, overlap: false, ";
constexpr const char* kFlaps =
    "[{at: 5min, kind: link_down, target: gpu1.link0, duration: 20s, repeat: {every: 1min, times: "
    "6}}]";
constexpr const char* kFlapRows =
    "gpu1.link0,300s,320s\ngpu1.link0,360s,380s\ngpu1.link0,420s,440s\ngpu1.link0,480s,500s\ngpu1."
    "link0,540s,560s\ngpu1.link0,600s,620s";
const std::string kExperts =
    "workload: {kind: training, model: {layers: 8, hidden: 2048, heads: 16, ffn: 8192, vocabulary: "
    "32000, experts: 32, "
    "active_experts: 4, expert_ffn: 2048}, tp: 1, overlap: false, dp: 16, ";

INSTANTIATE_TEST_SUITE_P(
    Campaign, SmallCluster,
    ::testing::Values(
        RuleCase{"HeldDown", kServer + "}\nfabric: {hold_down: 30min}", kFlaps, kFlapRows},
        RuleCase{"DrainedByAHook",
                 kServer + "}\nfabric: {flap_limit: 99}\nhooks: [{on: link_down, occurrence: 2, "
                           "do: drain_link, duration: 40min}]",
                 kFlaps, kFlapRows},
        RuleCase{"SwitchDrainedByAHook",
                 kServer + "}\nhooks: [{on: link_narrowed, do: drain_switch, duration: 20min}]",
                 "[{at: 5min, kind: lane_down, target: gpu1.link0}]", "gpu1.link0.lane0,5min,"},
        RuleCase{"GpuLeftOutByAHook", kServer + "policy: ntp}\nhooks: [{on: link_down, do: ntp}]",
                 "[{at: 5min, kind: link_down, target: gpu1.link0, duration: 30min}]",
                 "gpu1.link0,5min,35min"},
        RuleCase{"CheckpointOnAWarning",
                 kServer + "}\nhooks: [{on: link_narrowed, do: checkpoint}]",
                 "[{at: 8min, kind: lane_down, target: gpu1.link0}, {at: 9min, kind: gpu_down, "
                 "target: gpu1, duration: 1min}]",
                 "gpu1.link0.lane0,8min,\ngpu1,9min,10min"},
        RuleCase{"ANode", kServer + "policy: dp_drop}\ntopology: {node_gpus: 4}",
                 "[{at: 5min, kind: node_down, target: node1, duration: 10min}]",
                 "node1,5min,15min"},
        RuleCase{"ANic",
                 "network: {rate: 10Gb/s}\npreset: hgx-b200\nworkload: {kind: training, model: "
                 "llama-3.1-8b, dp: 2}",
                 "[{at: 5min, kind: nic_down, target: gpu1.nic, duration: 30min}]",
                 "gpu1.nic,5min,35min"},
        RuleCase{"ATrunkAndATray",
                 "preset: [nvlink5, published-recovery]\ntopology: {kind: two_level, gpus: 16, "
                 "oversubscription: 4}\n" +
                     kExperts + "ep: 16}",
                 "[{at: 5min, kind: trunk_down, target: trunk1, duration: 20min}, {at: 30min, "
                 "kind: tray_down, target: tray2, duration: 9min}]",
                 "trunk1,5min,25min\ntray2,30min,39min"},
        RuleCase{"MovedExperts",
                 "preset: gb200-nvl72\ntopology: {gpus: 16}\n" + kExperts + "ep: 8, policy: nep}",
                 "[{at: 5min, kind: gpu_down, target: gpu3, duration: 30min}]", "gpu3,5min,35min"},
        RuleCase{"ExpertsAcrossServers",
                 "preset: hgx-b200\nnetwork: {}\n" + kExperts + "ep: 16, policy: dp_drop}",
                 "[{at: 5min, kind: gpu_down, target: gpu3, duration: 30min}]", "gpu3,5min,35min"},
        RuleCase{"Inference",
                 "preset: hgx-b200\nworkload: {kind: inference, model: llama-3.1-70b, tp: 4, dp: "
                 "2, concurrency: 16, policy: ntp}",
                 "[{at: 5min, kind: gpu_down, target: gpu3, duration: 30min}]", "gpu3,5min,35min"}),
    [](const auto& one) { return one.param.name; });

const std::string kAgeing =
    "preset: [hgx-b200, published-recovery]\nphy: {channel: {ber: 1e-7}}\nworkload: {kind: "
    "training, model: llama-3.1-8b}\n"
    "hooks: [{on: health_alert, do: drain_link}]\n";

// The run has the real monitor read the counters that its ports draw.
TEST(Alarms, ComeWhenTheMonitorOfARunRaisesThem) {
  const std::string yaml =
      "preset: nvlink5\ntopology: {kind: switched, gpus: 2}\nphy: {channel: {ber: 1e-7}}\n"
      "workload: {kind: training, model: llama-3.1-8b}\nmonitor:\n  interval: 30s\n  rules:\n"
      "  - {counter: raw_ber, above: 1e-5}\n"
      "  - {counter: raw_ber, above: 1e-5, samples: 4}\n"
      "  - {counter: raw_ber, above: 2e-4, within: 10min}\n"
      "  - {counter: fec_errors, from_bin: 8, above: 100}\n"
      "  - {counter: effective_errors, above: 50}\n";
  const runner::RunResult run =
      run_yaml(yaml + "faults: [{kind: ber, direction: both, ber: 1e-7, ramp_to: 1e-3}]");
  const campaign::Config config = campaign_config(yaml + "campaign: {gpus: 2}");
  campaign::QualityTable table(config.stack);
  campaign::Alarms alarms(*config.monitor, table, 1e6);
  RandomStream random(1, "alarms");
  for (std::size_t rule = 0; rule < config.monitor->rules.size(); ++rule) {
    const auto first = std::ranges::find(run.alerts, rule, &nvswitch::HealthAlert::rule);
    ASSERT_NE(first, run.alerts.end()) << rule;
    EXPECT_NEAR(alarms.draw(rule, {Seconds(0), Seconds(3600), 0, 200}, false, random).count(),
                to_seconds(first->at - kStart), 31)
        << rule;
  }
}

// Over an interval T a BER that grows by e in a time t has the mean t/T of its last value.
TEST(Alarms, SeeTheMeanOfALongInterval) {
  const campaign::Config config = campaign_config(
      kAgeing +
      "monitor: {interval: 24h, rules: [{counter: raw_ber, above: 1e-5}]}\ncampaign: {gpus: 8}");
  campaign::QualityTable table(config.stack);
  campaign::Alarms alarms(*config.monitor, table, 1e6);
  RandomStream random(1, "alarms");
  const Seconds drift = std::chrono::hours{12};
  const Seconds day = std::chrono::hours{24};
  double caught = 0;
  for (int start = 0; start < 1000; ++start) {
    const Seconds from = day * (1 + start / 1000.0);
    caught += alarms.draw(0, {from, from + drift, 0, 200}, false, random) < from + drift ? 1e-3 : 0;
  }
  const Seconds growth = drift / std::log(1e4);
  EXPECT_NEAR(caught, growth * std::log(1e-3 / 1e-5 * (growth / day)) / day, 0.005);
}

TEST(Alarms, AreFalseOnTheLinksThatWereAlwaysAboveTheLimit) {
  const Campaigned fleet(kAgeing +
                         "monitor: {rules: [{counter: raw_ber, above: 4.07e-7}]}\n"
                         "campaign: {gpus: 1024, seeds: 4, ber_cutoff: 3, policies: [restart], "
                         "layers_off: false, failures: []}");
  const double above = std::erfc(0.61 / 0.3 / std::sqrt(2)) / 2;
  EXPECT_NEAR(fleet("restart", "false_alarms", kMonitorGroup) / (1024 * 18 * above / (1 - above)),
              1, 0.08);
  EXPECT_GT(fleet("restart", "gpu_hours_wasted", kMonitorGroup), 0);
  EXPECT_NEAR(fleet("restart", "gpu_hours_net", kMonitorGroup) /
                  fleet("restart", "gpu_hours_wasted", kMonitorGroup),
              -1, 0.01);
}

TEST(Studies, HaveABestThresholdBetweenTooEagerAndTooLate) {
  const Workspace workspace;
  const auto points =
      nlohmann::json::parse(workspace
                                .shell("faultline campaign --json - " +
                                       source_path("scenarios/studies/monitor_threshold.yaml"))
                                .out)["points"];
  const auto of = [&](std::size_t point) { return points[point]["policies"]["restart"]; };
  EXPECT_GT(of(4)["goodput"], of(0)["goodput"].get<double>() + 0.03);
  EXPECT_GT(of(4)["goodput"], of(7)["goodput"].get<double>() + 0.03);
  EXPECT_GT(of(0)["monitoring"]["false_alarms"], 1000);
  EXPECT_NEAR(of(4)["monitoring"]["failures_avoided"], 16384 * 18 * 720 / 5e5, 25);
  EXPECT_EQ(of(7)["monitoring"]["failures_avoided"], 0);
  EXPECT_EQ(of(7)["goodput"], of(7)["goodput_without"]["monitor"]);
}

TEST(Studies, ShowWhatALargerDomainGainsAndRisks) {
  const Workspace workspace;
  const auto points = nlohmann::json::parse(
      workspace
          .shell("faultline campaign --json - " + source_path("scenarios/studies/domain_size.yaml"))
          .out)["points"];
  const auto of = [&](std::size_t point, const char* figure) {
    return points[point]["policies"]["nep"][figure].get<double>();
  };
  EXPECT_GT(of(1, "mfu"), 1.3 * of(0, "mfu"));
  EXPECT_GT(of(2, "mfu"), of(1, "mfu"));
  EXPECT_LT(of(2, "goodput"), of(1, "goodput"));
}

TEST(Ties, ShareWhatTheSlowestDomainsCost) {
  const Workspace workspace;
  workspace.write(
      "t.csv",
      "target,failed_at,repaired_at,cause\ngpu0.link0,1h,3h,one\ngpu8.link0,2h,5h,other\n");
  const Campaigned result(
      "preset: hgx-b200\nworkload: {model: llama-3.1-8b, overlap: false}\ncampaign: {gpus: 16, "
      "seeds: 1, policies: [restart]}",
      {"campaign.trace=" + workspace.path("t.csv")});
  EXPECT_NEAR(result("restart", "other", kLostGroup) / result("restart", "one", kLostGroup),
              2.5 / 1.5, 0.02);
}

class NodeTrace : public ::testing::Test, public Workspace {
 protected:
  Outcome campaign(const std::string& trace) {
    write("trace", trace);
    write("s.yaml",
          "campaign: {trace: trace, duration: 10d, seeds: 1, policies: [dp_drop], layers_off: "
          "false}");
    return shell("faultline campaign s.yaml --json -");
  }
  double failed_share(const std::string& trace) {
    const Outcome outcome = campaign(trace);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out)["policies"]["dp_drop"]["failed_fraction"];
  }
};

TEST_F(NodeTrace, InJsonGivesTheShareThatItsEventsAddUpTo) {
  constexpr int kTenthsOfDays = 100;
  RandomStream random(1, "events");
  std::multimap<int, nlohmann::json> events;
  std::set<std::pair<int, int>> failed;
  for (int fault = 0; fault < 300; ++fault) {
    const int node = static_cast<int>(random.below(60));
    const int start = static_cast<int>(random.below(kTenthsOfDays));
    const int end = std::min(start + static_cast<int>(random.below(20)), kTenthsOfDays);
    for (int tenth = start; tenth < end; ++tenth) failed.emplace(node, tenth);
    const nlohmann::json type{{"Level", "Hardware Failure"},
                              {"Class", fault % 2 == 0 ? "GPU" : "Fan"},
                              {"Desc", "It broke"}};
    for (const auto& [at, what] : {std::pair{start, "fault_start"}, {end, "fault_end"}})
      events.emplace(at, nlohmann::json{{"node_id", fmt::format("{:08x}-aa", scramble(node) >> 32)},
                                        {"event_time", at / 10.0},
                                        {"event_type", what},
                                        {"fault_type", type}});
  }
  nlohmann::json trace;
  for (const auto& [at, event] : events) trace.push_back(event);
  EXPECT_NEAR(failed_share(trace.dump(2)), static_cast<double>(failed.size()) / 400 / kTenthsOfDays,
              1e-9);
}

TEST_F(NodeTrace, InCsvTakesNamesOfAnySpelling) {
  const double one_node_day = 4.0 / 16384 / 10;
  for (const char* rows :
       {"node,start,end\nDGX-a/01,1d,2d\ndgx-A/01,1.5d,3d\n", "target,start,end\nnode7,1d,3d\n",
        "Host Name;start;end\n7;1d;2d\nnode07;5d;6d\n",
        "target,start,end\nhall 1,1d,2d\nhall 2,1d,2d\n"})
    EXPECT_NEAR(failed_share(rows), 2 * one_node_day, 1e-12) << rows;
}

TEST_F(NodeTrace, IsRefusedWithThePlaceAndTheCause) {
  for (const auto& [trace, message] :
       {std::pair{"target,start,end\ngpu1,1d,2d\ngpx2,1d,2d\n", "trace:3:1: 'gpx2' is no GPU"},
        {"target,start,end\nswtich1,1d,2d\n", "'swtich1' is no GPU"},
        {"[{\"node_id\": \"a\",\n \"event_time\": 1,, }]", "trace:2:18: this is not JSON"},
        {R"([{"node_id": "a", "event_time": 1)", "ends too soon"},
        {R"([{"node_id": "a", "event_type": "fault_end"}])", "event 1 has no event_time"},
        {R"([{"node_id": "a", "event_time": 1, "event_type": "reboot"}])",
         "use fault_start or fault_end"}}) {
    const Outcome outcome = campaign(trace);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace faultline::testing
