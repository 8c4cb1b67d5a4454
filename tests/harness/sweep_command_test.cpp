#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class SweepCommand : public ::testing::Test, public Workspace {
 protected:
  SweepCommand() {
    write("s.yaml",
          "preset: nvlink5\nduration: 100us\nphy: {channel: {model: dfe}}\n"
          "sweep: {over: {phy.channel.ber: [3e-3, 2e-3], phy.fec.interleave: [1, 2]}, stop: "
          "{failures: 150}}");
  }

  json params_of(const std::string& block, const std::string& flags = "") {
    write("p.yaml", "sweep: " + block);
    const json points =
        json::parse(shell("faultline sweep p.yaml --json - " + flags).out)["points"];
    json params = json::array();
    for (const json& point : points)
      params.push_back(point["params"].size() == 1 ? point["params"].front() : point["params"]);
    return params;
  }
};

TEST_F(SweepCommand, ExpandsListsRangesAndVariants) {
  EXPECT_EQ(params_of("{over: {phy.channel.ber: {from: 1e-6, to: 1e-3, points: 4, scale: log}}}"),
            json({1e-6, 1e-5, 1e-4, 1e-3}));
  EXPECT_EQ(params_of("{over: {workload.load: {from: 0.1, to: 0.35, step: 0.1}}}"),
            json({0.1, 0.2, 0.3}));
  EXPECT_EQ(params_of("{over: {link.arq.buffer_flits: {from: 1, to: 10, points: 5, scale: LOG}}}"),
            json({1, 2, 3, 6, 10}));
  EXPECT_EQ(params_of("{over: {phy.delay: {from: 0, to: 1us, points: 3}}}"),
            json({"0ns", "500ns", "1us"}));
  EXPECT_EQ(params_of("{over: {phy.length: {from: 50cm, to: 2m, step: 2, scale: log}}}"),
            json({"0.5m", "1m", "2m"}));
  EXPECT_EQ(
      params_of("{over: {seed: [1, 2]}, variants: {a: {phy.lanes: 1}, b: {}}}"),
      json::parse(
          R"([{"variant": "a", "seed": 1}, {"variant": "a", "seed": 2}, {"variant": "b", "seed": 1}, {"variant": "b", "seed": 2}])"));
}

TEST_F(SweepCommand, SetReachesIntoAnAxis) {
  const std::string range =
      "{over: {phy.channel.ber: {from: 1e-6, to: 1e-2, step: 10, scale: log}}}";
  EXPECT_EQ(params_of(range, "--set sweep.over.phy.channel.ber.points=3"),
            json({1e-6, 1e-4, 1e-2}));
  EXPECT_EQ(params_of("{over: {phy.lanes: [1, 2]}}", "--set sweep.over.phy.lanes[1]=4"),
            json({1, 4}));
  EXPECT_EQ(params_of("{}",
                      "--set sweep.over.phy.lanes.from=1 --set sweep.over.phy.lanes.to=3 "
                      "--set sweep.over.phy.lanes.step=2"),
            json({1, 3}));
  write("p.yaml", "sweep: " + range);
  EXPECT_THAT(shell("faultline sweep p.yaml --set sweep.over.phy.channel.ber.pionts=3").err,
              HasSubstr("did you mean 'points'"));
}

TEST_F(SweepCommand, WarnsOfTrafficThatOnlySimulateFollows) {
  for (const auto& [key, value] : {std::pair{"workload.flits", "9"}, {"workload.drain", "0.5"}}) {
    const std::string sweep = fmt::format("faultline sweep s.yaml --set {}={}", key, value);
    EXPECT_THAT(shell(sweep).err, HasSubstr(fmt::format("warning: {}", key)));
    EXPECT_THAT(shell(sweep + " --set sweep.method=simulate").err,
                ::testing::Not(HasSubstr("warning: workload")));
  }
}

