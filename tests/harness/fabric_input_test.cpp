// Topologies, workloads and hooks as users write them.

#include <nlohmann/json.hpp>

#include "tests/support/mistakes.h"
#include "tests/support/program.h"

namespace faultline::testing {
namespace {

using ::testing::HasSubstr;

TEST(BadInput, ImpossibleTopologies) {
  expect_refused({
      {"preset: hgx-b200\ntopology: {gpus: 9}", "2:", "it has only 72 ports"},
      {"preset: hgx-h100\ntopology: {links_per_switch: 5}", "2:", "it has only 18 ports"},
      {"topology: {kind: switched, switches: 3, links_per_switch: [1, 2]}",
       "1:", "has 2 numbers for 3 switches"},
      {"topology: {kind: links, gpus: 4, links: [{from: gpu0, to: gpu1}, {from: gpu2, to: gpu3}]}",
       "1:", "gpu2 unreachable from gpu0"},
      {"topology: {kind: links, gpus: 2, links: [{from: gpu0, to: switch0}]}",
       "1:", "and no switch"},
      {"topology: {kind: mesh, gpus: 200}", "1:", "past the limit of 8192"},
  });
}

TEST(BadInput, ImpossibleWorkloads) {
  expect_refused({
      {"preset: hgx-h100\nworkload: {kind: training, tp: 8, dp: 2}",
       "2:", "16 GPUs, and the topology has 8"},
      {"preset: hgx-h100\nworkload: {kind: training, model: llama-3.1-405b}",
       "2:", "gpu.memory is 80 GB"},
      {"topology: {kind: mesh}\nworkload: {kind: collective, algorithm: in_switch}",
       "2:", "no switch is wired to all"},
      {"workload: {pattern: incast}", "1:", "use stream"},
      {"preset: hgx-h100\nfidelity: flow\nswitch: {queueing: fifo}", "2:", "use flit"},
      {"preset: hgx-h100\nhooks: [{on: link_down, do: ntp}]", "2:", "needs a job"},
      {"preset: hgx-h100\nfaults: [{kind: switch_down, target: switch4}]",
       "2:", "switch0 to switch3"},
      {"preset: hgx-h100\nfaults: [{kind: link_down, target: gpu0.link18}]",
       "2:", "gpu0.link0 to gpu0.link17"},
  });
}

TEST(FabricInput, ARackCanBePartlyPopulated) {
  const nvswitch::Topology topology =
      resolve_yaml("{preset: gb200-nvl72, topology: {gpus: 36, switches: 16}}").scenario.topology;
  EXPECT_EQ(topology.links(), 36 * 16);
}

TEST(FabricInput, AFaultOfAnotherKindKeepsItsNameAndItsTime) {
  const faults::Fault fault =
      resolve_yaml("{preset: hgx-h100, faults: [{id: f, at: 3us, kind: burst, bits: 9}]}",
                   {"faults.f.kind=switch_down", "faults.f.target=switch1"})
          .scenario.faults.at(0);
  EXPECT_EQ(fault.id, "f");
  EXPECT_EQ(std::get<Instant>(fault.timing.start), kStart + std::chrono::microseconds{3});
  EXPECT_EQ(fault.part->nodes, std::vector{8 + 1});
}

nlohmann::json json_from(const std::string& command, const std::string& yaml) {
  const Workspace workspace;
  workspace.write("in.yaml", yaml);
  const Workspace::Outcome outcome = workspace.shell("faultline " + command + " in.yaml --json -");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

TEST(FabricResults, GiveEachReplicasDegreeOverTime) {
  const auto workload = json_from("run", shipped_yaml("jobs/no_reroute"))["workload"];
  EXPECT_EQ(workload["replicas"][0]["tp"], 4);
  EXPECT_EQ(workload["replicas"][1]["tp"], 3);
  EXPECT_EQ(workload["replicas"][1]["history"][0]["tp"], 4);
  EXPECT_NEAR(workload["replicas"][1]["history"][1]["at_ns"].get<double>(), 730e9, 1e6);
}

TEST(FabricSweep, GivesTheFiguresOfOneLinkAndOfTheWorkload) {
  const std::string yaml =
      "{preset: nvlink5, topology: {kind: switched, gpus: 4, switches: 2}, phy: {channel: {ber: "
      "2e-3}}, "
      "workload: {kind: collective, bytes: 4MiB}, sweep: {over: {workload.algorithm: [ring, "
      "in_switch]}}}";
  const auto exact = json_from("sweep", yaml)["points"][0];
  EXPECT_NEAR(exact["topology_fit"]["high"].get<double>() / exact["link_fit"]["high"].get<double>(),
              8, 1e-9);
  const auto points = json_from("sweep --set sweep.method=simulate", yaml)["points"];
  EXPECT_NEAR(points[0]["codeword_error_ratio"]["value"].get<double>() /
                  exact["codeword_error_ratio"]["value"].get<double>(),
              1, 0.05);
  EXPECT_LT(points[1]["workload"]["time_ns"], points[0]["workload"]["time_ns"]);
}

TEST(FabricSweep, RefusesToTakeUnlikeLinksForAlike) {
  const Workspace workspace;
  workspace.write(
      "in.yaml",
      "{preset: hgx-h100, phy: {lane_overrides: [{target: gpu1.link1, channel: {ber: 1e-4}}]}, "
      "sweep: {}, design: {targets: {latency_ns: 200}}}");
  for (const std::string command : {"sweep", "design"}) {
    const Workspace::Outcome outcome = workspace.shell("faultline " + command + " in.yaml");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("all links to be alike"));
  }
}

TEST(FabricDesign, CountsAllLinksAndRecommendsOne) {
  const auto result = json_from(
      "design",
      "{preset: hgx-h100, workload: {kind: training}, phy: {channel: {ber: 1e-5}}, design: "
      "{confirm_for: 1us, "
      "targets: {undetected_fit: 1}, search: {codes: [{n: 544, k: 514}], interleave: [2]}}}");
  EXPECT_EQ(result["scenario"]["design"]["links"], 8 * 18);
  EXPECT_EQ(result["passed"], true);
}

}  // namespace
}  // namespace faultline::testing
