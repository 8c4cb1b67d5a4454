// A run that skips its steady stretches must give what one that runs every frame gives.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/random.h"
#include "runner/simulation.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

class SteadyCase {
 public:
  explicit SteadyCase(std::uint64_t number)
      : random_(GTEST_FLAG_GET(random_seed), "skipping", number) {
    set("seed", number);
    choose_protocol();
    choose_phy();
    choose_traffic();
    choose_faults();
  }

  const Sets& sets() const { return sets_; }
  std::string yaml() const { return "preset: " + preset_; }

 private:
  bool one_in(int count) { return random_.below(count) == 0; }
  const char* any(std::initializer_list<const char*> options) {
    return options.begin()[random_.below(options.size())];
  }
  template <typename Value>
  void set(const char* key, const Value& value) {
    sets_.push_back(fmt::format("{}={}", key, value));
  }
  void sometimes(int count, const char* key, std::initializer_list<const char*> options) {
    if (one_in(count)) set(key, any(options));
  }

  void choose_protocol() {
    preset_ = any({"nvlink5", "nvlink5", "nvlink5", "nvlink4", "pcie6", "ualink-200", "ualink-800",
                   "pcie6-flit", "uec-800g"});
    nanoseconds_ = preset_.starts_with("pcie6") ? 40'000 : 300'000;
    set("duration", fmt::format("{}ns", nanoseconds_ + random_.below(1000)));
    set("link.retrain_time", "5us");
    sometimes(4, "link.virtual_channels", {"2", "3", "8"});
    sometimes(4, "link.credit_refresh", {"1ns", "130ns", "1us", "3.3us", "70us", "1s"});
    sometimes(6, "link.credit_flits", {"1", "5", "16", "40"});
    sometimes(8, "link.bad_blocks", {"{limit: 1, window: 8}", "{limit: 3, window: 5000}"});
    sometimes(8, "watchdog", {"9us", "31us"});
    sometimes(8, "monitor",
              {"{interval: 23us}", "{interval: 7us, rules: [{counter: raw_errors, above: 30}]}"});
    if (preset_ == "pcie6-flit") sometimes(2, "link.arq.mode", {"selective_repeat"});
    if (preset_ == "uec-800g") sometimes(3, "link.arq.stall_timeout", {"3us"});
    if (!preset_.starts_with("nvlink") && preset_ != "pcie6") return;
    sometimes(2, "link.arq.mode", {"selective_repeat", "none", "stop_and_wait"});
    sometimes(4, "link.arq.ack_every", {"2", "3", "7"});
    sometimes(6, "link.arq.buffer_flits", {"1", "4", "11"});
    sometimes(8, "link.arq.sequence_bits", {"5", "8"});
    sometimes(8, "link.arq.nak_on", {"bad_crc"});
    sometimes(12, "link.arq.timeout", {"150ns", "400ns"});
    sometimes(5, "link.header",
              {"{numbers: implied}", "{control: own_flits}", "{credit_limit: 10}"});
    sometimes(8, "link.crc", {"none", "crc8"});
    sometimes(8, "link.flit_bytes", {"64", "200", "1500"});
    sometimes(6, "phy.fec", {"none", "{n: 528, k: 514}", "{interleave: 4}", "{n: 544, k: 540}"});
  }

  void choose_phy() {
    sometimes(5, "phy.lanes", {"1", "3", "4"});
    sometimes(5, "phy.lane_rate", {"112Gb/s", "53.125Gb/s", "97.3Gb/s"});
    sometimes(6, "phy.delay", {"0ns", "777ps", "900ns"});
    sometimes(8, "phy.spare_lanes", {"1"});
    sometimes(8, "phy.bit_mux", {"2", "4"});
    sometimes(20, "phy.inner", {"{}"});
    sometimes(8, "phy.common", {"{every: 3us, bits: 12}", "{every: 40us, bits: 300}"});
    sometimes(8, "phy.lane_overrides", {"[{lane: 0, skew: 31ns, target: gpu1.link0}]"});
    const bool has_weak_code = preset_.starts_with("pcie6");
    const char* ber = has_weak_code ? any({"0", "1e-8", "1e-6", "3e-6"})
                                    : any({"0", "1e-9", "1e-7", "1e-6", "1e-5", "2.4e-4", "9e-4"});
    set("phy.channel",
        one_in(6)
            ? fmt::format("{{model: mixture, sources: [{{ber: {0}}}, {{model: dfe, ber: {0}}}]}}",
                          ber)
            : fmt::format("{{model: {}, ber: {}}}", any({"random", "random", "dfe"}), ber));
  }

