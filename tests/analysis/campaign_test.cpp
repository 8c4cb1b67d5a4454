#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <numeric>

#include "analysis/campaign/placement.h"
#include "core/random.h"
#include "tests/support/campaigns.h"
#include "tests/support/program.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

TEST(Campaign, GivesTheLossesOfTheNtpPaper) {
  const Campaigned paper(shipped_yaml("campaigns/ntp_paper"), {"campaign.layers_off=false"});
  EXPECT_NEAR(paper.config.stack.job.model.parameters(), 480e9, 1e8);
  EXPECT_NEAR(paper("ntp", "failed_fraction"), 0.004, 0.0002);
  EXPECT_NEAR(paper("ntp", "interruptions") / 30, 42, 2);
  EXPECT_NEAR(paper("dp_drop", "throughput_loss"), 0.125, 0.015);
  EXPECT_LE(paper("ntp", "throughput_loss"), 0.03);
  EXPECT_LT(paper("ntp_power", "throughput_loss"),
            std::min(0.01, paper("ntp", "throughput_loss") / 2));
}

TEST(Campaign, NtpAndItsPowerPayAtAnyDomainSize) {
  for (const int gpus : {16, 24, 32, 40, 48, 64}) {
    const Campaigned paper(
        shipped_yaml("campaigns/ntp_paper"),
        {fmt::format("campaign={{layers_off: false, seeds: 2, domain_gpus: {}}}", gpus)});
    EXPECT_LT(paper("ntp", "throughput_loss"), paper("dp_drop", "throughput_loss") / 3) << gpus;
    EXPECT_LT(paper("ntp_power", "throughput_loss"), paper("ntp", "throughput_loss") / 2) << gpus;
  }
}

TEST(Campaign, NtpLosesNoMoreThanDpDropToOneGpuOfMany) {
  const Workspace workspace;
  workspace.write("trace.csv", "target,failed_at,repaired_at\ngpu0,1h,\n");
  for (const char* job : {"batch: 1", "batch: 16", "batch: 256", "overlap: false"}) {
    const Campaigned days(
        fmt::format("{{preset: gb200-nvl72, workload: {{model: llama-3.1-405b, tp: 8, {}}}, "
                    "campaign: {{gpus: 100800, domains_per_replica: 2, duration: 2d, seeds: 1, "
                    "layers_off: false}}}}",
                    job),
        {"campaign.trace=" + workspace.path("trace.csv")});
    EXPECT_LE(days("ntp", "throughput_loss"), days("dp_drop", "throughput_loss")) << job;
  }
}

TEST(Campaign, HasOneNetworkUnderEitherName) {
  const std::string cluster = "{preset: hgx-b200, campaign: {gpus: 64}}";
  for (const char* set : {"campaign.network_rate=80Gb/s", "network.rate=80Gb/s"})
    EXPECT_DOUBLE_EQ(campaign_config(cluster, {set}).stack.job.network.bytes_per_s, 0.86e10);
  EXPECT_THROW(campaign_config(cluster, {"campaign.network_rate=1Gb/s", "network.rate=2Gb/s"}),
               harness::InputError);
}

// A replica is whole if its 256 GPUs are. Packing loses only the damaged domains, and on
// average 3.5 whole ones that fill up the last replica.
TEST(Campaign, DropsAsManyReplicasAsTheBinomialSays) {
  const Sets sets{"campaign={layers_off: false, policies: [dp_drop], duration: 365d}"};
  EXPECT_NEAR(Campaigned(shipped_yaml("campaigns/ntp_paper"), sets)("dp_drop", "throughput_loss"),
              1 - std::pow(0.996, 32) + 3.5 / 1024, 0.0015);
  EXPECT_NEAR(Campaigned(shipped_yaml("campaigns/ntp_paper"), {sets[0], "campaign.packing=false"})(
                  "dp_drop", "throughput_loss"),
              1 - std::pow(0.996, 256), 0.005);
}

TEST(Campaign, GivesLlama3ItsInterruptions) {
  const Campaigned llama(shipped_yaml("campaigns/llama3"), {"campaign.layers_off=false"});
  EXPECT_NEAR(llama("restart", "interruptions"), 419, 9);
  EXPECT_LT(llama("restart", "throughput_loss"), 1e-3) << "the spares take over";
  EXPECT_NEAR(llama("restart", "faulty_gpu", campaign::kLostGroup) /
                  llama("restart", "hbm", campaign::kLostGroup),
              148.0 / 72, 0.2);
}