TEST_F(SweepCommand, DefaultsFollowEachPointAndTheScenarioOfAResultGivesItAgain) {
  write("p.yaml", "sweep: {over: {preset: [nvlink4, pcie6], phy.length: [1m, 1km]}}");
  const json result = json::parse(shell("faultline sweep p.yaml --json -").out);
  for (const json& point : result["points"]) EXPECT_EQ(point["utilization"]["value"], 1);
  EXPECT_NEAR(result["points"][3]["goodput_gbytes_per_s"]["value"].get<double>(), 112.5, 1e-9);

  const json first = json::parse(shell("faultline sweep s.yaml --json -").out);
  write("again.yaml", first["scenario"].dump());
  EXPECT_EQ(json::parse(shell("faultline sweep again.yaml --json -").out), first);
}

TEST_F(SweepCommand, RefusesBadInputBeforeAnyWork) {
  for (const auto& [yaml, advice] : std::initializer_list<std::pair<const char*, const char*>>{
           {"sweep: {over: {seed: []}}", "1:16: seed has no values"},
           {"sweep: {over: {}}", "1:9: sweep.over is empty"},
           {"sweep: {over: {seed: {from: 5, to: 1, step: 1}}}",
            "1:23: the range of seed is reversed"},
           {"sweep: {over: {seed: {from: 1, to: 5, step: 0}}}", "a step above 0"},
           {"sweep: {over: {seed: {from: 1, to: 5, points: 0}}}", "from 1 to 100000"},
           {"sweep: {over: {seed: {from: 0, to: 5, points: 3, scale: log}}}", "start above 0"},
           {"sweep: {over: {phy.delay: {from: 1, to: 5ns, points: 3}}}", "two numbers, times"},
           {"sweep: {over: {phy.chanel.ber: [1e-4]}}",
            "1:16: unknown key 'chanel' in phy; did you mean 'channel'"},
           {"sweep: {variants: {a: {phy.lnes: 1}}}", "1:24: unknown key 'lnes'"},
           {"sweep: {over: {sweep.method: [exact]}}", "cannot be swept"},
           {"sweep: {over: {phy.fec.k: [514, 600]}}", "(at the point phy.fec.k=600)"},
           {"sweep: {over: {seed: {from: 1, to: 1e15, step: 1}}}", "past the limit of 100000"},
           {"sweep: {over: {seed: &a {from: 1, to: 1000, step: 1}, link.credit_flits: *a}}",
            "past the limit of 100000"},
           {"{sweep: {}, faults: [{kind: drop}]}", "use simulate"},
           {"{sweep: {method: monte_carlo, stop: {failures: 1}}, phy: {channel: {ber: 1e-6}}}",
            "use rare_event"},
           {"{sweep: {}, phy: {channel: {model: mixture, sources: [&a {model: awgn, snr_db: 20}, "
            "*a, *a, *a]}}}",
            "use monte_carlo"},
           {"{sweep: {}, phy: {lanes: 64, fec: {n: 4095, k: 1000, symbol_bits: 12, interleave: "
            "64}}}",
            "too large for 64 codewords of 4095 symbols with t = 1547 on 64 lanes; use"}}) {
    write("bad.yaml", yaml);
    const Outcome outcome = shell("faultline sweep bad.yaml --resume state; echo $?; ls state");
    EXPECT_EQ(outcome.out, "2\n") << yaml;
    EXPECT_THAT(outcome.err, AllOf(StartsWith("bad.yaml:1:"), HasSubstr(advice)));
  }
}

TEST_F(SweepCommand, ThreadsProcessesAndRanksGiveTheSameBytes) {
  for (const char* method : {"exact", "monte_carlo", "rare_event", "simulate"}) {
    const std::string sweep =
        fmt::format("faultline sweep s.yaml --set sweep.method={} --csv out.csv --json -", method);
    const Outcome alone = shell(sweep + " --threads 1 && cat out.csv");
    ASSERT_EQ(alone.status, 0) << alone.err;
    EXPECT_EQ(shell(sweep + " --threads 5 && cat out.csv").out, alone.out) << method;
    if (!kHasMpi) continue;
    const Outcome ranks = shell(fmt::format("{} {} && cat out.csv", kMpirun, sweep));
    EXPECT_EQ(ranks.out, alone.out) << method << ranks.err;
  }
  if (!kHasMpi) GTEST_SKIP() << "this build has no MPI";
  EXPECT_EQ(shell(fmt::format("{} faultline sweep s.yaml --set seed=x", kMpirun)).status, 2);
}

