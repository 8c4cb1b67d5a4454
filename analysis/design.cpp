#include "analysis/design.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/frame_loss.h"
#include "analysis/frame_model.h"
#include "analysis/link_figures.h"
#include "analysis/response.h"
#include "core/ensure.h"
#include "link/link_timing.h"

namespace faultline::analysis {
namespace {

// Finer than the closed forms can tell.
constexpr double kTie = 1e-3;

// Bounds on undetected errors say little within this factor.
constexpr double kUndetectedTie = 100;

bool is_no_worse(const Score& one, const Score& other, double goodput_tie = kTie) {
  return one.goodput_gbytes_per_s >= other.goodput_gbytes_per_s * (1 - goodput_tie) &&
         one.latency_ns <= other.latency_ns * (1 + kTie) &&
         one.buffer_bytes <= other.buffer_bytes &&
         one.replay_probability <= other.replay_probability * (1 + kTie) &&
         one.undetected_fit <= other.undetected_fit * kUndetectedTie;
}

struct Worsen {
  void operator()(phy::RandomErrors& model) const { model.ber = std::min(model.ber * factor, 0.5); }
  void operator()(phy::DfeBursts& model) const {
    model.ber = std::min(model.ber * factor, model.highest_ber());
  }
  void operator()(phy::BurstTable& model) const {
    model.ber = std::min(model.ber * factor, model.highest_ber());
  }
  void operator()(phy::GilbertElliott& model) const {
    model.good_to_bad = std::min(model.good_to_bad * factor, 1.0);
    model.ber_good = std::min(model.ber_good * factor, 0.5);
  }
  void operator()(phy::AwgnSlicer& model) const {
    const double wanted = phy::bit_error_ratio({model}, false) * factor;
    double low = -20;
    double high = model.snr_db + (factor < 1 ? 40 : 0);
    for (int step = 0; step < 30; ++step) {
      model.snr_db = (low + high) / 2;
      (phy::bit_error_ratio({model}, false) > wanted ? low : high) = model.snr_db;
    }
  }

  void operator()(phy::RecordedErrors& /*model*/) const {
    ensure(false, "a trace is not designed for");
  }

