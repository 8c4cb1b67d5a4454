#pragma once

#include <deque>
#include <map>
#include <memory>

#include "analysis/campaign/domain_pace.h"

namespace faultline::campaign {

// What is wrong with one domain's fabric. The parts are sorted, and numbered within the domain.
struct Damage {
  std::vector<PartId> broken;   // Lanes, links and switches.
  std::vector<PartId> drained;  // Links and switches.

  bool is_none() const { return broken.empty() && drained.empty(); }
  auto operator<=>(const Damage&) const = default;
};

struct Health {
  std::vector<bool> is_reachable;  // For each GPU.

  int links_down = 0;
  int links_contained = 0;             // That the fabric manager has taken out of the routes.
  int links_preferred = 0;             // In the routes, and not drained.
  std::uint64_t lanes_in_service = 0;  // A hash of them all.
};

// None if the link stays down.
std::vector<int> lanes_after_training(const analysis::LinkDesign& design,
                                      const std::vector<int>& good_lanes);

// Answers for one domain, from the link state machine and the fabric manager that a run uses. A
// cluster has few distinct states, so each is worked out once.
class DomainModel final : private Scheduler {
 public:
  DomainModel(const Config& config, const Stack& stack);

  DomainPace& pace() { return pace_; }
  std::shared_ptr<const Health> health(const Damage& damage);
  // Of the collectives of these groups of GPUs.
  double slowdown(const Damage& damage, const DomainPace::Groups& groups);

 private:
  Instant now() const override { return now_; }
  void at(Instant /*when*/, std::function<void()> action) override {
    due_.push_back(std::move(action));
  }

  // For the links that have lost any. One that is down has none.
  std::map<int, std::vector<int>> lanes_in_service(const std::vector<PartId>& broken) const;
  double rate_at(int link, int width) const;
  void route_around(const Damage& damage);
  void make_room(const Damage& damage);

  const Config& config_;
  Stack stack_;
  DomainPace pace_;
  Instant now_ = kStart;
  std::deque<std::function<void()>> due_;
  nvswitch::FabricManager manager_;
  // What the manager was last told.
  Damage routed_around_;
  std::map<int, std::vector<int>> lanes_;
  std::vector<int> drained_links_;
  std::vector<double> rates_;

  std::map<Damage, std::shared_ptr<const Health>> healths_;
  std::map<std::pair<Damage, DomainPace::Groups>, double> slowdowns_;
  std::size_t numbers_remembered_ = 0;
};

}  // namespace faultline::campaign