TEST_F(SweepCommand, AKilledSweepGoesOnToTheSameBytes) {
  const std::string sweep =
      "faultline sweep s.yaml --set sweep.method=monte_carlo --set sweep.stop.failures=1500 ";
  const std::string whole = shell(sweep + "--json -").out;
  // Each start is stopped as soon as it has saved something new, until one is allowed to finish.
  const auto stop_with = [&](const char* signal, const char* ready) {
    return shell(fmt::format("rm -f table; {} --resume state --json part.json 2>table & until {}; "
                             "do sleep 0.01; done; kill -{} $!; wait $!",
                             sweep, ready, signal))
        .status;
  };
  EXPECT_EQ(stop_with("INT", "grep -q 'BER 0.003' table"), 3);
  const json part = json::parse(read("part.json"));
  EXPECT_EQ(part["complete"], false);
  EXPECT_EQ(part["points"][0], json::parse(whole)["points"][0]);
  EXPECT_EQ(stop_with("KILL", "grep -q 'BER 0.002' table"), 137);
  EXPECT_EQ(shell(sweep + "--resume state --threads 3 --json -").out, whole);
  EXPECT_EQ(shell(sweep + "--resume state --json -").out, whole);
}

TEST_F(SweepCommand, AResumeFileServesOnlyItsOwnSweepAndIsNeverLost) {
  ASSERT_EQ(shell("faultline sweep s.yaml --resume state; head -c -40 state >short; sed '2s/1/2/' "
                  "state >changed")
                .status,
            0);
  EXPECT_EQ(
      shell("faultline sweep s.yaml --resume state --set name=renamed --set phy.lanes=02").status,
      0);
  write("notes", "mine");
  for (const auto& [file, flags, cause] :
       {std::tuple{"state", "--seed 2",
                   "another scenario: it has 'seed: 1' where this one has 'seed: 2'"},
        {"state", "--set sweep.over.phy.fec.interleave=[1,4]", "another scenario"},
        {"short", "", "damaged"},
        {"changed", "", "damaged"},
        {"notes", "", "no resume file"}}) {
    const std::string before = read(file);
    const Outcome outcome =
        shell(fmt::format("faultline sweep s.yaml --resume {} {}", file, flags));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(read(file), before);
  }
}

TEST_F(SweepCommand, SavedFailuresReplay) {
  for (const char* method : {"monte_carlo", "rare_event"}) {
    shell(
        fmt::format("rm -rf kept; faultline sweep s.yaml --set sweep.method={} --save-failures "
                    "kept --failures-per-point 3",
                    method));
    const json runs = json::parse(shell("faultline run kept/*.yaml --json -").out)["runs"];
    ASSERT_EQ(runs.size(), 12);
    for (const json& run : runs) {
      EXPECT_EQ(run["passed"], true);
      EXPECT_EQ(run["faults"][0]["absorbed_by"], "arq");
      EXPECT_GE(run["totals"]["codewords_uncorrectable"], 1);
    }
  }
  write("weak.yaml",
        "{phy: {fec: none, channel: {ber: 1e-9}}, link: {crc: crc8}, sweep: {method: rare_event, "
        "stop: {failures: 20000}}}");
  shell("faultline sweep weak.yaml --save-failures weak");
  EXPECT_THAT(shell("faultline run weak/point1-failure1.yaml").out,
              AllOf(HasSubstr("escaped"), HasSubstr("PASSED")));
  EXPECT_EQ(shell("faultline sweep s.yaml --save-failures kept").status, 2);
}

