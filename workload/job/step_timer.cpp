#include "workload/job/step_timer.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace faultline::workload {
namespace {

constexpr double kRoundingRoom = 1 + 1e-9;

}  // namespace

double StepTimer::Cost::seconds(Slowdown slowdown) const {
  return std::max({on_the_fabric * slowdown.fabric, outside,
                   slowdown.nics > 1 ? network.with_nics(slowdown.nics) : 0});
}

double StepTimer::Cost::exposed(double window, Slowdown slowdown) const {
  return overlapped(seconds(slowdown), window, exposed_share) - window;
}

StepTimer::Cost StepTimer::cost_of(const Stage& stage) const {
  Cost cost;
  for (const Chain& chain : stage) {
    const auto repeats = static_cast<double>(chain.repeats);
    cost = {std::max(cost.on_the_fabric, repeats * model_.tuner().seconds(chain.collective)),
            std::max(cost.outside, repeats * to_seconds(chain.outside)), chain.exposed,
            std::ranges::max(cost.network,
                             {repeats * chain.network.seconds, repeats * chain.network.sending}, {},
                             &NetworkTime::seconds)};
  }
  return cost;
}

Layout StepTimer::team_of(const ReplicaShape& shape) const {
  Layout team(config_.ep);
  for (int slot = 0; slot < shape.expert_replicas; ++slot) {
    team[slot] = {replica_at(config_, slot).groups, shape.batch, shape.power};
    for (std::vector<int>& group : team[slot].groups) group.resize(shape.degree);
  }
  return team;
}

const StepTimer::Pace& StepTimer::pace_of(const ReplicaShape& shape) const {
  const auto [entry, is_new] = paces_.try_emplace(shape);
  Pace& pace = entry->second;
  if (!is_new) return pace;
  pace.work = training_step(config_, shape);
  const Layout team = team_of(shape);
  for (const Purpose purpose : kOwnPurposes)
    pace.costs[purpose] = cost_of(model_.exchange(team, purpose, pace.work.exchanges[purpose]));
  return pace;
}

// Without expert groups every replica has all experts, and they go with the other weights.
const StepTimer::Cost& StepTimer::gradient_cost(const ReplicaShape& least, int replicas,
                                                bool of_experts) const {
  const auto [entry, is_new] =
      gradient_costs_.try_emplace({least.degree, least.expert_replicas, replicas, of_experts});
  if (!is_new || (of_experts && config_.ep == 1)) return entry->second;
  const GpuShare gpu(config_, {least.degree, 1, 1, least.expert_replicas});
  const double dense = gpu.dense_in_a_stage() + (config_.ep == 1 ? gpu.experts_in_a_stage() : 0);
  const Exchange exchange =
      gradient_exchange(config_, of_experts ? gpu.experts_in_a_stage() : dense);
  const int stride = of_experts ? config_.ep : 1;
  const int members = (replicas + stride - 1) / stride * config_.cp;
  // The first and the last stage stand for all. The first domain of each may be only partly its
  // own.
  Stage stage;
  for (const int first : {0, config_.groups_in_a_replica() - config_.cp}) {
    const int domain = config_.first_gpu(0, first) / config_.domain_gpus;
    std::vector<int> gpus;
    for (int at = 0; at < members; ++at) {
      gpus.push_back(config_.first_gpu(at / config_.cp * stride, first + at % config_.cp));
      if (gpus.back() / config_.domain_gpus > domain + 1) break;
    }
    stage.push_back(model_.chains().among(exchange, gpus, members));
  }
  return entry->second = cost_of(stage);
}

const StepTimer::Cost& StepTimer::handover_cost(int degree, int sync_degree, bool is_back) const {
  const auto [entry, is_new] = handover_costs_.try_emplace({degree, sync_degree, is_back});
  if (!is_new) return entry->second;
  std::vector<int> group(degree);
  std::iota(group.begin(), group.end(), 0);
  return entry->second = cost_of({model_.handover(group, sync_degree, is_back)});
}

