#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

using analysis::Basis;
using analysis::Figure;
using analysis::LinkFigures;

struct Case {
  const char* name;
  const char* yaml;
};

std::string case_name(const ::testing::TestParamInfo<Case>& one) { return one.param.name; }

sweep::PointResult point_by(const std::string& method, const std::string& yaml, Sets sets = {}) {
  sets.push_back("sweep.method=" + method);
  return sweep_yaml(yaml, sets).front();
}

// Each interval is widened to about four standard errors.
void expect_overlap(const Figure& one, const Figure& other, std::string_view what) {
  const auto widened = [](const Figure& figure) {
    const auto [value, low, high] = figure.estimate;
    return figure.basis == Basis::kSampled ? std::pair(2 * low - value, 2 * high - value)
                                           : std::pair(low, high);
  };
  EXPECT_LE(widened(one).first, widened(other).second) << what;
  EXPECT_LE(widened(other).first, widened(one).second) << what;
}

class AllFourMethods : public ::testing::TestWithParam<Case> {};

TEST_P(AllFourMethods, Agree) {
  const std::string yaml = GetParam().yaml;
  const Sets no_retraining{"link.bad_blocks=none", "link.arq.max_retries=1e6", "duration=2ms"};
  const sweep::PointResult exact = point_by("exact", yaml);
  const std::array sampled{point_by("monte_carlo", yaml, {"sweep.stop.relative_error=0.02"}),
                           point_by("rare_event", yaml, {"sweep.stop.relative_error=0.02"}),
                           point_by("simulate", yaml, no_retraining)};
  for (const sweep::PointResult& result : sampled) {
    SCOPED_TRACE(&result - sampled.data());
    EXPECT_GT(result.failures, 100);
    for (const auto& [name, figure] : analysis::figure_fields()) {
      if (figure == &LinkFigures::replay_probability) break;  // The protocol's figures follow.
      expect_overlap(result.figures.*figure, sampled.front().figures.*figure, name);
      if (figure != &LinkFigures::miscorrection_ratio && (exact.figures.*figure).is_known()) {
        expect_overlap(result.figures.*figure, exact.figures.*figure, name);
      }
    }
    ASSERT_EQ(result.histogram.size(), exact.histogram.size());
    for (std::size_t bin = 0; bin < exact.histogram.size(); ++bin)
      EXPECT_NEAR(result.histogram[bin], exact.histogram[bin], 0.01);
  }
  expect_overlap(sampled[0].figures.replay_probability, sampled[1].figures.replay_probability,
                 "replay_probability");
}

std::vector<Case> channel_cases() {
  return {
      {"random", "phy: {channel: {ber: 1.5e-3}}"},
      {"dfe_interleaved",
       "phy: {fec: {interleave: 2}, channel: {model: dfe, ber: 2.5e-3, propagation: 0.9}}"},
      {"burst_table",
       "phy: {fec: {interleave: 2}, channel: {model: burst_table, ber: 3e-3, lengths: [{symbols: "
       "1, "
       "weight: 9}, {symbols: 6, weight: 3}, {symbols: 21}]}}"},
      {"dfe_precoded", "phy: {precoding: true, channel: {model: dfe, ber: 2.5e-3}}"},
      {"awgn", "phy: {fec: {interleave: 4}, channel: {model: awgn, snr_db: 16.3, dfe_tap: 0.7}}"},
      {"long_intervals",
       "phy: {fec: {interleave: 2}, channel: {model: gilbert_elliott, good_to_bad: 3e-7, "
       "bad_to_good: 1e-4, ber_bad: 0.05}}"},
      {"mixture",
       "phy: {channel: {model: mixture, sources: [{ber: 6e-4}, {model: dfe, ber: 5e-4, "
       "propagation: 0.95}, {model: awgn, snr_db: 18}]}}"},
      {"unequal_lanes",
       "phy: {lanes: 3, fec: {interleave: 2}, channel: {ber: 1e-4}, lane_overrides: [{lane: 1, "
       "channel: {model: dfe, ber: 8e-3}}]}"},
      {"unequal_directions",
       "phy: {lane_overrides: [{target: gpu0.link0, channel: {ber: 1.5e-3}}]}"},
      {"pam4_across_odd_symbols",
       "{phy: {lanes: 1, lane_rate: 10Gb/s, fec: {n: 31, k: 25, symbol_bits: 5, interleave: 3}, "
       "precoding: true, channel: {model: awgn, snr_db: 15, dfe_tap: 0.5}}}"},
      {"flit_over_three_codewords",
       "{preset: pcie6, phy: {lane_rate: 8Gb/s, channel: {model: dfe, ber: 3e-4}}}"},
      {"flit_over_two_blocks",
       "{phy: {fec: {n: 272, k: 258}, channel: {model: dfe, ber: 1e-3}}, link: {flit_bytes: 640}}"},
      {"four_flits_in_a_codeword",
       "{phy: {channel: {ber: 1.5e-3}}, link: {flit_bytes: 160, discard_uncorrectable: false}}"},
      {"no_fec", "{phy: {fec: none, channel: {model: dfe, ber: 1e-5}}}"},
  };
}
INSTANTIATE_TEST_SUITE_P(Channels, AllFourMethods, ::testing::ValuesIn(channel_cases()), case_name);

