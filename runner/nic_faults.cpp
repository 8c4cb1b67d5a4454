#include "runner/nic_faults.h"

#include <algorithm>
#include <utility>

namespace faultline::runner {

NicFaults::NicFaults(const nvswitch::Topology& topology, workload::Job& job,
                     workload::RateModel& rates, Scheduler& scheduler, observe::Ledger& ledger,
                     Listener listener)
    : topology_(topology),
      job_(job),
      network_(job.config().network),
      spans_domains_(job.config().gpus() > topology.gpus()),
      rates_(rates),
      scheduler_(scheduler),
      ledger_(ledger),
      listener_(std::move(listener)),
      slowdowns_(topology.gpus(), 1) {}

void NicFaults::add(const faults::SlowNic& fault, const Cause& cause) {
  const auto active =
      active_.insert(active_.end(), {fault, cause, topology_.node_name(fault.gpu) + ".nic"});
  ledger_.act(CauseSet(cause), Mechanism::kNothingInUse);
  review(CauseSet(cause));
  if (network_.fails_over && network_.failover_time < fault.duration) {
    scheduler_.after(network_.failover_time, [this, active] {
      active->is_known = true;
      review(CauseSet(active->cause));
    });
  }
  scheduler_.after(fault.duration, [this, active] { end(active); });
}

// The network's own transport has kept the data meanwhile.
void NicFaults::end(std::list<Active>::iterator active) {
  const CauseSet causes(active->cause);
  if (active->is_felt && !active->is_answered && active->fault.share == 0) {
    ledger_.act(causes, Mechanism::kNetworkRetry);
    ledger_.recover(causes, scheduler_.now());
  }
  active_.erase(active);
  review(causes);
}

std::vector<double> NicFaults::shares() const {
  std::vector<double> shares(topology_.gpus(), 1);
  for (const Active& active : active_)
    shares[active.fault.gpu] = std::min(shares[active.fault.gpu], active.fault.share);
  return shares;
}

// One that helps the fewest others, of its own compute node if it can be, and else the next.
std::optional<int> NicFaults::find_helper(int gpu, const std::vector<double>& shares,
                                          const std::map<int, std::vector<int>>& helped) const {
  const std::vector<int>& node =
      *std::ranges::find_if(topology_.enclosures().nodes,
                            [&](const std::vector<int>& gpus) { return gpus.back() >= gpu; });
  const auto cost = [&](int other) {
    return std::pair(helped.contains(other) ? helped.at(other).size() : 0,
                     std::ranges::count(node, other) == 0);
  };
  std::optional<int> best;
  for (int step = 1; step < topology_.gpus(); ++step) {
    const int other = (gpu + step) % topology_.gpus();
    if (shares[other] == 1 && listener_.reaches(gpu, other) && (!best || cost(other) < cost(*best)))
      best = other;
  }
  return best;
}

void NicFaults::review(const CauseSet& causes) {
  if (active_.empty() && causes.empty()) return;
  const std::vector<double> own = shares();
  std::map<int, std::vector<int>> helped;
  std::map<int, std::optional<int>> helpers;
  for (Active& active : active_) {
    const int gpu = active.fault.gpu;
    if (active.is_known && !helpers.contains(gpu)) {
      if (const auto helper = helpers[gpu] = find_helper(gpu, own, helped))
        helped[*helper].push_back(gpu);
    }
    note_use(active, active.is_known ? helpers[gpu] : std::nullopt);
  }
  std::ranges::transform(own, slowdowns_.begin(), [](double share) { return 1 / share; });
  for (auto& [helper, gpus] : helped) {
    gpus.push_back(helper);
    double rate = 0;
    double senders = 0;
    for (const int gpu : gpus) {
      rate += own[gpu];
      senders += job_.uses_nic(gpu) ? 1 : 0;
    }
    for (const int gpu : gpus) slowdowns_[gpu] = std::max(senders / rate, 1.0);
  }
  const std::uint64_t before = rates_.version();
  rates_.set_nic_slowdowns(slowdowns_);
  if (rates_.version() != before) listener_.speed_changed(causes);
}

void NicFaults::note_use(Active& active, std::optional<int> helper) {
  if (!job_.uses_nic(active.fault.gpu)) return;
  const CauseSet causes(active.cause);
  const Instant now = scheduler_.now();
  if (!std::exchange(active.is_felt, true)) {
    ledger_.note(causes, {EventKind::kNicStall, now, active.place});
    if (active.fault.share > 0) {
      ledger_.act(causes, Mechanism::kSlowNic);
      ledger_.recover(causes, now);
    }
  }
  if (!helper || std::exchange(active.is_answered, true)) return;
  ledger_.note(causes, {EventKind::kNicFailover, now, active.place, *helper});
  ledger_.act(causes, Mechanism::kNicFailover);
  ledger_.recover(causes, now);
}

std::vector<double> NicFaults::slowdowns_by(FaultId fault) const {
  std::vector<double> own;
  for (const Active& active : active_) {
    if (active.cause.fault != fault) continue;
    own.resize(slowdowns_.size(), 1);
    own[active.fault.gpu] = slowdowns_[active.fault.gpu];
  }
  return own;
}

CauseSet NicFaults::hand_to_job(int gpu) {
  CauseSet causes;
  for (Active& active : active_) {
    if (active.fault.gpu != gpu || active.fault.share > 0) continue;
    active.is_answered = true;
    causes.add(active.cause);
  }
  return causes;
}

void NicFaults::finish() {
  for (const Active& active : active_) {
    if (active.is_felt && !active.is_answered && active.fault.share == 0)
      ledger_.act(CauseSet(active.cause), Mechanism::kRunEnded);
  }
}

}  // namespace faultline::runner
