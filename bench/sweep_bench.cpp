// One point of each method, from its keys to its figures; and the program on more cores and many
// points.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cstdlib>

#include "bench/peak_memory.h"
#include "harness/scenario/sweep_plan.h"

namespace faultline::bench {
namespace {

// `allowance` is what a point counts for: the codewords that libfec may do in its time. With 0 it
// counts for its own codewords.
void sweep(benchmark::State& state, const char* phy, const char* block, std::int64_t allowance) {
  const harness::SweepPlan plan(
      harness::Document::from_text(fmt::format("{{phy: {}, sweep: {}}}", phy, block), "bench"), {});
  const sweep::SweepSpec spec = plan.spec();
  std::int64_t items = 0;
  sweep::PointResult result;
  for (auto _ : state) {
    const sweep::SweepPoint point = spec.point(0);
    if (spec.method == sweep::Method::kExact) {
      result = sweep::exact_point(point);
    } else {
      const auto sampler = sweep::make_sampler(spec.method, point);
      analysis::Tally tally;
      for (std::uint64_t chunk = 0; spec.stop.progress(tally) < 1; ++chunk)
        tally.merge(sampler->sample(chunk, spec.stop.codewords));
      result = sweep::sampled_point(spec.method, tally, point);
    }
    items += allowance > 0 ? allowance : static_cast<std::int64_t>(result.codewords.value());
  }
  state.SetItemsProcessed(items);
  state.SetLabel(fmt::format("ratio {:.1e}", result.figures.codeword_error_ratio.estimate.value));
}

constexpr const char* kTenPercent = "{method: rare_event, stop: {relative_error: 0.1}}";

BENCHMARK_CAPTURE(sweep, monte_carlo, "{channel: {ber: 1e-3}}",
                  "{method: monte_carlo, stop: {codewords: 2e7}}", 0);
BENCHMARK_CAPTURE(sweep, exact_random, "{lanes: 1, channel: {ber: 1e-4}}", "{}", 100);
BENCHMARK_CAPTURE(sweep, exact_mux,
                  "{bit_mux: 4, fec: {interleave: 2}, channel: {model: dfe, ber: 1e-4}}", "{}",
                  100);
BENCHMARK_CAPTURE(sweep, exact_common,
                  "{lanes: 4, fec: {interleave: 4}, channel: {model: dfe, ber: 1e-4}, common: "
                  "{every: 10us, bits: 40, density: 0.5}}",
                  "{}", 100);
BENCHMARK_CAPTURE(sweep, exact_inner,
                  "{inner: {spread: 12}, channel: {model: awgn, snr_db: 17, dfe_tap: 0.5}}", "{}",
                  10'000);
BENCHMARK_CAPTURE(sweep, exact_dfe,
                  "{lanes: 1, fec: {interleave: 4}, channel: {model: dfe, ber: 1e-4}}", "{}", 100);
BENCHMARK_CAPTURE(
    sweep, exact_awgn,
    "{lanes: 1, fec: {interleave: 4}, channel: {model: awgn, snr_db: 18, dfe_tap: 0.8}}", "{}",
    100);
BENCHMARK_CAPTURE(sweep, rare_event_random, "{channel: {ber: 7.3e-5}}", kTenPercent, 50'000);
BENCHMARK_CAPTURE(sweep, rare_event_dfe,
                  "{fec: {interleave: 2}, channel: {model: dfe, ber: 4.5e-6}}", kTenPercent,
                  50'000);

// The whole program, by the wall clock, start-up included.
void scaling(benchmark::State& state, const char* launcher, int threads) {
  constexpr std::int64_t kCodewords = 2'000'000'000;
  const std::string command = fmt::format(
      "echo '{{phy: {{channel: {{ber: 1e-3}}}}, sweep: {{method: monte_carlo, stop: {{codewords: "
      "{}}}}}}}' | {} '{}' sweep - --threads {} >/dev/null 2>&1",
      kCodewords, launcher, FAULTLINE_PROGRAM, threads);
  for (auto _ : state) {
    if (std::system(command.c_str()) != 0) state.SkipWithError("the sweep failed");
  }
  state.SetItemsProcessed(state.iterations() * kCodewords);
}

constexpr const char* kTwoRanks =
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader "
    "--mca oob_tcp_if_include lo --mca plm isolated -n 2";

BENCHMARK_CAPTURE(scaling, one_thread, "", 1)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(scaling, two_threads, "", 2)->Iterations(1)->UseRealTime();
BENCHMARK_CAPTURE(scaling, two_ranks, kTwoRanks, 1)->Iterations(1)->UseRealTime();

void ten_thousand_points(benchmark::State& state) {
  for (auto _ : state) {
    state.counters["peak_MB"] = peak_megabytes(
        "sweep --json /dev/null --csv /dev/null",
        "{phy: {channel: {model: dfe}}, sweep: {over: {phy.fec.interleave: [1, 2, 4, 8], "
        "phy.channel.ber: {from: 1e-9, to: 1e-3, points: 2500, scale: log}}}}");
  }
}

BENCHMARK(ten_thousand_points)->Iterations(1);

}  // namespace
}  // namespace faultline::bench
