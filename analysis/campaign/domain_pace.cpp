#include "analysis/campaign/domain_pace.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/cancellation.h"
#include "workload/job/policies.h"

namespace faultline::campaign {
namespace {

// It stands for collectives that have no way at all.
constexpr double kStandstill = 1e9;

std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

Seconds Rhythm::stall_of(Seconds outage) const {
  const Seconds gap = longest_compute;
  return (1 - computing) * outage +
         computing * (outage >= gap ? outage - gap / 2 : outage / gap * outage / 2);
}

DomainPace::DomainPace(const Config& config, const Stack& stack)
    : config_(config),
      job_(stack.job),
      tuner_(nvswitch::Routes(config.domain),
             workload::link_rates({config.domain, stack.link.phy, stack.link.link, stack.trunk},
                                  config.switches),
             config.collectives),
      steps_(job_, tuner_),
      timer_(steps_),
      tensor_(job_.is_training
                  ? training_step(job_, full_shape(job_)).exchanges[workload::Purpose::kTensor]
                  : workload::Exchange{}),
      programs_(programs_to_time()) {
  for (const workload::Program& program : programs_)
    whole_seconds_.push_back(tuner_.rates().time(program).seconds);
  if (!minds_groups()) on_whole_links_ = of_programs(tuner_.rates(), {});
  rhythm_ = find_rhythm();
}

// In dense training on one level, what slows the tensor-parallel traffic slows all alike. Otherwise
// it takes the whole step, or the round of each server, to tell.
std::vector<workload::Program> DomainPace::programs_to_time() const {
  if (job_.is_training && job_.ep == 1 && job_.tp > 1 && !config_.domain.has_spines()) return {};
  const workload::Layout layout = full_layout(job_);
  if (job_.is_training) return {steps_.step(layout)};
  std::vector<workload::Program> rounds;
  for (int first = 0; first < job_.dp && job_.first_gpu(first, 0) < job_.domain_gpus;
       first += job_.ep)
    rounds.push_back(steps_.step(expert_group(job_, layout, first)));
  return rounds;
}

const std::vector<workload::ReplicaShape>& DomainPace::shapes(workload::Policy policy) {
  std::vector<workload::ReplicaShape>& shapes = shapes_[policy];
  if (!shapes.empty()) return shapes;
  const bool moves_experts = policy == workload::Policy::kNep;
  const bool by_experts = moves_experts || config_.places_expert_groups();
  for (int size = 0; size < (by_experts ? job_.ep : job_.tp); ++size) {
    stop_if_cancelled();
    if (!by_experts) {
      shapes.push_back(reduced_shape(policy, timer_, size).value_or(workload::ReplicaShape{size}));
      continue;
    }
    workload::ReplicaShape& shape =
        shapes.emplace_back(workload::ReplicaShape{job_.tp, job_.batch, 1, size});
    shape.batch = moves_experts && size > 0 && fits(job_, shape) ? timer_.batch_in_step(shape) : 0;
  }
  shapes.push_back(full_shape(job_));
  return shapes;
}

Seconds DomainPace::healthy_step(double slowdown) const {
  if (!job_.is_training) return Seconds(whole_seconds_.front() * slowdown);
  const workload::StepTimer::Replicas all{full_shape(job_), job_.dp};
  return Seconds(timer_.step({&all, 1}, {slowdown}).seconds);
}

// The stages of a pipeline run side by side, so one group stands for them all.
Rhythm DomainPace::find_rhythm() const {
  const std::vector<workload::Program> programs =
      minds_groups()
          ? std::vector(1,
                        workload::Program{{steps_.chains().among(tensor_, first_numbers(job_.tp))}})
          : programs_;
  Rhythm rhythm;
  std::uint64_t repeats = 1;
  for (const workload::Program& program : programs) {
    const std::vector<double> loads = tuner_.rates().time(program).loads;
    rhythm.flits_on_a_link += std::accumulate(loads.begin(), loads.end(), 0.0) *
                              (minds_groups() ? config_.groups_in_a_domain() : 1) /
                              config_.domain.links();
    for (const workload::Chain& chain : program | std::views::join)
      repeats = std::max(repeats, chain.repeats);
  }
  if (!job_.is_training) return rhythm;
  const double compute = training_step(job_, full_shape(job_)).compute;
  rhythm.computing = compute / timer_.own_seconds(full_shape(job_));
  rhythm.longest_compute = Seconds(compute / static_cast<double>(repeats));
  return rhythm;
}

double DomainPace::of_tensor_traffic(const workload::RateModel& rates,
                                     const std::vector<int>& group) const {
  const workload::Collective collective = steps_.chains().among(tensor_, group).collective;
  return collective.is_empty()
             ? 1
             : collective.seconds(rates.wire_of(collective)) / tuner_.seconds(collective);
}

double DomainPace::slowdown_for(double step_seconds) const {
  constexpr int kHalvings = 50;
  constexpr double kRoundingRoom = 1 + 1e-9;
  if (healthy_step(1).count() * kRoundingRoom >= step_seconds) return 1;
  double low = 1;
  double high = kStandstill;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = std::sqrt(low * high);
    (healthy_step(middle).count() < step_seconds ? low : high) = middle;
  }
  return high;
}

// The collectives of GPUs that are cut off are left out, since the job goes on without those.
double DomainPace::of_programs(const workload::RateModel& rates,
                               const std::vector<bool>& is_reachable) const {
  const bool has_all = std::ranges::count(is_reachable, false) == 0;
  double speeds = 0;
  double more_seconds = 0;
  for (std::size_t at = 0; at < programs_.size(); ++at) {
    workload::Program rest = has_all ? workload::Program{} : programs_[at];
    for (workload::Chain& chain : rest | std::views::join) {
      if (!std::ranges::all_of(chain.collective.gpus, [&](int gpu) { return is_reachable[gpu]; }))
        chain.collective = {};
    }
    more_seconds = has_all ? rates.time(programs_[at]).seconds - whole_seconds_[at]
                           : rates.time(rest).seconds - tuner_.rates().time(rest).seconds;
    speeds += whole_seconds_[at] / (whole_seconds_[at] + more_seconds);
  }
  if (!job_.is_training)
    return std::min(static_cast<double>(programs_.size()) / speeds, kStandstill);
  return slowdown_for(std::max(whole_seconds_.front(), healthy_step(1).count()) + more_seconds);
}

double DomainPace::slowdown_on(const workload::RateModel& rates, const Groups& groups,
                               const std::vector<bool>& is_reachable) const {
  if (!minds_groups()) return std::max(of_programs(rates, is_reachable) / on_whole_links_, 1.0);
  double worst = 1;
  for (const std::vector<int>& group : groups)
    worst = std::clamp(of_tensor_traffic(rates, group), worst, kStandstill);
  return worst;
}

double DomainPace::slowdown_at(double share, double trunk_share) {
  const auto [entry, is_new] = by_shares_.try_emplace({share, trunk_share});
  if (!is_new) return entry->second;
  workload::RateModel slow = tuner_.rates();
  for (const nvswitch::LinkEnd way : config_.domain.all_ports())
    slow.set_capacity(way, config_.is_trunk(way.link) ? trunk_share : share);
  return entry->second = minds_groups() ? of_tensor_traffic(slow, first_numbers(job_.tp))
                                        : of_programs(slow, {});
}

// The first link of its kind stands for all.
double DomainPace::slowdown_by_one_link(double share, bool of_trunk) {
  const auto [entry, is_new] = by_one_link_.try_emplace({share, of_trunk});
  if (!is_new) return entry->second;
  workload::RateModel slow = tuner_.rates();
  const int link = of_trunk ? config_.domain.enclosures().trunks.front().front() : 0;
  for (int end = 0; end < link::kEnds; ++end) slow.set_capacity({link, end}, share);
  return entry->second = slowdown_on(slow, {first_numbers(job_.tp)}, {});
}

}  // namespace faultline::campaign
