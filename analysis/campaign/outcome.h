#pragma once

#include <array>
#include <numeric>
#include <optional>
#include <vector>

#include "core/layer.h"

namespace faultline::campaign {

// One policy through one seed's failures. Work is counted in seconds of the healthy job.
struct Outcome {
  // These five add up to the duration.
  double kept_s = 0;
  double shortfall_s = 0;  // Lost while running: to missing GPUs, slow links and stalls.
  double restart_s = 0;    // From a loss to the next step, with its timeout.
  double rework_s = 0;
  double checkpoint_s = 0;

  double running_s = 0;
  double steps = 0;
  double flits_on_a_link = 0;
  double interruptions = 0;
  double restarts = 0;
  double rollbacks = 0;
  double failed_gpu_s = 0;
  std::array<double, kLayerNames.size()> absorbed{};
  std::vector<double> lost_s;  // By cause. They add up to all that is not kept.

  double& absorbed_by(Layer layer) { return absorbed[static_cast<std::size_t>(layer)]; }

  template <typename Visit>
  void fields(Visit& visit) {
    visit(kept_s, shortfall_s, restart_s, rework_s, checkpoint_s, running_s, steps, flits_on_a_link,
          interruptions, restarts, rollbacks, failed_gpu_s, absorbed, lost_s);
  }
};

// Shares an amount out among causes. With no weights, it is all of the one that is given.
inline void add_in_proportion(double amount, const std::vector<double>& weights, int otherwise,
                              std::vector<double>& by_cause) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total == 0) by_cause[otherwise] += amount;
  for (std::size_t cause = 0; total > 0 && cause < weights.size(); ++cause)
    by_cause[cause] += amount * weights[cause] / total;
}

inline constexpr std::array kSwitchableLayers{Layer::kFec,    Layer::kArq, Layer::kLink,
                                              Layer::kFabric, Layer::kTp,  Layer::kCheckpoint};

// What the upkeep of one seed came to, whatever the policy.
struct Upkeep {
  double alerts = 0;
  double false_alarms = 0;  // On links that were neither ageing nor broken.
  double failures_avoided = 0;
  double failures_missed = 0;  // Of links that aged, and died while they were in the routes.
  double repairs = 0;
  double waiting_s = 0;  // Of those, for one of the crew.

  template <typename Visit>
  void fields(Visit& visit) {
    visit(alerts, false_alarms, failures_avoided, failures_missed, repairs, waiting_s);
  }
};

struct PolicyTrial {
  Outcome outcome;
  Upkeep upkeep;
  double kept_unwatched_s = 0;  // With no monitor.
  // With each of those layers off. None when that gives too many failures to follow.
  std::array<std::optional<double>, kSwitchableLayers.size()> kept_without_s;

  template <typename Visit>
  void fields(Visit& visit) {
    visit(outcome, upkeep, kept_unwatched_s, kept_without_s);
  }
};

// One seed.
struct Trial {
  double healthy_step_s = 0;
  double healthy_mfu = 0;
  double worst_link_share = 1;
  double dead_links = 0;  // Too noisy to pass training.
  std::vector<PolicyTrial> policies;

  template <typename Visit>
  void fields(Visit& visit) {
    visit(healthy_step_s, healthy_mfu, worst_link_share, dead_links, policies);
  }
};

}  // namespace faultline::campaign
