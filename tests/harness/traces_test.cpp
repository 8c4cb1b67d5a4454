// --vcd, --trace, --explain, --counters and --prometheus.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/program.h"

namespace faultline::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

class Traces : public ::testing::Test {
 protected:
  Traces() {
    workspace_.write("in.yaml", R"(
name: "a \"quoted\" \\ $end\nname"
preset: nvlink5
duration: 40us
link: {retrain_time: 10us}
faults:
  - {id: "burst $end \"1\"", at: 5us, kind: burst, bits: 400, offset_bits: 20}
  - {id: lane, at: 15us, kind: lane_down, lane: 1}
)");
  }

  std::string run(const std::string& flags) const {
    const Workspace::Outcome outcome = workspace_.shell("faultline run in.yaml " + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  // In picoseconds, with its first value. The scope is such as gpu0.link0.
  static std::vector<std::pair<std::int64_t, int>> changes(const std::string& vcd,
                                                           const std::string& name) {
    std::vector<std::pair<std::int64_t, int>> found;
    std::vector<std::string> scopes;
    std::string code;
    std::int64_t now = 0;
    std::istringstream lines(vcd);
    for (std::string line; std::getline(lines, line);) {
      std::vector<std::string> words(5);
      std::istringstream(line) >> words[0] >> words[1] >> words[2] >> words[3] >> words[4];
      if (words[0] == "$scope") scopes.push_back(words[2]);
      if (words[0] == "$upscope") scopes.pop_back();
      if (words[0] == "$var" && scopes.size() == 3 &&
          scopes[1] + "." + scopes[2] + "." + words[4] == name)
        code = words[3];
      if (line.starts_with('#')) now = std::stoll(line.substr(1));
      if (code.empty() || line.starts_with('$')) continue;
      if (line.starts_with('b') && words[1] == code)
        found.emplace_back(now, std::stoi(words[0].substr(1), nullptr, 2));
      if ((line.starts_with('0') || line.starts_with('1')) && line.substr(1) == code)
        found.emplace_back(now, line[0] - '0');
    }
    return found;
  }

  Workspace workspace_;
};

TEST_F(Traces, ChangeNoResult) {
  for (const std::string fidelity : {"flit", "flow"}) {
    EXPECT_EQ(run("--json - --vcd a --trace b --html c --explain lane --set fidelity=" + fidelity),
              run("--json - --set fidelity=" + fidelity));
  }
}

TEST_F(Traces, AVcdReadsBackThroughGtkwaveWithTheLedgersTimes) {
  const auto faults = nlohmann::json::parse(run("--vcd out.vcd --json -"))["faults"];
  const auto time_of = [&](int fault, const char* kind) {
    for (const auto& event : faults[fault]["events"]) {
      if (event["kind"] == kind) return std::llround(event["at_ns"].get<double>() * 1000);
    }
    return -1LL;
  };
  const Workspace::Outcome back = workspace_.shell("vcd2fst out.vcd out.fst && fst2vcd out.fst");
  ASSERT_EQ(back.status, 0) << back.err;
  EXPECT_THAT(
      changes(back.out, "gpu0.link0.state"),
      ElementsAre(Pair(0, 0), Pair(time_of(1, "retraining"), 1), Pair(time_of(1, "link_up"), 0)));
  EXPECT_THAT(changes(back.out, "gpu1.link0.fec_outcome").at(1),
              Pair(time_of(0, "uncorrectable"), 2));
  EXPECT_THAT(changes(back.out, "gpu1.link0.fec_bad_symbols").at(1),
              Pair(time_of(0, "uncorrectable"), 20));
  const auto replay = changes(back.out, "gpu0.link0.tx_replay");
  EXPECT_EQ(replay.at(2).first - replay.at(1).first,
            faults[0]["cost"]["flits_replayed"].get<int>() * 12'800);
  EXPECT_THAT(back.out, HasSubstr("f1_burst__end__1_"));
}

TEST_F(Traces, KeepOnlyTheWindowAndThePorts) {
  const std::string vcd = run("--vcd - --window 20us:21us --ports GPU1");
  EXPECT_THAT(changes(vcd, "gpu1.link0.state"), ElementsAre(Pair(20'000'000, 1)));
  EXPECT_THAT(vcd, Not(HasSubstr("gpu0")));
  for (const char* flags : {"--vcd a --window 5us", "--vcd a --window 9us:2us",
                            "--vcd a --window 1s:", "--vcd a --ports gpu7", "--ports gpu0",
                            "--explain nobody", "--vcd a in.yaml"})
    EXPECT_EQ(workspace_.shell(fmt::format("faultline run in.yaml {}", flags)).status, 2) << flags;
}

TEST_F(Traces, ForPerfettoHaveEachFaultAndEachOutageAsASlice) {
  const auto trace = nlohmann::json::parse(run("--trace -"));
  std::multimap<std::string, double> slices;
  for (const auto& event : trace["traceEvents"]) {
    if (event["ph"] == "X") slices.emplace(event["name"], event["dur"]);
  }
  const auto faults = nlohmann::json::parse(run("--json -"))["faults"];
  EXPECT_NEAR(slices.find("arq (nak)")->second * 1000,
              faults[0]["recovered_after_ns"].get<double>(), 1e-6);
  EXPECT_EQ(slices.count("retraining"), 2);
  EXPECT_NEAR(slices.find("retraining")->second, 10, 0.2);
}

// Bits 20 to 419 of lane 0 are its symbols 2 to 41, which the two codewords take in turn.
TEST_F(Traces, AStoryNamesSymbolsAndSequenceNumbers) {
  const std::string story = run(R"(--explain 'burst $end "1"')");
  for (const char* part :
       {"lane 0: 400 of the bits 20 to 419", "2, 4, 6, 8",
        "codeword 0: 20 bad in all, against t = 15", "flit 392 (sequence number 392) is discarded",
        "replays from flit 392", "It ends at arq"})
    EXPECT_THAT(story, HasSubstr(part));
}

TEST_F(Traces, OfCountersEndWithTheResultsCounts) {
  const auto port = nlohmann::json::parse(
      run("--counters c.csv --prometheus c.prom --ports gpu0.link0 --json -"))["ports"][0];
  const std::string csv = workspace_.read("c.csv");
  EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + 100);
  EXPECT_THAT(csv, ::testing::StartsWith("time_ns,port,raw_ber,"));
  EXPECT_THAT(csv, HasSubstr("\n40000,gpu0.link0,"));
  const std::string text = workspace_.read("c.prom");
  EXPECT_THAT(text, ::testing::ContainsRegex(fmt::format(
                        "faultline_plr_xmit_retry_blocks_total[^\n]*,port=\"gpu0.link0\"[}}] {}\n",
                        port["flits_replayed"].get<int>())));
  EXPECT_THAT(text, HasSubstr(R"({scenario="a \"quoted\" \\ $end)"));
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    EXPECT_THAT(
        line,
        ::testing::MatchesRegex(
            R"(# (HELP|TYPE) faultline_.*|faultline_[a-z_]+\{([a-z]+="([^"\\]|\\.)*",?)+\} [0-9.e+-]+)"));
}

}  // namespace
}  // namespace faultline::testing
