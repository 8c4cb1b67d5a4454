// `verify`, `vectors`, coverage, and the gates for CI.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "harness/report/json.h"
#include "link/arq/variant.h"
#include "tests/support/libfec_codec.h"
#include "tests/support/port_pair.h"
#include "tests/support/program.h"
#include "tests/support/scenarios.h"
#include "verify/state_search.h"

namespace faultline::testing {
namespace verification {

using harness::Json;
using ::testing::HasSubstr;

Json json_of_command(const Workspace& workspace, const std::string& command, int status) {
  const Workspace::Outcome outcome = workspace.shell("faultline " + command + " --json -");
  EXPECT_EQ(outcome.status, status) << command << '\n' << outcome.err;
  return Json::parse(outcome.out);
}

TEST(Verify, ProvesEveryProtocolAndSaysWhatItReduced) {
  const Workspace workspace;
  for (const char* yaml : {"preset: nvlink5", "link: {arq: {mode: selective_repeat}}",
                           "link: {arq: {mode: stop_and_wait}}", "preset: ualink-800",
                           "preset: uec-800g", "{preset: pcie6-flit, verify: {flight_slots: 1}}"}) {
    workspace.write("link.yaml", yaml);
    const Json result = json_of_command(workspace, "verify link.yaml", 0);
    EXPECT_EQ(result["complete"], true) << yaml;
    EXPECT_TRUE(result["counterexample"].is_null());
    EXPECT_THAT(result["reduced"].dump(), HasSubstr("sequence bits"));
  }
}

TEST(Verify, FindsTheKnownFailuresAndRunRepeatsThem) {
  const Workspace workspace;
  for (const std::string name :
       {"go_back_n_too_wide", "selective_repeat_too_wide", "ualink_short_limit"}) {
    workspace.write("link.yaml", shipped_yaml("verify/" + name));
    const Json result = json_of_command(workspace, "verify link.yaml --junit out.xml", 1);
    EXPECT_THAT(workspace.read("out.xml"), HasSubstr("failures=\"1\""));
    workspace.write("found.yaml", result["counterexample"].dump());
    for (const std::string fidelity : {"flit", "bit"}) {
      const Json run = json_of_command(workspace, "run found.yaml --set fidelity=" + fidelity, 1);
      EXPECT_GT(run["totals"]["flits_duplicated"], 0) << name;
    }
  }
}

TEST(Verify, ASearchThatRanOutOfItsBudgetIsNoProof) {
  const Workspace workspace;
  workspace.write("link.yaml", "verify: {max_states: 1000}");
  const Json result = json_of_command(workspace, "verify link.yaml", 3);
  EXPECT_EQ(result["passed"], false);
  EXPECT_EQ(result["complete"], false);
}

// Stop-and-wait that never sends a flit again, or that does not acknowledge a repeat.
template <bool kHasTimer>
struct Forgetful final : link::ArqVariant<Forgetful<kHasTimer>> {
  static constexpr link::ArqTraits kTraits{.widest_window = [](int /*bits*/) { return 1; }};
  explicit Forgetful(const link::ArqContext& context) : link::ArqVariant<Forgetful>(context) {}

  void start_frame(Instant now) {
    if (kHasTimer && this->sent_.has_timed_out(now))
      this->sent_.go_back_to(this->sent_.oldest(), Mechanism::kTimeout, now);
  }
  void send(link::Slot& slot, Instant now, PacketClient& client) {
    this->send_next(slot, now, client);
    if (std::exchange(owes_ack, false)) this->add_ack(slot.flit.link);
  }
  void on_feedback(const link::LinkHeader& header, Instant now) {
    if (header.has_ack) this->sent_.on_ack(header.ack, now);
  }
  void on_flit(const link::Flit& flit, Instant /*now*/) {
    owes_ack = flit.link.kind == link::FlitKind::kData && this->ahead_of(flit) == 0;
    if (owes_ack) this->accept(flit.packet);
  }
  void restart(Instant /*now*/) override {}
  void exchange_own(link::StateExchange& state) override { this->sent_.exchange_timer(state); }