TEST_F(SweepCommand, SimulateIsARunAndJudgesExpectations) {
  write("f.yaml",
        "preset: nvlink5\nfaults: [{id: glitch, at: 5us, kind: burst, bits: 1, offset_bits: "
        "0}]\nexpect: {faults: {glitch: fec}}\n"
        "sweep: {method: simulate, over: {faults.glitch.bits: [300, 301]}}");
  const Outcome outcome = shell("faultline sweep f.yaml --json -");
  EXPECT_EQ(outcome.status, 1);
  const json points = json::parse(outcome.out)["points"];
  EXPECT_EQ(points[0]["passed"], true);
  EXPECT_EQ(points[1]["faults"][0]["absorbed_by"], "arq");
  const json run =
      json::parse(shell("faultline run f.yaml --set faults.glitch.bits=301 --json -").out);
  EXPECT_EQ(points[1]["utilization"]["value"], run["totals"]["utilization"]);
}

TEST_F(SweepCommand, CsvKeepsTextAsText) {
  write("v.yaml", R"(sweep: {variants: {'=a,"b"': {}}, over: {phy.channel.ber: [1e-3]}})");
  EXPECT_THAT(shell("faultline sweep v.yaml --csv -").out,
              AllOf(StartsWith("variant,phy.channel.ber,raw_ber,raw_ber_low,"),
                    HasSubstr("\n\"'=a,\"\"b\"\"\",0.001,")));
}

TEST(Studies, ShowWhatTheirCommentsSay) {
  const auto study = [](const std::string& name, analysis::Figure analysis::LinkFigures::* figure) {
    std::vector<double> values;
    for (const auto& point :
         sweep_yaml(read_file(source_path("scenarios/studies/" + name + ".yaml"))))
      values.push_back((point.figures.*figure).estimate.value);
    return values;
  };
  using F = analysis::LinkFigures;
  EXPECT_EQ(shipped("studies").size(), 15)
      << "those of inference and of campaigns are with their tests";
  EXPECT_NEAR(study("codes_random", &F::codeword_error_ratio)[2], 1e-12, 0.2e-12);
  const auto bursts = study("codes_bursts", &F::codeword_error_ratio);
  EXPECT_NEAR(bursts[1] / bursts[0], 10, 0.1);
  const auto precoding = study("precoding", &F::codeword_error_ratio);
  EXPECT_GT(precoding[7], precoding[6]);
  EXPECT_LT(precoding[9], precoding[8]);
  const auto goodput = study("strong_or_light_fec", &F::goodput_gbytes_per_s);
  EXPECT_GT(goodput[7 + 4], goodput[4]);
  EXPECT_LT(goodput[7 + 5], goodput[5]);
  const auto depth = study("replay_depth", &F::utilization);
  EXPECT_NEAR(depth[15 + 11], 32.0 / 92, 0.01);
  EXPECT_GT(depth[15 + 14], depth[14] + 0.05);
  const auto retries = study("pcie6_retry_rate", &F::flit_error_probability);
  EXPECT_NEAR(retries[0], 6.9e-7, 0.5e-7);
  EXPECT_NEAR(retries[2], 5e-6, 0.5e-6);
  const auto muxes = study("bit_mux", &F::codeword_error_ratio);
  EXPECT_GT(muxes[2], 1e4 * muxes[0]);
  EXPECT_LT(muxes[4 + 2], muxes[2] / 10);
  const auto inner = study("inner_code", &F::codeword_error_ratio);
  for (const int variant : {1, 2, 3})
    EXPECT_LT(inner[3 * variant + 1], inner[3 * variant - 2] / 100);
  const auto common = study("common_bursts", &F::codeword_error_ratio);
  EXPECT_LT(common[2], common[0] / 1e6);
  EXPECT_LT(common[4 + 3], common[4] / 100);
  // At a BER of 1e-4 only PCIe's light code replays often enough to see.
  const auto replays = study("protocols", &F::replay_probability);
  EXPECT_NEAR(replays[12 + 3], 6.6e-3, 0.7e-3);
  for (const int other : {0, 6, 18}) EXPECT_LT(replays[other + 3], 1e-4);
}

}  // namespace
}  // namespace faultline::testing
