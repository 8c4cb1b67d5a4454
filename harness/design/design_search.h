#pragma once

#include <functional>
#include <optional>
#include <tuple>

#include "harness/scenario/design_plan.h"
#include "sweep/sweep_point.h"

namespace faultline::harness {

struct ScoredCandidate {
  Candidate candidate;
  std::size_t group = 0;
  std::string code;  // RS(544,514).
  int buffer_flits = 0;
  Duration timeout{};
  std::optional<analysis::Score> score;  // None when its values do not fit together.
  std::vector<std::string> shortcomings;
  std::optional<analysis::Margin> margin;  // On the front.
  std::size_t tightest_corner = 0;         // Of that margin.
  std::string inner = "none";
  int bit_mux = 1;
};

// One candidate against the targets, by two methods that use the real decoder and CRC.
struct Confirmation {
  Duration duration{};
  sweep::PointResult measured;  // By simulate.
  sweep::PointResult drawn;     // By rare_event. Its figures are unknown where that cannot serve.
  std::vector<std::string> contradictions;
};

struct Recommendation {
  std::size_t candidate;
  Node scenario;  // Ready to run.
  int sender;     // Of the direction that the figures are for: the one with more replays.
  analysis::LinkFigures figures;
  Confirmation confirmation;
};

struct DesignResult {
  bool is_complete = false;
  std::vector<ScoredCandidate> candidates;
  std::vector<std::size_t> front;  // The preferred one first.
  std::optional<Recommendation> recommendation;
};

// What a design costs in each thing that `prefer` can name, in the order of Preference. Goodput and
// latency are rounded, so that a difference of no consequence does not outrank the rest.
std::array<double, 4> costs_of(const ScoredCandidate& scored);
// Lower is preferred.
inline auto rank(const ScoredCandidate& scored, Preference preference) {
  const std::array costs = costs_of(scored);
  return std::tuple(costs[static_cast<std::size_t>(preference)], costs,
                    scored.score->replay_probability, scored.score->undetected_fit);
}

// Called now and then with the share that is done. False interrupts the search.
using SearchProgress = std::function<bool(double done)>;

DesignResult search_designs(const DesignPlan& plan, int threads, const SearchProgress& progress);

}  // namespace faultline::harness
