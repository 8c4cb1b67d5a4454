#include "switch/fabric_manager.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace faultline::nvswitch {

using link::LinkState;

bool FlapCount::is_one_too_many(const FabricConfig& config, Seconds now) {
  times_.push_back(now);
  times_.erase(times_.begin(), std::ranges::lower_bound(times_, now - Seconds(config.flap_window)));
  return std::ssize(times_) >= config.flap_limit;
}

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
  if (is_in_admin_state(link) || !record.flaps.is_one_too_many(config_, now - kStart)) return;
  record.held_until = later(now, config_.hold_down);
  listener_.acted(EventKind::kHeldDown, link);
  set_timer(record.held_until, [this, link] { review(link); });
}

void FabricManager::count_drain(const std::vector<int>& links, int by) {
  for (const int link : links) views_[link].is_drained = (links_[link].drains += by) > 0;
  publish_soon();
}

void FabricManager::drain(const std::vector<int>& links, Duration duration) {
  count_drain(links, 1);
  set_timer(later(scheduler_.now(), duration), [this, links] { count_drain(links, -1); });
}

void FabricManager::take_out_of_service(const std::vector<int>& links, Duration duration) {
  drain(links, duration);
  for (const int link : links) ++links_[link].services;
  set_timer(later(scheduler_.now(), duration), [this, links] {
    for (const int link : links) --links_[link].services;
  });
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
bool FabricManager::is_blocked(int node, int gpu, std::vector<std::optional<bool>>& known) const {
  if (node == gpu || known[node]) return known[node].value_or(false);
  const std::span<const Hop> hops = routes_.hops(node, gpu);
  const auto blocks = [&](const Hop& hop) {
    return is_down(hop.via.link) || is_blocked(hop.peer, gpu, known);
  };
  return known[node].emplace(config_.reroute ? std::ranges::all_of(hops, blocks)
                                             : hops.empty() || std::ranges::any_of(hops, blocks));
}

// For each living GPU, the living ones that it cannot reach, or that cannot reach it.
std::vector<std::vector<int>> FabricManager::find_cut_offs() const {
  const int gpus = topology_.gpus();
  std::vector<std::vector<int>> cut_off_from(gpus);
  std::vector<std::optional<bool>> known;
  for (int to = 0; to < gpus; ++to) {
    known.assign(topology_.nodes(), std::nullopt);
    for (int from = 0; from < gpus && alive_[to]; ++from) {
      if (!alive_[from] || !is_blocked(from, to, known)) continue;
      cut_off_from[from].push_back(to);
      cut_off_from[to].push_back(from);
    }
  }
  for (std::vector<int>& others : cut_off_from) {
    std::ranges::sort(others);
    others.erase(std::ranges::unique(others).begin(), others.end());
  }
  return cut_off_from;
}

// Leaves out the GPU that is cut off from the most others, until none is. One in use goes only for
// being cut off from another in use.
const std::vector<bool>& FabricManager::usable_gpus(const std::vector<int>& in_use) {
  if (!usable_.empty() && in_use == in_use_) return usable_;
  in_use_ = in_use;
  const int gpus = topology_.gpus();
  usable_ = alive_;
  const std::vector<std::vector<int>> cut_off_from = find_cut_offs();
  std::vector<bool> is_used(gpus);
  for (const int gpu : in_use) is_used[gpu] = true;
  // Of the usable GPUs that each is cut off from: all, and those in use.
  std::vector<int> others(gpus);
  std::vector<int> used(gpus);
  const auto count = [&](int gpu, int by) {
    for (const int other : cut_off_from[gpu]) {
      others[other] += by;
      used[other] += is_used[gpu] ? by : 0;
    }
  };
  for (int gpu = 0; gpu < gpus; ++gpu) count(gpu, 1);
  const auto rank_of = [&](int gpu) {
    const int all = usable_[gpu] ? others[gpu] : 0;
    return std::tuple(is_used[gpu] && all > 0 ? used[gpu] : 0, !is_used[gpu] && all > 0, all);
  };
  for (bool has_lost_one = in_use.empty();;) {
    const int gpu = std::ranges::max(std::views::iota(0, gpus), {}, rank_of);
    if (!usable_[gpu] || others[gpu] == 0) return usable_;
    usable_[gpu] = false;
    has_lost_one = has_lost_one || is_used[gpu];
    if (has_lost_one && std::ranges::count(usable_, true) == 1)
      return usable_ = std::vector<bool>(gpus);
    count(gpu, -1);
  }
}

}  // namespace faultline::nvswitch
