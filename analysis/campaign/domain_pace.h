#pragma once

#include <map>

#include "analysis/campaign/config.h"
#include "workload/job/step_timer.h"

namespace faultline::campaign {

// What a fault on a link meets, in the step of a whole replica.
struct Rhythm {
  // The mean, for an outage that starts at any moment. What passes during compute costs nothing.
  Seconds stall_of(Seconds outage) const;

  double computing = 0;        // The share of it in which no collective is waited for.
  Seconds longest_compute{};   // Between two collectives.
  double flits_on_a_link = 0;  // Both ways.
};

// How fast the job goes on one domain's links, from the policies and the step model that a run
// uses. A slowdown is how many times as long its collectives take, or in inference its whole round.
class DomainPace {
 public:
  using Groups = std::vector<std::vector<int>>;

  // Both must outlive it.
  DomainPace(const Config& config, const Stack& stack);

  const workload::StepTimer& timer() const { return timer_; }
  const workload::LinkRates& link_rates() const { return tuner_.rates().rates(); }
  const Rhythm& rhythm() const { return rhythm_; }
  // By degree from 0 to tp, or by the size of the expert group from 0 to ep. The batch is
  // 0 where the policy drops the replica.
  const std::vector<workload::ReplicaShape>& shapes(workload::Policy policy);
  // With all replicas whole.
  Seconds healthy_step(double slowdown) const;

  // When the links of the racks, and those of the trunks, have these shares of their slots.
  double slowdown_at(double share, double trunk_share);
  // These two come on top of that.
  double slowdown_by_one_link(double share, bool of_trunk);
  double slowdown_on(const workload::RateModel& rates, const Groups& groups,
                     const std::vector<bool>& is_reachable) const;
  // Otherwise it takes the domain's GPUs to have the places that they have in a healthy job.
  bool minds_groups() const { return programs_.empty(); }

 private:
  std::vector<workload::Program> programs_to_time() const;
  Rhythm find_rhythm() const;
  double of_tensor_traffic(const workload::RateModel& rates, const std::vector<int>& group) const;
  double of_programs(const workload::RateModel& rates, const std::vector<bool>& is_reachable) const;
  double slowdown_for(double step_seconds) const;

  const Config& config_;
  const workload::JobConfig& job_;
  workload::Tuner tuner_;
  workload::StepModel steps_;
  workload::StepTimer timer_;
  workload::Exchange tensor_;  // Of a whole replica.
  std::vector<workload::Program> programs_;
  std::vector<double> whole_seconds_;  // Of each.
  double on_whole_links_ = 1;
  Rhythm rhythm_;

  std::map<workload::Policy, std::vector<workload::ReplicaShape>> shapes_;
  std::map<std::pair<double, double>, double> by_shares_;
  std::map<std::pair<double, bool>, double> by_one_link_;
};

}  // namespace faultline::campaign