TEST(Campaign, FindsTheIntervalOfYoungAndDaly) {
  const Workspace::Outcome outcome = Workspace().shell(
      "faultline sweep '" + source_path("scenarios/campaigns/checkpoint_interval.yaml") + "'");
  const std::string lead = "restart with checkpoint interval ";
  ASSERT_THAT(outcome.out, ::testing::HasSubstr(lead));
  const double best = std::stod(outcome.out.substr(outcome.out.find(lead) + lead.size()));
  EXPECT_NEAR(best / std::sqrt(2 * 30 * 54 * 86400.0 / 419), 1, 0.15);
}

struct RackCase {
  const char* name;
  std::string scenario;  // Its workload comes last, and is left open.
  const char* faults;
  const char* trace;
};

class OneRack : public ::testing::TestWithParam<RackCase> {};

TEST_P(OneRack, GivesACampaignWhatARunGives) {
  const RackCase& rack = GetParam();
  const Workspace workspace;
  workspace.write("trace.csv", std::string("target,failed_at,repaired_at\n") + rack.trace);
  for (const std::string policy : {"restart", "dp_drop", "ntp", "ntp_power"}) {
    const std::string job = rack.scenario + ", policy: " + policy + "}\n";
    const runner::RunResult run = run_yaml(job + "faults: " + rack.faults);
    const Campaigned days(
        job + "campaign: {duration: 1h, seeds: 1, layers_off: false, packing: false}",
        {"campaign.trace=" + workspace.path("trace.csv"),
         fmt::format("campaign.gpus={}", resolve_yaml(job).scenario.topology.gpus())});
    EXPECT_NEAR(days(policy, "mfu") / run.job->figures.mfu, 1, 0.003) << policy;
    EXPECT_EQ(days(policy, "restarts"), run.job->figures.restarts) << policy;
    EXPECT_EQ(days(policy, "rollbacks"), run.job->figures.rollbacks) << policy;
    for (const observe::FaultRecord& fault : run.faults)
      EXPECT_GE(days(policy, std::string(name(fault.absorbed_by())), campaign::kAbsorbedGroup), 1)
          << policy;
  }
}

const std::string kSmallJob = "preset: hgx-b200\nworkload: {kind: training, model: llama-3.1-8b, ";

INSTANTIATE_TEST_SUITE_P(
    Campaign, OneRack,
    ::testing::Values(
        RackCase{"ALinkAndAGpu",
                 "preset: gb200-nvl72\nfabric: {reaction_time: 1.5s}\nworkload: {kind: training, "
                 "tp: 8, dp: 9",
                 "[{at: 5min, kind: link_down, target: gpu3.link2, duration: 10min}, {at: 25min, "
                 "kind: gpu_down, target: gpu42, duration: 20min}]",
                 "gpu3.link2,5min,15min\ngpu42,25min,45min"},
        RackCase{"AnOutageWithinTheTimeout", "fabric: {reroute: false}\n" + kSmallJob + "tp: 4",
                 "[{at: 15min, kind: link_down, target: gpu1.link0, duration: 3s}]",
                 "gpu1.link0,900s,903s"},
        RackCase{
            "TwoStagesOfOneReplica", kSmallJob + "tp: 2, pp: 2",
            "[{at: 900s, kind: gpu_down, target: gpu0}, {at: 901s, kind: gpu_down, target: gpu2}]",
            "gpu0,900s,\ngpu2,901s,"}),
    [](const auto& one) { return one.param.name; });

Campaigned traced(const std::string& scenario, const std::string& rows) {
  const Workspace workspace;
  workspace.write("trace.csv", "target,failed_at,repaired_at,cause\n" + rows);
  return Campaigned(
      scenario, {"campaign.duration=100h", "campaign.seeds=1", "campaign.layers_off=false",
                 "campaign.policies=[dp_drop]", "campaign.trace=" + workspace.path("trace.csv")});
}

