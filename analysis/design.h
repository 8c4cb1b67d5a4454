#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/figures.h"
#include "analysis/link_design.h"

namespace faultline::analysis {

struct Targets {
  std::optional<double> replay_probability;
  std::optional<double> replays_per_s;
  std::optional<double> undetected_fit;  // Of the whole topology.
  std::optional<double> goodput_gbytes_per_s;
  std::optional<double> latency_ns;
  std::optional<double> buffer_bytes;
  std::optional<double> response_p50_ns;
  std::optional<double> response_p99_ns;
  std::optional<double> response_p999_ns;
  std::optional<double> frame_loss_ratio;
};

// The link as each end that sends sees it, with that end as end 0. Ends that are alike count once.
std::vector<LinkDesign> directions(const LinkDesign& design);
// The same lanes with their ends swapped.
phy::PhyConfig mirrored(phy::PhyConfig phy);

// What a design achieves, each at the unfavourable end of what is known.
struct Score {
  Score(const LinkFigures& figures, const LinkDesign& design);

  // Keeps the worse of each.
  void include(const Score& other_direction);

  double replay_probability;
  double replays_per_s;
  double undetected_fit;
  double goodput_gbytes_per_s;
  double latency_ns;
  double buffer_bytes;
  double response_p50_ns;
  double response_p99_ns;
  double response_p999_ns;
  double frame_loss_ratio;
};

struct Criterion {
  std::string_view name;
  std::optional<double> Targets::* target;
  double Score::* achieved;
  bool more_is_better = false;

  bool is_met(double value, double limit) const {
    return more_is_better ? value >= limit : value <= limit;
  }
  bool is_response() const { return name.starts_with("response_"); }
};
std::span<const Criterion> criteria();

// Each reason why a design will not do. None means that it passes.
std::vector<std::string> shortcomings(const Score& score, const LinkDesign& design,
                                      const Targets& targets);

// Of these designs, the ones that no other beats in all of goodput, latency, buffer bytes, replay
// probability and undetected errors. Of those that tie, the first stays.
std::vector<std::size_t> pareto_front(const std::vector<Score>& scores);

// Whether `weak` gives up far more protection than its little extra goodput is worth.
bool is_false_economy(const Score& weak, const Score& strong);

// Raw BERs are at the slicer, before precoding is undone, so that designs can be compared.
struct Margin {
  double raw_ber;
  double worst_raw_ber;    // That still passes.
  std::string limited_by;  // The first shortcoming beyond it.

  double factor() const { return worst_raw_ber / raw_ber; }
};
// For a design that passes, on a channel that has errors.
Margin find_margin(const LinkDesign& design, const Targets& targets);

// The same channels with errors, or the starts of their bursts, `factor` times as frequent.
phy::PhyConfig with_more_errors(phy::PhyConfig phy, double factor);
// Of the worse direction.
double slicer_ber(const LinkDesign& design);

}  // namespace faultline::analysis
