#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/event.h"
#include "core/scheduler.h"
#include "link/link_state.h"
#include "switch/routes.h"

namespace faultline::nvswitch {

// Short, so that a run at flit fidelity can wait for it. A real manager takes far longer.
inline constexpr Duration kAssumedReactionTime = std::chrono::microseconds{20};

struct FabricConfig {
  bool reroute = true;
  Duration reaction_time{};
  int flap_limit = 3;
  Duration flap_window{};
  Duration hold_down{};
};

// Tells when a part has been contained too often, and must be held down.
class FlapCount {
 public:
  bool is_one_too_many(const FabricConfig& config, Seconds now);

 private:
  std::vector<Seconds> times_;
};

// Keeps the routes. All that it knows is what ports and GPUs report, `reaction_time` late.
class FabricManager {
 public:
  struct Listener {
    // kContained, kHeldDown or kRestored.
    std::function<void(EventKind kind, int link)> acted;
    // Once for all that changed at one time.
    std::function<void()> rerouted;
    // A report has come in, so usable_gpus() may have changed.
    std::function<void()> heard = [] {};
  };

  FabricManager(const Topology& topology, const FabricConfig& config, Scheduler& scheduler,
                Listener listener);

  // `rate` is the link's width as a share of the full one.
  void port_changed(int link, link::LinkState state, double rate);
  // As the GPU's heartbeat tells.
  void gpu_changed(int gpu, bool is_alive);
  // Hands out the routes again.
  void publish_soon();
  // New traffic avoids these links, and what is on them still arrives.
  void drain(const std::vector<int>& links, Duration duration);
  // For those who keep the time themselves: 1 begins a drain, and -1 ends it.
  void count_drain(const std::vector<int>& links, int by);
  // The same as a drain, but the operator has said that they will go down. That is then no failure.
  void take_out_of_service(const std::vector<int>& links, Duration duration);

  const Routes& routes() const { return routes_; }
  bool is_drained(int link) const { return links_[link].drains > 0; }
  bool is_in_admin_state(int link) const { return links_[link].services > 0; }
  bool is_contained(int link) const { return links_[link].is_contained; }
  // Whether it still has something to do.
  bool is_busy() const { return timers_ > 0; }

  // A large set of GPUs that can all reach each other without a link that is down.
  // One that is cut off from all the others is no such set. Those in use go last.
  const std::vector<bool>& usable_gpus(const std::vector<int>& in_use = {});

 private:
  // As last reported.
  struct LinkRecord {
    link::LinkState state = link::LinkState::kUp;
    double rate = 1;
    bool is_contained = false;
    int drains = 0;
    int services = 0;
    FlapCount flaps;
    Instant held_until = kStart;
  };

  void set_timer(Instant when, std::function<void()> action);
  void hear_later(std::function<void()> report, bool needs_action);
  bool is_down(int link) const { return links_[link].state == link::LinkState::kDown; }
  void review(int link);
  void contain(int link);
  // `known` has the answers for this GPU so far, by node.
  bool is_blocked(int node, int gpu, std::vector<std::optional<bool>>& known) const;
  std::vector<std::vector<int>> find_cut_offs() const;
  bool has_partition() const;

  const Topology& topology_;
  FabricConfig config_;
  Scheduler& scheduler_;
  Listener listener_;
  std::vector<LinkRecord> links_;
  std::vector<LinkView> views_;
  Routes routes_;
  int timers_ = 0;
  bool will_publish_ = false;
  std::vector<bool> alive_;
  std::vector<int> in_use_;
  std::vector<bool> usable_;  // Empty when it is out of date.
};

}  // namespace faultline::nvswitch