// The rack has eight GPUs more than its group of 64.
TEST(Campaign, IsSlowedOnlyByTheLinksOfGpusThatItUses) {
  const auto goodput = [](const std::string& rows) {
    return traced("{preset: gb200-nvl72, campaign: {gpus: 72}}", "gpu0,0s,\n" + rows + "\n")(
        "dp_drop", "goodput");
  };
  EXPECT_NEAR(goodput("gpu0.link3,1h,"), goodput(""), 1e-8);
  EXPECT_NEAR(goodput("gpu65.link3,1h,"), goodput(""), 1e-8);
  EXPECT_NEAR(goodput("gpu64.link3,1h,"), goodput("gpu9.link3,1h,"), 1e-8);
  EXPECT_LT(goodput("gpu64.link3,1h,"), goodput("") - 0.01);
}

TEST(Campaign, ChargesALossToWhatCausesIt) {
  const std::string cluster = "{preset: hgx-b200, campaign: {gpus: 64}}";
  const auto lost = [](const Campaigned& result, const char* cause) {
    return result("dp_drop", cause, campaign::kLostGroup);
  };
  const Campaigned gpus = traced(cluster, "gpu0,1h,2h,software\ngpu0,1.5h,,hbm");
  EXPECT_NEAR(lost(gpus, "software"), 8 * 0.75, 1);
  EXPECT_NEAR(lost(gpus, "hbm"), 8 * 98.25, 20);
  const Campaigned links = traced(
      cluster, "switch0,1h,,switch\ngpu9.link0.lane0,2h,,lanes\ngpu20.link0.lane0,2h,,lanes");
  EXPECT_NEAR(lost(links, "switch"), lost(traced(cluster, "switch0,1h,,switch"), "switch"), 0.01);
  EXPECT_NEAR(lost(links, "lanes"), 0, 0.01);
}

const std::string kTroubledCluster = R"(
preset: hgx-b200
phy: {channel: {ber: 4e-4}}
workload: {kind: training, tp: 4, pp: 3}
campaign:
  gpus: 512
  spare_domains: 1
  seeds: 2
  ber_spread: 0.2
  failures:
    - {mtbf_hours: 2000, repair: 1min, longest_repair: 2d}
    - {kind: lane_down, mtbf_hours: 1e5, repair: 1d}
    - {kind: link_down, mtbf_hours: 1e5, repair: 1d}
    - {kind: switch_down, mtbf_hours: 500, repair: 2d})";

TEST(Campaign, PutsEveryLostHourDownToACause) {
  for (const char* packing : {"campaign.packing=true", "campaign.packing=false"}) {
    const campaign::Config config =
        campaign_config(kTroubledCluster, {packing, "campaign.layers_off=false"});
    const double seconds = Seconds(config.duration).count();
    for (const campaign::PolicyTrial& policy : campaign::Campaign(config).run(0).policies) {
      const campaign::Outcome& outcome = policy.outcome;
      EXPECT_NEAR(outcome.kept_s + outcome.shortfall_s + outcome.restart_s + outcome.rework_s +
                      outcome.checkpoint_s,
                  seconds, 1e-3);
      EXPECT_NEAR(std::accumulate(outcome.lost_s.begin(), outcome.lost_s.end(), outcome.kept_s),
                  seconds, 1e-3);
      EXPECT_THAT(outcome.lost_s, ::testing::Each(::testing::Gt(0)));
    }
  }
}

TEST(Campaign, HandsAFaultUpWhenItsLayerIsOff) {
  const std::string lanes =
      "{preset: hgx-b200, campaign: {gpus: 512, policies: [restart], failures: [{kind: lane_down, "
      "mtbf_hours: 1e5, repair: 1h}]}}";
  const auto counts = [&](const Sets& sets) {
    const Campaigned result(lanes, sets);
    return std::array{result("restart", "link", campaign::kAbsorbedGroup),
                      result("restart", "fabric", campaign::kAbsorbedGroup),
                      result("restart", "checkpoint", campaign::kAbsorbedGroup)};
  };
  const auto about = ::testing::DoubleNear(512 * 18 * 2 * 720 / 1e5, 10);
  EXPECT_THAT(counts({}), ::testing::ElementsAre(about, 0, 0));
  EXPECT_THAT(counts({"link.min_lanes=2"}), ::testing::ElementsAre(0, about, 0));
  EXPECT_THAT(counts({"link.min_lanes=2", "fabric.reroute=false"}),
              ::testing::ElementsAre(0, 0, about));
  const Campaigned whole(lanes);
  EXPECT_NEAR(whole("restart", "link", campaign::kWithoutGroup),
              Campaigned(lanes, {"link.min_lanes=2"})("restart", "goodput"), 1e-6);
}

