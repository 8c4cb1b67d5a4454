#include "analysis/campaign/cluster.h"

#include <algorithm>

#include "core/cancellation.h"

namespace faultline::campaign {
namespace {

using Manner = Outage::Manner;

// Slowdowns that differ by less are taken to tie.
constexpr double kTie = 1e-9;

// The degree of an expert group within a domain is the number of its replicas. One that spans
// domains is put together from tensor-parallel groups, and only under `nep` may it lack some.
Placement::Shape placement_for(const Config& config, workload::Policy policy) {
  const workload::JobConfig& job = config.stack.job;
  const int groups = config.domains * config.groups_in_a_domain();
  if (config.places_expert_groups()) return {groups, job.dp / job.ep, job.pp, job.ep, config.packs};
  const int bound = policy == workload::Policy::kNep ? 1 : job.ep;
  return {groups, job.dp / bound, job.groups_in_a_replica() * bound,
          job.tp, config.packs,   job.ep / bound};
}

}  // namespace

Seconds Cluster::Effect::silence(const Stack& stack) const {
  if (!was_in_use) return {};
  if (failed_over) return stack.job.network.failover_time;
  const link::LinkConfig& link = stack.link.link;
  const Seconds training = stack.retrains ? Seconds(link.retrain_time) : Seconds{};
  return rerouted    ? link.retrain_attempts * training + Seconds(stack.fabric.reaction_time)
         : retrained ? training
                     : Seconds{};
}

Cluster::Cluster(const Conditions& conditions, workload::Policy policy)
    : conditions_(conditions),
      config_(conditions.config),
      model_(conditions.model),
      shape_(placement_for(config_, policy)),
      step_gpus_(config_.group_gpus() / shape_.full_degree),
      least_degree_(shape_.replicas_in_a_team > 1
                        ? shape_.full_degree
                        : static_cast<int>(std::ranges::count(model_.pace().shapes(policy), 0,
                                                              &workload::ReplicaShape::batch))),
      size_(config_.domain.gpus()),
      needs_nics_(config_.stack.job.gpus() > size_),
      fails_over_(config_.stack.job.network.fails_over &&
                  config_.stack.job.network.failover_time < config_.stack.job.timeout),
      placement_(shape_),
      gpus_(config_.gpus()),
      domains_(config_.domains),
      blame_for_gpus_(config_.causes.size()) {
  for (const Outage& outage : conditions.outages) {
    if (outage.from < LongDuration{}) record(outage, true);
  }
  for (int domain = 0; domain < config_.domains; ++domain) {
    stop_if_cancelled();
    domains_[domain].health = model_.health(domains_[domain].damage);
    plan_groups(domain);
    count_blame(domain, 1);
  }
  placement_.settle();
  adopt_plan();
}

void Cluster::record(const Outage& outage, bool is_broken) {
  const auto keep_sorted = [&](auto& items, const auto& item) {
    const auto place = std::ranges::lower_bound(items, item);
    is_broken ? items.insert(place, item) : items.erase(place);
  };
  const int change = is_broken ? 1 : -1;
  const int first = config_.domain_of(outage.part) * size_;
  Domain& domain = domains_[first / size_];
  keep_sorted(domain.outages, outage);
  if (outage.manner == Manner::kNoisy) return;
  for (const PartId piece : config_.pieces_of(outage.part)) {
    if (piece.kind != Part::kGpu && piece.kind != Part::kNic) {
      keep_sorted(outage.manner == Manner::kDrained ? domain.damage.drained : domain.damage.broken,
                  piece);
      continue;
    }
    Gpu& gpu = gpus_[first + piece.number];
    if (piece.kind == Part::kNic && needs_nics_ && fails_over_) {
      const std::pair nic(first + piece.number, outage.cause);
      is_broken ? helped_nics_.insert(nic) : helped_nics_.erase(helped_nics_.find(nic));
    } else if (piece.kind == Part::kNic ? needs_nics_ : outage.manner == Manner::kLeftOut) {
      gpu.absences += change;
    } else if (piece.kind == Part::kGpu && outage.manner == Manner::kBroken) {
      failed_gpus_ -= gpu.failures > 0 ? 1 : 0;
      gpu.failures += change;
      failed_gpus_ += gpu.failures > 0 ? 1 : 0;
      gpu.has_died = true;
    }
  }
}

bool Cluster::is_usable(int domain, int gpu) const {
  const Gpu& own = gpus_[domain * size_ + gpu];
  return own.failures == 0 && own.absences == 0 && domains_[domain].health->is_reachable[gpu];
}

Cluster::Effect Cluster::set_broken(const Outage& outage, bool is_broken) {
  const int number = config_.domain_of(outage.part);
  Domain& domain = domains_[number];
  if (outage.manner == Manner::kNoisy) {
    record(outage, is_broken);
    update_slowdown(number);
    return {};
  }
  count_blame(number, -1);
  record(outage, is_broken);
  Effect effect{.was_in_use = domain.is_in_use};
  if (outage.part.kind == Part::kNic) {
    effect.failed_over = needs_nics_ && fails_over_ && gpus_[outage.part.number].group != kIdle;
  } else if (outage.part.kind != Part::kGpu && outage.part.kind != Part::kNode) {
    const auto before = std::exchange(domain.health, model_.health(domain.damage));
    effect.rerouted = domain.health->links_contained > before->links_contained;
    effect.retrained = domain.health->links_down == before->links_down &&
                       domain.health->lanes_in_service != before->lanes_in_service;
    if (effect.rerouted && domain.health->links_preferred == before->links_preferred)
      effect.was_in_use = false;
    update_slowdown(number);
  }
  effect.hits_ranks = find_lost_ranks(number);
  plan_groups(number);
  placement_.settle();
  count_blame(number, 1);
  return effect;
}

// Whether any are new. One that was only cut off keeps its memory, and can come back.
bool Cluster::find_lost_ranks(int domain) {
  bool has_new = false;
  for (int local = 0; local < size_; ++local) {
    const int gpu = domain * size_ + local;
    if (gpus_[gpu].group == kIdle) continue;
    if (gpus_[gpu].has_died || !is_usable(domain, local)) {
      has_new = ranks_lost_.insert(gpu).second || has_new;
    } else if (!ranks_lost_.empty()) {
      ranks_lost_.erase(gpu);
    }
  }
  return has_new;
}

// Neighbouring groups are taken to be neighbouring stages.
int Cluster::replicas_hit() const {
  std::set<int> groups;
  std::map<int, int> by_stage;
  int most = 0;
  for (const int gpu : ranks_lost_) {
    if (groups.insert(gpus_[gpu].group).second)
      most = std::max(most, ++by_stage[gpus_[gpu].group % shape_.groups_in_a_replica]);
  }
  return most;
}

std::set<int> Cluster::teams_hit() const {
  std::set<int> teams;
  for (const int gpu : ranks_lost_) teams.insert(gpus_[gpu].team);
  return teams;
}

std::vector<int> Cluster::dead_ranks() const {
  std::vector<int> dead;
  std::ranges::copy_if(ranks_lost_, std::back_inserter(dead),
                       [&](int gpu) { return gpus_[gpu].has_died; });
  return dead;
}

// A NIC that helps another has twice as much to carry.
workload::Slowdown Cluster::slowdown() const {
  const bool shares_a_nic =
      std::ranges::any_of(helped_nics_, [&](auto nic) { return gpus_[nic.first].group != kIdle; });
  return {slowdowns_.empty() ? 1 : slowdowns_.rbegin()->first, shares_a_nic ? 2.0 : 1.0};
}

// Any GPUs of a domain can form a group, so packing gathers its losses in as few as it can.
void Cluster::plan_groups(int domain) {
  const int full = shape_.full_degree;
  const int groups = config_.groups_in_a_domain();
  const auto usable_among = [&](int first, int count) {
    int usable = 0;
    for (int gpu = first; gpu < first + count; ++gpu) usable += is_usable(domain, gpu) ? 1 : 0;
    return usable;
  };
  const auto degree_in_place = [&](int group) {
    int degree = 0;
    for (int step = group * full; step < (group + 1) * full; ++step)
      degree += usable_among(step * step_gpus_, step_gpus_) / step_gpus_;
    return degree;
  };
  int left = usable_among(0, size_) / step_gpus_;
  const int viable = std::min(left / least_degree_, groups);
  for (int group = 0; group < groups; ++group) {
    const int degree = !config_.packs ? degree_in_place(group)
                       : group < viable
                           ? std::min(left - (viable - 1 - group) * least_degree_, full)
                           : 0;
    left -= degree;
    placement_.set_degree(domain * groups + group, degree < least_degree_ ? 0 : degree);
  }
  mark_stale(domain);
}

void Cluster::mark_stale(int domain) {
  if (!std::exchange(domains_[domain].is_stale, true)) stale_.push_back(domain);
}

void Cluster::adopt_plan() {
  for (const int group : placement_.take_moved()) mark_stale(group / config_.groups_in_a_domain());
  for (const int domain : std::exchange(stale_, {})) assign_gpus(domain);
  running_ = planned();
  ranks_lost_.clear();
}

void Cluster::assign_gpus(int number) {
  stop_if_cancelled();
  Domain& domain = domains_[number];
  domain.is_stale = domain.is_in_use = false;
  for (Gpu& gpu : std::span(gpus_).subspan(static_cast<std::size_t>(number) * size_, size_))
    gpu = {gpu.failures, gpu.absences};
  const int groups = config_.groups_in_a_domain();
  for (int local = 0, gpu = 0; local < groups; ++local) {
    const int group = number * groups + local;
    if (!placement_.is_in_use(group)) continue;
    domain.is_in_use = true;
    if (!config_.packs) gpu = local * config_.group_gpus();
    for (int ranks = 0; ranks < placement_.degree(group) * step_gpus_; ++gpu) {
      if (!is_usable(number, gpu)) continue;
      gpus_[number * size_ + gpu].group = group;
      gpus_[number * size_ + gpu].team = placement_.team_of(group);
      ++ranks;
    }
  }
  update_slowdown(number);
}

void Cluster::update_slowdown(int number) {
  Domain& domain = domains_[number];
  if (domain.damage.is_none() && domain.slowdown == 1 &&
      std::ranges::count(domain.outages, Manner::kNoisy, &Outage::manner) == 0)
    return;
  DomainPace::Groups groups;
  for (int gpu = 0, last = kIdle; gpu < size_ && !domain.damage.is_none(); ++gpu) {
    const int group = gpus_[number * size_ + gpu].group;
    if (group == kIdle || !domain.health->is_reachable[gpu]) continue;
    if (std::exchange(last, group) != group) groups.emplace_back();
    groups.back().push_back(gpu);
  }
  slowdowns_.erase({domain.slowdown, number});
  domain.slowdown = model_.slowdown(domain.damage, groups);
  add_noise(domain);
  if (domain.slowdown > 1) slowdowns_.emplace(domain.slowdown, number);
}

void Cluster::add_noise(Domain& domain) const {
  domain.slowest_links.clear();
  for (const Outage& noise : domain.outages) {
    if (noise.manner != Manner::kNoisy || !domain.is_in_use) continue;
    const auto takes_it_out = [&](const Outage& other) {
      return other.manner != Manner::kNoisy &&
             std::ranges::count(config_.links_of(other.part), noise.part.number) > 0;
    };
    const double slowdown = conditions_.slowdown_by(noise);
    if (slowdown == 1 || slowdown < domain.slowdown ||
        std::ranges::any_of(domain.outages, takes_it_out))
      continue;
    if (std::exchange(domain.slowdown, slowdown) < slowdown) domain.slowest_links.clear();
    domain.slowest_links.push_back(noise);
  }
}

double Cluster::links_lost_to(const Outage& outage) const {
  if (outage.manner == Manner::kNoisy || outage.part.kind == Part::kGpu) return 0;
  return outage.part.kind == Part::kLane
             ? 1.0 / config_.stack.link.phy.lanes
             : static_cast<double>(config_.links_of(outage.part).size());
}

double Cluster::gpus_lost_to(const Outage& outage) const {
  if (outage.part.kind == Part::kNic) return needs_nics_ && !fails_over_ ? 1 : 0;
  if (outage.part.kind == Part::kGpu) return 1;
  if (outage.manner != Manner::kBroken) return 0;
  return static_cast<double>(
      std::ranges::count(config_.pieces_of(outage.part), Part::kGpu, &PartId::kind));
}

void Cluster::add_blame_for_slowdown(int number, double weight, std::vector<double>& blame) const {
  const Domain& domain = domains_[number];
  if (domain.outages.size() == 1) {
    blame[domain.outages.front().cause] += weight;
    return;
  }
  std::vector<double> own(blame.size());
  for (const Outage& noise : domain.slowest_links) ++own[noise.cause];
  for (const Outage& outage : domain.outages)
    own[outage.cause] += domain.slowest_links.empty() ? links_lost_to(outage) : 0;
  add_in_proportion(weight, own, kChannelCause, blame);
}

std::vector<double> Cluster::blame_for_slowest_domains() const {
  std::vector<double> blame(config_.causes.size());
  for (auto slow = slowdowns_.lower_bound({slowdown().fabric * (1 - kTie), 0});
       slow != slowdowns_.end(); ++slow)
    add_blame_for_slowdown(slow->second, 1, blame);
  return blame;
}

std::vector<double> Cluster::blame_for_nics() const {
  std::vector<double> blame(config_.causes.size());
  for (const auto& [gpu, cause] : helped_nics_) blame[cause] += gpus_[gpu].group != kIdle ? 1 : 0;
  return blame;
}

// What a domain's groups lack goes to its failed GPUs, and to its fabric for those that are cut
// off.
void Cluster::count_blame(int number, double sign) {
  const Domain& domain = domains_[number];
  if (domain.outages.empty()) return;
  const int groups = config_.groups_in_a_domain();
  double lacking = 0;
  for (int group = number * groups; group < (number + 1) * groups; ++group)
    lacking += shape_.full_degree - placement_.degree(group);
  double cut_off = 0;
  for (int gpu = 0; gpu < size_ && !domain.damage.broken.empty(); ++gpu)
    cut_off +=
        !domain.health->is_reachable[gpu] && gpus_[number * size_ + gpu].failures == 0 ? 1 : 0;
  double gpus = cut_off;
  double links = 0;
  const auto links_of = [&](const Outage& outage) {
    return cut_off > 0 && outage.manner == Manner::kBroken ? links_lost_to(outage) : 0;
  };
  for (const Outage& outage : domain.outages) {
    gpus += gpus_lost_to(outage);
    links += links_of(outage);
  }
  for (const Outage& outage : domain.outages) {
    const double own = gpus_lost_to(outage) + (links > 0 ? cut_off * links_of(outage) / links : 0);
    double& blame = blame_for_gpus_[outage.cause];
    blame += own > 0 ? sign * lacking * own / gpus : 0;
    if (blame < 1e-6) blame = 0;  // What rounding has left.
  }
}

}  // namespace faultline::campaign
