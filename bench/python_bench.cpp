// The Python package's batch codec, on the work of codec_bench.cpp. The script times itself.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cstdio>

namespace faultline::bench {
namespace {

void python(benchmark::State& state, const char* arguments) {
  const std::string command =
      fmt::format("PYTHONPATH='{}' /usr/bin/python3 -B '{}/bench/python_codec.py' {}",
                  FAULTLINE_PYTHON_PATH, FAULTLINE_SOURCE_DIR, arguments);
  double words_per_s = 0;
  for (auto _ : state) {
    FILE* script = popen(command.c_str(), "r");
    const bool has_answered = script != nullptr && std::fscanf(script, "%lf", &words_per_s) == 1;
    if (script == nullptr || pclose(script) != 0 || !has_answered)
      state.SkipWithError("the script has failed");
  }
  state.counters["items_per_second"] = words_per_s;
}

BENCHMARK_CAPTURE(python, encode, "encode 0")->Iterations(1);
BENCHMARK_CAPTURE(python, encode_copy, "encode_copy 0")->Iterations(1);
BENCHMARK_CAPTURE(python, decode_clean, "decode 0")->Iterations(1);
BENCHMARK_CAPTURE(python, decode_15_errors, "decode 15")->Iterations(1);

}  // namespace
}  // namespace faultline::bench
