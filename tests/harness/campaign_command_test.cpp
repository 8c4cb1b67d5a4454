#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class CampaignCommand : public ::testing::Test, public Workspace {
 protected:
  CampaignCommand() {
    write("traced.yaml", "campaign: {gpus: 64, trace: t.csv, duration: 3d, seeds: 1}");
  }

  json policies_of_trace(const std::string& csv) {
    write("t.csv", csv);
    const Outcome outcome = shell("faultline campaign traced.yaml --json -");
    EXPECT_EQ(outcome.status, 0) << csv << outcome.err;
    return outcome.status == 0 ? json::parse(outcome.out)["policies"] : json();
  }

  std::string refusal(const std::string& command) {
    const Outcome outcome = shell("faultline " + command);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    return outcome.err;
  }
};

TEST_F(CampaignCommand, ReadsATraceHoweverItIsWritten) {
  const json plain =
      policies_of_trace("gpu,failed_at,repaired_at,cause\ngpu3,0s,1.5h,hbm\ngpu40,26h,,ecc\n");
  EXPECT_EQ(plain["ntp"]["interruptions"], 2);
  EXPECT_NEAR(plain["ntp"]["failed_fraction"].get<double>(), (1.5 + 46) / 72 / 64, 1e-12);
  for (const char* csv : {
           "\xef\xbb\xbf"
           "GPU;Failed At;Repaired At;Cause\r\nGPU40;26h;;ecc\r\ngpu3;0s;1,5h;hbm\r\n;;;\r\n",
           "# "
           "exported\ncause\tnote\trepaired_at_h\tfailed_at_h\tgpu_id\nhbm\tx\t1."
           "5\t0\t3\necc\t\tnever\t26\t40",
           "\"gpu\", \"start (min)\", \"end (min)\", \"reason\"\n\n 3 , 0 , 90 , "
           "\"hbm\"\n40,1560,,ecc,\n",
           "target|failed|repaired|cause\ngpu40|2026-03-02T03:00:00+01:00||ecc\ngpu3|2026-03-01 "
           "00:00|2026-03-01T01:30:00Z|hbm\n",
           "gpu  failed_at  repaired_at  cause\ngpu3  0s  90min  hbm\ngpu40  26h  never  ecc\n",
       })
    EXPECT_EQ(policies_of_trace(csv), plain) << csv;
}

TEST_F(CampaignCommand, SkipsNoRowOfATrace) {
  const std::string heading = "ticket,target,failed_at,repaired_at\n";
  const json plain = policies_of_trace(heading + "4411,gpu17,5h,7h\n4412,gpu9,8h,20h\n");
  EXPECT_EQ(plain["ntp"]["interruptions"], 2);
  for (const std::string& csv :
       {heading + "#4411,gpu17,5h,7h\n# a remark, with commas, too\n4412,gpu9,8h,20h\n",
        "Failures, March\n\n" + heading + "4411,gpu17,5h,7h\n4412,gpu9,8h,20h",
        "#" + heading + "4411,gpu17,5h,7h\n4412,gpu9,8h,20h\n"})
    EXPECT_EQ(policies_of_trace(csv), plain) << csv;
  write("t.csv", heading + "4411,gpu17,5h,7h\n4412,gpu9,8h");
  EXPECT_THAT(refusal("campaign traced.yaml"), StartsWith("t.csv:3:1: the last row has 3 cells"));
  write("t.csv", "target,failed_at,repaired_at\n#gpu17,5h,7h\ngpu9,8h,\n");
  EXPECT_THAT(shell("faultline check traced.yaml").err, HasSubstr("t.csv:2:1: warning: rows that"));
}

TEST_F(CampaignCommand, CountsNoNoiseOnLinksThatAreDown) {
  const auto absorbed_with = [&](const std::string& rows) {
    write("traced.yaml",
          "{phy: {channel: {ber: 1.9e-3}}, link: {lane_ber_limit: 0.1, arq: {max_retries: 3}}, "
          "campaign: {gpus: 8, trace: t.csv, duration: 1d, seeds: 1, ber_spread: 0, layers_off: "
          "false}}");
    return policies_of_trace("target,failed_at,repaired_at\n" + rows)["ntp"]["faults_absorbed"];
  };
  const json whole = absorbed_with("");
  const json without_a_switch = absorbed_with("switch0,0s,never\n");
  for (const char* layer : {"fec", "link"})
    EXPECT_NEAR(without_a_switch[layer].get<double>() / whole[layer].get<double>(), 17.0 / 18,
                1e-6);
}

TEST_F(CampaignCommand, CountsTheHoursOfSpares) {
  write("traced.yaml",
        "campaign: {gpus: 64, spare_domains: 2, trace: t.csv, duration: 3d, seeds: 1}");
  const json policy = policies_of_trace("gpu,failed_at,repaired_at\ngpu3,1h,9h\n")["dp_drop"];
  double lost = 0;
  for (const json& hours : policy["gpu_hours_lost"]) lost += hours.get<double>();
  EXPECT_NEAR(lost, (80 - 64 * policy["goodput"].get<double>()) * 72, 1e-6);
}