// At these rates a codeword has one wrong bit or none, and a lognormal's mean is exp(σ²/2).
TEST(Campaign, SpreadsTheBerOverTheFleet) {
  const Campaigned result(
      "{phy: {channel: {ber: 1e-12}}, campaign: {failures: [], ber_spread: 0.5, ber_cutoff: 12, "
      "duration: 1h, layers_off: false}}");
  const double bits = 16384.0 * 18 * 2 * 2 * 212.5e9 * 3600;
  EXPECT_NEAR(result("ntp", "fec", campaign::kAbsorbedGroup) /
                  (bits * 1e-12 * std::exp(std::pow(0.5 * std::log(10), 2) / 2)),
              1, 0.01);
}

// Each cycle is a timeout, a restart, and the work until the next flit is lost.
TEST(Campaign, RestartsForEachFlitThatArqWouldHaveReplayed) {
  const std::string yaml =
      "{phy: {channel: {ber: 2e-4}}, campaign: {gpus: 64, failures: [], ber_spread: 0, policies: "
      "[dp_drop]}}";
  const Campaigned with(yaml);
  const Campaigned without(yaml, {"link.arq.mode=none"});
  const double per_s = with("dp_drop", "arq", campaign::kAbsorbedGroup) / (30 * 86400);
  ASSERT_GT(per_s, 1e-4);
  EXPECT_NEAR(without("dp_drop", "interruptions") * (1 / per_s + 40) / (30 * 86400), 1, 0.03);
  EXPECT_NEAR(with("dp_drop", "arq", campaign::kWithoutGroup), without("dp_drop", "goodput"), 1e-3);
}

TEST(Campaign, WaitsForTheDomainWithTheMostRetrainings) {
  const campaign::Config config = campaign_config("campaign: {gpus: 400, ber_spread: 0}");
  campaign::QualityTable table(config.stack);
  campaign::Background background(config, config.stack, campaign::draw_grades(config, 0), table, 0);
  RandomStream random(1, "retrainings");
  for (const double scale : {1e-3, 0.1, 3.0, 2000.0}) {
    for (int at = 0; double& rate : background.retrainings_by_domain_per_s)
      rate = scale * (1 + at++ % 5 / 10.0);
    constexpr int kSteps = 40'000;
    double sum = 0;
    for (int step = 0; step < kSteps; ++step) {
      int most = 0;
      for (const double rate : background.retrainings_by_domain_per_s)
        most = std::max(most, boost::random::poisson_distribution<int>(rate)(random));
      sum += most;
    }
    EXPECT_NEAR(background.worst_retrainings_in(Seconds(1)) * kSteps / sum, 1,
                scale < 0.1 ? 0.06 : 0.01)
        << scale;
  }
}

TEST(Placement, PacksAsASortOfAllGroupsWould) {
  constexpr int kGroups = 23;
  constexpr int kReplicas = 5;
  constexpr int kStages = 4;
  campaign::Placement placement({kGroups, kReplicas, kStages, 6, true});
  std::vector<int> degrees(kGroups, 6);
  RandomStream random(1, "degrees");
  for (int change = 0; change < 5000; ++change) {
    const auto group = static_cast<int>(random.below(kGroups));
    placement.set_degree(group, degrees[group] = static_cast<int>(random.below(7)));
    placement.settle();
    std::vector<int> sorted = degrees;
    std::ranges::sort(sorted, std::greater{});
    std::vector<int> expected(7);
    for (int replica = 1; replica <= kReplicas; ++replica)
      ++expected[sorted[replica * kStages - 1]];
    ASSERT_EQ(placement.replicas_by_degree(), expected);
    int in_use = 0;
    for (int one = 0; one < kGroups; ++one) in_use += placement.is_in_use(one) ? 1 : 0;
    ASSERT_EQ(in_use, (kReplicas - expected[0]) * kStages);
  }
}

}  // namespace
}  // namespace faultline::testing