double StepTimer::own_seconds(const ReplicaShape& shape, Slowdown slowdown) const {
  if (!config_.is_training) return model_.tuner().rates().time(model_.step(team_of(shape))).seconds;
  const Pace& pace = pace_of(shape);
  double seconds = pace.work.compute;
  for (const Purpose purpose : kOwnPurposes)
    seconds += pace.costs[purpose].exposed(pace.work.windows[purpose], slowdown);
  return seconds;
}

ReplicaShape StepTimer::in_step(int degree, double max_power) const {
  constexpr double kPowerStep = 0.01;
  const double allowed = own_seconds(full_shape(config_)) * kRoundingRoom;
  ReplicaShape shape{degree, config_.batch, 1, config_.ep};
  while (own_seconds(shape) > allowed && shape.power < max_power)
    shape.power = std::min(shape.power + kPowerStep, max_power);
  shape.batch = batch_in_step(shape);
  return shape;
}

int StepTimer::batch_in_step(ReplicaShape shape) const {
  // Nobody waits for a replica of inference.
  if (!config_.is_training) return config_.batch;
  const double allowed = own_seconds(full_shape(config_)) * kRoundingRoom;
  const auto batches = std::views::iota(2, config_.batch + 1);
  const auto too_many = std::ranges::partition_point(batches, [&](int batch) {
    shape.batch = batch;
    return own_seconds(shape) <= allowed;
  });
  return 1 + static_cast<int>(too_many - batches.begin());
}

StepTimer::Step StepTimer::step(std::span<const Replicas> replicas, Slowdown slowdown) const {
  if (replicas.empty()) return {};
  Step step;
  const int least_degree = replicas.front().shape.degree;
  const Work* slowest = &pace_of(replicas.front().shape).work;
  int running = 0;
  for (const auto& [shape, count] : replicas) {
    step.seconds = std::max(step.seconds, own_seconds(shape, slowdown));
    step.sequences += 1.0 * count * shape.batch;
    running += count;
    if (const Work& work = pace_of(shape).work; work.compute > slowest->compute) slowest = &work;
  }
  // The two sums share the window by what they need on whole links.
  const Cost& dense = gradient_cost(replicas.front().shape, running, false);
  const Cost& experts = gradient_cost(replicas.front().shape, running, true);
  const double window = slowest->windows[Purpose::kGradients];
  const double share =
      experts.seconds({}) > 0 ? experts.seconds({}) / (dense.seconds({}) + experts.seconds({})) : 0;
  step.seconds +=
      dense.exposed((1 - share) * window, slowdown) + experts.exposed(share * window, slowdown);
  for (const bool is_back : {false, true})
    step.seconds += handover_cost(replicas.back().shape.degree, least_degree, is_back)
                        .exposed(slowest->windows[Purpose::kResharding] / 2, slowdown);
  return step;
}

StepTimer::Step StepTimer::improve(std::vector<Replicas>& replicas, Slowdown slowdown) const {
  Step best = step(replicas, slowdown);
  const auto consider = [&](std::span<const Replicas> others) {
    const Step other = step(others, slowdown);
    if (other.sequences_per_s() <= best.sequences_per_s()) return;
    best = other;
    replicas.assign(others.begin(), others.end());
  };
  if (replicas.empty() || replicas.front().shape == full_shape(config_)) return best;
  const std::vector<Replicas> all = replicas;
  const auto with_one_more = [&](ReplicaShape shape) {
    shape.batch = std::min(shape.batch + 1, config_.batch);
    return shape;
  };
  for (const Replicas& last : all) {
    if (last.shape.batch == config_.batch) continue;
    const double allowed = own_seconds(with_one_more(last.shape));
    std::vector<Replicas> fuller = all;
    for (auto& [shape, count] : fuller) {
      if (own_seconds(with_one_more(shape)) <= allowed) shape = with_one_more(shape);
    }
    consider(fuller);
  }
  if (config_.ep > 1) {
    std::vector<Replicas> full = all;
    for (Replicas& some : full) some.shape.batch = config_.batch;
    consider(full);
  }
  for (std::size_t dropped = 1; dropped < all.size(); ++dropped)
    consider(std::span(all).subspan(dropped));
  return best;
}

}  // namespace faultline::workload