TEST(BurstTable, WithGeometricLengthsIsTheDfeChannel) {
  std::string lengths;
  for (int symbols = 1; symbols <= 128; ++symbols)
    lengths += fmt::format("{{symbols: {}, weight: {}}},", symbols, std::pow(0.5, symbols));
  for (const char* precoding : {"phy.precoding=false", "phy.precoding=true"}) {
    const auto ratio_of = [&](const std::string& keys) {
      return point_by("exact", "phy: {channel: {ber: 1e-4, " + keys + "}}", {precoding})
          .figures.codeword_error_ratio.estimate.value;
    };
    EXPECT_NEAR(ratio_of("model: burst_table, lengths: [" + lengths + "]") /
                    ratio_of("model: dfe, propagation: 0.5"),
                1, 1e-9);
  }
}

// The share of 200 seeds whose intervals hold the exact value.
void expect_coverage(const std::string& yaml, const Sets& sets) {
  const LinkFigures exact = point_by("exact", yaml).figures;
  Sets all = sets;
  all.emplace_back("sweep.over.seed={from: 1, to: 200, step: 1}");
  const auto points = sweep_yaml(yaml, all);
  for (const auto figure : {&LinkFigures::codeword_error_ratio, &LinkFigures::post_fec_ber}) {
    const double truth = (exact.*figure).estimate.value;
    const auto held = std::ranges::count_if(points, [&](const sweep::PointResult& point) {
      return (point.figures.*figure).estimate.low <= truth &&
             truth <= (point.figures.*figure).estimate.high;
    });
    fmt::print("{}, {}: {} of {}\n", sets.front(),
               figure == &LinkFigures::post_fec_ber ? "post-FEC BER" : "codewords", held,
               points.size());
    EXPECT_GE(held, 180) << sets.front();
  }
}

class Intervals : public ::testing::TestWithParam<Case> {};

TEST_P(Intervals, HoldTheExactValueNineTimesInTen) {
  const std::string yaml = GetParam().yaml;
  expect_coverage(yaml, {"sweep={method: monte_carlo, stop: {failures: 100}}"});
  expect_coverage(yaml, {"sweep={method: monte_carlo, stop: {codewords: 2000}}"});
  expect_coverage(yaml, {"sweep={method: rare_event, stop: {failures: 100}}"});
  expect_coverage(yaml, {"sweep.method=simulate", "duration=100us",
                         "link={bad_blocks: none, arq: {max_retries: 1e6}}"});
}

INSTANTIATE_TEST_SUITE_P(
    Channels, Intervals,
    ::testing::Values(
        Case{"random", "phy: {channel: {ber: 1.5e-3}}"},
        Case{"dfe",
             "phy: {fec: {interleave: 4}, channel: {model: dfe, ber: 2e-3, propagation: 0.98}}"},
        Case{"intervals_within_a_block",
             "phy: {fec: {interleave: 8}, channel: {model: gilbert_elliott, good_to_bad: 2e-7, "
             "bad_to_good: 1e-3}}"},
        Case{"intervals_of_20_blocks",
             "phy: {channel: {model: gilbert_elliott, good_to_bad: 2e-8, bad_to_good: 2e-5, "
             "ber_bad: 0.02}}"}),
    case_name);

TEST(RareEvent, ReachesThirtyDecadesDown) {
  for (const char* channel : {"{ber: 1.6e-5}", "{model: dfe, ber: 2e-5, propagation: 0.75}"}) {
    const std::string yaml = fmt::format("phy: {{fec: {{interleave: 4}}, channel: {}}}", channel);
    const sweep::PointResult rare = point_by("rare_event", yaml);
    const Estimate ratio = rare.figures.codeword_error_ratio.estimate;
    EXPECT_LT(ratio.value, 1e-30);
    EXPECT_LE(ratio.high, 1.1 * ratio.value);
    EXPECT_GT(rare.effective_sample_size, 100);
    expect_overlap(rare.figures.post_fec_ber, point_by("exact", yaml).figures.post_fec_ber,
                   channel);
  }
}

// Two errors 127 bits apart, or a multiple of that, pass this CRC. Plain sampling would need 1e14
// flits to see one.
TEST(RareEvent, FindsWhatPassesTheRealCrc) {
  const Figure undetected =
      point_by("rare_event", "{phy: {fec: none, channel: {ber: 1e-9}}, link: {crc: crc8}}",
               {"sweep.stop.failures=2e5"})
          .figures.undetected_probability;
  double pairs = 0;
  for (int distance = 127; distance < 2048; distance += 127) pairs += 2048 - distance;
  EXPECT_EQ(undetected.basis, Basis::kSampled);
  EXPECT_NEAR(undetected.estimate.value / (pairs * 1e-18), 1, 0.25);
}

