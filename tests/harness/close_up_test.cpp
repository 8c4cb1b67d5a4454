// The ladder and the map of errors, against the ledger and the rules of the wire.

#include "harness/pictures/close_up.h"

#include <gmock/gmock.h>

#include "runner/simulation.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

using harness::Ladder;

const std::string kOneBurst = R"(
preset: nvlink5
duration: 20us
faults: [{id: burst, at: 5us, kind: burst, lane: 1, bits: 1000, offset_bits: 30}]
)";

struct Watched {
  explicit Watched(const std::string& yaml, const Sets& sets = {}, std::uint32_t fault = 1)
      : scenario(resolve_yaml(yaml, sets).scenario), close_up(scenario, FaultId{fault}) {
    result = runner::run(scenario, {}, {.observers = {&close_up}});
  }

  std::vector<Ladder::Arrow> arrows(Ladder::Kind kind) const {
    std::vector<Ladder::Arrow> all = close_up.ladder().value().arrows;
    std::erase_if(all, [&](const Ladder::Arrow& arrow) { return arrow.kind != kind; });
    return all;
  }
  int flits(Ladder::Kind kind, Ladder::Fate fate) const {
    int count = 0;
    for (const Ladder::Arrow& arrow : arrows(kind)) count += arrow.fate == fate ? arrow.count : 0;
    return count;
  }

  runner::Scenario scenario;
  harness::CloseUp close_up;
  runner::RunResult result;
};

TEST(CloseUps, CountWhatTheLedgerCountsUnderEveryProtocolAndFidelity) {
  for (const Sets& sets : std::vector<Sets>{{},
                                            {"fidelity=bit"},
                                            {"fidelity=flow"},
                                            {"link.arq.mode=selective_repeat"},
                                            {"preset=ualink-800"},
                                            {"preset=pcie6-flit"},
                                            {"preset=uec-800g"}}) {
    SCOPED_TRACE(::testing::PrintToString(sets));
    const Watched run(kOneBurst, sets);
    const observe::FaultRecord& fault = run.result.faults[0];
    const int replayed = run.flits(Ladder::Kind::kReplay, Ladder::Fate::kArrived);
    EXPECT_GT(replayed, 0);
    EXPECT_EQ(replayed + run.flits(Ladder::Kind::kReplay, Ladder::Fate::kDiscarded),
              fault.cost.flits_replayed);
    // Each flit that was not taken the first time is taken from a replay.
    EXPECT_EQ(run.flits(Ladder::Kind::kFlits, Ladder::Fate::kDamaged) +
                  run.flits(Ladder::Kind::kFlits, Ladder::Fate::kDiscarded),
              replayed);
    EXPECT_LT(
        run.arrows(Ladder::Kind::kNak).at(0).arrived - run.arrows(Ladder::Kind::kReplay)[0].sent,
        kShortestTime);
    EXPECT_FALSE(run.close_up.ladder().value().is_cut);
    EXPECT_EQ(outcome_json(run.result), outcome_json(run_yaml(kOneBurst, sets)));
  }
}

TEST(CloseUps, GiveAnArrowTheLatencyOfTheLink) {
  const Watched run(kOneBurst);
  for (const Ladder::Arrow& arrow : run.arrows(Ladder::Kind::kFlits))
    EXPECT_NEAR(to_nanoseconds(arrow.arrived - arrow.sent),
                to_nanoseconds(run.result.latency.value().min), 12.9);
  EXPECT_EQ(run.arrows(Ladder::Kind::kReplay)[0].arrived - run.close_up.origin(),
            run.result.faults[0].recovered_after);
}

TEST(CloseUps, ShowThatSelectiveRepeatKeepsEarlyFlits) {
  const Watched run(kOneBurst, {"link.arq.mode=selective_repeat"});
  EXPECT_EQ(run.flits(Ladder::Kind::kFlits, Ladder::Fate::kDiscarded), 0);
}

TEST(CloseUps, ShowALostAckThatCostsADuplicate) {
  const Watched run(shipped_yaml("link/lost_feedback"), {}, 3);
  EXPECT_EQ(run.arrows(Ladder::Kind::kAck).at(0).fate, Ladder::Fate::kDamaged);
  EXPECT_EQ(run.arrows(Ladder::Kind::kReplay).at(0).outcome, "duplicate");
}

TEST(CloseUps, KnowAReplayThatBeganBeforeTheirLoss) {
  const Watched run(shipped_yaml("link/fault_during_recovery"), {}, 2);
  EXPECT_GT(run.flits(Ladder::Kind::kReplay, Ladder::Fate::kDamaged), 0);
}

TEST(CloseUps, ChangeNoResultWhereAnInnerDecoderIsSparedADeadLane) {
  const std::string yaml = R"(
preset: nvlink5
fidelity: flow
duration: 40us
phy: {inner: {code: hamming_128_120}}
faults: [{at: 5us, kind: lane_down, lane: 0}]
)";
  EXPECT_EQ(outcome_json(Watched(yaml).result), outcome_json(run_yaml(yaml)));
}

// Symbol j of lane l belongs to codeword (j + l) mod interleave.
TEST(CloseUps, MapABurstAsTheInterleaveDealsIt) {
  const Watched run(kOneBurst, {"phy.fec.interleave=4", "faults.burst.bits=400"});
  EXPECT_FALSE(run.close_up.ladder());
  const harness::ErrorMap::Block& block = run.close_up.errors().value().blocks.at(0);
  std::vector<int> positions;
  for (const auto& [lane, position, codeword, symbol] : block.hits) {
    EXPECT_EQ(lane, 1);
    EXPECT_EQ(codeword, (position + lane) % 4);
    positions.push_back(position);
  }
  EXPECT_EQ(positions.size(), 40);
  EXPECT_EQ(std::ranges::min(positions), 3);
  EXPECT_EQ(std::ranges::max(positions), 42);
}

// Its errors come as coin tosses, unless some observer wants them listed.
TEST(CloseUps, MapADeadLaneAsTheDecoderCountsIt) {
  const Watched run(
      "{preset: nvlink5, duration: 20us, faults: [{at: 5us, kind: lane_down, lane: 0}]}");
  for (const harness::ErrorMap::Block& block : run.close_up.errors().value().blocks) {
    for (const link::CodewordDamage& codeword : block.codewords)
      EXPECT_EQ(std::ranges::count(block.hits, codeword.index, &harness::ErrorMap::Hit::codeword),
                codeword.bad_symbols);
  }
  EXPECT_EQ(run.close_up.ladder().value().marks.back().text, "retraining starts");
}

TEST(CloseUps, FindTheFirstLossOfTheNoise) {
  const Watched run("{preset: nvlink5, duration: 200us, phy: {channel: {ber: 1.2e-3}}}", {}, 0);
  EXPECT_GT(run.flits(Ladder::Kind::kReplay, Ladder::Fate::kArrived) +
                std::ssize(run.arrows(Ladder::Kind::kFlits)),
            0);
  EXPECT_GT(std::ranges::max(run.close_up.errors().value().blocks[0].codewords, {},
                             &link::CodewordDamage::bad_symbols)
                .bad_symbols,
            15);
}

}  // namespace
}  // namespace faultline::testing
