#include "harness/design/design_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/exact.h"
#include "analysis/frame_loss.h"
#include "analysis/frame_model.h"
#include "analysis/link_figures.h"
#include "core/cancellation.h"
#include "harness/input/quantity.h"
#include "link/link_timing.h"
#include "sweep/parallel.h"

namespace faultline::harness {
namespace {

using analysis::Score;
using sweep::for_each_index;

// The candidates of a group share the exact calculation.
class GroupScorer {
 public:
  GroupScorer(const DesignPlan& plan, std::size_t corner) : plan_(plan), corner_(corner) {}

  // Keeps the worse of what earlier corners gave, and the reasons of all.
  void add_score(ScoredCandidate& scored) {
    ScoredCandidate here = scored;
    here.score.reset();
    score(here);
    if (corner_ > 0 && !scored.score) return;
    if (here.score && scored.score) here.score->include(*scored.score);
    for (std::string& reason : here.shortcomings) {
      if (plan_.corners() > 1 && here.score) reason += " on " + plan_.corner_name(corner_);
    }
    here.shortcomings.insert(here.shortcomings.begin(), scored.shortcomings.begin(),
                             scored.shortcomings.end());
    scored = std::move(here);
  }

 private:
  void score(ScoredCandidate& scored) {
    analysis::LinkDesign design;
    try {
      design = plan_.design_of(plan_.resolve_candidate(scored.candidate, corner_).scenario);
    } catch (const InputError& error) {
      const std::string_view message = error.what();
      scored.shortcomings = {std::string(message.substr(message.find(": ") + 2))};
      return;
    }
    if (const auto& inner = design.phy.inner)
      scored.inner = fmt::format("{} {} x {}", inner->code->title(),
                                 inner->is_soft ? "soft" : "hard", design.phy.fec->interleave);
    scored.bit_mux = design.phy.bit_mux;
    scored.buffer_flits = design.link.arq.buffer_flits;
    scored.timeout = design.link.arq.timeout;
    if (!forward_) {
      if (const auto obstacle = analysis::FrameModel::find_obstacle(
              design.phy, {design.phy, design.link.flit_bytes})) {
        scored.shortcomings = {"the exact method cannot score it: " + *obstacle};
        return;
      }
      forward_.emplace(design.phy, design.link.flit_bytes, 0);
      back_ = analysis::directions_differ(design.phy)
                  ? analysis::ExactCodewords(design.phy, design.link.flit_bytes, 1)
                  : *forward_;
    }
    const analysis::ErrorRates forward = exact_rates(*forward_, design);
    const analysis::ErrorRates back = exact_rates(*back_, design);
    scored.score.emplace(analysis::link_figures(forward, back, design), design);
    if (const auto ways = analysis::directions(design); ways.size() > 1)
      scored.score->include({analysis::link_figures(back, forward, ways.back()), design});
    scored.shortcomings = analysis::shortcomings(*scored.score, design, plan_.targets());
  }

