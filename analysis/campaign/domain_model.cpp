#include "analysis/campaign/domain_model.h"

#include <algorithm>
#include <numeric>

#include "core/cancellation.h"
#include "core/random.h"
#include "link/link_timing.h"

namespace faultline::campaign {

using link::LinkState;

std::vector<int> lanes_after_training(const analysis::LinkDesign& design,
                                      const std::vector<int>& good_lanes) {
  link::LinkStateMachine machine(design.link, design.phy.lanes);
  machine.start_retraining();
  machine.finish_attempt(good_lanes);
  return machine.state() == LinkState::kUp ? machine.lanes() : std::vector<int>{};
}

DomainModel::DomainModel(const Config& config, const Stack& stack)
    : config_(config),
      stack_(stack),
      pace_(config, stack_),
      manager_(config.domain, {.reroute = stack.fabric.reroute, .flap_limit = INT32_MAX}, *this,
               {[](EventKind /*kind*/, int /*link*/) {}, [] {}}),
      rates_(config.domain.links(), 1) {}

void DomainModel::make_room(const Damage& damage) {
  constexpr std::size_t kMostNumbersRemembered = 4'000'000;
  numbers_remembered_ += damage.broken.size() + damage.drained.size() + config_.domain.gpus();
  if (numbers_remembered_ <= kMostNumbersRemembered) return;
  healths_.clear();
  slowdowns_.clear();
  numbers_remembered_ = 0;
}

std::shared_ptr<const Health> DomainModel::health(const Damage& damage) {
  if (const auto found = healths_.find(damage); found != healths_.end()) return found->second;
  route_around(damage);
  Health health{manager_.usable_gpus()};
  for (const auto& [link, lanes] : lanes_) {
    health.links_down += lanes.empty() ? 1 : 0;
    health.links_contained += manager_.is_contained(link) ? 1 : 0;
    std::uint64_t hash = link;
    for (const int lane : lanes) hash = scramble(hash * config_.lanes_in_a_link() + lane + 1);
    health.lanes_in_service += hash;
  }
  for (const nvswitch::LinkView& view : manager_.routes().links())
    health.links_preferred += view.rate > 0 && !view.is_drained ? 1 : 0;
  make_room(damage);
  return healths_[damage] = std::make_shared<Health>(std::move(health));
}

double DomainModel::slowdown(const Damage& damage, const DomainPace::Groups& groups) {
  if (damage.is_none() || groups.empty()) return 1;
  const std::pair key(damage, pace_.minds_groups() ? groups : DomainPace::Groups{});
  if (const auto found = slowdowns_.find(key); found != slowdowns_.end()) return found->second;
  const std::shared_ptr<const Health> own = health(damage);
  route_around(damage);
  workload::RateModel model(manager_.routes(), pace_.link_rates());
  for (const auto& [link, lanes] : lanes_) {
    for (int end = 0; end < link::kEnds; ++end) model.set_capacity({link, end}, rates_[link]);
  }
  make_room(damage);
  return slowdowns_[key] = pace_.slowdown_on(model, groups, own->is_reachable);
}

std::map<int, std::vector<int>> DomainModel::lanes_in_service(
    const std::vector<PartId>& broken) const {
  std::map<int, std::vector<int>> lanes;
  for (const PartId part : broken) {
    for (const int link : config_.links_of(part)) lanes[link].clear();
    if (part.kind != Part::kLane) continue;
    const int link = part.number / config_.lanes_in_a_link();
    const phy::PhyConfig& phy = config_.is_trunk(link) ? stack_.trunk->phy : stack_.link.phy;
    std::erase(lanes.try_emplace(link, phy::first_lanes(phy.physical_lanes())).first->second,
               part.number % config_.lanes_in_a_link());
  }
  for (auto entry = lanes.begin(); entry != lanes.end();) {
    auto& [link, good] = *entry;
    bool is_whole = false;
    if (!good.empty()) {
      const analysis::LinkDesign design = stack_.design(config_.is_trunk(link));
      good = lanes_after_training(design, good);
      is_whole = good == phy::first_lanes(design.phy.lanes);
      if (!stack_.retrains) good.clear();
    }
    entry = is_whole ? lanes.erase(entry) : std::next(entry);
  }
  return lanes;
}

double DomainModel::rate_at(int link, int width) const {
  if (width == 0) return 0;
  const phy::PhyConfig& phy = config_.is_trunk(link) ? stack_.trunk->phy : stack_.link.phy;
  const link::FrameFormat format(phy, stack_.link.link.flit_bytes);
  return link::LinkTiming(phy, format, phy.lanes).slot_ps /
         link::LinkTiming(phy, format, width).slot_ps;
}

void DomainModel::route_around(const Damage& damage) {
  if (std::exchange(routed_around_, damage) == damage) return;
  stop_if_cancelled();
  lanes_ = lanes_in_service(damage.broken);
  std::vector<double> rates(rates_.size(), 1);
  for (const auto& [link, lanes] : lanes_)
    rates[link] = rate_at(link, static_cast<int>(lanes.size()));
  for (int link = 0; link < std::ssize(rates); ++link) {
    if (std::exchange(rates_[link], rates[link]) != rates[link])
      manager_.port_changed(link, rates[link] == 0 ? LinkState::kDown : LinkState::kUp,
                            rates[link]);
  }
  std::vector<int> drained;
  for (const PartId part : damage.drained)
    std::ranges::copy(config_.links_of(part), std::back_inserter(drained));
  if (drained != drained_links_) {
    manager_.count_drain(std::exchange(drained_links_, drained), -1);
    manager_.count_drain(drained, 1);
  }
  for (now_ += kShortestTime; !due_.empty(); due_.pop_front()) due_.front()();
}

}  // namespace faultline::campaign
