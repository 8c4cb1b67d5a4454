#include "harness/gates/sweep_gates.h"

#include <fmt/core.h>

#include <boost/math/tools/toms748_solve.hpp>

#include "harness/input/quantity.h"
#include "harness/report/figure_sense.h"
#include "harness/scenario/scenario_keys.h"
#include "sweep/parallel.h"

namespace faultline::harness {
namespace {

struct CurvePoint {
  double x;
  std::size_t point;
  analysis::Figure figure;
};

// Error ratios span decades, so both axes are logarithmic wherever they can be.
class Bracket {
 public:
  Bracket(const CurvePoint& left, const CurvePoint& right, double target)
      : left_(left), right_(right), target_(target), is_log_(left.x > 0 && right.x >= 2 * left.x) {}

  double interpolate() const {
    const double first = excess(left_.figure);
    const double share = first == 0 ? 0 : first / (first - excess(right_.figure));
    return from_axis(std::lerp(to_axis(left_.x), to_axis(right_.x), share));
  }

  double solve(const std::function<analysis::Figure(double)>& figure_at) const {
    constexpr double kShareOfTheStep = 1e-6;
    const double first = to_axis(left_.x);
    const double last = to_axis(right_.x);
    std::uintmax_t most_steps = 50;
    const auto [low, high] = boost::math::tools::toms748_solve(
        [&](double axis) { return excess(figure_at(from_axis(axis))); }, first, last,
        excess(left_.figure), excess(right_.figure),
        [&](double one, double other) {
          return std::abs(one - other) <= kShareOfTheStep * (last - first);
        },
        most_steps);
    return from_axis((low + high) / 2);
  }

 private:
  double to_axis(double x) const { return is_log_ ? std::log(x) : x; }
  double from_axis(double axis) const { return is_log_ ? std::exp(axis) : axis; }
  double excess(const analysis::Figure& figure) const {
    return std::log(std::max(figure.estimate.value, analysis::kSmallest)) - std::log(target_);
  }

  CurvePoint left_;
  CurvePoint right_;
  double target_;
  bool is_log_;
};

class CrossingSearch {
 public:
  CrossingSearch(const SweepPlan& plan, const sweep::Sweep& sweep) : plan_(plan), sweep_(sweep) {
    const auto is_number = [](const Node& value) { return parse_number(value.text).has_value(); };
    std::size_t stride = plan.points() / plan.variant_count();
    for (const SweepPlan::Axis& axis : plan.axes()) {
      stride /= axis.values.size();
      if (axis.values.size() < 2 || axis.path == "seed" ||
          !std::ranges::all_of(axis.values, is_number))
        continue;
      axis_ = &axis;
      stride_ = stride;
    }
  }

  std::size_t curves() const {
    return axis_ != nullptr ? plan_.points() / axis_->values.size() : 0;
  }

  void add(std::size_t curve, const std::string& figure, double target,
           std::vector<Crossing>& found) const {
    const std::size_t first = curve / stride_ * stride_ * axis_->values.size() + curve % stride_;
    Crossing crossing{figure, target, plan_.params(first), axis_->path};
    crossing.params.erase(axis_->path);
    const std::vector<CurvePoint> points = points_of(first, figure, target);
    const auto meets = [&](const CurvePoint& one) {
      return meets_target(figure, one.figure, target);
    };
    const std::size_t before = found.size();
    for (std::size_t at = 1; at < points.size(); ++at) {
      if (meets(points[at - 1]) != meets(points[at]))
        locate(points[at - 1], points[at], meets(points[at]), found.emplace_back(crossing));
    }
    if (found.size() > before) return;
    if (points.size() == axis_->values.size()) crossing.is_met = meets(points.front());
    for (const CurvePoint& one : points)
      crossing.basis = std::max(crossing.basis, one.figure.basis);
    found.push_back(std::move(crossing));
  }