  void choose_traffic() {
    sometimes(2, "workload.pattern", {"uniform"});
    if (one_in(4)) {
      set("workload.load", random_.uniform());
    } else {
      set("workload.load", any({"1", "1", "0.37", "0.5", "0.9", "0.999", "0.3", "0.001", "0"}));
    }
    sometimes(8, "workload.drain", {"0.5", "0.25", "0.8"});
    sometimes(8, "workload.flits", {"1", "700", "5000"});
    if (!one_in(4)) return;
    set("topology", any({"{kind: switched, gpus: 2}", "{kind: switched, gpus: 3, switches: 2}",
                         "{kind: mesh, gpus: 3}"}));
    set("workload.pattern", any({"uniform", "uniform", "incast"}));
    set("fabric.reaction_time", "2us");
    sometimes(3, "switch.buffer_flits", {"1", "6"});
    nanoseconds_ /= 4;
    set("duration", fmt::format("{}ns", nanoseconds_));
    // Once its flits are through, it is idle.
    sometimes(3, "workload.flits", {"0", "300"});
    sometimes(6, "workload", {"{kind: collective, size: 200KiB}"});
  }

  void choose_faults() {
    std::vector<std::string> faults(random_.below(4));
    for (std::string& fault : faults) {
      fault = fmt::format(
          "{{kind: {}, at: {}ns{}}}",
          any({"burst, bits: 30", "burst, bits: 3000", "symbol_errors, count: 16",
               "ber, ber: 2e-5, direction: both", "ber, ber: 1e-6, ramp_to: 1e-3, duration: 60us",
               "drop, what: flit", "drop, what: ack, count: 9, direction: rx",
               "drop, what: credit, count: 400, direction: rx", "lane_down, lane: 0, duration: 9us",
               "link_down, duration: 2us"}),
          random_.below(nanoseconds_), one_in(5) ? ", repeat: {mean_interval: 30us}" : "");
    }
    set("faults", fmt::format("[{}]", fmt::join(faults, ", ")));
  }

  RandomStream random_;
  std::string preset_;
  std::uint64_t nanoseconds_ = 0;
  Sets sets_;
};

// With what a sampler would see on the way, at full precision.
std::string whole_run(harness::RunReport report, bool skips, double& skipped_share) {
  const runner::Scenario& scenario = report.input.scenario;
  runner::Simulation simulation(scenario, {.skips = skips});
  std::string text;
  for (int third = 1; third <= 3; ++third) {
    simulation.run_until(kStart + scenario.duration * third / 3);
    text += fmt::format("{} {}\n", simulation.deliveries().flits,
                        simulation.deliveries().latency_sum_ns);
  }
  const runner::RunResult& result = report.result = simulation.finish();
  skipped_share = static_cast<double>(result.frames_skipped) /
                  static_cast<double>(std::max<std::uint64_t>(result.ports.front().frames, 1));
  return text + harness::to_json(report);
}

// Gives the share of the frames that were skipped.
double expect_the_same(const std::string& yaml, const Sets& sets = {}) {
  const harness::RunReport report{.input = resolve_yaml(yaml, sets)};
  double share = 0;
  const std::string plain = whole_run(report, false, share);
  EXPECT_EQ(share, 0);
  EXPECT_EQ(whole_run(report, true, share), plain)
      << yaml << fmt::format(" --set '{}'", fmt::join(sets, "' --set '"));
  return share;
}

class SkippingAtRandom : public ::testing::TestWithParam<int> {};

// --gtest_random_seed gives other scenarios.
TEST_P(SkippingAtRandom, ChangesNoResult) {
  int mostly_skipped = 0;
  int left = 250;
  for (std::uint64_t number = GetParam(); left > 0 && !HasFailure(); number += 4) {
    const SteadyCase link(number);
    if (error_of(link.yaml(), link.sets()) != "accepted") continue;
    mostly_skipped += expect_the_same(link.yaml(), link.sets()) > 0.5 ? 1 : 0;
    --left;
  }
  EXPECT_GT(mostly_skipped, 60);
}

INSTANTIATE_TEST_SUITE_P(Quarters, SkippingAtRandom, ::testing::Range(0, 4));

TEST(Skipping, ServesEveryProtocolAtAnyLoadAndBothWays) {
  for (const char* link :
       {"preset: nvlink5", "{preset: nvlink5, link: {arq: {mode: selective_repeat}}}",
        "{preset: nvlink5, link: {arq: {mode: stop_and_wait}}}", "preset: ualink-200",
        "{preset: pcie6-flit, phy: {lanes: 1}}",
        "{preset: uec-800g, phy: {lane_rate: 26.5625Gb/s}}"}) {
    for (const char* workload : {"{load: 1}", "{load: 0.4, pattern: uniform}"}) {
      const Sets sets{"duration=5ms", "phy.channel.ber=1e-7", fmt::format("workload={}", workload)};
      EXPECT_GT(expect_the_same(link, sets), 0.6) << link << workload;
    }
  }
  EXPECT_GT(expect_the_same("{preset: nvlink5, duration: 5ms, workload: {load: 0.61803398875}}"),
            0.9);
}

