// A training job through a campaign. All its replicas move in step.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/campaign/cluster.h"
#include "analysis/campaign/job_stride.h"
#include "core/cancellation.h"
#include "workload/job/policies.h"

namespace faultline::campaign {
namespace {

int count_running(const std::vector<int>& replicas_by_degree) {
  return std::accumulate(replicas_by_degree.begin() + 1, replicas_by_degree.end(), 0);
}

class TrainingRun final : private JobStride::Host {
 public:
  TrainingRun(const Conditions& conditions, workload::Policy policy, double healthy_rate, int trial)
      : given_(conditions),
        config_(conditions.config),
        pace_(conditions.model.pace()),
        policy_(policy),
        shapes_(pace_.shapes(policy)),
        rhythm_(pace_.rhythm()),
        healthy_rate_(healthy_rate),
        outcome_{.lost_s = std::vector<double>(config_.causes.size())},
        cluster_(conditions, policy),
        stride_(conditions.stack.job, *this,
                {config_.seed, "lost flits", static_cast<std::uint64_t>(trial)}, outcome_) {
    const Seconds step = pace_.healthy_step(given_.channel_slowdown);
    retraining_delay_ = rhythm_.stall_of(given_.stack.link.link.retrain_time) *
                        given_.background.worst_retrainings_in(step);
    whole_share_ = config_.stack.job.dp * shapes_.back().batch / healthy_rate /
                   (step + retraining_delay_).count();
    update_speed();
  }

  Outcome finish() {
    using enum Conditions::Change::Kind;
    for (const auto& [at, kind, outage] : given_.changes) {
      stop_if_cancelled();
      advance_to(at);
      if (kind == kBegins) begin(given_.outages[outage]);
      if (kind == kEnds) end(given_.outages[outage]);
      if (kind == kCheckpoint) stride_.save_soon();
    }
    advance_to(config_.duration);
    stride_.finish();
    outcome_.flits_on_a_link = outcome_.steps * rhythm_.flits_on_a_link;
    return outcome_;
  }

 private:
  void advance_to(LongDuration end) {
    outcome_.failed_gpu_s += cluster_.failed_gpus() * Seconds(end - now_).count();
    stride_.advance_to(now_ = end);
  }

  void begin(const Outage& outage) {
    const Cluster::Effect effect = cluster_.set_broken(outage, true);
    last_cause_ = outage.cause;
    update_speed();
    if (effect.hits_ranks) {
      // Should the ranks come back in time, it is with their links.
      stride_.lose_ranks(outage.cause,
                         effect.rerouted                  ? Layer::kFabric
                         : outage.part.kind == Part::kNic ? Layer::kArq
                                                          : Layer::kLink,
                         outage.manner == Outage::Manner::kLeftOut);
    } else if (outage.manner == Outage::Manner::kBroken) {
      ++outcome_.absorbed_by(effect.layer());
      if (const Seconds silence = effect.silence(given_.stack); silence > Seconds{})
        stride_.stall(rhythm_.stall_of(silence), outage.cause);
    }
  }

  void end(const Outage& outage) {
    cluster_.set_broken(outage, false);
    last_cause_ = outage.cause;
    update_speed();
    if (cluster_.has_all_ranks()) stride_.regain_ranks();
    if (has_better_layout()) stride_.offer_repair(outage.cause);
  }

  // Reduced replicas that would hold the rest up by more than they add stand idle.
  workload::StepTimer::Step step_at(workload::Slowdown slowdown) {
    if (timed_replicas_ != cluster_.running()) {
      timed_replicas_ = cluster_.running();
      steps_.clear();
    }
    if (const auto known = steps_.find(slowdown); known != steps_.end()) return known->second;
    std::vector<workload::StepTimer::Replicas> replicas;
    for (std::size_t size = 1; size < shapes_.size(); ++size) {
      if (const int count = cluster_.running()[size]; count > 0 && shapes_[size].batch > 0)
        replicas.push_back({shapes_[size], count * shapes_[size].expert_replicas});
    }
    return steps_[slowdown] = pace_.timer().improve(
               replicas, {given_.channel_slowdown * slowdown.fabric, slowdown.nics});
  }