 private:
  std::vector<CurvePoint> points_of(std::size_t first, const std::string& name,
                                    double target) const {
    std::vector<CurvePoint> points;
    for (std::size_t point = first; const Node& value : axis_->values) {
      const analysis::Figure figure = plan_.figure(point, *sweep_.states()[point].result, name);
      // Where nothing was seen, an interval that holds the target is on neither side of it.
      const bool is_open = (figure.assumes & analysis::kNoneSeen) != 0 &&
                           figure.estimate.low < target && target < figure.estimate.high;
      if (figure.is_known() && !is_open)
        points.push_back({parse_number(value.text).value(), point, figure});
      point += stride_;
    }
    std::ranges::sort(points, {}, &CurvePoint::x);
    return points;
  }

  void locate(const CurvePoint& left, const CurvePoint& right, bool right_meets,
              Crossing& crossing) const {
    crossing.is_met = !right_meets;
    crossing.between = {left.x, right.x};
    crossing.basis = std::max(left.figure.basis, right.figure.basis);
    const Bracket bracket(left, right, crossing.target);
    if (scenario_keys().counts_at(crossing.key)) {
      crossing.found_by = "listed_value";
      crossing.at = right_meets ? right.x : left.x;
    } else if (plan_.method() == sweep::Method::kExact) {
      crossing.found_by = "root_finding";
      crossing.at = bracket.solve([&](double x) {
        return plan_.exact_figure(
            left.point, {crossing.key, Node::scalar(fmt::format("{}", x), axis_->values[0].place)},
            crossing.figure);
      });
    } else {
      crossing.found_by = "interpolation";
      crossing.at = bracket.interpolate();
    }
  }

  const SweepPlan& plan_;
  const sweep::Sweep& sweep_;
  const SweepPlan::Axis* axis_ = nullptr;
  std::size_t stride_ = 1;
};

}  // namespace

bool meets_target(const std::string& name, const analysis::Figure& figure, double target) {
  return better_of(name) == Better::kHigher ? figure.estimate.value >= target
                                            : figure.estimate.value <= target;
}

std::vector<std::string> unmet_at(const SweepPlan& plan, std::size_t point,
                                  const sweep::PointResult& result) {
  std::vector<std::string> unmet;
  if (plan.has_expectations() && result.observed && !result.observed->passed)
    unmet.emplace_back("its run fails `expect`");
  for (const auto& [name, range] : plan.requirements()) {
    const analysis::Figure figure = plan.figure(point, result, name);
    const auto& [value, low, high] = figure.estimate;
    if (!figure.is_known()) {
      unmet.push_back(
          fmt::format("the method {} gives no {} here", sweep::name(plan.method()), name));
    } else if (range.max && !(high <= range.max)) {
      unmet.push_back(fmt::format("{} {} {:.3g}, and at most {} is required", name,
                                  low < high ? "may be up to" : "is", high, *range.max));
    } else if (range.min && !(low >= range.min)) {
      unmet.push_back(fmt::format("{} {} {:.3g}, and at least {} is required", name,
                                  low < high ? "may be down to" : "is", low, *range.min));
    }
  }
  return unmet;
}

bool sweep_passed(const SweepPlan& plan, const sweep::Sweep& sweep) {
  for (std::size_t point = 0; const sweep::PointState& state : sweep.states()) {
    if (!state.result || !unmet_at(plan, point++, *state.result).empty()) return false;
  }
  return true;
}

std::vector<Crossing> find_crossings(const SweepPlan& plan, const sweep::Sweep& sweep, int threads,
                                     const std::function<bool()>& goes_on) {
  if (!sweep.is_done()) return {};
  const CrossingSearch search(plan, sweep);
  std::vector<std::vector<Crossing>> by_curve(search.curves());
  const bool is_done = sweep::for_each_index(
      by_curve.size(), threads, [&](double /*done*/) { return goes_on(); },
      [&](std::size_t curve, const std::atomic<bool>& /*cancelled*/) {
        for (const auto& [figure, target] : plan.targets())
          search.add(curve, figure, target, by_curve[curve]);
      });
  std::vector<Crossing> all;
  for (const std::vector<Crossing>& some : by_curve) {
    if (is_done) all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace faultline::harness
