// Inference through a campaign. Its servers do not wait for one another, so each failure stops only
// those that it hits, and work is what all of them could serve.

#include <algorithm>
#include <numeric>

#include "analysis/campaign/cluster.h"
#include "core/cancellation.h"
#include "workload/job/job_engine.h"
#include "workload/job/policies.h"

namespace faultline::campaign {
namespace {

class ServingRun {
 public:
  ServingRun(const Conditions& conditions, workload::Policy policy, double healthy_rate)
      : given_(conditions),
        config_(conditions.config),
        job_(conditions.stack.job),
        policy_(policy),
        outcome_{.lost_s = std::vector<double>(config_.causes.size())},
        cluster_(conditions, policy),
        domains_in_use_(1.0 * job_.gpus() / (config_.groups_in_a_domain() * config_.group_gpus())) {
    DomainPace& pace = conditions.model.pace();
    const double channel = speed_on_the_channel();
    for (const workload::ReplicaShape& shape : pace.shapes(policy)) {
      speeds_.push_back(shape.batch == 0 ? 0
                                         : channel * shape.batch * shape.expert_replicas /
                                               pace.timer().own_seconds(shape) / healthy_rate);
    }
    for (int team = 0; team < job_.dp / job_.ep; ++team) {
      servers_.push_back({cluster_.planned_size(team)});
      serving_ += speeds_[servers_.back().size];
    }
  }

  Outcome finish() {
    using enum Conditions::Change::Kind;
    for (const auto& [at, kind, number] : given_.changes) {
      stop_if_cancelled();
      if (kind == kCheckpoint) continue;
      advance_to(at);
      const Outage& outage = given_.outages[number];
      last_cause_ = outage.cause;
      const Cluster::Effect effect = cluster_.set_broken(outage, kind == kBegins);
      if (kind == kBegins && !effect.hits_ranks && outage.manner == Outage::Manner::kBroken) {
        ++outcome_.absorbed_by(effect.layer());
        stalled_s_ = effect.silence(given_.stack).count() / domains_in_use_;
        stall_cause_ = outage.cause;
      }
      regroup(outage.manner == Outage::Manner::kLeftOut);
    }
    advance_to(config_.duration);
    const DomainPace& pace = given_.model.pace();
    outcome_.steps = outcome_.kept_s / pace.healthy_step(1).count();
    outcome_.flits_on_a_link = outcome_.steps * pace.rhythm().flits_on_a_link;
    return outcome_;
  }

 private:
  struct Server {
    int size;
    std::optional<Seconds> starts_at;  // While it restarts.
    int cause = kChannelCause;
  };

  // Each domain has its own worst link, and its own retrainings.
  double speed_on_the_channel() const {
    const Background& noise = given_.background;
    double sum = 0;
    for (int domain = 0; domain < config_.domains; ++domain) {
      sum +=
          1 /
          given_.model.pace().slowdown_at(noise.worst_share_by_domain[domain], noise.trunk_share) /
          (1 + noise.retrainings_by_domain_per_s[domain] * noise.retrain_s);
    }
    return sum / config_.domains;
  }

  void advance_to(Seconds end) {
    while (!restarting_.empty() && restarting_.begin()->first <= end) {
      pass_time(restarting_.begin()->first);
      Server& server = servers_[restarting_.extract(restarting_.begin()).value().second];
      server.starts_at.reset();
      serving_ += speeds_[server.size];
    }
    pass_time(end);
  }

  void charge(double& account, double seconds, int cause) {
    account += seconds;
    outcome_.lost_s[cause] += seconds;
  }