  double factor;
};

Score exact_score(const LinkDesign& design) {
  const std::vector<LinkDesign> ways = directions(design);
  Score score(exact_figures(ways.front()), design);
  if (ways.size() > 1) score.include({exact_figures(ways.back()), design});
  return score;
}

}  // namespace

phy::PhyConfig mirrored(phy::PhyConfig phy) {
  for (phy::LaneOverride& change : phy.overrides) {
    if (change.sender) change.sender = link::far_end(*change.sender);
  }
  return phy;
}

std::vector<LinkDesign> directions(const LinkDesign& design) {
  std::vector ways{design};
  const bool ends_differ = std::ranges::any_of(
      design.phy.overrides,
      [](const phy::LaneOverride& change) { return change.sender.has_value(); });
  if (ends_differ && design.traffic.sends(1)) {
    ways.emplace_back(design).phy = mirrored(design.phy);
  }
  return ways;
}

// Selective repeat needs as much again at the receiver, to put flits back in order.
Score::Score(const LinkFigures& figures, const LinkDesign& design)
    : replay_probability(figures.replay_probability.estimate.high),
      replays_per_s(figures.replay_probability.estimate.high > 0
                        ? 1 / figures.mean_time_between_replays_s.estimate.low
                        : 0),
      undetected_fit(figures.topology_fit.estimate.high),
      goodput_gbytes_per_s(figures.goodput_gbytes_per_s.estimate.low),
      latency_ns(figures.latency_ns.estimate.high),
      buffer_bytes(1.0 * design.link.arq.buffer_flits * design.link.flit_bytes *
                   (design.link.arq.kind->reorders ? 2 : 1)),
      response_p50_ns(response_ns(figures, design, 0.5)),
      response_p99_ns(response_ns(figures, design, 0.99)),
      response_p999_ns(response_ns(figures, design, 0.999)),
      frame_loss_ratio(
          analysis::frame_loss_ratio(figures.codeword_error_ratio,
                                     frame_loss_factor(design.phy, design.link.flit_bytes))
              .estimate.high) {}

void Score::include(const Score& other_direction) {
  for (const Criterion& criterion : criteria()) {
    const auto [less, more] =
        std::minmax({this->*criterion.achieved, other_direction.*criterion.achieved});
    this->*criterion.achieved = criterion.more_is_better ? less : more;
  }
}

std::span<const Criterion> criteria() {
  static constexpr auto kCriteria = std::to_array<Criterion>({
      {"replay_probability", &Targets::replay_probability, &Score::replay_probability},
      {"replays_per_s", &Targets::replays_per_s, &Score::replays_per_s},
      {"undetected_fit", &Targets::undetected_fit, &Score::undetected_fit},
      {"goodput_gbytes_per_s", &Targets::goodput_gbytes_per_s, &Score::goodput_gbytes_per_s, true},
      {"latency_ns", &Targets::latency_ns, &Score::latency_ns},
      {"buffer_bytes", &Targets::buffer_bytes, &Score::buffer_bytes},
      {"response_p50_ns", &Targets::response_p50_ns, &Score::response_p50_ns},
      {"response_p99_ns", &Targets::response_p99_ns, &Score::response_p99_ns},
      {"response_p999_ns", &Targets::response_p999_ns, &Score::response_p999_ns},
      {"frame_loss_ratio", &Targets::frame_loss_ratio, &Score::frame_loss_ratio},
  });
  return kCriteria;
}

std::vector<std::string> shortcomings(const Score& score, const LinkDesign& design,
                                      const Targets& targets) {
  const auto narrowest = link::LinkTiming::at_worst(
      design.phy, {design.phy, design.link.flit_bytes}, design.link.min_lanes);
  std::vector<std::string> reasons;
  if (!design.link.arq.has_closed_form()) return {design.link.arq.why_no_closed_form};
  if (design.link.arq.timeout_flits == 0 && design.link.arq.timeout < narrowest.round_trip) {
    reasons.push_back(fmt::format("timeout {} < the round trip of {} at the narrowest width",
                                  describe(design.link.arq.timeout),
                                  describe(narrowest.round_trip)));
  }
  for (const Criterion& criterion : criteria()) {
    const double achieved = score.*criterion.achieved;
    const double target = (targets.*criterion.target).value_or(achieved);
    if (criterion.is_met(achieved, target)) continue;
    reasons.push_back(fmt::format("{} {:.5g} {} {:g}", criterion.name, achieved,
                                  criterion.more_is_better ? '<' : '>', target));
  }
  // A link that could not pass its own training would never come back from a retraining.
  double worst_lane = 0;
  for (int lane = 0; lane < design.phy.lanes; ++lane) {
    for (const int sender : {0, 1}) {
      if (design.phy.overrides.empty() && !design.phy.common && lane + sender > 0) continue;
      worst_lane = std::max(worst_lane, design.phy.lane_ber(sender, lane));
    }
  }
  if (worst_lane > design.link.lane_ber_limit) {
    reasons.push_back(fmt::format("a lane's BER {:.3g} > lane_ber_limit {:.3g}", worst_lane,
                                  design.link.lane_ber_limit));
  }
  return reasons;
}

bool is_false_economy(const Score& weak, const Score& strong) {
  constexpr double kLittleGoodput = 5e-3;
  return is_no_worse(strong, weak, kLittleGoodput) &&
         strong.undetected_fit * kUndetectedTie < weak.undetected_fit;
}

std::vector<std::size_t> pareto_front(const std::vector<Score>& scores) {
  std::vector<std::size_t> front;
  for (std::size_t index = 0; index < scores.size(); ++index) {
    if (std::ranges::any_of(
            front, [&](std::size_t kept) { return is_no_worse(scores[kept], scores[index]); }))
      continue;
    std::erase_if(front,
                  [&](std::size_t kept) { return is_no_worse(scores[index], scores[kept]); });
    front.push_back(index);
  }
  return front;
}

phy::PhyConfig with_more_errors(phy::PhyConfig phy, double factor) {
  const auto worsen = [&](phy::Channel& channel) {
    for (phy::NoiseModel& model : channel) std::visit(Worsen{factor}, model);
  };
  worsen(phy.channel);
  for (phy::Segment& segment : phy.segments) worsen(segment.channel);
  if (phy.common) {
    // Periodic ones keep to their clock.
    const double every =
        static_cast<double>(phy.common->every) / (phy.common->is_periodic ? 1 : factor);
    phy.common->every = static_cast<LaneBit>(
        std::clamp(every, static_cast<double>(phy.common->span(phy.lanes)), 1e18));
  }
  for (phy::LaneOverride& change : phy.overrides) {
    if (change.channel) worsen(*change.channel);
  }
  return phy;
}

double slicer_ber(const LinkDesign& design) {
  phy::PhyConfig phy = design.phy;
  phy.precoding = false;
  const link::FrameFormat format(phy, design.link.flit_bytes);
  return std::max(raw_ber(phy, format, 0), raw_ber(phy, format, 1));
}

// Bisection on the logarithm of the factor, to 0.1%.
Margin find_margin(const LinkDesign& design, const Targets& targets) {
  Margin margin{slicer_ber(design), slicer_ber(design), "nothing"};
  double passes = 0;
  double fails = -std::log(margin.raw_ber);
  while (fails - passes > kTie) {
    const double middle = (passes + fails) / 2;
    LinkDesign worse = design;
    worse.phy = with_more_errors(design.phy, std::exp(middle));
    const std::vector<std::string> reasons = shortcomings(exact_score(worse), worse, targets);
    if (reasons.empty()) {
      passes = middle;
      margin.worst_raw_ber = slicer_ber(worse);
    } else {
      fails = middle;
      margin.limited_by = reasons.front();
    }
  }
  return margin;
}

}  // namespace faultline::analysis
