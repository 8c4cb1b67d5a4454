#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/chaos/dice.h"
#include "harness/input/yaml.h"
#include "switch/routes.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

using ::testing::HasSubstr;

const std::string kTwoRacks =
    "preset: nvlink5\nlink: {retrain_time: 2us}\nfabric: {reaction_time: 1us}\n"
    "topology: {kind: two_level, racks: 2, gpus: 8, switches: 2}\n";

// Of the flits that n GPUs send to all others, those to the other racks' n - m take the trunks.
TEST(TwoLevels, UniformTrafficGetsWhatTheTrunksCarry) {
  for (const auto& [racks, size, ratio] : {std::tuple{2, 8, 4}, {3, 4, 2}, {4, 4, 4}, {2, 4, 1}}) {
    const int gpus = racks * size;
    const double expected = std::min((gpus - 1.0) / (gpus - size) / ratio, 1.0);
    for (const std::string fidelity : {"flit", "flow"}) {
      const runner::RunResult result =
          run_yaml(kTwoRacks,
                   {"duration=800us", "fidelity=" + fidelity,
                    fmt::format("topology.racks={}", racks), fmt::format("topology.gpus={}", gpus),
                    fmt::format("topology.oversubscription={}", ratio)});
      EXPECT_NEAR(result.totals.utilization / expected, 1, 0.02)
          << racks << " of " << size << " at " << fidelity;
    }
  }
}

TEST(TwoLevels, KeepTheShareOfTheirTrunksThatLives) {
  constexpr int kTrunks = 4;
  std::string faults;
  for (int dead = 1; dead < kTrunks; ++dead) {
    faults += fmt::format("{{kind: trunk_down, target: trunk{}}}, ", std::array{0, 3, 1}[dead - 1]);
    for (const std::string fidelity : {"flit", "flow"}) {
      const runner::RunResult result =
          run_yaml(kTwoRacks + "faults: [" + faults + "]",
                   {"duration=3ms", "fidelity=" + fidelity, "topology.gpus=16",
                    "topology.oversubscription=4", "topology.spines=2"});
      EXPECT_NEAR(result.totals.utilization / (15.0 / 32 * (kTrunks - dead) / kTrunks), 1, 0.02)
          << dead << " at " << fidelity;
      EXPECT_EQ(damage(result), 0);
    }
  }
}

TEST(TwoLevels, ContainAFaultToTheTrafficThatUsesThePart) {
  const std::string within_a_rack = kTwoRacks + "duration: 60us\nworkload: {pattern: stream}\n";
  const runner::RunResult hit = run_yaml(within_a_rack +
                                         "faults: [{at: 5us, kind: trunk_down, target: trunk0}, "
                                         "{at: 15us, kind: rack_down, target: rack1}]");
  EXPECT_EQ(hit.totals.flits_delivered, run_yaml(within_a_rack).totals.flits_delivered);
  EXPECT_EQ(hit.totals.flits_resent, 0);
}

// Whatever is down, a path that has begun to go down never goes up again.
TEST(TwoLevels, HaveNoRouteThatCouldDeadlock) {
  const auto topology = nvswitch::Topology::two_level({{2, 2, 1, 2}, 2, 1, 3, 1});
  const auto level = [&](int node) {
    return topology.is_gpu(node) ? 0 : topology.is_spine(node) ? 2 : 1;
  };
  nvswitch::Routes routes(topology);
  RandomStream random(1, "links");
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<nvswitch::LinkView> views(topology.links());
    for (nvswitch::LinkView& view : views)
      view = {random.below(3) == 0 ? 0.0 : 1.0, random.below(6) == 0};
    routes.update(views);
    const std::function<void(int, int, bool)> walk = [&](int node, int to, bool goes_down) {
      ASSERT_EQ(routes.hops(node, to).empty(), node == to);
      for (const nvswitch::Hop& hop : routes.hops(node, to)) {
        ASSERT_EQ(topology.address(hop.via).node, node);
        ASSERT_GT(views[hop.via.link].rate, 0);
        ASSERT_FALSE(goes_down && level(hop.peer) > level(node));
        walk(hop.peer, to, level(hop.peer) < level(node));
      }
    };
    for (int pair = 0; pair < 7 * 7; ++pair) {
      if (routes.reaches(pair / 7, pair % 7)) walk(pair / 7, pair % 7, false);
    }
  }
}

TEST(TwoLevels, GiveTrunksTheirOwnCodeAndTimers) {
  const std::string yaml =
      kTwoRacks +
      "trunk: {length: 200m, fec: {interleave: 4}}\nfaults:\n"
      "- {at: 2us, kind: burst, target: gpu0.link0, bits: 400, offset_bits: 0}\n"
      "- {at: 2us, kind: burst, target: trunk1, bits: 400, offset_bits: 0}\n";
  const runner::RunResult result = run_yaml(yaml);
  EXPECT_EQ(result.faults[0].absorbed_by(), Layer::kArq);
  EXPECT_EQ(result.faults[1].absorbed_by(), Layer::kFec);
  EXPECT_EQ(result.totals.timeouts, 0);
  EXPECT_GT(result.latency->max, std::chrono::microseconds{2});
  EXPECT_EQ(outcome_json(run_yaml(harness::to_yaml(resolve_yaml(yaml).keys))),
            outcome_json(result));
}

