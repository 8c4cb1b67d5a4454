// Where the time of a training step goes.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/random.h"
#include "tests/support/scenarios.h"
#include "workload/job/step_timer.h"

namespace faultline::testing {
namespace {

using ::testing::HasSubstr;
using workload::Purpose;

// With no software costs, so that a collective takes what its bytes take.
const std::string kBareTraining =
    "{preset: nvlink5, topology: {kind: switched, gpus: 16, links_per_switch: [2, 2]}, duration: "
    "1s, gpu: {memory: 1000GB}, workload: {kind: training, model: llama-3.1-8b}}";

workload::JobResult::Step step_with(const Sets& sets) {
  return run_yaml(kBareTraining, sets).job.value().figures.step;
}

double seconds_to_gather(const std::string& operation, int gpus, double bytes) {
  return workload_figure(
             run_yaml(kBareTraining,
                      {"fidelity=flow", fmt::format("workload={{kind: collective, operation: {}, "
                                                    "algorithm: ring, gpus: {}, bytes: {:.0f}B}}",
                                                    operation, gpus, bytes)}),
             "time_ns") /
         1e9;
}

TEST(TrainingStep, WithoutOverlapIsTheSerialSum) {
  const workload::JobResult::Step serial =
      step_with({"workload={tp: 8, dp: 2, algorithm: ring, overlap: false}"});
  EXPECT_NEAR(serial.exposed[Purpose::kTensor],
              16 * 32 * 8 * seconds_to_gather("all_gather", 8, 2 * 8192 * 4096), 1e-6);
  EXPECT_NEAR(serial.exposed[Purpose::kGradients],
              seconds_to_gather("all_reduce", 2, 2 * 8.03e9 / 8), 1e-5);
  const workload::JobResult::Step hidden = step_with({"workload={tp: 8, dp: 2, algorithm: ring}"});
  EXPECT_NEAR(hidden.compute(), serial.compute(), 1e-6);
  EXPECT_LT(hidden.communication, serial.communication - 0.1);
}

// Narayanan et al., arXiv 2104.04473: the bubble is (pp - 1) / (v m) of the work.
TEST(TrainingStep, HasTheBubbleOfAnInterleavedPipeline) {
  for (const int stages : {1, 2, 4}) {
    const workload::JobResult::Step step = step_with({fmt::format(
        "workload={{tp: 2, pp: 8, batch: 32, micro_batch: 2, virtual_stages: {}}}", stages)});
    EXPECT_NEAR(step.bubble / step.compute(), 7.0 / (stages * 16), 1e-6);
  }
}

TEST(TrainingStep, SpansDomainsAtTheRateOfItsNetwork) {
  const Sets sets{"workload={tp: 8, dp: 64, overlap: false}",
                  "network={rate: 100Gb/s, efficiency: 1, latency: 0s}"};
  // Two replicas share a domain, so each takes half of its gradients round a ring of 32.
  EXPECT_NEAR(step_with(sets).exposed[Purpose::kGradients],
              2 * 31.0 / 32 * (2 * 8.03e9 / 8 / 2) / 12.5e9, 1e-4);
  // Three replicas count as one and a half in each of two domains.
  EXPECT_NEAR(step_with({sets[0], sets[1], "workload.dp=3"}).exposed[Purpose::kGradients],
              2 * 0.5 * (2 * 8.03e9 / 8 / 1.5) / 12.5e9, 1e-4);
  EXPECT_THAT(error_of(kBareTraining, {sets[0]}), HasSubstr("add a `network`"));
  const runner::RunResult hit =
      run_yaml(kBareTraining, {sets[0], sets[1], "duration=10h", "workload.policy=dp_drop",
                               "faults=[{at: 1s, kind: gpu_down}]"});
  EXPECT_NEAR(workload_figure(hit, "goodput"), 63.0 / 64, 0.002);
}

TEST(TrainingStep, HidesTheReshardingOfTheNtpPaper) {
  const std::string yaml =
      "{preset: gb200-nvl72, topology: {gpus: 32}, network: {}, duration: 5min, workload: {kind: "
      "training, model: {layers: 100, hidden: 20480, heads: 128, ffn: 50818}, sequence: 16384, tp: "
      "32, pp: 8, dp: 2, policy: ntp}, faults: [{at: 1s, kind: gpu_down, target: gpu0}, {at: 1s, "
      "kind: gpu_down, target: gpu1}]}";
  const auto share = [&](const Sets& sets) {
    const workload::JobResult job = run_yaml(yaml, sets).job.value().figures;
    EXPECT_EQ(job.replicas[0].back().replica.degree(), 30);
    return job.last_step.exposed[Purpose::kResharding] / job.last_step.seconds;
  };
  EXPECT_GT(share({"workload.overlap=false"}), 1e-3);
  EXPECT_LT(share({}), 1e-9);
}

TEST(TrainingStep, TakesAsLongFlitByFlitAsItsRatesSay) {
  const runner::RunResult result = run_yaml(
      "{preset: nvlink5, topology: {kind: switched, gpus: 16, links_per_switch: 1, switches: 2}, "
      "fidelity: flit, duration: 1ms, gpu: {tflops: 20}, workload: {kind: training, model: "
      "{layers: "
      "2, hidden: 256, heads: 8, ffn: 512, experts: 4, active_experts: 2}, sequence: 256, tp: 2, "
      "cp: 2, pp: 2, ep: 2, dp: 2, batch: 2}}");
  EXPECT_NEAR(result.job.value().figures.sequences / 4 * workload_figure(result, "step_ns") / 1e6,
              1, 0.1);
  EXPECT_EQ(damage(result), 0);
}

std::string random_training(RandomStream& random) {
  const auto pick = [&](std::initializer_list<int> values) {
    return std::data(values)[random.below(values.size())];
  };
  const int tp = pick({2, 4, 8});
  return fmt::format(
      "{{preset: hgx-b200, topology: {{gpus: 16, links_per_switch: 4}}, duration: 6h, network: "
      "{{rate: {}Gb/s}}, workload: {{kind: training, model: llama-3.1-8b, tp: {}, cp: {}, pp: {}, "
      "dp: {}, batch: {}, overlap: {}, min_tp: {}, below_min_tp: drop, compare: [dp_drop, ntp, "
      "ntp_power]}}, faults: [{{at: 1min, kind: gpu_down, target: gpu{}}}, {{at: 1min, kind: "
      "gpu_down, target: gpu{}}}]}}",
      pick({25, 400}), tp, pick({1, 2}), pick({1, 2, 4}), pick({9, 32, 100}), pick({1, 2, 16, 64}),
      pick({0, 1}) == 1, pick({1, tp / 2, tp}), random.below(8), 8 + random.below(8));
}

TEST(TrainingStep, UnderNtpNeverLosesMoreThanUnderDpDrop) {
  RandomStream random(1, "jobs");
  int gains = 0;
  for (int job = 0; job < 60; ++job) {
    const std::string yaml = random_training(random);
    const std::vector<runner::JobOutcome> policies = run_yaml(yaml).comparison;
    // The weights that a reduced replica fetches take a fraction of a second, once.
    EXPECT_GE(policies[1].goodput.value(), policies[0].goodput.value() - 5e-5) << yaml;
    EXPECT_GE(policies[2].goodput.value(), policies[1].goodput.value() - 5e-5) << yaml;
    gains += policies[1].goodput.value() > policies[0].goodput.value() + 1e-3 ? 1 : 0;
  }
  EXPECT_GT(gains, 10);
}

TEST(StepTimer, GivesTheTimeOfTheProgram) {
  RandomStream random(2, "jobs");
  for (int job = 0; job < 60; ++job) {
    const std::string yaml = random_training(random);
    const runner::Scenario scenario = resolve_yaml(yaml).scenario;
    const workload::JobConfig config = scenario.job.value();
    const workload::Tuner tuner(nvswitch::Routes(scenario.topology), scenario.link_rates(),
                                scenario.collectives);
    const workload::StepModel model(config, tuner);
    const workload::StepTimer timer(model);
    const workload::ReplicaShape reduced = timer.in_step(config.tp - 1, 1.2);
    workload::Layout layout = full_layout(config);
    for (std::vector<int>& group : layout[0].groups) group.pop_back();
    layout[0].batch = reduced.batch;
    layout[0].power = reduced.power;
    const std::vector<workload::StepTimer::Replicas> replicas{{reduced, 1},
                                                              {full_shape(config), config.dp - 1}};
    EXPECT_NEAR(timer.step(replicas).seconds / tuner.rates().time(model.step(layout)).seconds, 1,
                0.005)
        << yaml;
  }
}

TEST(Nep, KeepsAnExpertGroupThatRestartGivesUp) {
  const runner::RunResult result = run_yaml(shipped_yaml("jobs/expert_parallel"));
  EXPECT_NEAR(result.comparison[0].goodput.value(), 1 - 0.5 * 8 / 12, 0.01);
  EXPECT_GT(result.comparison[1].goodput.value(), 0.9);
}

TEST(Nep, PaysForTheGpusThatHoldOneExpertMore) {
  const auto run = [](const std::string& set) {
    return run_yaml(
        shipped_yaml("jobs/expert_parallel"),
        {"faults.dead.at=1min", "duration=5min", "workload={overlap: false, compare: []}",
         "collectives.ring={efficiency: 1, peer_time: 0s}", set});
  };
  const runner::RunResult alone = run("workload.dp=32");
  EXPECT_EQ(alone.faults[0].via, Mechanism::kRollback) << "no other copy of the experts";
  const workload::JobResult job = alone.job.value().figures;
  // The fullest gets 5 of 128 shares from 30 others, where it got 4 from 31.
  EXPECT_NEAR(job.last_step.exposed[Purpose::kExperts] / job.step.exposed[Purpose::kExperts],
              5.0 * 30 / (4 * 31), 0.03);
  EXPECT_GT(job.last_step.compute(), job.step.compute() * 1.02);

  const double needed = workload_figure(run("workload.dp=64"), "memory_bytes");
  EXPECT_EQ(run(fmt::format("gpu.memory={:.0f}B", needed + 1e6)).faults[0].via,
            Mechanism::kReplicaDropped)
      << "no room for a fifth";
}

TEST(Nep, ShrinksTheBatchOfAGroupThatWouldHoldTheOthersUp) {
  const runner::RunResult result = run_yaml(
      "{preset: gb200-nvl72, duration: 2h, workload: {kind: training, model: mixtral-8x7b, tp: 1, "
      "ep: 8, sequence: 2048, compare: [dp_drop, nep]}, faults: [{at: 19min, kind: gpu_down}]}");
  EXPECT_GT(result.comparison[1].goodput.value(), result.comparison[0].goodput.value() + 0.02);
}

TEST(Nep, IsRefusedWhereItCannotServe) {
  EXPECT_THAT(error_of(kBareTraining, {"workload.policy=nep"}), HasSubstr("workload.ep above 1"));
  EXPECT_THAT(error_of(kBareTraining, {"workload.ep=2"}), HasSubstr("has no experts"));
  const std::string yaml = shipped_yaml("jobs/expert_parallel");
  EXPECT_THAT(error_of(yaml, {"hooks=[{on: gpu_lost, do: ntp}]"}), HasSubstr("use nep"));
  EXPECT_THAT(error_of(yaml, {"workload.ep=24"}), HasSubstr("must divide dp"));
}

}  // namespace
}  // namespace faultline::testing
