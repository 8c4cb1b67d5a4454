// The sentences that open each summary, and the figures that only a summary has.

#include <gmock/gmock.h>

#include <boost/algorithm/string/trim_all.hpp>

#include "tests/support/program.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// On one line, so that no test depends on where the text wraps.
std::string said_by(const std::string& command, const std::string& name,
                    const std::string& flags = "") {
  const std::string file = source_path("scenarios/" + name + ".yaml");
  return boost::trim_fill_copy(
      Workspace().shell("faultline " + command + " '" + file + "' " + flags).out, " ");
}

TEST(Answers, OfARunNameWhatWasNotAbsorbed) {
  EXPECT_THAT(said_by("run", "link/fec_limit"),
              StartsWith("Both faults were absorbed: 1 by fec and 1 by arq."));
  EXPECT_THAT(
      said_by("run", "link/fec_limit", "--set link.arq.mode=none"),
      StartsWith(
          "The run failed its check faults.sixteen.absorbed_by. 1 of 2 faults was absorbed by fec. "
          "Fault 'sixteen' was not recovered from (no_replay). The workload saw 1 flit lost."));
  EXPECT_THAT(said_by("run", "link/silent_corruption"), StartsWith("Fault 'one bit' escaped"));
}

// The times follow from the settings: the link's 64 bad blocks of 25.6 ns, the fabric manager's
// reaction and the job's timeout.
TEST(Answers, SayWhenTheAbsorbingLayerLearned) {
  const runner::RunResult result = run_yaml(shipped_yaml("tour"));
  const auto learned_s = [&](std::string_view id) {
    return to_seconds(
        std::ranges::find(result.faults, id, &observe::FaultRecord::id)->learned_after.value());
  };
  EXPECT_EQ(result.faults[0].learned_after, result.faults[0].detected_after);
  EXPECT_NEAR(learned_s("dead_lane"), 67e-9 + 63 * 25.6e-9, 1e-9);
  EXPECT_NEAR(learned_s("dead_link"), 1.5, 1e-3);
  EXPECT_NEAR(learned_s("dead_gpu"), 10, 1e-3);
  EXPECT_NEAR(learned_s("second_gpu"), 10, 1e-3);
}

TEST(Answers, SayThatTheFabricKnowsOfASwapFromItsDrain) {
  EXPECT_EQ(run_yaml(shipped_yaml("fabric/tray_swap")).faults.at(0).learned_after, Duration{});
}

TEST(Answers, OfACampaignKeepTheWorthOfTheMonitor) {
  EXPECT_THAT(said_by("campaign", "campaigns/upkeep", "--set campaign.seeds=2"),
              HasSubstr("without monitor -"));
}

TEST(Answers, OfASweepSayOnWhichSideATargetIsMet) {
  EXPECT_THAT(said_by("sweep", "studies/codes_random"),
              StartsWith("The post-FEC BER meets 1e-12 up to channel BER 3.64e-04"));
  EXPECT_THAT(said_by("sweep", "studies/inner_code"),
              AllOf(HasSubstr("meets 1e-12 from SNR"), HasSubstr("but only from SNR 17.36 dB")));
  EXPECT_THAT(said_by("sweep", "studies/codes_bursts"),
              HasSubstr("On 2 curves it is met at no point."));
}

TEST(Answers, OfASweepHideNoTargetAndNoSecondCrossing) {
  Workspace workspace;
  const auto answer = [&](const std::string& block) {
    workspace.write("s.yaml", "preset: nvlink5\nphy: {channel: {ber: 1.5e-3}}\nsweep: " + block);
    return boost::trim_fill_copy(workspace.shell("faultline sweep s.yaml").out, " ");
  };
  EXPECT_THAT(answer("{targets: {goodput_gbytes_per_s: 46.5}, over: {phy.fec.k: [440, 500, 530]}}"),
              StartsWith("The goodput meets 46.5 GB/s only between the crossings below."));
  EXPECT_THAT(answer("{targets: {goodput_gbytes_per_s: 60, post_fec_ber: 1e-12}, over: "
                     "{phy.channel.ber: [1e-4, 1e-3]}}"),
              AllOf(HasSubstr("The goodput meets 60 GB/s at no point."),
                    HasSubstr("The post-FEC BER meets 1e-12 up to")));
  EXPECT_THAT(
      answer("{targets: {post_fec_ber: 1e-12}, variants: {a: {}, b: {phy.channel.ber: 1e-5}}}"),
      StartsWith("The post-FEC BER meets 1e-12 at 1 of 2 points (variant b)."));
}

TEST(Answers, OfASweepOfTrainingUseItsStep) {
  EXPECT_THAT(said_by("sweep", "studies/mesh_or_switch"),
              HasSubstr("time of a healthy step runs from"));
}

TEST(Answers, OfADesignSayWhyEachFamilyLost) {
  const std::string text = said_by("design", "design/backplane");
  EXPECT_THAT(text, AllOf(StartsWith("Recommended: RS(528,514)"),
                          HasSubstr("what binds replay probability of at most 1e-09"),
                          HasSubstr("undetected errors of all 1296 links"),
                          HasSubstr("passes; latency 79.8 ns, against 63.42 ns"),
                          HasSubstr("RS(255,239) x 4, precoding on, crc8 goodput 46.16 GB/s, for a "
                                    "target of at least 48 GB/s")));
  EXPECT_THAT(said_by("design", "design/backplane", "--set design.targets.goodput_gbytes_per_s=60"),
              AllOf(StartsWith("FAILED: nothing meets"), HasSubstr("RS(528,514) x")));
}

TEST(Answers, OfACampaignExplainALayerThatCostsGoodput) {
  EXPECT_THAT(said_by("campaign", "campaigns/ntp_paper", "--set campaign.seeds=2"),
              AllOf(HasSubstr("the policy ntp_power keeps the most goodput"),
                    HasSubstr("with every layer"), HasSubstr("time checkpointing"),
                    HasSubstr("every bit error costs a replay. Goodput can rise, because"),
                    HasSubstr("The job uses the policy restart. without checkpoint")));
}

}  // namespace
}  // namespace faultline::testing