TEST(TwoLevels, ResolveToAScenarioThatReadsAgain) {
  const std::string resolved = harness::to_yaml(
      resolve_yaml(kTwoRacks, {"phy.segments=[{ber: 1e-5}, {ber: 2e-5}]", "trunk.channel.ber=1e-4"})
          .keys);
  EXPECT_EQ(harness::to_yaml(resolve_yaml(resolved).keys), resolved);
}

TEST(TwoLevels, NameTheirPartsRackByRack) {
  const nvswitch::Topology topology =
      resolve_yaml("topology: {kind: two_level, rack_gpus: 6, gpus: 15}").scenario.topology;
  const nvswitch::Enclosures& parts = topology.enclosures();
  EXPECT_EQ(parts.racks[2], (std::vector{12, 13, 14, 23, 24, 25, 26}));
  EXPECT_EQ(parts.nodes[1], (std::vector{4, 5}));
  EXPECT_EQ(parts.trays[5], (std::vector{25, 26}));
  EXPECT_EQ(topology.port_name({parts.trunks[5].front(), 0}), "switch5.link6");
}

TEST(TwoLevels, RefuseWhatCannotBeBuilt) {
  for (const auto& [sets, message] : std::vector<std::pair<Sets, std::string>>{
           {{"topology.racks=9"}, "leaves the last of 9 racks empty"},
           {{"topology.rack_gpus=3"}, "hold only 6"},
           {{"topology.rack_gpus=[4, 5]"}, "rack_gpus comes to 9"},
           {{"topology.spines=3"}, "must divide the 2 links"},
           {{"topology.gpus=300"}, "use more racks"},
           {{"topology.gpus=1152", "topology.racks=16", "fidelity=flit"},
            "addresses for only 1023"},
           {{"topology.gpus=144", "topology.oversubscription=1", "fidelity=flit"},
            "at most 128 ports"},
           {{"trunk.link.virtual_channels=2"}, "change only its timers"},
           {{"trunk.lane_overrides=[{target: gpu0.link0, skew: 1ns}]"}, "is no link to a spine"},
           {{"trunk.lanes=8"}, "times as fast"},
           {{"faults=[{kind: trunk_down, target: trunk4}]"}, "trunk0 to trunk3"},
           {{"faults=[{kind: tray_down, target: rack0}]"}, "is no tray"},
           {{"faults=[{kind: nic_down, target: gpu0.nic}]"}, "needs a job"},
           {{"workload={kind: collective, algorithm: in_switch}"}, "no switch is wired to all"}})
    EXPECT_THAT(error_of(kTwoRacks, sets), HasSubstr(message));
}

TEST(ForwardingGpus, CarryWhatTheMiddleOfAChainCan) {
  const std::string chain =
      "preset: nvlink5\nduration: 400us\ntopology: {kind: links, gpus: 3, links: [{from: gpu0, to: "
      "gpu2, count: 2}, "
      "{from: gpu2, to: gpu1}]}\nworkload: {pattern: stream}\n";
  for (const std::string fidelity : {"flit", "flow"})
    EXPECT_NEAR(run_yaml(chain, {"fidelity=" + fidelity}).totals.utilization, 0.5, 0.005);
  const runner::RunResult hit =
      run_yaml(chain + "faults: [{at: 20us, kind: gpu_down, target: gpu2, duration: 50us}]");
  EXPECT_GT(hit.totals.flits_resent, 0);
  EXPECT_EQ(damage(hit), 0);
  EXPECT_THAT(error_of(chain, {"topology.forwarding=false"}), HasSubstr("or set forwarding: true"));
}

TEST(ForwardingGpus, ShareACubeMeshAsFlitsDo) {
  const auto rate = [](const std::string& fidelity) {
    const std::string yaml = shipped_yaml("fabric/cube_mesh");
    return run_yaml(yaml.substr(0, yaml.find("workload:")),
                    {"duration=500us", "fidelity=" + fidelity})
        .totals.utilization;
  };
  EXPECT_NEAR(rate("flow") / rate("flit"), 1, 0.1);
}

// One plane joins the two pairs by a single link, and the other by four.
TEST(UnevenWiring, IsSharedAsFlitsShareIt) {
  std::string links = "{from: switch0, to: switch1}, {from: switch2, to: switch3, count: 4}";
  for (int gpu = 0; gpu < 6; ++gpu)
    links += fmt::format(", {{from: gpu{0}, to: switch{1}}}, {{from: gpu{0}, to: switch{2}}}", gpu,
                         gpu % 2, 2 + gpu % 2);
  const std::string yaml =
      "preset: nvlink5\ntopology: {kind: links, gpus: 6, switches: 4, links: [" + links + "]}\n";
  const auto ratio = [&](const std::string& workload, const auto& figure) {
    return figure(run_yaml(yaml + workload, {"fidelity=flow"})) /
           figure(run_yaml(yaml + workload, {"fidelity=flit"}));
  };
  const auto time = [](const runner::RunResult& result) {
    return workload_figure(result, "time_ns");
  };
  const auto rate = [](const runner::RunResult& result) { return result.totals.utilization; };
  EXPECT_NEAR(ratio("workload: {kind: collective, bytes: 32MiB}", time), 1, 0.1);
  EXPECT_NEAR(ratio("duration: 2ms\nworkload: {pattern: incast}", rate), 1, 0.1);
}

