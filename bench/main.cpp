// Runs the benchmarks, and then sets each beside its peer from the same run.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "bench/instruction_set.h"
#include "harness/text/table.h"
#include "harness/text/wrapping.h"

namespace {

struct Comparison {
  const char* ours;
  const char* peer;
  double target;
};

constexpr std::array kComparisons{
    Comparison{"rs/encode", "libfec/encode", 100},
    Comparison{"rs/decode_clean", "libfec/decode_clean", 100},
    Comparison{"rs/decode_15_errors", "libfec/decode_15_errors", 30},
    Comparison{"rs_widest/encode", "libfec/encode", 100},
    Comparison{"rs_widest/decode_clean", "libfec/decode_clean", 100},
    Comparison{"rs_widest/decode_15_errors", "libfec/decode_15_errors", 30},
    Comparison{"python/encode", "rs/encode", 0.8},
    Comparison{"python/encode_copy", "rs/encode", 0.8},
    Comparison{"python/decode_clean", "rs/decode_clean", 0.8},
    Comparison{"python/decode_15_errors", "rs/decode_15_errors", 0.8},
    Comparison{"link_run/bit", "libfec/encode_and_decode", 30},
    Comparison{"link_run/every_frame", "ns3/point_to_point", 10},
    Comparison{"steady_run/full_load", "ns3/point_to_point", 300},
    Comparison{"steady_run/load_37", "ns3/point_to_point", 300},
    Comparison{"steady_run/odd_load", "ns3/point_to_point", 300},
    Comparison{"steady_run/both_ways", "ns3/point_to_point", 300},
    Comparison{"steady_run/ualink", "ns3/point_to_point", 300},
    Comparison{"steady_run/pcie6", "ns3/point_to_point", 300},
    Comparison{"steady_run/uec_llr", "ns3/point_to_point", 300},
    Comparison{"steady_run/at_the_limit", "ns3/point_to_point", 20},
    Comparison{"idle_under_tlm", "real_time", 1},
    Comparison{"protocol_run/ualink", "protocol_run/faultline", 0.667},
    Comparison{"protocol_run/pcie6", "protocol_run/faultline", 0.667},
    Comparison{"protocol_run/pcie6", "protocol_run/faultline_x16", 0.667},
    Comparison{"protocol_run/uec_llr", "protocol_run/faultline", 0.667},
    Comparison{"switch_run/72_ports", "ns3/point_to_point", 7},
    Comparison{"fabric_run/256_gpus", "fabric_run/16_gpus", 0.5},
    Comparison{"switch_run/72_ports", "switch_run/8_ports", 0.25},
    Comparison{"fit", "real_time", 1},
    Comparison{"server/control", "asio/echo", 0.334},
    Comparison{"server/data", "asio/udp_relay", 0.334},
    // Ten seconds for one, and no more than twelve times as long for ten times the GPUs.
    Comparison{"campaign_run/131072_gpus", "real_time", 0.1},
    Comparison{"campaign_run/131072_gpus", "campaign_run/13056_gpus", 0.083},
    Comparison{"tour", "real_time", 10000},
    Comparison{"sweep/monte_carlo", "libfec/encode_and_decode", 2500},
    // These count the libfec codewords that a point is allowed, so 1x is just in time.
    Comparison{"sweep/exact_random", "libfec/encode_and_decode", 1},
    Comparison{"sweep/exact_dfe", "libfec/encode_and_decode", 1},
    Comparison{"sweep/exact_awgn", "libfec/encode_and_decode", 1},
    Comparison{"sweep/exact_mux", "libfec/encode_and_decode", 1},
    Comparison{"sweep/exact_common", "libfec/encode_and_decode", 1},
    Comparison{"sweep/exact_inner", "libfec/encode_and_decode", 1},
    Comparison{"inner/vectors", "inner/plain", 1},
    Comparison{"trace_run/2M_errors", "trace_run/200k_errors", 0.8},
    Comparison{"sweep/rare_event_random", "libfec/encode_and_decode", 1},
    Comparison{"sweep/rare_event_dfe", "libfec/encode_and_decode", 1},
    Comparison{"scaling/two_threads", "scaling/one_thread", 1.8},
    Comparison{"scaling/two_ranks", "scaling/one_thread", 1.8},
};

class ComparingReporter final : public benchmark::ConsoleReporter {
 public:
  ComparingReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      failed_ = failed_ || run.error_occurred;
      const auto rate = run.counters.find("items_per_second");
      if (run.run_type == Run::RT_Iteration && rate != run.counters.end()) {
        rates_[run.run_name.function_name].push_back(rate->second);
      }
    }
  }

  void print_comparisons() const {
    faultline::harness::Table table(
        {"work", "a second", "against", "a second", "ratio", "target", ""});
    for (const auto& [ours, peer, target] : kComparisons) {
      if (!rates_.contains(ours) || !rates_.contains(peer)) continue;
      const double ratio = best_rate(ours) / best_rate(peer);
      table.add_row({ours, fmt::format("{:.4g}", best_rate(ours)), peer,
                     fmt::format("{:.4g}", best_rate(peer)), fmt::format("{:.2f}x", ratio),
                     fmt::format("{}x", target), ratio < target ? "SHORT" : ""});
    }
    fmt::print("\n{}", table.text(faultline::harness::line_width()));
  }

  bool failed() const { return failed_; }

 private:
  // A shared core runs at two speeds, and a median may take ours from one and the peer's from the
  // other.
  double best_rate(const std::string& name) const { return std::ranges::max(rates_.at(name)); }

  std::map<std::string, std::vector<double>> rates_{{"real_time", {1}}};
  bool failed_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  faultline::bench::use_vectors_wider_than_avx2(false);
  ComparingReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  reporter.print_comparisons();
  return reporter.failed() ? 1 : 0;
}
