#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fmt/core.h>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/libfec_codec.h"
#include "tests/support/program.h"

namespace faultline::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class CommandLine : public ::testing::Test, public Workspace {
 protected:
  CommandLine() {
    write("good.yaml",
          "preset: nvlink5\nfaults: [{id: glitch, at: 5us, kind: burst, bits: 400, offset_bits: "
          "0}]\n");
    write("failing.yaml", "name: <a> & \"b\"\nexpect: {totals: {flits_delivered: 0}}\n");
    write("bad.yaml", "phy:\n  lanes: 0\n");
  }
};

TEST_F(CommandLine, ExitStatusSaysWhatHappened) {
  EXPECT_EQ(shell("faultline run good.yaml").status, 0);
  EXPECT_EQ(shell("faultline run good.yaml failing.yaml").status, 1);
  for (const char* arguments :
       {"run bad.yaml", "check bad.yaml", "run missing.yaml", "run .", "run /dev/zero", "run", "",
        "rnu x", "run good.yaml --jsno x", "run good.yaml --seed -1", "run good.yaml --threads 0",
        "presets nvlink9", "sweep good.yaml", "design good.yaml", "sweep good.yaml bad.yaml"}) {
    const Outcome outcome = shell(std::string("faultline ") + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_NE(outcome.err, "") << arguments;
  }
  EXPECT_EQ(shell("faultline run good.yaml --json /dev/full").status, 3);
  EXPECT_EQ(shell("faultline run good.yaml >/dev/full").status, 3);
}

TEST_F(CommandLine, ABadFileStopsEverythingBeforeAnyOutput) {
  write("old.json", "old");
  const Outcome outcome = shell("faultline run good.yaml bad.yaml --json old.json");
  EXPECT_THAT(outcome.err, StartsWith("bad.yaml:2:3: "));
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(read("old.json"), "old");
}

TEST_F(CommandLine, OutputsNeverReplaceInputsOrEachOther) {
  for (const char* flags : {"--json ./good.yaml", "--json x --junit x", "--json - --junit -",
                            "--json nowhere/x", "--json ."}) {
    EXPECT_EQ(shell(std::string("faultline run good.yaml ") + flags).status, 2) << flags;
  }
  EXPECT_THAT(read("good.yaml"), StartsWith("preset"));
}

TEST_F(CommandLine, AFileThatCannotBeWrittenWholeIsLeftAsItWas) {
  write("old.json", "old");
  EXPECT_EQ(
      shell("trap '' XFSZ; ulimit -f 2; faultline run good.yaml --json old.json >/dev/null").status,
      3);
  EXPECT_EQ(read("old.json"), "old");
  EXPECT_EQ(shell("ls -A").out, "bad.yaml\nfailing.yaml\ngood.yaml\nold.json\n");
}

TEST_F(CommandLine, JsonIsAloneOnStandardOutputAndRepeatsExactly) {
  const std::string command =
      "faultline run good.yaml --set phy.channel.ber=1e-4 --seed 9 --json -";
  const std::string text = shell(command).out;
  EXPECT_EQ(shell(command + " --threads 2").out, text);
  const json result = json::parse(text);
  EXPECT_EQ(result["passed"], true);
  EXPECT_EQ(result["version"], 1);
  EXPECT_EQ(result["scenario"]["seed"], 9);
  EXPECT_EQ(result["faults"][0]["absorbed_by"], "arq");
  EXPECT_EQ(result["background"]["absorbed_by"], "fec");
  EXPECT_EQ(result["ports"][0]["round_trip_flits"], 16);
  write("again.yaml", result["scenario"].dump());
  EXPECT_EQ(json::parse(shell("faultline run again.yaml --json -").out), result);
}

TEST_F(CommandLine, ManyFilesGiveOneJsonAndOneJunitFile) {
  shell("faultline run good.yaml failing.yaml --json all.json --junit all.xml");
  const json result = json::parse(read("all.json"));
  EXPECT_EQ(result["passed"], false);
  EXPECT_EQ(result["runs"][0]["passed"], true);
  EXPECT_EQ(result["runs"][1]["file"], "failing.yaml");
  std::istringstream xml(read("all.xml"));
  boost::property_tree::ptree tree;
  read_xml(xml, tree);
  const auto& suite = tree.get_child("testsuites.testsuite");
  EXPECT_EQ(suite.get<int>("<xmlattr>.failures"), 1);
  EXPECT_EQ(suite.back().second.get<std::string>("<xmlattr>.name"), "<a> & \"b\"");
  EXPECT_THAT(suite.back().second.get<std::string>("failure"), HasSubstr("totals.flits_delivered"));
}

TEST_F(CommandLine, ManyFilesGiveTheSameBytesOnAnyCores) {
  write("slow.yaml",
        "{name: \"\u00b5 \\\"x\\\"\", duration: 2ms, phy: {channel: {ber: 1e-3}}, sweep: {}}");
  const auto outputs = [&](int threads) {
    const Outcome outcome = shell(fmt::format(
        "faultline run slow.yaml - good.yaml --threads {} --seed 5 --json a.json --html a.html "
        "--coverage hits.json < failing.yaml",
        threads));
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    return outcome.out + read("a.json") + read("a.html") + read("hits.json");
  };
  EXPECT_EQ(outputs(3), outputs(1));
}

TEST_F(CommandLine, CtrlCKeepsWhatEachOfTheFilesHasDone) {
  write("long.yaml", "{duration: 1d, fidelity: bit}");
  const Outcome outcome = shell(
      "faultline run good.yaml long.yaml long.yaml long.yaml --threads 2 --json out.json >table &\n"
      "until [ -s table ]; do sleep 0.01; done; sleep 0.5; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 3) << outcome.err;
  const json runs = json::parse(read("out.json"))["runs"];
  ASSERT_EQ(runs.size(), 4);
  EXPECT_EQ(runs[0]["complete"], true);
  EXPECT_EQ(runs[3]["complete"], false);
  EXPECT_GT(runs[1]["totals"]["flits_delivered"].get<int>() +
                runs[2]["totals"]["flits_delivered"].get<int>(),
            0);
}

TEST_F(CommandLine, CtrlCWritesWhatIsKnown) {
  write("long.yaml", "duration: 1d");
  // The first table shows that the handler is in place.
  EXPECT_EQ(shell("faultline run good.yaml long.yaml --json out.json >table &\n"
                  "until [ -s table ]; do sleep 0.01; done; kill -INT $!; wait $!")
                .status,
            3);
  const json result = json::parse(read("out.json"));
  EXPECT_EQ(result["complete"], false);
  EXPECT_EQ(result["runs"][0]["complete"], true);
  EXPECT_EQ(result["runs"][1]["ending"], "interrupted");
  EXPECT_EQ(result["runs"][1]["totals"]["flits_lost"], 0);
}

TEST_F(CommandLine, PresetFilesAreFoundBesideTheScenario) {
  write("a/mine.yaml", "preset: [../b/base.yaml]\nphy: {lanes: 8}");
  write("b/base.yaml", "preset: pcie6\nname: base\nseed: 4");
  const json scenario = json::parse(shell("faultline check a/mine.yaml --json -").out)["scenario"];
  EXPECT_EQ(scenario["seed"], 4);
  EXPECT_EQ(scenario["phy"]["lanes"], 8);
  EXPECT_EQ(scenario["phy"]["lane_rate"], "64Gb/s");
  EXPECT_FALSE(scenario.contains("name"));
  write("loop.yaml", "preset: loop.yaml");
  EXPECT_THAT(shell("faultline check loop.yaml").err, HasSubstr("include itself"));
}

TEST_F(CommandLine, AShownPresetIsAScenario) {
  EXPECT_THAT(shell("faultline presets").out, HasSubstr("nvlink6"));
  EXPECT_THAT(shell("faultline presets nvlink6 | faultline run -").out, HasSubstr("RS(546,516)"));
}

TEST_F(CommandLine, FecEncodesAndDecodes) {
  std::vector<unsigned> word{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 0, 0, 0};
  LibfecCodec({15, 11, 4, 0x13}).encode(word);
  EXPECT_EQ(shell("echo 1 2 3 4 5 6 7 8 9 10 11 | faultline fec encode --code 15,11,4").out,
            fmt::format("{}\n", fmt::join(word, " ")));
  write("received",
        "1 2 3 4 5 11 7 8 9 10 11 3 1 12 12\r\n\n# a comment\n0,0,0,4,5,6,7,8,9,10,11,3,3,12,0");
  EXPECT_EQ(shell("faultline fec decode --code 15,11,4 <received").out,
            "1 2 3 4 5 6 7 8 9 10 11\nuncorrectable\n");
  EXPECT_EQ(shell("echo 3FF 00a | faultline fec encode --code 4,2,10 --hex | faultline fec decode "
                  "--code 4,2,10 --hex")
                .out,
            "3ff 00a\n");
  EXPECT_EQ(shell("echo 1 0 0 | faultline fec decode --code 3,2,10 --hex").out,
            "xxx xxx // uncorrectable\n");
}

TEST_F(CommandLine, FecNamesThePlaceOfAMistake) {
  for (const auto& [command, message] :
       {std::pair{"printf '1 2 3\\n1 8 3' | faultline fec encode --code 7,3,3",
                  "stdin:2:3: '8' is no symbol"},
        {"echo 1 2 | faultline fec encode --code 7,3,3", "stdin:1:1: this line has 2 symbols"},
        {"faultline fec encode --code 8,3,3", "--code 8,3,3: with 3-bit symbols"},
        {"faultline fec encode --code 7,3", "--code 7,3: write it as N,K,M"}}) {
    const Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, StartsWith(message));
  }
}

}  // namespace
}  // namespace faultline::testing
