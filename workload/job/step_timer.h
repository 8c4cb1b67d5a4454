#pragma once

#include <map>

#include "workload/job/step_model.h"

namespace faultline::workload {

// How many times as long its traffic takes, on the fabric and through the NICs.
struct Slowdown {
  double fabric = 1;
  double nics = 1;

  auto operator<=>(const Slowdown&) const = default;
};

// What StepModel's program takes on whole links, worked out from one replica of each shape. So it
// costs the same for any number of replicas.
class StepTimer {
 public:
  struct Replicas {
    ReplicaShape shape;
    int count;
  };

  struct Step {
    double seconds = 0;
    double sequences = 0;

    double sequences_per_s() const { return sequences > 0 ? sequences / seconds : 0; }
  };

  explicit StepTimer(const StepModel& model) : model_(model), config_(model.config()) {}

  const StepModel& model() const { return model_; }

  // Without the exchange of gradients.
  double own_seconds(const ReplicaShape& shape, Slowdown slowdown = {}) const;
  // A smaller group is slower, so it takes more power if it may, and then fewer sequences.
  ReplicaShape in_step(int degree, double max_power) const;
  // The most sequences that it can take without holding a whole replica up, and at least one.
  int batch_in_step(ReplicaShape shape) const;
  // These take replicas in rising order of degree, and then of the size of their expert groups.
  Step step(std::span<const Replicas> replicas, Slowdown slowdown = {}) const;
  // Changes them for the most throughput. Those of the lowest degrees go, if they hold the rest up
  // by more than they add. Those that are only just short of another sequence take it, and all
  // wait.
  Step improve(std::vector<Replicas>& replicas, Slowdown slowdown = {}) const;

 private:
  struct Cost {
    double on_the_fabric = 0;  // These two are of all repeats.
    double outside = 0;
    double exposed_share = 0;
    NetworkTime network;

    double seconds(Slowdown slowdown) const;
    double exposed(double window, Slowdown slowdown) const;
  };
  struct Pace {
    Work work;
    ByPurpose<Cost> costs;
  };

  Cost cost_of(const Stage& stage) const;
  Layout team_of(const ReplicaShape& shape) const;
  const Pace& pace_of(const ReplicaShape& shape) const;
  const Cost& gradient_cost(const ReplicaShape& least, int replicas, bool of_experts) const;
  const Cost& handover_cost(int degree, int sync_degree, bool is_back) const;

  const StepModel& model_;
  const JobConfig& config_;
  mutable std::map<ReplicaShape, Pace> paces_;
  mutable std::map<std::tuple<int, int, int, bool>, Cost> gradient_costs_;
  mutable std::map<std::tuple<int, int, bool>, Cost> handover_costs_;
};

}  // namespace faultline::workload