std::string random_racks(int number) {
  harness::Dice dice({1, "racks", static_cast<std::uint64_t>(number)});
  const int racks = dice.between(2, 4);
  const int size = dice.pick({2, 4, 4});
  const int planes = dice.pick({2, 2, 4});
  const int up = size / dice.between(1, 2);
  const int spines = up > 1 ? dice.between(1, 2) : 1;
  std::string yaml = fmt::format(
      "preset: nvlink5\nseed: {}\nlink: {{retrain_time: 20us}}\ntopology: {{kind: two_level, "
      "racks: {}, gpus: {}, "
      "switches: {}, oversubscription: {}, spines: {}}}\n",
      number, racks, racks * size, planes, size / up, spines);
  if (dice.chance(0.5)) {
    const std::string pattern = dice.pick({"uniform", "uniform", "permutation", "incast"});
    yaml += fmt::format("duration: {}ms\nworkload: {{pattern: {}, load: {}}}\n",
                        pattern == "incast" ? 3 : 1, pattern, dice.pick({1.0, 1.0, 0.6, 0.3}));
  } else {
    const char* what =
        dice.pick({"all_reduce, algorithm: ring", "all_reduce, algorithm: direct",
                   "all_gather, algorithm: ring", "all_gather, algorithm: direct", "all_to_all"});
    yaml += fmt::format("workload: {{kind: collective, operation: {}, bytes: {}MiB}}\n", what,
                        32 * planes);
  }
  yaml += "faults:\n";
  for (int left = dice.pick({1, 1, 2}); left > 0; --left) {
    const int trunk = dice.between(0, racks * planes * spines - 1);
    const int gpu = dice.between(0, racks * size - 1);
    const int plane = dice.between(0, planes - 1);
    const std::array faults{
        fmt::format("trunk_down, target: trunk{}", trunk),
        fmt::format("lane_down, target: trunk{}", trunk),
        fmt::format("burst, bits: 400, target: trunk{}", trunk),
        fmt::format("link_down, target: gpu{}.link{}", gpu, plane),
        fmt::format("lane_down, target: gpu{}.link{}", gpu, plane),
        fmt::format("link_down, target: switch{}.link{}", trunk / spines, size + gpu % up),
        fmt::format("switch_down, target: switch{}", gpu % (racks + spines) * planes + plane),
        fmt::format("tray_swap, duration: 100us, target: tray{}", trunk % (2 * racks))};
    yaml += fmt::format("- {{at: {}us, kind: {}}}\n", dice.between(5, 60),
                        faults[dice.between(0, faults.size() - 1)]);
  }
  return yaml;
}

// The share by which flow is faster.
double compare_fidelities(int number) {
  const std::string yaml = random_racks(number);
  const runner::RunResult flit = run_yaml(yaml, {"fidelity=flit"});
  const runner::RunResult flow = run_yaml(yaml, {"fidelity=flow"});
  for (std::size_t at = 0; at < flit.faults.size(); ++at)
    EXPECT_EQ(name(flow.faults[at].absorbed_by()), name(flit.faults[at].absorbed_by())) << yaml;
  // A collective that is cut in two has no time.
  if (flit.collective && !flit.collective->time) {
    EXPECT_FALSE(flow.collective->time) << yaml;
    return 0;
  }
  const double ratio = flit.collective
                           ? workload_figure(flit, "time_ns") / workload_figure(flow, "time_ns")
                           : flow.totals.utilization / flit.totals.utilization;
  EXPECT_NEAR(ratio, 1, 0.2) << yaml;
  return ratio - 1;
}

int cases_beyond_a_tenth(int cases) {
  std::vector<double> errors(cases);
  for (int number = 0; number < cases; ++number)
    errors[number] = std::abs(compare_fidelities(number));
  std::ranges::sort(errors);
  const auto beyond = static_cast<int>(errors.end() - std::ranges::upper_bound(errors, 0.1));
  fmt::print("median {:.1f}%, worst {:.1f}%, beyond 10%: {}\n", 100 * errors[cases / 2],
             100 * errors.back(), beyond);
  return beyond;
}

TEST(TwoLevels, AgreeAtFlowAndFlit) { EXPECT_LE(cases_beyond_a_tenth(20), 2); }

// It takes some minutes. docs/racks.md has the command.
TEST(TwoLevels, DISABLED_AgreeInTwoHundredCases) { EXPECT_LE(cases_beyond_a_tenth(200), 6); }

}  // namespace
}  // namespace faultline::testing
