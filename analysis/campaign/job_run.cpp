#include "analysis/campaign/job_run.h"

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

// The mean, for an outage that starts at any moment. What passes during compute costs nothing.
Seconds stall_of(Seconds outage, const Rhythm& rhythm) {
  const double computing = rhythm.computing;
  const Seconds gap = rhythm.longest_compute;
  return (1 - computing) * outage +
         computing * (outage >= gap ? outage - gap / 2 : outage / gap * outage / 2);
}

}  // namespace

class Conditions::Run final : private JobStride::Host {
 public:
  Run(const Conditions& conditions, workload::Policy policy, double healthy_rate, int trial)
      : given_(conditions),
        config_(conditions.config_),
        policy_(policy),
        shapes_(conditions.model_.shapes(policy)),
        rhythm_(conditions.model_.rhythm()),
        healthy_rate_(healthy_rate),
        outcome_{.lost_s = std::vector<double>(config_.causes.size())},
        cluster_(config_, conditions.model_, least_degree(), conditions.outages_),
        stride_(conditions.stack_.job, *this,
                {config_.seed, "lost flits", static_cast<std::uint64_t>(trial)}, outcome_) {
    whole_share_ =
        config_.stack.job.dp * shapes_.back().batch / healthy_rate /
        (given_.model_.healthy_step(given_.channel_slowdown_) + given_.retraining_delay_).count();
    update_speed();
  }

  Outcome finish() {
    for (const Change& change : given_.changes_) {
      stop_if_cancelled();
      advance_to(change.at);
      if (change.is_failure) {
        injection(change.outage);
      } else {
        repair(change.outage);
      }
    }
    advance_to(config_.duration);
    stride_.finish();
    outcome_.flits_on_a_link = outcome_.steps * rhythm_.flits_on_a_link;
    return outcome_;
  }

 private:
  int least_degree() const {
    return static_cast<int>(std::ranges::count(shapes_, 0, &workload::ReplicaShape::batch));
  }

  void advance_to(LongDuration end) {
    outcome_.failed_gpu_s += cluster_.failed_gpus() * Seconds(end - now_).count();
    stride_.advance_to(now_ = end);
  }

  void injection(std::uint32_t at) {
    const Outage& outage = given_.outages_[at];
    const Cluster::Effect effect = cluster_.set_broken(outage, true);
    last_cause_ = outage.cause;
    update_speed();
    if (effect.hits_ranks) {
      // Should the ranks come back in time, it is with their links.
      stride_.lose_ranks(outage.cause, effect.rerouted ? Layer::kFabric : Layer::kLink);
      return;
    }
    const Stack& stack = given_.stack_;
    const link::LinkConfig& link = stack.link.link;
    ++outcome_.absorbed_by(effect.rerouted    ? Layer::kFabric
                           : effect.retrained ? Layer::kLink
                                              : Layer::kMasked);
    if (!effect.is_in_use || !(effect.rerouted || effect.retrained)) return;
    const Seconds training = stack.retrains ? Seconds(link.retrain_time) : Seconds{};
    const Seconds silence =
        effect.rerouted ? link.retrain_attempts * training + Seconds(stack.fabric.reaction_time)
                        : training;
    stride_.stall(stall_of(silence, rhythm_), outage.cause);
  }

  void repair(std::uint32_t at) {
    const Outage& outage = given_.outages_[at];
    cluster_.set_broken(outage, false);
    last_cause_ = outage.cause;
    update_speed();
    if (cluster_.has_all_ranks()) stride_.regain_ranks();
    if (has_better_layout()) stride_.offer_repair(outage.cause);
  }

  // Reduced replicas that would hold the rest up by more than they add stand idle.
  workload::StepTimer::Step step_at(double slowdown) {
    if (timed_replicas_ != cluster_.running()) {
      timed_replicas_ = cluster_.running();
      steps_.clear();
    }
    if (const auto known = steps_.find(slowdown); known != steps_.end()) return known->second;
    std::vector<workload::StepTimer::Replicas> replicas;
    for (std::size_t degree = 1; degree < shapes_.size(); ++degree) {
      if (const int count = cluster_.running()[degree]; count > 0)
        replicas.push_back({shapes_[degree], count});
    }
    return steps_[slowdown] =
               given_.model_.timer().improve(replicas, given_.channel_slowdown_ * slowdown);
  }

