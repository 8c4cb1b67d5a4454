#include "workload/job/job_costs.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace faultline::workload {
namespace {

constexpr double kRounding = 1e-12;

Duration part_of(Duration whole, double share) {
  return Duration{std::llround(static_cast<double>(whole.count()) * share)};
}

}  // namespace

double JobCosts::total() const {
  double sum = 0;
  for (const auto& [fault, share] : shares_) sum += share;
  return sum;
}

void JobCosts::discard(Duration work, const CauseSet& causes) {
  for (const Cause& cause : causes)
    ledger_.charge_job_time(cause.fault, work / parts_ / (causes.end() - causes.begin()));
}

void JobCosts::charge_until(Instant now) {
  const Duration passed = now - std::exchange(charged_until_, now);
  for (const auto& [fault, share] : shares_)
    ledger_.charge_job_time(fault, part_of(passed, share) / parts_);
  discard(part_of(passed, 1 - total()), stopped_by_);
}

// A gain most likely undoes the latest loss.
void JobCosts::set_shortfall(Instant now, double shortfall, const CauseSet& causes) {
  charge_until(now);
  std::vector<Cause> latest_first(causes.begin(), causes.end());
  std::ranges::stable_sort(latest_first, std::greater{}, &Cause::started);
  double change = std::max(shortfall, 0.0) - total();
  for (auto cause = latest_first.begin(); cause != latest_first.end(); ++cause) {
    double& share = shares_[cause->fault];
    if (change > 0) {
      share += change / static_cast<double>(latest_first.size());
    } else {
      const auto as_late =
          std::ranges::count(cause, latest_first.end(), cause->started, &Cause::started);
      const double gain = std::min(share, -change / static_cast<double>(as_late));
      share -= gain;
      change += gain;
    }
  }
  std::erase_if(shares_, [](const auto& entry) { return entry.second < kRounding; });
  const double sum = total();
  for (auto& [fault, share] : shares_) share *= std::max(shortfall, 0.0) / sum;
}

void JobCosts::level(const std::set<FaultId>& tie, double more) {
  for (const FaultId fault : tie) more += shares_[fault];
  for (const FaultId fault : tie) shares_[fault] = more / static_cast<double>(tie.size());
}

// Only a cause that has added nothing can tie with another.
void JobCosts::share_ties(const CauseSet& causes,
                          const std::function<std::optional<double>(FaultId)>& alone) {
  const auto is_as_bad = [&](FaultId fault, double cost) {
    constexpr double kTie = 1e-6;
    return std::abs(alone(fault).value_or(0) - cost) < kTie * cost;
  };
  for (const Cause& cause : causes) {
    const auto tie_of = [&](FaultId fault) {
      return std::ranges::find_if(
          ties_, [&](const std::set<FaultId>& tie) { return tie.contains(fault); });
    };
    if (const auto tie = tie_of(cause.fault); tie != ties_.end()) {
      const std::optional<double> own = alone(cause.fault);
      const bool still_ties = own && std::ranges::any_of(*tie, [&](FaultId other) {
                                return other != cause.fault && is_as_bad(other, *own);
                              });
      if (!still_ties) tie->erase(cause.fault);
      if (still_ties || !own) level(*tie, own ? 0 : std::exchange(shares_[cause.fault], 0));
      if (tie->size() == 1) ties_.erase(tie);
      continue;
    }
    if (shares_.contains(cause.fault) || total() < kRounding) continue;
    const std::optional<double> own = alone(cause.fault);
    if (own.value_or(0) < kRounding) continue;
    const auto other = std::ranges::find_if(
        shares_, [&](const auto& entry) { return is_as_bad(entry.first, *own); });
    if (other == shares_.end()) continue;
    const auto known = tie_of(other->first);
    std::set<FaultId>& tie =
        known != ties_.end() ? *known : ties_.emplace_back(std::set{other->first});
    tie.insert(cause.fault);
    level(tie, 0);
  }
  std::erase_if(shares_, [](const auto& entry) { return entry.second < kRounding; });
}

void JobCosts::set_stopped_by(Instant now, const CauseSet& causes) {
  charge_until(now);
  stopped_by_ = causes;
}

void JobCosts::release(Instant now, const CauseSet& causes) {
  charge_until(now);
  const double shortfall = total();
  const std::map<FaultId, double> before = shares_;
  for (const Cause& cause : causes) shares_.erase(cause.fault);
  if (shares_.empty()) shares_ = before;
  set_shortfall(now, shortfall, {});
}

}  // namespace faultline::workload
