#pragma once

#include <map>

#include "analysis/campaign/conditions.h"

namespace faultline::campaign {

// A cluster's job over weeks, failure by failure.
class Campaign {
 public:
  explicit Campaign(Config config);

  // Its result depends on its number alone.
  Trial run(int trial);

 private:
  // What stays the same from seed to seed.
  struct Variant {
    Stack stack;
    std::shared_ptr<DomainModel> model;
    QualityTable qualities{stack};
  };

  Variant& without(Layer layer);
  Outcome follow(const Conditions& conditions, workload::Policy policy, int trial) const;
  // For each policy. None when there are too many failures to follow.
  std::optional<std::vector<double>> kept_with(Variant& variant, const History& history,
                                               int trial) const;
  void add_counterfactuals(const Conditions& conditions, const History& history, int number,
                           Trial& trial);

  Config config_;
  double healthy_sequences_per_s_ = 0;
  std::map<Layer, Variant> variants_;  // kMasked has every layer.
};

// Without ARQ each lost flit restarts the job, as often as its timeout and restart allow. The
// servers of inference would each have to be followed through that.
bool restarts_too_often(const Config& config, const Stack& stack);

}  // namespace faultline::campaign