  bool has_better_layout() const override { return cluster_.planned() != cluster_.running(); }

  Restart regroup(bool after_loss) override {
    const int before = count_running(cluster_.running());
    const workload::JobConfig& job = config_.stack.job;
    const int hit = cluster_.replicas_hit();
    const bool has_donors = job.sharding == workload::Sharding::kFull ? hit == 0 : hit < before;
    cluster_.adopt_plan();
    update_speed();
    const bool drops_replica = count_running(cluster_.running()) < before;
    const bool rolls_back = policy_ == workload::Policy::kRestart ||
                            (drops_replica && rolls_back_to_drop(policy_, job));
    const double weights = workload::GpuShare(job, full_shape(job)).weight_bytes();
    return {{.runs = speed_.share > 0,
             .asks_for_rollback = after_loss && rolls_back,
             .has_donors = has_donors},
            Seconds(job.network.time_to_send(weights).seconds)};
  }

  // With no weights, it is of a repair that the job has yet to take up.
  void spread(double shortfall, const std::vector<double>& weights) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (total == 0) speed_.shortfall[last_cause_] += shortfall;
    for (std::size_t cause = 0; total > 0 && cause < weights.size(); ++cause)
      speed_.shortfall[cause] += shortfall * weights[cause] / total;
  }

  // The channel takes its part first, then the missing GPUs, and then the broken links.
  void update_speed() {
    const auto share_at = [&](double slowdown) {
      const workload::StepTimer::Step step = step_at(slowdown);
      speed_.step =
          std::max<Seconds>(Seconds(step.seconds), LongDuration{1}) + given_.retraining_delay_;
      return step.sequences / speed_.step.count() / healthy_rate_;
    };
    const double on_whole_links = share_at(1);
    speed_.share = cluster_.slowdown() == 1 ? on_whole_links : share_at(cluster_.slowdown());
    speed_.shortfall.assign(config_.causes.size(), 0);
    speed_.shortfall[kChannelCause] = 1 - whole_share_;
    spread(whole_share_ - on_whole_links, cluster_.blame_for_gpus());
    if (cluster_.slowdown() > 1)
      spread(on_whole_links - speed_.share, cluster_.blame_for_slowdown());
    speed_.lost_flits_per_s = speed_.share == 0 ? 0
                                                : given_.background_.sum.losses_per_flit *
                                                      rhythm_.flits_on_a_link / speed_.step.count();
    stride_.set_speed(speed_);
  }

  const Conditions& given_;
  const Config& config_;
  workload::Policy policy_;
  const std::vector<workload::ReplicaShape>& shapes_;
  const Rhythm& rhythm_;
  double healthy_rate_;
  double whole_share_ = 1;  // With nothing broken.
  Outcome outcome_;
  Cluster cluster_;
  JobStride stride_;
  JobStride::Speed speed_;
  std::vector<int> timed_replicas_;
  std::map<double, workload::StepTimer::Step> steps_;  // Of those, by slowdown.
  LongDuration now_{};
  int last_cause_ = kChannelCause;
};

Conditions::Conditions(const Config& config, const Stack& stack, DomainModel& model,
                       const Background& background, std::vector<Outage> outages)
    : config_(config),
      stack_(stack),
      model_(model),
      background_(background),
      outages_(std::move(outages)),
      channel_slowdown_(model.slowdown_at(background.sum.share)) {
  outages_.insert(outages_.end(), background.outages->begin(), background.outages->end());
  for (std::uint32_t at = 0; at < outages_.size(); ++at) {
    const Outage& outage = outages_[at];
    if (outage.from >= config.duration) continue;
    if (outage.from >= LongDuration{}) changes_.push_back({outage.from, true, at});
    if (outage.to < config.duration) changes_.push_back({outage.to, false, at});
  }
  std::ranges::sort(changes_);
  retraining_delay_ = stall_of(stack.link.link.retrain_time, model.rhythm()) *
                      background.worst_retrainings_in(model.healthy_step(channel_slowdown_));
}

Outcome Conditions::run(workload::Policy policy, double healthy_sequences_per_s, int trial) const {
  return Run(*this, policy, healthy_sequences_per_s, trial).finish();
}

}  // namespace faultline::campaign