  bool owes_ack = false;
};

TEST(Verify, FindsADeadlockAndALivelock) {
  for (const auto& [kind, broken] :
       {std::pair{&link::arq_kind<Forgetful<false>>(), verify::Property::kDeadlock},
        {&link::arq_kind<Forgetful<true>>(), verify::Property::kProgress}}) {
    const link::LinkConfig config = config_of(*kind, 2);
    link::LinkTiming timing({}, link::FrameFormat({}, config.flit_bytes), 1);
    timing.frame = PortPair::kSlot;
    const verify::SearchResult result = verify::search_states(config, timing, {1, 100'000});
    ASSERT_TRUE(result.counterexample);
    EXPECT_EQ(result.counterexample->broken, broken);
  }
}

std::vector<unsigned> hex_words(const std::string& text) {
  std::istringstream lines(text);
  lines >> std::hex;
  return {std::istream_iterator<unsigned>(lines), {}};
}

TEST(Vectors, AgreeWithLibfecAndHoldEveryCorner) {
  const Workspace workspace;
  workspace.write("link.yaml", "{preset: ualink-400, phy: {channel: {ber: 1e-4}}}");
  const Json manifest = json_of_command(workspace, "vectors link.yaml --out v --bus-bits 10", 0);
  EXPECT_EQ(manifest["missing_cases"], Json::array());
  const auto file = [&](const std::string& name) {
    return hex_words(workspace.read("v/" + name + ".hex"));
  };
  const std::vector<unsigned> verdicts = file("verdicts");
  const std::vector<unsigned> messages = file("messages");
  std::vector<unsigned> codewords(544 * verdicts.size());
  std::vector<unsigned> received = file("received");
  LibfecCodec libfec({});
  for (std::size_t at = 0; at < verdicts.size(); ++at) {
    std::copy_n(&messages.at(514 * at), 514, &codewords[544 * at]);
    libfec.encode(std::span(codewords).subspan(544 * at, 544));
    libfec.decode(std::span(received).subspan(544 * at, 544));
  }
  EXPECT_TRUE(codewords == file("codewords"));
  EXPECT_TRUE(received == file("decoded"));
  // Symbol j of lane l belongs to codeword (j + l) mod 4.
  EXPECT_EQ(file("lane1").at(0), codewords[544]);

  std::map<std::string, Json> blocks;
  for (const Json& one : manifest["cases"])
    blocks[one["name"]] = manifest["blocks"][one["block"].get<int>()];
  EXPECT_EQ(verdicts.at(blocks["t_errors"]["damage"][0]["codeword"]), 15);
  EXPECT_EQ(verdicts.at(blocks["t_plus_1_errors"]["damage"][0]["codeword"]), 0x8000);
  EXPECT_EQ(blocks["miscorrection"]["damage"][0]["fate"], "miscorrected");
  EXPECT_THAT(blocks["sequence_wrap"]["flits"].dump(), HasSubstr("511"));
}

TEST(Vectors, ServeEveryProtocolAndRefuseAnInnerCode) {
  const Workspace workspace;
  for (const char* yaml : {"preset: nvlink5", "preset: pcie6-flit", "preset: uec-800g",
                           "phy: {fec: none}", "phy: {bit_mux: 4}", "link: {arq: {mode: none}}"}) {
    workspace.write("link.yaml", yaml);
    EXPECT_THAT(json_of_command(workspace, "vectors link.yaml --out v", 0)["cases"].dump(),
                HasSubstr("sequence_wrap"));
  }
  workspace.write("link.yaml", "phy: {inner: {code: ieee_177}}");
  EXPECT_EQ(workspace.shell("faultline vectors link.yaml --out v").status, 2);
}

TEST(Coverage, SteeringIsTheSameOnAnyCoresAndFilesMerge) {
  const Workspace workspace;
  // With so little traffic some points stay out of reach.
  workspace.write("link.yaml",
                  "{preset: ualink-200, link: {retrain_time: 2us}, workload: {load: 0.01}}");
  const std::string chaos = "chaos link.yaml --runs 120 --coverage a.json";
  const Json steered = json_of_command(workspace, chaos + " --threads 2", 0);
  EXPECT_EQ(steered["runs_aimed"], 5);
  EXPECT_EQ(json_of_command(workspace, chaos + " --threads 1", 0), steered);
  workspace.write("quiet.yaml", "preset: ualink-200");
  workspace.shell("faultline run quiet.yaml --coverage b.json");
  EXPECT_THAT(json_of_command(workspace, "coverage b.json", 1)["coverage"]["never_reached"].dump(),
              HasSubstr("replaying"));
  const Json merged = json_of_command(workspace, "coverage a.json b.json", 1);
  EXPECT_EQ(merged["coverage"]["runs"], 121);
  EXPECT_GE(merged["coverage"]["reached"], steered["coverage"]["reached"]);
}

constexpr const char* kWaterfall = "sweep: {over: {phy.channel.ber: [1e-3, 1e-4]}}";

TEST(Gates, ACrossingIsWhereTheBinomialTailMeetsItsTarget) {
  const Workspace workspace;
  workspace.write("s.yaml", kWaterfall);
  const double ber =
      json_of_command(workspace, "sweep s.yaml --set sweep.targets.codeword_error_ratio=1e-9",
                      0)["crossings"][0]["at"];
  const double bad = 1 - std::pow(1 - ber, 10);
  double tail = 0;
  double term = std::pow(1 - bad, 544);
  for (int errors = 1; errors <= 544; ++errors) {
    term *= (545.0 - errors) / errors * bad / (1 - bad);
    tail += errors > 15 ? term : 0;
  }
  EXPECT_NEAR(tail / 1e-9, 1, 1e-3);
}

TEST(Gates, RequireJudgesTheUnfavourableBound) {
  const Workspace workspace;
  workspace.write("s.yaml", kWaterfall);
  const std::string gate = "sweep s.yaml --junit out.xml --set sweep.require.post_fec_ber.max=";
  json_of_command(workspace, gate + "1e-3", 0);
  json_of_command(workspace, gate + "1e-12", 1);
  EXPECT_THAT(workspace.read("out.xml"), HasSubstr("tests=\"2\" failures=\"1\""));
  // So few codewords show no failure at 1e-4, and cannot prove that there is none.
  json_of_command(workspace,
                  gate + "1e-12 --set sweep.method=monte_carlo --set sweep.stop.codewords=1000", 1);
  EXPECT_THAT(workspace.read("out.xml"), HasSubstr("tests=\"2\" failures=\"2\""));
}

TEST(Gates, CompareFailsOnlyForWhatGotWorse) {
  const Workspace workspace;
  workspace.write("s.yaml", kWaterfall);
  workspace.write("r.yaml", "faults: [{id: b, at: 1us, kind: burst, bits: 400}]");
  ASSERT_EQ(workspace
                .shell("set -e; faultline sweep s.yaml --json old.json; "
                       "faultline sweep s.yaml --set phy.delay=20ns --json slow.json; "
                       "for seed in 1 2; do faultline sweep s.yaml --seed $seed --json $seed.json "
                       "--set sweep.method=rare_event; done; "
                       "faultline run r.yaml --set phy.fec.interleave=4 --json fec.json; "
                       "faultline run r.yaml --json arq.json")
                .status,
            0);
  for (const auto& [files, status] : {std::pair{"old.json old.json", 0},
                                      {"old.json slow.json", 1},
                                      {"old.json slow.json --tolerance 500%", 0},
                                      {"1.json 2.json", 0},
                                      {"old.json arq.json", 2},
                                      {"old.json s.yaml", 2}})
    EXPECT_EQ(workspace.shell(std::string("faultline compare ") + files).status, status) << files;
  EXPECT_THAT(json_of_command(workspace, "compare fec.json arq.json", 1)["worse"].dump(),
              HasSubstr("faults[b].absorbed_by"));
}

}  // namespace verification
}  // namespace faultline::testing
