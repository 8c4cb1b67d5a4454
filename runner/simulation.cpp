#include "runner/simulation.h"

#include "runner/bench.h"
#include "runner/invariants.h"
#include "runner/port_checks.h"
#include "runner/sampling.h"
#include "runner/verdict.h"

namespace faultline::runner {
namespace {

RunResult run_once(const Scenario& scenario, const ProgressCallback& progress,
                   Extensions extensions) {
  extensions.takes_more_faults = false;
  Simulation simulation(scenario, extensions);
  while (!simulation.is_over() && (!progress || progress(simulation.progress())))
    simulation.run_slice();
  return simulation.finish();
}

Scenario undisturbed(Scenario scenario) {
  scenario.faults.clear();
  scenario.monitor.reset();
  scenario.phy.remove_noise();
  if (scenario.trunk) scenario.trunk->phy.remove_noise();
  return scenario;
}

// Gives the job its goodput, and runs it under the other policies. False when interrupted.
bool compare(const Scenario& scenario, const ProgressCallback& progress, RunResult& result) {
  const auto outcome_of = [&](Scenario variant) {
    variant.answers.clear();
    variant.expect = {};
    const RunResult other = run_once(variant, progress, {});
    return other.ending == Ending::kInterrupted ? std::nullopt : other.job;
  };
  const bool was_disturbed = !scenario.faults.empty() || !result.alerts.empty() ||
                             result.background.absorbed_by() > Layer::kFec;
  const std::optional<JobOutcome> healthy =
      was_disturbed ? outcome_of(undisturbed(scenario)) : result.job;
  if (!healthy) return false;
  const auto rate = [&](JobOutcome& job) {
    const double most = healthy->figures.sequences;
    job.goodput = most > 0 ? job.figures.sequences / most : 1;
  };
  rate(*result.job);
  if (scenario.monitor && !scenario.monitor->rules.empty()) {
    Scenario blind = scenario;
    blind.monitor.reset();
    std::optional<JobOutcome> other = result.alerts.empty() ? result.job : outcome_of(blind);
    if (!other) return false;
    rate(*other);
    result.job->goodput_without_monitor = other->goodput;
  }
  for (const workload::Policy policy : scenario.compare) {
    Scenario variant = scenario;
    variant.job->policy = policy;
    const std::optional<JobOutcome> other =
        policy == scenario.job->policy ? result.job : outcome_of(variant);
    if (!other) return false;
    rate(result.comparison.emplace_back(*other));
  }
  return true;
}

}  // namespace

Simulation::Simulation(Scenario scenario, const Extensions& extensions)
    : scenario_(std::move(scenario)),
      end_(kStart +
           (extensions.is_hosted ? kLongestRun : std::min(scenario_.duration, scenario_.stop_at))) {
  Extensions watched = extensions;
  if (!scenario_.expect.invariants.empty()) {
    invariants_ = std::make_unique<Invariants>(scenario_);
    watched.observers.push_back(&invariants_->observer());
  }
  port_checks_ = std::make_unique<PortChecks>(scenario_, watched, [this] {
    end_ = bench_ ? now() : kStart;
    if (bench_) end_slice();
  });
  bench_ = std::make_unique<Bench>(scenario_, watched);
  sampling_ = std::make_unique<Sampling>(scenario_, extensions, *bench_);
  catch_up();
}

Instant Simulation::next_stop() const {
  const bool has_more = faults_added_ < scenario_.faults.size();
  return std::min({end_, sampling_->next(), invariants_ ? invariants_->next() : kNever,
                   has_more ? *scenario_.faults[faults_added_].added_at : kNever});
}

void Simulation::catch_up() {
  sampling_->take_due(now());
  if (invariants_) invariants_->take_due(*bench_);
  for (;
       faults_added_ < scenario_.faults.size() && scenario_.faults[faults_added_].added_at <= now();
       ++faults_added_)
    bench_->add_fault(scenario_.faults[faults_added_]);
}

std::vector<nvswitch::PortHealth> Simulation::health() { return sampling_->health(true); }

std::vector<observe::FaultRecord> Simulation::faults() { return bench_->ledger().records(); }

Simulation::~Simulation() = default;

Instant Simulation::now() const { return bench_->now(); }

bool Simulation::is_over() const { return now() >= end_ || bench_->has_stopped(); }

double Simulation::progress() const { return bench_->progress(); }

void Simulation::run_until(Instant goal) {
  while (!is_over() && now() < goal) {
    bench_->run_until(std::min(goal, next_stop()));
    catch_up();
  }
}

void Simulation::run_slice(Instant goal) {
  if (is_over()) return;
  bench_->run_slice(std::min(goal, next_stop()));
  catch_up();
}

void Simulation::end_slice() { bench_->end_slice(); }

Simulation::Deliveries Simulation::deliveries() const { return bench_->deliveries(); }

void Simulation::add_fault(const faults::Fault& fault) { bench_->add_fault(fault); }

RunResult Simulation::finish() {
  for (; faults_added_ < scenario_.faults.size(); ++faults_added_)
    bench_->ledger().add_fault(scenario_.faults[faults_added_].id);
  sampling_->close(now());
  if (invariants_) invariants_->close(*bench_);
  RunResult result = bench_->finish();
  sampling_->add_to(result);
  port_checks_->add_to(result);
  if (invariants_) result.invariants = invariants_->checks(result);
  if (!is_over()) result.ending = Ending::kInterrupted;
  result.checks = judge(scenario_.expect, result);
  return result;
}

RunResult run(const Scenario& scenario, const ProgressCallback& progress,
              const Extensions& extensions) {
  RunResult result = run_once(scenario, progress, extensions);
  complete(scenario, progress, result);
  return result;
}

void complete(const Scenario& scenario, const ProgressCallback& progress, RunResult& result) {
  if (!result.job || result.violation || result.ending == Ending::kInterrupted) return;
  if (!compare(scenario, progress, result)) result.ending = Ending::kInterrupted;
  result.checks = judge(scenario.expect, result);
}

}  // namespace faultline::runner