  const DesignPlan& plan_;
  std::size_t corner_;
  std::optional<analysis::ExactCodewords> forward_;
  std::optional<analysis::ExactCodewords> back_;
};

std::vector<std::size_t> find_front(const std::vector<ScoredCandidate>& candidates) {
  std::vector<std::size_t> passing;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (candidates[index].shortcomings.empty()) passing.push_back(index);
  }
  std::multimap<std::size_t, const Score*> by_group;
  for (const std::size_t index : passing)
    by_group.emplace(candidates[index].group, &*candidates[index].score);
  std::erase_if(passing, [&](std::size_t index) {
    const auto [first, end] = by_group.equal_range(candidates[index].group);
    return std::any_of(first, end, [&](const auto& other) {
      return analysis::is_false_economy(*candidates[index].score, *other.second);
    });
  });
  // Of designs that tie, the one with the fewest undetected errors stays.
  std::ranges::stable_sort(
      passing, {}, [&](std::size_t index) { return candidates[index].score->undetected_fit; });
  std::vector<Score> scores;
  scores.reserve(passing.size());
  for (const std::size_t index : passing) scores.push_back(*candidates[index].score);
  std::vector<std::size_t> front = analysis::pareto_front(scores);
  for (std::size_t& index : front) index = passing[index];
  return front;
}

// A run can only contradict a target: most rates are far too low for it to see.
std::vector<std::string> contradictions(const Confirmation& confirmation,
                                        const analysis::Targets& targets, double start_up_share,
                                        double frame_loss_factor) {
  const analysis::LinkFigures& figures = confirmation.measured.figures;
  std::vector<std::string> found;
  const auto check = [&](bool holds, std::string_view what, double value) {
    if (!holds) found.push_back(fmt::format("the simulation gave {} {:.5g}", what, value));
  };
  const auto at_most = [&](std::string_view what, const analysis::Figure& figure,
                           std::optional<double> target) {
    check(figure.estimate.low <= target.value_or(figure.estimate.low), what, figure.estimate.value);
  };
  at_most("replay_probability", figures.replay_probability, targets.replay_probability);
  at_most("replays_per_s", figures.mean_time_between_replays_s.inverse(), targets.replays_per_s);
  at_most("latency_ns", figures.latency_ns, targets.latency_ns);
  at_most("frame_loss_ratio",
          analysis::frame_loss_ratio(figures.codeword_error_ratio, frame_loss_factor),
          targets.frame_loss_ratio);
  at_most("undetected_fit", figures.topology_fit, targets.undetected_fit);
  for (const analysis::Criterion& criterion : analysis::criteria()) {
    const std::optional<double> seen = confirmation.measured.workload_figure(criterion.name);
    if (criterion.is_response() && seen)
      check(*seen <= (targets.*criterion.target).value_or(*seen), criterion.name, *seen);
  }
  const Estimate& goodput = figures.goodput_gbytes_per_s.estimate;
  check(goodput.value > 0 &&
            goodput.high >= targets.goodput_gbytes_per_s.value_or(0) * (1 - start_up_share),
        "goodput_gbytes_per_s", goodput.value);
  const Estimate& fit = confirmation.drawn.figures.topology_fit.estimate;
  if (fit.low > targets.undetected_fit.value_or(fit.low))
    found.push_back(fmt::format("rare_event gave undetected_fit {:.5g}", fit.value));
  return found;
}

// The scores assume that failures look random to the decoder and the CRC, which this puts to the
// test at any depth.
sweep::PointResult draw_failures(const sweep::SweepPoint& point,
                                 const std::atomic<bool>& cancelled) {
  constexpr std::uint64_t kFrames = 10'000;
  constexpr sweep::Method kMethod = sweep::Method::kRareEvent;
  if (sweep::find_obstacle(kMethod, {}, point)) return {};
  const std::unique_ptr<analysis::Sampler> sampler = sweep::make_sampler(kMethod, point);
  analysis::Tally tally;
  for (std::uint64_t chunk = 0; chunk == 0 || (tally.frames < kFrames && !cancelled); ++chunk)
    tally.merge(sampler->sample(chunk, std::nullopt));
  return sweep::sampled_point(kMethod, tally, point);
}

Recommendation try_on_corner(const DesignPlan& plan, const ScoredCandidate& scored,
                             std::size_t index, std::size_t corner,
                             const std::atomic<bool>& cancelled) {
  Node keys = plan.resolve_candidate(scored.candidate, corner).keys;
  const analysis::LinkDesign design = plan.design_of(resolve(keys).scenario);
  const link::LinkTiming timing(design.phy, {design.phy, design.link.flit_bytes}, design.phy.lanes);
  const Duration duration = std::max(plan.confirmation_time(), 1000 * timing.round_trip);
  keys.find("duration")->text = exact_text(duration);
  const ResolvedScenario resolved = resolve(keys);
  const double start_up_share = to_seconds(timing.round_trip) / to_seconds(duration);

  std::vector<Recommendation> ways;
  std::vector<std::string> found;
  for (const analysis::LinkDesign& way : analysis::directions(design)) {
    sweep::SweepPoint point{resolved.scenario, "", design.links};
    point.scenario.phy = way.phy;
    const Confirmation confirmation{duration, sweep::simulate_point(point, cancelled),
                                    draw_failures(point, cancelled)};
    std::ranges::move(
        contradictions(confirmation, plan.targets(), start_up_share,
                       analysis::frame_loss_factor(design.phy, design.link.flit_bytes)),
        std::back_inserter(found));
    ways.push_back({index, resolved.keys, static_cast<int>(ways.size()),
                    analysis::exact_figures(way), confirmation});
  }
  Recommendation weaker = std::ranges::max(ways, {}, [](const Recommendation& way) {
    return way.figures.replay_probability.estimate.high;
  });
  weaker.confirmation.contradictions = std::move(found);
  return weaker;
}

// The figures are those of the tightest corner.
Recommendation try_out(const DesignPlan& plan, const ScoredCandidate& scored, std::size_t index,
                       const std::atomic<bool>& cancelled) {
  Recommendation tried = try_on_corner(plan, scored, index, scored.tightest_corner, cancelled);
  for (std::size_t corner = 0; corner < plan.corners(); ++corner) {
    if (corner == scored.tightest_corner) continue;
    std::ranges::copy(
        try_on_corner(plan, scored, index, corner, cancelled).confirmation.contradictions,
        std::back_inserter(tried.confirmation.contradictions));
  }
  return tried;
}

void find_least_margin(const DesignPlan& plan, ScoredCandidate& scored) {
  for (std::size_t corner = 0; corner < plan.corners(); ++corner) {
    analysis::Margin margin = analysis::find_margin(
        plan.design_of(plan.resolve_candidate(scored.candidate, corner).scenario), plan.targets());
    if (scored.margin && scored.margin->factor() <= margin.factor()) continue;
    if (plan.corners() > 1) margin.limited_by += " on " + plan.corner_name(corner);
    scored.margin = margin;
    scored.tightest_corner = corner;
  }
}

}  // namespace