TEST(MonteCarlo, NoFailureIsABoundAndTheStopRulesAreKept) {
  const sweep::PointResult none = point_by("monte_carlo", "phy: {channel: {ber: 1e-6}}",
                                           {"sweep.stop={codewords: 1e6, failures: 5}"});
  EXPECT_EQ(none.codewords, 1'000'000);
  EXPECT_EQ(none.figures.codeword_error_ratio.basis, Basis::kUpperBound);
  EXPECT_NEAR(none.figures.codeword_error_ratio.estimate.value, -std::log(0.025) / 1e6, 1e-12);
  const sweep::PointResult some = point_by("monte_carlo", "phy: {channel: {ber: 1.5e-3}}",
                                           {"sweep.stop={codewords: 1e9, failures: 200}"});
  EXPECT_GE(some.failures, 200);
  EXPECT_LT(some.failures, 350);
}

// A common burst once a day is too rare to matter, and makes it draw every error.
TEST(MonteCarlo, CountsOfSymbolsAgreeWithErrorsDrawnOneByOne) {
  for (const char* phy :
       {"channel: {ber: 1.6e-3}",
        "bit_mux: 4, fec: {n: 528, k: 514, interleave: 2}, channel: {ber: 6e-4}"}) {
    const Sets stop{"sweep.stop={failures: 20000}"};
    const auto figures = [&](const char* more) {
      return point_by("monte_carlo", fmt::format("phy: {{{}{}}}", phy, more), stop).figures;
    };
    const analysis::LinkFigures by_counts = figures("");
    const analysis::LinkFigures by_errors = figures(", common: {every: 86400s, bits: 1}");
    for (const auto figure :
         {&analysis::LinkFigures::codeword_error_ratio, &analysis::LinkFigures::post_fec_ber})
      EXPECT_NEAR((by_counts.*figure).estimate.value / (by_errors.*figure).estimate.value, 1, 0.04)
          << phy;
  }
}

class ClosedForms : public ::testing::TestWithParam<Case> {};

TEST_P(ClosedForms, FollowTheSimulation) {
  const LinkFigures predicted = point_by("exact", GetParam().yaml).figures;
  const LinkFigures simulated = point_by("simulate", GetParam().yaml, {"duration=20ms"}).figures;
  for (const auto& [name, figure, tolerance] :
       {std::tuple{"goodput", &LinkFigures::goodput_gbytes_per_s, 0.03},
        {"latency", &LinkFigures::latency_ns, 0.1},
        {"replay probability", &LinkFigures::replay_probability, 0.1},
        {"time between replays", &LinkFigures::mean_time_between_replays_s, 0.1}}) {
    const double ratio = (predicted.*figure).estimate.value / (simulated.*figure).estimate.value;
    fmt::print("{}: {:+.1f}%\n", name, 100 * (ratio - 1));
    EXPECT_NEAR(ratio, 1, tolerance) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Links, ClosedForms,
    ::testing::Values(Case{"go_back_n", "{preset: nvlink5, phy: {channel: {ber: 1.3e-3}}}"},
                      Case{"long_go_back_n",
                           "{preset: nvlink6, phy: {length: 100m, channel: {ber: 1.2e-3}}}"},
                      Case{"selective_repeat",
                           "{preset: nvlink5, phy: {length: 30m, channel: {ber: 1.2e-3}}, link: "
                           "{arq: {mode: selective_repeat}}}"},
                      Case{"selective_repeat_in_one_round_trip",
                           "{preset: nvlink5, phy: {channel: {ber: 1.3e-3}}, link: {arq: {mode: "
                           "selective_repeat, buffer_flits: 16}}}"},
                      Case{"small_buffer",
                           "{preset: nvlink5, phy: {length: 30m, channel: {ber: 1.3e-3}}, link: "
                           "{arq: {buffer_flits: 20}}}"},
                      Case{"half_load",
                           "{preset: nvlink5, phy: {channel: {ber: 1.3e-3}}, workload: {load: 0.5, "
                           "pattern: uniform}}"}),
    case_name);

TEST(ClosedForm, OfRetrainingFollowsTheSimulation) {
  for (const char* rule : {"link={bad_blocks: {limit: 3, window: 16}}",
                           "link={bad_blocks: none, arq: {max_retries: 1}}"}) {
    const std::string yaml =
        "{duration: 30ms, phy: {channel: {ber: 1.4e-3}}, link: {retrain_time: 1us, lane_ber_limit: "
        "0.01}}";
    const Figure simulated =
        point_by("simulate", yaml, {rule}).figures.mean_time_between_retrainings_s;
    const double predicted =
        point_by("exact", yaml, {rule}).figures.mean_time_between_retrainings_s.estimate.value;
    EXPECT_EQ(simulated.basis, Basis::kSampled);
    EXPECT_NEAR(predicted / simulated.estimate.value, 1, 0.3) << rule;
  }
}

}  // namespace
}  // namespace faultline::testing
