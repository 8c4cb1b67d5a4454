#include "workload/job/replica_set.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace faultline::workload {
namespace {

// What the job does to go from one layout to the next, short of rolling back.
Mechanism mechanism_of(const JobConfig& config, std::span<const Replica> before,
                       std::span<const Replica> after, bool is_warm) {
  Mechanism mechanism = is_warm ? Mechanism::kStandby : Mechanism::kReload;
  for (std::size_t at = 0; at < before.size(); ++at) {
    const ReplicaShape shape = shape_of(config, after, at);
    if (shape.degree >= before[at].degree()) continue;
    mechanism = std::max(mechanism, shape.degree > 0            ? Mechanism::kReducedDegree
                                    : shape.expert_replicas > 0 ? Mechanism::kExpertsMoved
                                                                : Mechanism::kReplicaDropped);
  }
  return mechanism;
}

}  // namespace

ReplicaSet::ReplicaSet(JobParts& job, std::size_t first, std::size_t count, Network& network,
                       std::function<void(ServerChange)> tell)
    : job_(job),
      config_(job.config),
      first_(first),
      count_(count),
      network_(network),
      tell_(std::move(tell)),
      engine_(config_),
      wait_(job.scheduler),
      timeout_(job.scheduler),
      step_(job.model.step(replicas())),
      healthy_(job.rates.time(step_)),
      healthy_sequences_per_s_(step_sequences() / healthy_.seconds),
      costs_(job.ledger, config_.dp / static_cast<int>(count)) {
  wait_.set(kStart, [this] { start_step(); });
}

double ReplicaSet::step_sequences() const {
  double sequences = 0;
  for (const Replica& replica : replicas()) sequences += replica.batch;
  return sequences;
}

bool ReplicaSet::needs(const Layout& layout) const {
  return hung_since_ || !std::ranges::equal(part_of(layout), replicas());
}

// A step has no route, although no GPU is lost.
bool ReplicaSet::is_stranded() {
  return engine_.phase() != Phase::kStopped && lost_gpus().empty() &&
         job_.rates.time(step_).is_cut_off;
}

bool ReplicaSet::uses_nic(int gpu) const {
  return std::ranges::any_of(step_ | std::views::join, [&](const Chain& chain) {
    return std::ranges::count(chain.nics, gpu) > 0;
  });
}

void ReplicaSet::run(const Program& program, std::function<void()> then) {
  if (std::exchange(watches_next_run_, false)) wake_watch();
  if (hung_since_) {
    hung_since_ = job_.scheduler.now();
  } else {
    network_.start(program, {[this] { job_.host.announce(EventKind::kHalfway); }, std::move(then)});
  }
}

void ReplicaSet::start_step() {
  engine_.begin_step();
  run(step_, [this] { finish_step(); });
}

void ReplicaSet::finish_step() {
  engine_.add_work(step_sequences());
  ++totals_.steps;
  const bool saves = engine_.end_step(now());
  wait_.set(later(job_.scheduler.now(), saves ? config_.checkpoint_save_time : Duration{}),
            [this, saves] {
              if (saves && !hung_since_) engine_.saved(now());
              job_.look_for_repairs();
              if (engine_.phase() == Phase::kSaving) start_step();
            });
}

void ReplicaSet::gpu_died(int gpu, const Cause& cause) {
  const bool is_donor = engine_.is_restarting() && std::ranges::count(donors_, gpu) > 0;
  if (!is_donor && std::ranges::count(gpus_of(replicas()), gpu) == 0) return;
  incident_.add(cause);
  wake_watch();
  hang();
  update_costs({});
}

void ReplicaSet::hang() {
  if (hung_since_) return;
  hung_since_ = job_.scheduler.now();
  if (engine_.phase() == Phase::kStepping) done_before_hang_ = network_.progress();
  network_.abort();
  tell_(ServerChange::kHung);
}

void ReplicaSet::wake_watch() {
  steps_at_last_change_ = totals_.steps;
  if (!std::exchange(is_watching_, true)) timeout_.set(job_.scheduler.now(), [this] { watch(); });
}

