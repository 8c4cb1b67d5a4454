#pragma once

#include <set>

#include "analysis/campaign/conditions.h"
#include "analysis/campaign/placement.h"

namespace faultline::campaign {

// What is broken, and which GPUs the job runs on. The plan follows every failure and repair at
// once. The job follows the plan only when it restarts.
//
// It counts in teams: a replica, or an expert group of them. A team's size is its place among the
// policy's shapes.
class Cluster {
 public:
  // What one failure or repair did.
  struct Effect {
    bool hits_ranks = false;   // GPUs that the job was using.
    bool rerouted = false;     // The fabric manager took links out.
    bool retrained = false;    // A link came up again, on other lanes.
    bool failed_over = false;  // A neighbour took over the traffic of a NIC.
    bool was_in_use = false;   // The job had traffic on it.

    Layer layer() const {
      return rerouted || failed_over ? Layer::kFabric : retrained ? Layer::kLink : Layer::kMasked;
    }
    // For how long no data moved there.
    Seconds silence(const Stack& stack) const;
  };

  // Outages that began before 0 are in force.
  Cluster(const Conditions& conditions, workload::Policy policy);

  Effect set_broken(const Outage& outage, bool is_broken);
  void adopt_plan();

  // Teams by size, as planned and as running.
  const std::vector<int>& planned() const { return placement_.teams_by_size(); }
  const std::vector<int>& running() const { return running_; }
  // These two are for a cluster that does not pack.
  int planned_size(int team) const { return placement_.size_of(team); }
  std::set<int> teams_hit() const;
  // No rank is cut off, and none has died since the job adopted the plan.
  bool has_all_ranks() const { return ranks_lost_.empty(); }
  // The most replicas that have lost a rank of one pipeline stage.
  int replicas_hit() const;
  std::vector<int> dead_ranks() const;
  // Of the slowest domain in use, and of the slowest NIC.
  workload::Slowdown slowdown() const;
  // The domains in use that are slow, with their slowdowns.
  const std::set<std::pair<double, int>>& slow_domains() const { return slowdowns_; }
  int failed_gpus() const { return failed_gpus_; }

  // Weights by cause: for the GPUs that the policy cannot use, and for those slowdowns.
  const std::vector<double>& blame_for_gpus() const { return blame_for_gpus_; }
  void add_blame_for_slowdown(int domain, double weight, std::vector<double>& blame) const;
  std::vector<double> blame_for_slowest_domains() const;
  std::vector<double> blame_for_nics() const;

 private:
  static constexpr int kIdle = -1;

  struct Gpu {
    int failures = 0;
    int absences = 0;   // A hook leaves it out, or it has no way to the network.
    int group = kIdle;  // That it works in.
    int team = kIdle;
    bool has_died = false;  // Since it got that work.
  };

  struct Domain {
    std::vector<Outage> outages;
    Damage damage;
    std::shared_ptr<const Health> health;
    bool is_in_use = false;
    bool is_stale = false;  // Its GPUs' groups may not be those of the plan.
    double slowdown = 1;
    std::vector<Outage> slowest_links;  // If their noise is what slows it most.
  };

  void record(const Outage& outage, bool is_broken);
  bool is_usable(int domain, int gpu) const;
  bool find_lost_ranks(int domain);
  void plan_groups(int domain);
  void mark_stale(int domain);
  void assign_gpus(int domain);
  void update_slowdown(int domain);
  void add_noise(Domain& domain) const;
  double links_lost_to(const Outage& outage) const;
  double gpus_lost_to(const Outage& outage) const;
  void count_blame(int domain, double sign);

  const Conditions& conditions_;
  const Config& config_;
  DomainModel& model_;
  Placement::Shape shape_;
  int step_gpus_;     // That one degree of a group stands for.
  int least_degree_;  // The policy can use no group below it.
  int size_;          // Of a domain, in GPUs.
  bool needs_nics_;
  bool fails_over_;
  Placement placement_;
  std::vector<Gpu> gpus_;
  std::vector<Domain> domains_;
  std::vector<int> stale_;
  std::vector<int> running_;
  std::set<int> ranks_lost_;
  std::multiset<std::pair<int, int>> helped_nics_;  // With their causes.
  std::set<std::pair<double, int>> slowdowns_;      // With their domains.
  int failed_gpus_ = 0;
  std::vector<double> blame_for_gpus_;
};

}  // namespace faultline::campaign
