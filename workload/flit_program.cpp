#include "workload/flit_program.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace faultline::workload {

void FlitProgram::after(Duration wait, std::function<void()> action) {
  shared_.scheduler.after(wait, [this, generation = generation_, action = std::move(action)] {
    if (generation == generation_) action();
  });
}

void FlitProgram::start(const Program& program, Listener listener) {
  program_ = &program;
  listener_ = std::move(listener);
  stage_shares_.clear();
  for (const Stage& stage : program) stage_shares_.push_back(shared_.rates.time({stage}).seconds);
  const double total = std::accumulate(stage_shares_.begin(), stage_shares_.end(), 0.0);
  for (double& share : stage_shares_)
    share = std::isnormal(total) ? share / total : 1 / static_cast<double>(program.size());
  stage_ = 0;
  start_stage();
}

void FlitProgram::abort() {
  ++generation_;
  if (std::exchange(program_, nullptr) != nullptr) aborted_at_ = shared_.scheduler.now();
  std::ranges::replace_if(
      shared_.runner_of, [this](const Runner* one) { return one != nullptr && one->owner == this; },
      nullptr);
  runners_.clear();
  shared_.on_abort();
}

void FlitProgram::start_stage() {
  runners_.clear();
  if (stage_ == program_->size()) {
    after({}, [this] { std::exchange(listener_.done, nullptr)(); });
    return;
  }
  for (const Chain& chain : (*program_)[stage_])
    compute(runners_.emplace_back(Runner{this, &chain}));
}

void FlitProgram::compute(Runner& runner) {
  const Chain& chain = *runner.chain;
  runner.computed_at = later(shared_.scheduler.now(), chain.compute);
  if (chain.collective.is_empty()) {
    after(chain.compute + time_left(chain, 0), [this, &runner] { finish_repeat(runner); });
  } else {
    after(chain.compute + chain.collective.overhead.startup,
          [this, &runner] { communicate(runner); });
  }
}

void FlitProgram::communicate(Runner& runner) {
  const Collective& collective = runner.chain->collective;
  const int payload_bytes = shared_.rates.rates().payload_bytes;
  if (collective.algorithm == Algorithm::kInSwitch) {
    runner.run =
        make_switch_run(collective, shared_.rates.rates(), shared_.routes, shared_.next_number);
    shared_.next_number += static_cast<std::uint32_t>(collective.chunk_flits(payload_bytes));
    for (const int gpu : collective.gpus) shared_.groups[gpu] = collective.gpus;
  } else {
    runner.run = make_peer_run(collective, shared_.rates.rates(), shared_.routes);
  }
  runner.efficiency = static_cast<float>(collective.overhead.efficiency);
  runner.last_progress = shared_.scheduler.now();
  for (const int gpu : collective.gpus) shared_.runner_of[gpu] = &runner;
}

// A dead NIC is waited for at the end.
Duration FlitProgram::time_left(const Chain& chain, double taken) const {
  const double slowdown = shared_.rates.nic_slowdown(chain);
  return from_seconds(chain.seconds_after(taken, std::isinf(slowdown) ? 1 : slowdown) - taken);
}

void FlitProgram::nics_changed() {
  for (Runner& runner : runners_) {
    const double slowdown = shared_.rates.nic_slowdown(*runner.chain);
    if (std::isinf(slowdown) || !std::exchange(runner.waits_for_a_nic, false)) continue;
    runner.last_progress = kNever;
    after(from_seconds(runner.chain->network.with_nics(slowdown)),
          [this, &runner] { finish_repeat(runner); });
  }
}

void FlitProgram::finish_repeat(Runner& runner) {
  if (std::isinf(shared_.rates.nic_slowdown(*runner.chain))) {
    runner.waits_for_a_nic = true;
    runner.last_progress = shared_.scheduler.now();
    return;
  }
  if (runner.run) shared_.wrong_cells += runner.run->wrong_cells();
  runner.run.reset();
  ++runner.repeats_done;
  look_for_halfway();
  if (runner.repeats_done < runner.chain->repeats) {
    compute(runner);
  } else if (std::ranges::all_of(runners_, [](const Runner& one) {
               return one.repeats_done == one.chain->repeats;
             })) {
    ++stage_;
    start_stage();
  }
}

double FlitProgram::progress() {
  if (program_ == nullptr) return 0;
  const double before = std::accumulate(
      stage_shares_.begin(), stage_shares_.begin() + static_cast<std::ptrdiff_t>(stage_), 0.0);
  if (runners_.empty()) return before;
  double least = 1;
  for (const Runner& runner : runners_) {
    const double done =
        static_cast<double>(runner.repeats_done) + (runner.run ? runner.run->progress() : 0);
    least = std::min(least, done / static_cast<double>(runner.chain->repeats));
  }
  return before + least * stage_shares_[stage_];
}

Instant FlitProgram::last_progress() {
  if (program_ == nullptr) return aborted_at_;
  Instant oldest = shared_.scheduler.now();
  for (const Runner& runner : runners_) oldest = std::min(oldest, runner.last_progress);
  return oldest;
}

void FlitProgram::look_for_halfway() {
  if (listener_.halfway && progress() >= 0.5) after({}, std::exchange(listener_.halfway, nullptr));
}

void FlitProgram::took_flit(Runner& runner) {
  runner.last_progress = shared_.scheduler.now();
  if (std::exchange(looked_at_, runner.last_progress) != runner.last_progress) look_for_halfway();
  if (!runner.run->is_done()) return;
  for (const int member : runner.chain->collective.gpus) shared_.runner_of[member] = nullptr;
  // The compute beside it may take longer.
  const double taken = to_seconds(runner.last_progress - runner.computed_at);
  runner.last_progress = kNever;
  after(time_left(*runner.chain, taken), [this, &runner] { finish_repeat(runner); });
}

void FlitProgram::routes_changed() {
  for (Runner& runner : runners_) {
    if (runner.run) runner.run->routes_changed();
  }
}

}  // namespace faultline::workload