TEST(Skipping, GoesOnThroughALastingFaultThatTheCodeCorrects) {
  EXPECT_GT(expect_the_same("{preset: nvlink5, duration: 2ms, phy: {channel: {ber: 1e-4}}, "
                            "faults: [{kind: ber, ber: 1e-4, at: 100us}]}"),
            0.9);
}

TEST(Skipping, PassesTheIdleTimeOfAFabric) {
  EXPECT_GT(
      expect_the_same("{preset: nvlink5, duration: 2ms, topology: {kind: switched, gpus: 4}, "
                      "phy: {channel: {ber: 1e-6}}, workload: {pattern: uniform, flits: 500}}"),
      0.9);
}

TEST(Skipping, LetsTheCleanLinksOfABusyFabricSleep) {
  EXPECT_GT(
      expect_the_same("{preset: nvlink5, duration: 100us, topology: {kind: switched, gpus: 8}, "
                      "phy: {channel: {ber: 1e-5}}, workload: {pattern: uniform, load: 0.9}, "
                      "faults: [{kind: burst, bits: 3000, at: 50us}]}"),
      0.9);
}

// The spacing is no whole number of picoseconds, and times pass through many powers of two.
TEST(Skipping, KeepsTheTimesOfPacketsOverHours) {
  EXPECT_GT(expect_the_same("{duration: 2h, phy: {lanes: 1, lane_rate: 1Mb/s}, watchdog: 1h, "
                            "link: {credit_refresh: 1h}, workload: {load: 0.3}}"),
            0.9);
}

// Only `run` knows that no more faults will come, and so builds fewer links.
TEST(Skipping, LinksThatNeverRunAtFlowFidelityNeedNotBeBuilt) {
  const runner::Scenario scenario =
      resolve_yaml(
          "{preset: hgx-h100, fidelity: flow, duration: 1s, monitor: {interval: 300ms}, "
          "phy: {channel: {ber: 1e-7}}, workload: {pattern: uniform}, "
          "faults: [{kind: link_down, target: gpu2.link3, at: 100ms, duration: 400ms}]}")
          .scenario;
  const std::string with_few_links = outcome_json(runner::run(scenario));
  runner::Simulation with_every_link(scenario);
  with_every_link.run_until(kNever);
  EXPECT_EQ(with_few_links, outcome_json(with_every_link.finish()));
}

// At bit fidelity every wrong bit of a dead lane is listed and flipped on the wire.
TEST(Skipping, ADeadLaneIsTheSameByWholeSymbolsAsBitByBit) {
  for (const char* link : {"preset: nvlink5", "preset: ualink-800", "preset: pcie6-flit",
                           "{phy: {lanes: 3, fec: none}, link: {crc: crc8}}"}) {
    Sets sets{"duration=12us", "phy.channel.ber=1e-4", "link.retrain_time=2us",
              "faults=[{kind: lane_down, lane: 1, at: 1us, duration: 5us}, {kind: link_down, at: "
              "1.3us, duration: 90ns}]"};
    const runner::RunResult by_symbols = run_yaml(link, sets);
    EXPECT_GT(by_symbols.totals.bit_errors, 5000) << link;
    sets.emplace_back("fidelity=bit");
    EXPECT_EQ(outcome_json(by_symbols), outcome_json(run_yaml(link, sets))) << link;
  }
}

TEST(Skipping, LeavesEveryEventToAListenerAndEveryFrameToBitFidelity) {
  const std::string yaml = "{preset: nvlink5, duration: 300us, phy: {channel: {ber: 1e-7}}}";
  std::uint64_t heard = 0;
  const runner::RunResult result = runner::run(
      resolve_yaml(yaml).scenario, {}, {.on_event = [&](const Cause&, const Event&) { ++heard; }});
  EXPECT_GT(result.frames_skipped, 0);
  EXPECT_EQ(heard, result.totals.codewords_corrected);

  const runner::RunResult with_bits = run_yaml(yaml, {"fidelity=bit"});
  EXPECT_EQ(with_bits.frames_skipped, 0);
  EXPECT_EQ(outcome_json(with_bits), outcome_json(run_yaml(yaml)));
}

}  // namespace
}  // namespace faultline::testing