// Once a whole step has passed since anything changed, no later one can stall, so the timer rests.
void ReplicaSet::watch() {
  const std::vector<int> lost = lost_gpus();
  const Phase phase = engine_.phase();
  is_watching_ = !lost.empty() || hung_since_ ||
                 (phase != Phase::kStopped && totals_.steps < steps_at_last_change_ + 2);
  if (!is_watching_) return;
  // No collective waits during a restart or a checkpoint.
  if (phase != Phase::kStepping && phase != Phase::kFetching) {
    is_watching_ = false;
    watches_next_run_ = true;
    return;
  }
  const Instant time = job_.scheduler.now();
  const Instant due = later(hung_since_.value_or(network_.last_progress()), config_.timeout);
  timeout_.set(due > time ? due : later(time, config_.timeout), [this] { watch(); });
  if (due > time) return;

  if (lost.empty()) {
    const CauseSet causes =
        hung_since_ && !incident_.empty() ? incident_ : job_.host.causes_of_stall();
    job_.note(causes, EventKind::kJobTimeout);
    hang();
    job_.host.restart_job(causes);
    return;
  }
  for (const int gpu : lost) {
    job_.losses[gpu] = job_.host.causes_of_loss(gpu);
    incident_.add(job_.losses[gpu]);
    job_.note(job_.losses[gpu], EventKind::kGpuLost, gpu);
  }
  job_.host.raise({HookEvent::Kind::kGpuLost, time, std::nullopt, lost.front()}, incident_);
}

void ReplicaSet::reports_changed() {
  wake_watch();
  if (engine_.phase() == Phase::kStopped) job_.look_for_repairs();
}

JobEngine::Restart ReplicaSet::give_up(const Reconfigure& change, bool has_donors) {
  const double done = engine_.phase() != Phase::kStepping ? 0
                      : hung_since_                       ? done_before_hang_
                                                          : network_.progress();
  network_.abort();
  hung_since_.reset();
  done_before_hang_ = 0;
  tell_(ServerChange::kGivenUp);

  const std::vector<int> next = gpus_of(part_of(change.layout));
  std::vector<int> dead = gpus_of(replicas());
  std::erase_if(dead, [&](int gpu) { return job_.has_state[gpu]; });
  std::ranges::sort(dead);
  engine_.add_work(done * step_sequences());
  const JobEngine::Restart restart = engine_.restart(
      {.runs = !next.empty(),
       .asks_for_rollback = change.rolls_back,
       .has_donors = has_donors,
       .has_standby = change.is_warm &&
                      std::ranges::all_of(next, [&](int gpu) { return job_.has_state[gpu]; }),
       .has_copies = keeps_copies(dead, config_.gpus_in_reach())},
      done * step_sequences(), now());
  const Duration lost = from_seconds(restart.lost_work / healthy_sequences_per_s_);
  totals_.lost_work += lost;
  costs_.discard(lost, incident_);
  if (restart.rolls_back) {
    ++totals_.rollbacks;
    job_.note(incident_, EventKind::kRolledBack);
  }
  return restart;
}

// The donors of inference go on serving, so its weights only take their time on whole links.
Program ReplicaSet::without_traffic(const Program& fetch) const {
  return {{{.compute = from_seconds(job_.model.tuner().rates().time(fetch).seconds)}}};
}