  void pass_time(Seconds end) {
    const double seconds = (end - std::exchange(now_, end)).count();
    outcome_.failed_gpu_s += cluster_.failed_gpus() * seconds;
    const double whole = speeds_.back() * static_cast<double>(servers_.size());
    charge(outcome_.shortfall_s, (1 - whole) * seconds, kChannelCause);
    double starting = 0;
    for (const auto& [unused, team] : restarting_) {
      starting += speeds_[servers_[team].size];
      charge(outcome_.restart_s, speeds_[servers_[team].size] * seconds, servers_[team].cause);
    }
    outcome_.running_s += (1 - starting) * seconds;
    std::vector<double> lost(config_.causes.size());
    add_in_proportion((whole - serving_ - starting) * seconds, cluster_.blame_for_gpus(),
                      last_cause_, lost);
    double served = serving_ * seconds;
    for (const auto& [slowdown, domain] : cluster_.slow_domains()) {
      const double part =
          std::min(serving_ * seconds * (1 - 1 / slowdown) / domains_in_use_, served);
      cluster_.add_blame_for_slowdown(domain, part, lost);
      served -= part;
    }
    const double stalled = std::min(stalled_s_, served);
    stalled_s_ -= stalled;
    lost[stall_cause_] += stalled;
    outcome_.kept_s += served - stalled;
    for (int cause = 0; cause < std::ssize(lost); ++cause)
      charge(outcome_.shortfall_s, lost[cause], cause);
  }

  // With `is_told`, nobody waits for a timeout.
  void regroup(bool is_told) {
    if (cluster_.has_all_ranks() && cluster_.planned() == cluster_.running()) return;
    const std::set<int> hit = cluster_.teams_hit();
    const bool has_donors = std::ssize(servers_) - cluster_.running().front() > std::ssize(hit);
    cluster_.adopt_plan();
    Layer layer = Layer::kTp;
    for (int team = 0; team < std::ssize(servers_); ++team) {
      const int size = cluster_.planned_size(team);
      if (size == servers_[team].size && !hit.contains(team)) continue;
      const bool is_hit = hit.contains(team);
      const workload::JobEngine::Restart restart = workload::JobEngine(job_).restart(
          {.runs = speeds_[size] > 0,
           .asks_for_rollback = is_hit && policy_ == workload::Policy::kRestart,
           .has_donors = has_donors,
           .has_standby = is_hit && policy_ == workload::Policy::kFailover},
          0, now_);
      if (restart.loads_checkpoint) layer = Layer::kCheckpoint;
      outcome_.rollbacks += is_hit && restart.loads_checkpoint ? 1 : 0;
      const double weights = workload::GpuShare(job_, full_shape(job_)).weight_bytes();
      const Seconds fetch(restart.fetches ? job_.network.time_to_send(weights).seconds : 0);
      change(team, size, (is_hit && !is_told ? job_.timeout : Duration{}) + restart.wait + fetch);
    }
    if (hit.empty()) return;
    ++outcome_.interruptions;
    ++outcome_.absorbed_by(cluster_.running().front() == std::ssize(servers_) ? Layer::kUnrecovered
                                                                              : layer);
  }

  void change(int team, int size, Seconds wait) {
    Server& server = servers_[team];
    if (server.starts_at) {
      restarting_.erase({*server.starts_at, team});
    } else {
      serving_ = std::max(serving_ - speeds_[server.size], 0.0);
    }
    server = {size, std::nullopt, last_cause_};
    if (speeds_[size] == 0) return;
    ++outcome_.restarts;
    restarting_.emplace(server.starts_at.emplace(now_ + wait), team);
  }

  const Conditions& given_;
  const Config& config_;
  const workload::JobConfig& job_;
  workload::Policy policy_;
  Outcome outcome_;
  Cluster cluster_;
  double domains_in_use_;
  std::vector<double> speeds_;  // Of a server of each size, as a share of the healthy job's.
  std::vector<Server> servers_;
  std::set<std::pair<Seconds, int>> restarting_;
  double serving_ = 0;    // The speeds of the others.
  double stalled_s_ = 0;  // Work that has yet to be taken off.
  int stall_cause_ = kChannelCause;
  Seconds now_{};
  int last_cause_ = kChannelCause;
};

}  // namespace

Outcome serve(const Conditions& conditions, workload::Policy policy,
              double healthy_sequences_per_s) {
  return ServingRun(conditions, policy, healthy_sequences_per_s).finish();
}

}  // namespace faultline::campaign