  bool has_better_layout() const override { return cluster_.planned() != cluster_.running(); }

  Restart regroup(bool after_loss) override {
    const int before = count_running(cluster_.running());
    const workload::JobConfig& job = config_.stack.job;
    const int hit = cluster_.replicas_hit();
    const bool has_donors = job.sharding == workload::Sharding::kFull ? hit == 0 : hit < before;
    const bool has_copies = workload::keeps_copies(cluster_.dead_ranks(), config_.gpus());
    const std::vector<int> teams = cluster_.running();
    cluster_.adopt_plan();
    update_speed();
    const bool drops_replica = count_running(cluster_.running()) < before;
    const bool rolls_back = policy_ == workload::Policy::kRestart ||
                            (drops_replica && rolls_back_to_drop(policy_, job));
    const double weights = workload::GpuShare(job, full_shape(job)).weight_bytes();
    return {{.runs = speed_.share > 0,
             .asks_for_rollback = after_loss && rolls_back,
             .has_donors = has_donors,
             .has_standby = after_loss && policy_ == workload::Policy::kFailover &&
                            cluster_.running() == teams,
             .has_copies = has_copies},
            Seconds(job.network.time_to_send(weights).seconds)};
  }

  // With no weights, it is of a repair that the job has yet to take up.
  void spread(double shortfall, const std::vector<double>& weights) {
    add_in_proportion(shortfall, weights, last_cause_, speed_.shortfall);
  }

  // The channel takes its part first, then the missing GPUs, the broken links, and the NICs.
  void update_speed() {
    const auto share_at = [&](workload::Slowdown slowdown) {
      const workload::StepTimer::Step step = step_at(slowdown);
      speed_.step = std::max<Seconds>(Seconds(step.seconds), LongDuration{1}) + retraining_delay_;
      return step.sequences / speed_.step.count() / healthy_rate_;
    };
    const workload::Slowdown slowdown = cluster_.slowdown();
    const double on_whole_links = share_at({});
    const double with_whole_nics =
        slowdown.fabric == 1 ? on_whole_links : share_at({slowdown.fabric});
    speed_.share = slowdown.nics == 1 ? with_whole_nics : share_at(slowdown);
    speed_.shortfall.assign(config_.causes.size(), 0);
    speed_.shortfall[kChannelCause] = 1 - whole_share_;
    spread(whole_share_ - on_whole_links, cluster_.blame_for_gpus());
    if (slowdown.fabric > 1)
      spread(on_whole_links - with_whole_nics, cluster_.blame_for_slowest_domains());
    if (slowdown.nics > 1) spread(with_whole_nics - speed_.share, cluster_.blame_for_nics());
    speed_.lost_flits_per_s = speed_.share == 0 ? 0
                                                : given_.background.sum.losses_per_flit *
                                                      rhythm_.flits_on_a_link / speed_.step.count();
    stride_.set_speed(speed_);
  }

  const Conditions& given_;
  const Config& config_;
  DomainPace& pace_;
  workload::Policy policy_;
  const std::vector<workload::ReplicaShape>& shapes_;
  const Rhythm& rhythm_;
  double healthy_rate_;
  double whole_share_ = 1;      // With nothing broken.
  Seconds retraining_delay_{};  // Of each step.
  Outcome outcome_;
  Cluster cluster_;
  JobStride stride_;
  JobStride::Speed speed_;
  std::vector<int> timed_replicas_;
  std::map<workload::Slowdown, workload::StepTimer::Step> steps_;  // Of those, by slowdown.
  LongDuration now_{};
  int last_cause_ = kChannelCause;
};

}  // namespace

Outcome train(const Conditions& conditions, workload::Policy policy, double healthy_sequences_per_s,
              int trial) {
  return TrainingRun(conditions, policy, healthy_sequences_per_s, trial).finish();
}

}  // namespace faultline::campaign