std::array<double, 4> costs_of(const ScoredCandidate& scored) {
  const Score& score = *scored.score;
  const auto coarse = [](double value) { return std::round(500 * std::log(value)); };
  return {coarse(score.latency_ns), -coarse(score.goodput_gbytes_per_s), score.buffer_bytes,
          scored.margin ? -coarse(scored.margin->factor()) : 0};
}

DesignResult search_designs(const DesignPlan& plan, int threads, const SearchProgress& progress) {
  const auto stage = [&](double from, double share) {
    return [&, from, share](double done) { return progress(from + share * done); };
  };
  DesignResult result;
  std::vector<std::vector<ScoredCandidate>> groups(plan.groups().size());
  const bool is_scored = for_each_index(
      groups.size(), threads, stage(0, 0.6), [&](std::size_t group, const auto& /*cancelled*/) {
        std::vector<GroupScorer> scorers;
        scorers.reserve(plan.corners());
        for (std::size_t corner = 0; corner < plan.corners(); ++corner)
          scorers.emplace_back(plan, corner);
        for (const Candidate& candidate : plan.groups()[group]) {
          ScoredCandidate scored{candidate, group, plan.code_name(candidate)};
          stop_if_cancelled();
          for (GroupScorer& scorer : scorers) scorer.add_score(scored);
          groups[group].push_back(std::move(scored));
        }
      });
  for (const auto& group : groups)
    result.candidates.insert(result.candidates.end(), group.begin(), group.end());
  if (!is_scored) return result;

  // A design that its simulation contradicts is rejected, which may bring others onto the front.
  constexpr int kMostTries = 12;
  for (int tries = 0; tries < kMostTries && !result.recommendation; ++tries) {
    std::vector<std::size_t> front = find_front(result.candidates);
    const bool has_margins = for_each_index(
        front.size(), threads, stage(0.6, 0.3), [&](std::size_t at, const auto& /*cancelled*/) {
          ScoredCandidate& scored = result.candidates[front[at]];
          if (!scored.margin) find_least_margin(plan, scored);
        });
    if (!has_margins) return result;
    std::ranges::stable_sort(front, {}, [&](std::size_t index) {
      return rank(result.candidates[index], plan.preference());
    });
    if (front.empty()) break;

    ScoredCandidate& best = result.candidates[front.front()];
    std::optional<Recommendation> tried;
    if (!for_each_index(1, 1, stage(0.9, 0.1), [&](std::size_t, const auto& cancelled) {
          tried = try_out(plan, best, front.front(), cancelled);
        }))
      return result;
    best.shortcomings = tried->confirmation.contradictions;
    if (!best.shortcomings.empty()) continue;
    result.front = std::move(front);
    result.recommendation = std::move(tried);
  }
  result.is_complete = true;
  return result;
}

}  // namespace faultline::harness