TEST_F(CampaignCommand, NamesTheLineOfAMistakeInATrace) {
  for (const auto& [row, advice] : std::vector<std::pair<std::string, std::string>>{
           {"gpu64,1h,2h", "has gpu0 to gpu63"},
           {"host7,1h,2h", "is no GPU"},
           {"gpu1.link18,1h,2h", "has link0 to link17"},
           {"gpu1,soon,2h", "'soon' is no time"},
           {"gpu1,-1h,2h", "is no time"},
           {"gpu1,5,6", "name the unit in the heading"},
           {"gpu1,\"1,500s\",2h", "decimals or thousands"},
           {"gpu1,2026-02-30,", "is no time"},
           {"gpu1,2026-02-03,", "dates throughout"},
           {"gpu1,2h,1h", "comes before the failure"},
           {"gpu1,1,5h,2h", "4 cells under 3"},
           {"\"gpu1,1h,2h", "quote"}}) {
    write("t.csv", "gpu,failed_at,repaired_at\ngpu2,1h,2h\n" + row + "\n");
    EXPECT_THAT(refusal("campaign traced.yaml"),
                ::testing::AllOf(StartsWith("t.csv:3:"), HasSubstr(advice)));
  }
  write("t.csv", "gpu,failed_at_h,repair_time_h\n3,5,72\n");
  EXPECT_THAT(refusal("check traced.yaml"), HasSubstr("a length or a moment"));
  write("t.csv", "gpu2,1h,2h\n");
  EXPECT_THAT(refusal("check traced.yaml"), HasSubstr("starts with a heading"));
}

TEST_F(CampaignCommand, RefusesAnImpossibleCluster) {
  for (const auto& [yaml, advice] : std::vector<std::pair<std::string, std::string>>{
           {"preset: nvlink5", "no campaign block"},
           {"campaign: {gpus: 200000}", "131072"},
           {"campaign: {duration: 400d}", "366d"},
           {"campaign: {gpus: 64, domain_gpus: 32, domains_per_replica: 8}",
            "too few for one replica"},
           {"{workload: {tp: 16}, campaign: {domain_gpus: 8}}", "lower workload.tp"},
           {"{workload: {pp: 2}, campaign: {domains_per_replica: 8}}", "makes workload.pp 8"},
           {"campaign: {failures: [], failed_fraction: 0.1}", "`failures` has none"},
           {"campaign: {failures: [{mtbf_hours: 0.001, repair: 1s}]}", "lower their rates"},
           {"campaign: {failures: [{id: channel, mtbf_hours: 1e5, repair: 1s}]}", "another name"},
           {"campaign: {trace: none.csv}", "no file"},
           {"{link: {arq: {timeout: 10ns}}, campaign: {}}", "longer than the round trip"},
           {"{campaign: {}, sweep: {over: {campaign.gpus: [64, 4]}}}",
            "at the point campaign.gpus=4"}}) {
    write("in.yaml", yaml);
    EXPECT_THAT(refusal("campaign in.yaml"),
                ::testing::AllOf(StartsWith("in.yaml:1:"), HasSubstr(advice)))
        << yaml;
  }
}

TEST_F(CampaignCommand, GivesTheSameBytesOnAnyThreadsAndRanks) {
  write("t.csv", "gpu,failed_at,repaired_at\ngpu2,1h,2h\n");
  write("in.yaml",
        "phy: {channel: {ber: 1e-4}}\nsweep: {over: {campaign.spare_domains: [0, 2]}}\n"
        "campaign: {gpus: 512, trace: t.csv, duration: 200d, seeds: 5, failures: [{mtbf_hours: "
        "1e4, repair: 1d}]}");
  const Outcome one = shell("faultline campaign in.yaml --threads 1 --json - --csv one.csv");
  ASSERT_EQ(one.status, 0) << one.err;
  EXPECT_EQ(shell("faultline sweep in.yaml --threads 3 --json -").out, one.out);
  const json points = json::parse(one.out)["points"];
  EXPECT_LT(points[1]["policies"]["dp_drop"]["throughput_loss"],
            points[0]["policies"]["dp_drop"]["throughput_loss"]);
  EXPECT_THAT(
      read("one.csv"),
      StartsWith("campaign.spare_domains,policy,figure,value,low,high\n0,restart,goodput,0."));
  if (!kHasMpi) GTEST_SKIP() << "this build has no MPI";
  EXPECT_EQ(shell(fmt::format("{} faultline campaign in.yaml --json -", kMpirun)).out, one.out);
}

TEST_F(CampaignCommand, RunsItsResolvedScenarioToTheSameResult) {
  write("in.yaml",
        "{duration: 200d, campaign: {gpus: 1000, domain_gpus: 16, domains_per_replica: 2, "
        "failed_fraction: 0.01}}");
  const Outcome first =
      shell("faultline check in.yaml > resolved.yaml && faultline campaign in.yaml --json -");
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_THAT(first.err, HasSubstr("so 992 are used"));
  EXPECT_EQ(json::parse(first.out)["cluster"]["days"], 200);
  EXPECT_EQ(shell("faultline campaign resolved.yaml --json -").out, first.out);
}

// The domain overrides the preset's size, and the flag overrides the block's duration.
TEST_F(CampaignCommand, GivesAPointOfASweepTheResultOfThatCampaignAlone) {
  write("c.yaml",
        "preset: gb200-nvl72\ncampaign: {gpus: 1024, domain_gpus: 32, duration: 30d, seeds: 2}");
  const std::string command = "faultline campaign c.yaml --set duration=48h --json - --set ";
  const Outcome swept = shell(command + "'sweep.over.campaign.spare_domains=[0,2]'");
  ASSERT_EQ(swept.status, 0) << swept.err;
  EXPECT_EQ(json::parse(swept.out)["points"][1]["policies"],
            json::parse(shell(command + "campaign.spare_domains=2").out)["policies"]);
}

TEST_F(CampaignCommand, TakesEveryShippedScenario) {
  const Outcome outcome = shell(fmt::format(
      "faultline check '{0}'/campaigns/*.yaml '{0}'/chaos/*.yaml", source_path("scenarios")));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace faultline::testing
