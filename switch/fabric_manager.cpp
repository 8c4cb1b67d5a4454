#include "switch/fabric_manager.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace faultline::nvswitch {

using link::LinkState;

FabricManager::FabricManager(const Topology& topology, const FabricConfig& config,
                             Scheduler& scheduler, Listener listener)
    : topology_(topology),
      config_(config),
      scheduler_(scheduler),
      listener_(std::move(listener)),
      links_(topology.links()),
      views_(topology.links()),
      routes_(topology),
      alive_(topology.gpus(), true) {}

void FabricManager::set_timer(Instant when, std::function<void()> action) {
  if (when == kNever) return;
  ++timers_;
  scheduler_.at(when, [this, action = std::move(action)] {
    --timers_;
    action();
  });
}

void FabricManager::hear_later(std::function<void()> report, bool needs_action) {
  const Instant arrives = later(scheduler_.now(), config_.reaction_time);
  std::function<void()> hear = [this, report = std::move(report)] {
    report();
    usable_.clear();
    listener_.heard();
  };
  if (needs_action) {
    set_timer(arrives, std::move(hear));
  } else {
    scheduler_.at(arrives, std::move(hear));
  }
}

// A retraining is the link's own business, for as long as it lasts.
void FabricManager::port_changed(int link, LinkState state, double rate) {
  hear_later(
      [=, this] {
        links_[link].state = state;
        links_[link].rate = rate;
        review(link);
      },
      state != LinkState::kRetraining);
}

void FabricManager::gpu_changed(int gpu, bool is_alive) {
  hear_later([=, this] { alive_[gpu] = is_alive; }, false);
}

void FabricManager::review(int link) {
  LinkRecord& record = links_[link];
  if (record.state == LinkState::kDown && !record.is_contained && config_.reroute) contain(link);
  if (record.state != LinkState::kUp) return;
  if (scheduler_.now() < record.held_until && !has_partition()) return;
  if (std::exchange(record.is_contained, false)) listener_.acted(EventKind::kRestored, link);
  if (std::exchange(views_[link].rate, record.rate) != record.rate) publish_soon();
}

bool FabricManager::has_partition() const {
  for (int one = 0; one < topology_.gpus(); ++one) {
    for (int other = 0; other < one; ++other) {
      if (alive_[one] && alive_[other] && !routes_.reaches(one, other)) return true;
    }
  }
  return false;
}

void FabricManager::contain(int link) {
  LinkRecord& record = links_[link];
  const Instant now = scheduler_.now();
  record.is_contained = true;
  views_[link].rate = 0;
  listener_.acted(EventKind::kContained, link);
  publish_soon();
  record.failures.push_back(now);
  while (now - record.failures.front() > config_.flap_window) record.failures.pop_front();
  if (std::ssize(record.failures) < config_.flap_limit) return;
  record.held_until = later(now, config_.hold_down);
  listener_.acted(EventKind::kHeldDown, link);
  set_timer(record.held_until, [this, link] { review(link); });
}

void FabricManager::drain(const std::vector<int>& links, Duration duration) {
  const auto change = [this, links](int by) {
    for (const int link : links) views_[link].is_drained = (links_[link].drains += by) > 0;
    publish_soon();
  };
  change(1);
  set_timer(later(scheduler_.now(), duration), [change] { change(-1); });
}

void FabricManager::publish_soon() {
  if (std::exchange(will_publish_, true)) return;
  set_timer(scheduler_.now(), [this] {
    will_publish_ = false;
    routes_.update(views_);
    usable_.clear();
    listener_.rerouted();
  });
}

// A link that is about to be contained blocks nothing for long.
bool FabricManager::is_blocked(int node, int gpu) const {
  const std::span<const Hop> hops = routes_.hops(node, gpu);
  const auto blocks = [&](const Hop& hop) {
    return is_down(hop.via.link) || is_blocked(hop.peer, gpu);
  };
  return node != gpu && (config_.reroute ? std::ranges::all_of(hops, blocks)
                                         : hops.empty() || std::ranges::any_of(hops, blocks));
}

// Leaves out the GPU that is cut off from the most others, until none is. One in use goes only for
// being cut off from another in use.
const std::vector<bool>& FabricManager::usable_gpus(const std::vector<int>& in_use) {
  if (!usable_.empty() && in_use == in_use_) return usable_;
  in_use_ = in_use;
  const int gpus = topology_.gpus();
  usable_ = alive_;
  std::vector<std::vector<int>> cut_off_from(gpus);
  for (int one = 0; one < gpus; ++one) {
    for (int other = 0; other < gpus; ++other) {
      if (alive_[one] && alive_[other] && (is_blocked(one, other) || is_blocked(other, one)))
        cut_off_from[one].push_back(other);
    }
  }
  std::vector<bool> is_used(gpus);
  for (const int gpu : in_use) is_used[gpu] = true;
  const auto rank_of = [&](int gpu) {
    const std::vector<int>& others = cut_off_from[gpu];
    const auto used = std::ranges::count_if(others, [&](int other) { return is_used[other]; });
    return std::tuple(is_used[gpu] ? used : 0, !is_used[gpu] && !others.empty(), others.size());
  };
  for (bool has_lost_one = in_use.empty();;) {
    const int gpu = std::ranges::max(std::views::iota(0, gpus), {}, rank_of);
    if (cut_off_from[gpu].empty()) return usable_;
    usable_[gpu] = false;
    has_lost_one = has_lost_one || is_used[gpu];
    if (has_lost_one && std::ranges::count(usable_, true) == 1)
      return usable_ = std::vector<bool>(gpus);
    cut_off_from[gpu].clear();
    for (std::vector<int>& others : cut_off_from) std::erase(others, gpu);
  }
}

}  // namespace faultline::nvswitch
