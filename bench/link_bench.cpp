// Whole runs of a one-way stream, from elaboration to the result.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "bench/peak_memory.h"
#include "harness/scenario/document.h"
#include "harness/scenario/resolve.h"
#include "runner/simulation.h"
#include "systemc_models/kernel.h"

namespace faultline::bench {
namespace {

std::string stream(std::string_view fidelity, int milliseconds) {
  return fmt::format(
      "{{preset: nvlink5, fidelity: {}, duration: {}ms, phy: {{channel: {{ber: 1e-6}}}}}}",
      fidelity, milliseconds);
}

void run_and_count(benchmark::State& state, const std::string& yaml,
                   std::uint64_t runner::Totals::* item, bool skips = false) {
  const runner::Scenario scenario =
      harness::resolve(harness::Document::from_text(yaml, "bench").merged({})).scenario;
  std::uint64_t items = 0;
  for (auto _ : state) items += runner::run(scenario, {}, {.skips = skips}).totals.*item;
  state.SetItemsProcessed(static_cast<std::int64_t>(items));
}

void link_run(benchmark::State& state, const char* fidelity, int milliseconds,
              std::uint64_t runner::Totals::* item) {
  run_and_count(state, stream(fidelity, milliseconds), item);
}

void protocol_run(benchmark::State& state, const char* preset) {
  run_and_count(
      state, fmt::format("{{preset: {}, duration: 5ms, phy: {{channel: {{ber: 1e-6}}}}}}", preset),
      &runner::Totals::flits_delivered);
}

void steady_run(benchmark::State& state, const char* preset, const char* duration, double ber,
                const char* workload) {
  run_and_count(
      state,
      fmt::format("{{preset: {}, duration: {}, phy: {{channel: {{ber: {}}}}}, workload: {}}}",
                  preset, duration, ber, workload),
      &runner::Totals::flits_delivered, true);
}

// As the TLM bridge runs a link between two transactions. An item is a simulated second.
void idle_under_tlm(benchmark::State& state) {
  const runner::Scenario scenario =
      harness::resolve_to_carry(
          harness::Document::from_text(stream("flit", 1000), "bench").merged({}))
          .scenario;
  for (auto _ : state) {
    const models::Kernel host;
    runner::Simulation(scenario, {.is_hosted = true}).run_until(kStart + scenario.duration);
  }
  state.SetItemsProcessed(state.iterations());
}

void link_memory(benchmark::State& state, const char* fidelity, int milliseconds) {
  for (auto _ : state) {
    state.counters["peak_MB"] = peak_megabytes("run", stream(fidelity, milliseconds));
    state.counters["peak_MB_10x_longer"] =
        peak_megabytes("run", stream(fidelity, 10 * milliseconds));
  }
}

BENCHMARK_CAPTURE(link_run, bit, "bit", 1, &runner::Totals::codewords);
BENCHMARK_CAPTURE(link_run, every_frame, "flit", 10, &runner::Totals::flits_delivered);
BENCHMARK_CAPTURE(steady_run, full_load, "nvlink5", "1s", 1e-6, "{load: 1}");
BENCHMARK_CAPTURE(steady_run, load_37, "nvlink5", "1s", 1e-6, "{load: 0.37}");
BENCHMARK_CAPTURE(steady_run, odd_load, "nvlink5", "1s", 1e-6, "{load: 0.61803398875}");
BENCHMARK_CAPTURE(steady_run, both_ways, "nvlink5", "1s", 1e-6, "{pattern: uniform}");
BENCHMARK_CAPTURE(steady_run, ualink, "ualink-800", "1s", 1e-6, "{load: 1}");
BENCHMARK_CAPTURE(steady_run, pcie6, "pcie6-flit", "200ms", 1e-8, "{load: 1}");
BENCHMARK_CAPTURE(steady_run, uec_llr, "uec-800g", "1s", 1e-6, "{load: 1}");
BENCHMARK_CAPTURE(steady_run, at_the_limit, "nvlink5", "50ms", 2.4e-4, "{load: 1}");
BENCHMARK(idle_under_tlm);
BENCHMARK_CAPTURE(protocol_run, faultline, "nvlink5");
BENCHMARK_CAPTURE(protocol_run, ualink, "ualink-800");
BENCHMARK_CAPTURE(protocol_run, pcie6, "pcie6-flit");
// Our own protocol on the same 16 lanes, with one flit in a block.
BENCHMARK_CAPTURE(protocol_run, faultline_x16, "pcie6");
BENCHMARK_CAPTURE(protocol_run, uec_llr, "uec-800g");
BENCHMARK_CAPTURE(link_memory, bit, "bit", 1)->Iterations(1);
BENCHMARK_CAPTURE(link_memory, flit, "flit", 20)->Iterations(1);

}  // namespace
}  // namespace faultline::bench
