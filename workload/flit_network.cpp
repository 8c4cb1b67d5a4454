#include "workload/flit_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace faultline::workload {

FlitNetwork::FlitNetwork(const nvswitch::Routes& routes, const RateModel& rates,
                         Scheduler& scheduler, nvswitch::GroupTable& groups,
                         std::function<void()> on_abort)
    : routes_(routes),
      rates_(rates),
      scheduler_(scheduler),
      groups_(groups),
      on_abort_(std::move(on_abort)),
      runner_of_(routes.topology().gpus()) {
  for (int port = 0; port < 2 * routes.topology().links(); ++port) dithers_.emplace_back(port);
}

void FlitNetwork::after(Duration wait, std::function<void()> action) {
  scheduler_.after(wait, [this, generation = generation_, action = std::move(action)] {
    if (generation == generation_) action();
  });
}

void FlitNetwork::start(const Program& program, Listener listener) {
  program_ = &program;
  listener_ = std::move(listener);
  stage_shares_.clear();
  for (const Stage& stage : program) stage_shares_.push_back(rates_.time({stage}).seconds);
  const double total = std::accumulate(stage_shares_.begin(), stage_shares_.end(), 0.0);
  for (double& share : stage_shares_)
    share = std::isnormal(total) ? share / total : 1 / static_cast<double>(program.size());
  stage_ = 0;
  start_stage();
}

void FlitNetwork::abort() {
  ++generation_;
  if (std::exchange(program_, nullptr) != nullptr) aborted_at_ = scheduler_.now();
  runners_.clear();
  std::ranges::fill(runner_of_, nullptr);
  on_abort_();
}

void FlitNetwork::start_stage() {
  runners_.clear();
  if (stage_ == program_->size()) {
    after({}, [this] { std::exchange(listener_.done, nullptr)(); });
    return;
  }
  for (const Chain& chain : (*program_)[stage_]) compute(runners_.emplace_back(Runner{&chain}));
}

void FlitNetwork::compute(Runner& runner) {
  const Collective& collective = runner.chain->collective;
  if (collective.is_empty()) {
    after(runner.chain->compute, [this, &runner] { finish_repeat(runner); });
  } else {
    after(runner.chain->compute + rates_.overheads().of(collective).startup,
          [this, &runner] { communicate(runner); });
  }
}

void FlitNetwork::communicate(Runner& runner) {
  const Collective& collective = runner.chain->collective;
  const int payload_bytes = rates_.rates().payload_bytes;
  if (collective.algorithm == Algorithm::kInSwitch) {
    runner.run = make_switch_run(collective, rates_.rates(), routes_, next_number_);
    next_number_ += static_cast<std::uint32_t>(collective.chunk_flits(payload_bytes));
    for (const int gpu : collective.gpus) groups_[gpu] = collective.gpus;
  } else {
    runner.run = make_peer_run(collective, rates_.rates(), routes_);
  }
  runner.efficiency = static_cast<float>(rates_.overheads().of(collective).efficiency);
  runner.last_progress = scheduler_.now();
  for (const int gpu : collective.gpus) runner_of_[gpu] = &runner;
}

void FlitNetwork::finish_repeat(Runner& runner) {
  if (runner.run) wrong_cells_ += runner.run->wrong_cells();
  runner.run.reset();
  runner.last_progress = kNever;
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

double FlitNetwork::progress() {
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

Instant FlitNetwork::last_progress() {
  if (program_ == nullptr) return aborted_at_;
  Instant oldest = scheduler_.now();
  for (const Runner& runner : runners_) oldest = std::min(oldest, runner.last_progress);
  return oldest;
}

void FlitNetwork::look_for_halfway() {
  if (listener_.halfway && progress() >= 0.5) after({}, std::exchange(listener_.halfway, nullptr));
}

bool FlitNetwork::take(int gpu, nvswitch::LinkEnd port, ChannelMask open, Instant /*now*/,
                       Packet& packet) {
  Runner* runner = runner_of_[gpu];
  if (runner == nullptr || (open & 1) == 0) return false;
  Dither& dither = dithers_[port.index()];
  return dither.next_for_load() < runner->efficiency &&
         runner->run->take(gpu, port, dither.next_for_route(), packet);
}

bool FlitNetwork::is_idle() const {
  return std::ranges::all_of(runner_of_, [](const Runner* runner) { return runner == nullptr; });
}

void FlitNetwork::deliver(int gpu, const Packet& packet) {
  Runner* runner = runner_of_[gpu];
  const bool is_unicast = packet.id.flow.source < nvswitch::kReduceAddress &&
                          packet.id.flow.destination < nvswitch::kReduceAddress;
  if (runner == nullptr || runner->run->is_unicast() != is_unicast ||
      !runner->run->deliver(gpu, packet))
    return;
  group_flits_ += is_unicast ? 0 : 1;
  runner->last_progress = scheduler_.now();
  if (std::exchange(looked_at_, runner->last_progress) != runner->last_progress) look_for_halfway();
  if (!runner->run->is_done()) return;
  for (const int member : runner->chain->collective.gpus) runner_of_[member] = nullptr;
  after({}, [this, runner] { finish_repeat(*runner); });
}

void FlitNetwork::routes_changed() {
  for (Runner& runner : runners_) {
    if (runner.run) runner.run->routes_changed();
  }
}

}  // namespace faultline::workload
