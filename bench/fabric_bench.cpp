// Whole runs of a switch, of the tour, and of each preset.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cmath>

#include "bench/peak_memory.h"
#include "harness/scenario/document.h"
#include "harness/scenario/presets.h"
#include "harness/scenario/resolve.h"
#include "runner/simulation.h"

namespace faultline::bench {
namespace {

runner::Scenario scenario_of(const harness::Document& document) {
  return harness::resolve(document.merged({})).scenario;
}

// Each size moves about as many flits.
void count_flits(benchmark::State& state, const std::string& topology, int links) {
  const runner::Scenario scenario = scenario_of(harness::Document::from_text(
      fmt::format("{{preset: nvlink5, duration: {}us, topology: {}, "
                  "phy: {{channel: {{ber: 1e-6}}}}, workload: {{pattern: uniform, load: 0.9}}}}",
                  36'000 / links, topology),
      "bench"));
  std::uint64_t flits = 0;
  for (auto _ : state) flits += runner::run(scenario).totals.flits_delivered;
  state.SetItemsProcessed(static_cast<std::int64_t>(flits));
}

void switch_run(benchmark::State& state, int ports) {
  count_flits(state, fmt::format("{{kind: switched, gpus: {}}}", ports), ports);
}

// A switch has at most 128 ports. So there are four groups of GPUs, and a switch for each two.
void fabric_run(benchmark::State& state, int gpus) {
  constexpr int kGroups = 4;
  std::string links;
  int switches = 0;
  for (int one = 0; one < kGroups; ++one) {
    for (int other = 0; other < one; ++other, ++switches) {
      for (int gpu = 0; gpu < gpus; ++gpu) {
        if (gpu % kGroups == one || gpu % kGroups == other)
          links += fmt::format("{{from: gpu{}, to: switch{}}}, ", gpu, switches);
      }
    }
  }
  count_flits(
      state,
      fmt::format("{{kind: links, gpus: {}, switches: {}, links: [{}]}}", gpus, switches, links),
      gpus * (kGroups - 1));
}

// An item is a simulated second. The run without faults, which gives the goodput, is not counted
// but takes its time.
void simulate_seconds(benchmark::State& state, const char* file) {
  const runner::Scenario scenario = scenario_of(harness::Document::from_file(file));
  for (auto _ : state) {
    if (!runner::run(scenario).passed()) state.SkipWithError("the scenario failed");
  }
  state.SetItemsProcessed(state.iterations() * std::llround(to_seconds(scenario.duration)));
}

void tour(benchmark::State& state) {
  simulate_seconds(state, FAULTLINE_SOURCE_DIR "/scenarios/tour.yaml");
}

void eight_racks(benchmark::State& state) {
  simulate_seconds(state, FAULTLINE_SOURCE_DIR "/scenarios/jobs/eight_racks.yaml");
}

// Saturated, and for long enough to fill every buffer that will fill.
void preset_memory(benchmark::State& state) {
  for (auto _ : state) {
    for (const std::string& name : harness::preset_names()) {
      state.counters[name + "_MB"] = peak_megabytes(
          "run", fmt::format("{{preset: {}, fidelity: flit, duration: 60us}}", name));
    }
  }
}

BENCHMARK_CAPTURE(switch_run, 8_ports, 8);
BENCHMARK_CAPTURE(switch_run, 72_ports, 72);
BENCHMARK_CAPTURE(fabric_run, 16_gpus, 16);
BENCHMARK_CAPTURE(fabric_run, 256_gpus, 256);
BENCHMARK(tour);
BENCHMARK(eight_racks);
BENCHMARK(preset_memory)->Iterations(1);

}  // namespace
}  // namespace faultline::bench
