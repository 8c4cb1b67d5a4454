#include "analysis/campaign/domain_model.h"

#include <algorithm>
#include <numeric>

#include "core/cancellation.h"
#include "core/random.h"
#include "link/link_timing.h"
#include "workload/job/policies.h"

namespace faultline::campaign {
namespace {

using link::LinkState;

std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

DomainModel::DomainModel(const Config& config, const Stack& stack)
    : config_(config),
      stack_(stack),
      tuner_(nvswitch::Routes(config.domain),
             workload::link_rates({config.domain, stack.link.phy, stack.link.link, stack.trunk}, config.switches),
             config.collectives),
      steps_(stack_.job, tuner_),
      timer_(steps_),
      tensor_(
          training_step(stack_.job, full_shape(stack_.job)).exchanges[workload::Purpose::kTensor]),
      rhythm_(find_rhythm()),
      manager_(config.domain, {.reroute = stack.fabric.reroute, .flap_limit = INT32_MAX}, *this,
               {[](EventKind /*kind*/, int /*link*/) {}, [] {}}) {}

const std::vector<workload::ReplicaShape>& DomainModel::shapes(workload::Policy policy) {
  std::vector<workload::ReplicaShape>& shapes = shapes_[policy];
  if (!shapes.empty()) return shapes;
  for (int degree = 0; degree < stack_.job.tp; ++degree) {
    stop_if_cancelled();
    shapes.push_back(
        reduced_shape(policy, timer_, degree).value_or(workload::ReplicaShape{degree}));
  }
  shapes.push_back(full_shape(stack_.job));
  return shapes;
}

Seconds DomainModel::healthy_step(double slowdown) const {
  const workload::StepTimer::Replicas all{full_shape(stack_.job), stack_.job.dp};
  return Seconds(timer_.step({&all, 1}, slowdown).seconds);
}

// The stages of a pipeline run side by side, so one group stands for them all.
Rhythm DomainModel::find_rhythm() const {
  const workload::ReplicaShape whole = full_shape(stack_.job);
  const workload::Work work = training_step(stack_.job, whole);
  const workload::Chain chain = steps_.chains().among(tensor_, first_numbers(stack_.job.tp));
  const std::vector<double> loads = tuner_.rates().time({{chain}}).loads;
  return {.computing = work.compute / timer_.own_seconds(whole),
          .longest_compute = Seconds(work.compute / static_cast<double>(chain.repeats)),
          .flits_on_a_link = std::accumulate(loads.begin(), loads.end(), 0.0) *
                             config_.groups_in_a_domain() / config_.domain.links()};
}

double DomainModel::slowdown_of(const workload::RateModel& rates,
                                const std::vector<int>& group) const {
  const workload::Collective collective = steps_.chains().among(tensor_, group).collective;
  return collective.is_empty()
             ? 1
             : collective.seconds(rates.wire_of(collective)) / tuner_.seconds(collective);
}

double DomainModel::slowdown_at(double share) {
  workload::RateModel slow = tuner_.rates();
  for (const nvswitch::LinkEnd way : config_.domain.all_ports()) slow.set_capacity(way, share);
  return slowdown_of(slow, first_numbers(stack_.job.tp));
}

void DomainModel::make_room(std::size_t numbers) {
  constexpr std::size_t kMostNumbersRemembered = 4'000'000;
  if ((numbers_remembered_ += numbers + config_.domain.gpus()) <= kMostNumbersRemembered) return;
  healths_.clear();
  slowdowns_.clear();
  numbers_remembered_ = 0;
}

std::shared_ptr<const Health> DomainModel::health(const std::vector<PartId>& broken) {
  if (const auto found = healths_.find(broken); found != healths_.end()) return found->second;
  route_around(broken);
  Health health{manager_.usable_gpus()};
  for (std::size_t link = 0; link < lanes_.size(); ++link) {
    health.links_down += lanes_[link].empty() ? 1 : 0;
    health.links_contained += manager_.is_contained(static_cast<int>(link)) ? 1 : 0;
    for (const int lane : lanes_[link])
      health.lanes_in_service += scramble(1 + link * stack_.link.phy.physical_lanes() + lane);
  }
  make_room(broken.size());
  return healths_[broken] = std::make_shared<Health>(std::move(health));
}

double DomainModel::slowdown(const std::vector<PartId>& broken, const Groups& groups) {
  // It stands for collectives that have no way at all.
  constexpr double kStandstill = 1e9;
  if (broken.empty() || groups.empty()) return 1;
  if (const auto found = slowdowns_.find({broken, groups}); found != slowdowns_.end())
    return found->second;
  route_around(broken);
  workload::RateModel model(manager_.routes(), tuner_.rates().rates());
  for (const nvswitch::LinkEnd way : config_.domain.all_ports())
    model.set_capacity(way, rates_[way.link]);
  double worst = 1;
  for (const std::vector<int>& group : groups)
    worst = std::clamp(slowdown_of(model, group), worst, kStandstill);
  make_room(broken.size());
  return slowdowns_[{broken, groups}] = worst;
}

// For each link. One that is down has none.
std::vector<std::vector<int>> DomainModel::lanes_in_service(
    const std::vector<PartId>& broken) const {
  const nvswitch::Topology& domain = config_.domain;
  const phy::PhyConfig& phy = stack_.link.phy;
  std::map<int, std::vector<int>> good_lanes;
  for (const auto [kind, number] : broken) {
    if (kind == Part::kLink) good_lanes[number].clear();
    if (kind == Part::kSwitch) {
      for (const nvswitch::LinkEnd port : domain.ports(domain.gpus() + number))
        good_lanes[port.link].clear();
    }
    if (kind != Part::kLane) continue;
    const auto lanes =
        good_lanes.try_emplace(number / phy.physical_lanes(), first_numbers(phy.physical_lanes()));
    std::erase(lanes.first->second, number % phy.physical_lanes());
  }
  std::vector in_service(domain.links(), first_numbers(phy.lanes));
  for (const auto& [link, good] : good_lanes) {
    link::LinkStateMachine machine(stack_.link.link, phy.lanes);
    machine.start_retraining();
    machine.finish_attempt(good);
    const bool is_up = machine.state() == LinkState::kUp &&
                       (stack_.retrains || machine.lanes() == in_service[link]);
    in_service[link] = is_up ? machine.lanes() : std::vector<int>{};
  }
  return in_service;
}

void DomainModel::route_around(const std::vector<PartId>& broken) {
  if (std::exchange(routed_around_, broken) == broken) return;
  stop_if_cancelled();
  const phy::PhyConfig& phy = stack_.link.phy;
  const link::FrameFormat format(phy, stack_.link.link.flit_bytes);
  lanes_ = lanes_in_service(broken);
  rates_.resize(lanes_.size(), 1);
  for (int link = 0; link < std::ssize(lanes_); ++link) {
    const int width = static_cast<int>(lanes_[link].size());
    const double rate = width == 0 || width == phy.lanes
                            ? 1.0 * width / phy.lanes
                            : 1e12 / link::LinkTiming(phy, format, width).slot_ps /
                                  tuner_.rates().rates().flits_per_s;
    if (std::exchange(rates_[link], rate) != rate)
      manager_.port_changed(link, width == 0 ? LinkState::kDown : LinkState::kUp, rate);
  }
  for (now_ += kShortestTime; !due_.empty(); due_.pop_front()) due_.front()();
}

}  // namespace faultline::campaign
