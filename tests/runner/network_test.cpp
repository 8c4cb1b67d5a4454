// The network between domains, checkpoints that do not stop the job, and causes that tie.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

// Two servers sum their gradients over a slow network, and nothing hides that.
const std::string kTwoServers =
    "preset: hgx-h100\nduration: 1h\nnetwork: {rate: 10Gb/s, latency: 0s}\n"
    "workload: {kind: training, model: llama-3.1-8b, tp: 8, dp: 2, overlap: false, policy: "
    "dp_drop, checkpoint: {interval: 1d}}\n";

double step_s(const runner::RunResult& result) {
  return 3600 / (result.job->figures.sequences / 32);
}

TEST(Nics, ShareWhatIsLeftWithANeighbour) {
  const runner::RunResult whole = run_yaml(kTwoServers);
  const double sending = whole.job->figures.step.exposed[workload::Purpose::kGradients];
  ASSERT_GT(sending, step_s(whole) / 4);
  for (const auto& [fault, failover, slowdown, via] :
       {std::tuple{"nic_down", true, 2.0, Mechanism::kNicFailover},
        {"nic_slow, share: 0.25", true, 1.6, Mechanism::kNicFailover},
        {"nic_slow, share: 0.25", false, 4.0, Mechanism::kSlowNic}}) {
    const runner::RunResult hit =
        run_yaml(kTwoServers + fmt::format("faults: [{{kind: {}, target: gpu3.nic}}]", fault),
                 {fmt::format("network.failover={}", failover)});
    EXPECT_NEAR(step_s(hit) / (step_s(whole) + (slowdown - 1) * sending), 1, 0.002) << fault;
    EXPECT_EQ(hit.faults[0].via, via);
  }
}

TEST(Nics, EndAtTheLayerThatHadToAct) {
  const auto via = [](const std::string& more, const Sets& sets) {
    return name(
        run_yaml(kTwoServers + "faults: [{at: 1min, kind: nic_down, target: gpu3.nic" + more + "}]",
                 sets)
            .faults[0]
            .via);
  };
  EXPECT_EQ(via(", duration: 0.5s", {}), "network_retry");
  EXPECT_EQ(via("", {"network.failover=false"}), "replica_dropped");
  EXPECT_EQ(via("", {"network.failover_time=1min"}), "replica_dropped");
  EXPECT_EQ(via("", {"workload.dp=1"}), "nothing_in_use");
}

TEST(Nics, HoldFlitsUpAsTheyDoFlows) {
  const std::string yaml =
      "preset: nvlink5\ntopology: {kind: switched, gpus: 2, switches: 2}\nduration: 3ms\n"
      "network: {rate: 100Gb/s, latency: 1us, failover_time: 500us}\n"
      "workload: {kind: training, model: {layers: 2, hidden: 256, heads: 4, ffn: 512, vocabulary: "
      "256}, sequence: 64, batch: 1, tp: 2, dp: 2}\n"
      "faults: [{at: 500us, kind: nic_down, target: gpu1.nic}]";
  const runner::RunResult flit = run_yaml(yaml, {"fidelity=flit"});
  EXPECT_EQ(flit.faults[0].via, Mechanism::kNicFailover);
  EXPECT_LT(workload_figure(flit, "goodput"), 0.7);
  EXPECT_NEAR(workload_figure(flit, "goodput"), workload_figure(run_yaml(yaml), "goodput"), 0.03);
}

const std::string kTwoReplicas =
    "preset: hgx-b200\nduration: 1h\nworkload: {kind: training, model: llama-3.1-8b, tp: 4, dp: 2, "
    "timeout: 1s, "
    "checkpoint: {interval: 10min, save_time: 0s}}\n";

TEST(Checkpoints, CountOnlyOnceTheyAreWritten) {
  const auto lost_s = [](const std::string& gpus, const Sets& sets) {
    return to_seconds(
        run_yaml(kTwoReplicas + "faults: [" + gpus + "]", sets).job->figures.lost_work);
  };
  const std::string one = "{at: 21min, kind: gpu_down, target: gpu1}";
  const std::string with_its_copy =
      one + ", {at: 21min, kind: gpu_down, target: gpu5, duration: 0.1s}";
  const Sets in_memory{"workload.checkpoint.write_time=2min",
                       "workload.checkpoint.memory_load_time=1s"};
  EXPECT_NEAR(lost_s(one, {}), 60, 3);
  EXPECT_NEAR(lost_s(one, {"workload.checkpoint.write_time=30s"}), 60, 3);
  EXPECT_NEAR(lost_s(one, {"workload.checkpoint.write_time=2min"}), 660, 3);
  EXPECT_NEAR(lost_s(one, in_memory), 60, 3);
  EXPECT_NEAR(lost_s(with_its_copy, in_memory), 660, 3);
}

TEST(Restarts, GrowWithTheJob) {
  const runner::RunResult result = run_yaml(kTwoReplicas + "faults: [{at: 1min, kind: gpu_down}]",
                                            {"workload.restart_growth=1000s"});
  EXPECT_NEAR(to_seconds(*result.faults[0].recovered_after), 1 + 30 + 8 + 30, 0.01);
}

// Either dead link alone would slow the job as much as both do.
TEST(Ties, ShareTheCostWhileBothLast) {
  const runner::RunResult result =
      run_yaml(kTwoReplicas +
                   "faults: [{at: 10min, kind: link_down, target: gpu0.link0, duration: 20min}, "
                   "{at: 20min, kind: link_down, target: gpu4.link0, duration: 30min}, {at: 21min, "
                   "kind: burst, bits: 400, target: gpu1.link1}]",
               {"workload.overlap=false"});
  const auto cost = [&](std::size_t fault) {
    return to_seconds(result.faults[fault].cost.job_time);
  };
  EXPECT_NEAR(cost(1) / cost(0), (5.0 + 20) / (10 + 5), 0.02);
  EXPECT_LT(cost(2), 1e-3);
}

TEST(Ties, ChargeGpusThatDieTogetherAlike) {
  const runner::RunResult result = run_yaml(kTwoReplicas +
                                                "faults: [{at: 1min, kind: gpu_down, target: "
                                                "gpu0}, {at: 1min, kind: gpu_down, target: gpu1}]",
                                            {"workload.policy=ntp"});
  EXPECT_NEAR(to_seconds(result.faults[0].cost.job_time),
              to_seconds(result.faults[1].cost.job_time), 1e-3);
}

TEST(Trays, WorkAgainOnceADeadOneIsSwapped) {
  const runner::RunResult result = run_yaml(kTwoReplicas +
                                            "faults: [{at: 1min, kind: tray_down, target: tray0}, "
                                            "{at: 2min, kind: tray_swap, target: tray0}]");
  for (const observe::PortResult& port : result.ports) EXPECT_EQ(port.lanes, 2) << port.name;
}

}  // namespace
}  // namespace faultline::testing
