// RS(544,514), in codewords a second. Correcting includes copying the damaged words afresh.

#include <benchmark/benchmark.h>

#include "bench/instruction_set.h"
#include "phy/codes/reed_solomon.h"
#include "tests/support/libfec_codec.h"
#include "tests/support/words.h"

namespace faultline::bench {
namespace {

constexpr phy::RsCode kCode;
// Too many for the branch predictor to learn their errors.
constexpr std::size_t kWords = 1024;

struct Job {
  bool encodes;
  bool decodes;
  int errors = 0;
};

std::vector<phy::Symbol> codewords(int errors) {
  RandomStream random(1, "words");
  std::vector<phy::Symbol> words = testing::random_words(kCode, kWords, random);
  phy::ReedSolomon(kCode).encode(words);
  for (std::size_t word = 0; word < kWords; ++word) {
    testing::damage(kCode, std::span(words).subspan(word * kCode.n, kCode.n), errors, random);
  }
  return words;
}

void rs(benchmark::State& state, Job job) {
  phy::ReedSolomon codec(kCode);
  const std::vector<phy::Symbol> input = codewords(job.errors);
  std::vector<phy::Symbol> words = input;
  std::vector<phy::DecodeResult> results(kWords);
  for (auto _ : state) {
    if (job.encodes) codec.encode(words);
    if (job.errors > 0) words = input;
    if (job.decodes) codec.decode(words, results);
    benchmark::ClobberMemory();
  }
  if (words != codewords(0)) state.SkipWithError("the words are wrong");
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kWords));
}

void rs_widest(benchmark::State& state, Job job) {
  use_vectors_wider_than_avx2(true);
  state.SetLabel(hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
  rs(state, job);
  use_vectors_wider_than_avx2(false);
}

void libfec(benchmark::State& state, Job job) {
  testing::LibfecCodec codec(kCode);
  const std::vector<phy::Symbol> input = codewords(job.errors);
  std::vector<unsigned> words(input.begin(), input.end());
  for (auto _ : state) {
    if (job.errors > 0) words.assign(input.begin(), input.end());
    for (std::size_t index = 0; index < kWords; ++index) {
      const auto word = std::span(words).subspan(index * kCode.n, kCode.n);
      if (job.encodes) codec.encode(word);
      if (job.decodes) codec.decode(word);
    }
  }
  if (!std::ranges::equal(words, codewords(0))) state.SkipWithError("the words are wrong");
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kWords));
}

BENCHMARK_CAPTURE(rs, encode, Job{true, false});
BENCHMARK_CAPTURE(libfec, encode, Job{true, false});
BENCHMARK_CAPTURE(rs, decode_clean, Job{false, true});
BENCHMARK_CAPTURE(libfec, decode_clean, Job{false, true});
BENCHMARK_CAPTURE(rs, decode_15_errors, Job{false, true, 15});
BENCHMARK_CAPTURE(libfec, decode_15_errors, Job{false, true, 15});
BENCHMARK_CAPTURE(rs_widest, encode, Job{true, false});
BENCHMARK_CAPTURE(rs_widest, decode_clean, Job{false, true});
BENCHMARK_CAPTURE(rs_widest, decode_15_errors, Job{false, true, 15});
BENCHMARK_CAPTURE(libfec, encode_and_decode, Job{true, true});

}  // namespace
}  // namespace faultline::bench