void ReplicaSet::reconfigure(const Reconfigure& change, const CauseSet& causes) {
  incident_.add(causes);
  const bool is_recovery = !incident_.empty();
  if (!is_recovery) incident_ = job_.rejoining;
  const auto donors = job_.find_donors();
  const JobEngine::Restart restart = give_up(change, !donors.empty());
  const std::span<const Replica> next = part_of(change.layout);
  const Mechanism mechanism =
      restart.loads_checkpoint ? Mechanism::kRollback
                               : mechanism_of(config_, part_of(job_.loaded), next, restart.is_warm);
  fetch_ = restart.fetches ? job_.model.fetch(part_of(job_.loaded), job_.has_weights, donors, next)
                           : Program{};
  donors_ = restart.fetches ? fetch_.front().front().collective.gpus : std::vector<int>{};
  if (restart.fetches && !config_.is_training) fetch_ = without_traffic(fetch_);

  std::ranges::copy(next, std::span(job_.layout).subspan(first_).begin());
  step_ = job_.model.step(next);
  step_seconds_.reset();
  for (const int gpu : gpus_of(next)) {
    job_.has_state[gpu] = job_.is_alive(gpu);
    if (!job_.has_state[gpu]) hang();
  }
  update_costs(incident_);
  if (!is_recovery) costs_.release(job_.scheduler.now(), incident_);
  wake_watch();
  wait_.cancel();
  if (engine_.phase() == Phase::kStopped) {
    std::ranges::copy(next, std::span(job_.loaded).subspan(first_).begin());
    // Where other replicas go on serving, giving this one up is the whole of the answer.
    if (gpus_of(change.layout).empty()) return;
    job_.ledger.act(incident_, mechanism);
    job_.ledger.recover(std::exchange(incident_, {}), job_.scheduler.now());
    return;
  }

  ++totals_.restarts;
  job_.note(incident_, EventKind::kReconfiguring, std::ssize(gpus_of(next)));
  wait_.set(later(job_.scheduler.now(), restart.wait), [=, this] {
    engine_.begin_fetch();
    run(fetch_, [=, this] { resume(mechanism, is_recovery); });
  });
  job_.host.announce(EventKind::kReconfiguring);
}

void ReplicaSet::resume(Mechanism mechanism, bool is_recovery) {
  std::ranges::copy(replicas(), std::span(job_.loaded).subspan(first_).begin());
  for (const int gpu : gpus_of(replicas())) job_.has_weights[gpu] = true;
  job_.note(incident_, EventKind::kResumed);
  if (is_recovery) {
    job_.ledger.act(incident_, mechanism);
    job_.ledger.recover(incident_, job_.scheduler.now());
  }
  start_step();
  tell_(ServerChange::kResumed);
  incident_.clear();
  update_costs({});
}

void ReplicaSet::update_costs(const CauseSet& causes_of_change) {
  const Phase phase = engine_.phase();
  const bool is_working = (phase == Phase::kStepping || phase == Phase::kSaving) && !hung_since_;
  if (!step_seconds_ || step_seconds_->first != job_.rates.version()) {
    const std::optional<double> known = network_.seconds_of(step_);
    step_seconds_ = {job_.rates.version(), known ? *known : job_.rates.time(step_).seconds};
  }
  const double speed = phase == Phase::kStopped ? 0 : step_sequences() / step_seconds_->second;
  const Instant time = job_.scheduler.now();
  costs_.set_shortfall(time, 1 - speed / healthy_sequences_per_s_, causes_of_change);
  if (phase != Phase::kStopped) {
    std::optional<double> whole;
    costs_.share_ties(causes_of_change, [&](FaultId fault) -> std::optional<double> {
      const std::optional<double> seconds = job_.host.seconds_alone(step_, fault);
      if (!seconds) return std::nullopt;
      if (!whole) whole = job_.model.tuner().rates().time(step_).seconds;
      return 1 - *whole / *seconds;
    });
  }
  costs_.set_stopped_by(time, is_working ? CauseSet{} : incident_);
}

ReplicaSet::Totals ReplicaSet::finish(bool is_hopeless) {
  costs_.charge_until(job_.scheduler.now());
  const bool is_stepping = engine_.phase() == Phase::kStepping;
  if (is_stepping && (hung_since_ || std::isinf(job_.rates.time(step_).seconds))) {
    for (const int gpu : lost_gpus()) incident_.add(job_.host.causes_of_loss(gpu));
  }
  job_.ledger.act(incident_, engine_.phase() == Phase::kStopped || is_hopeless
                                 ? Mechanism::kNoGpus
                                 : Mechanism::kRunEnded);
  Totals totals = totals_;
  const double done = !is_stepping          ? 0
                      : !hung_since_        ? network_.progress()
                      : config_.is_training ? 0
                                            : done_before_hang_;
  totals.sequences = engine_.kept_work() + done * step_sequences();
  return totals;
}

}  // namespace faultline::workload
