#pragma once

#include "core/scheduler.h"
#include "switch/link_designs.h"
#include "systemc_models/link.h"

namespace faultline::models {

// The links of a topology. A single link is a fabric of one.
class Fabric {
 public:
  using Listener = std::function<void(int link, EventKind kind, Instant at)>;

  // `setup` has all but the PHY, the link layer and the names. The links that `never_run` marks, if
  // it is not empty, may share their modules.
  Fabric(const nvswitch::LinkDesigns& designs, const LinkSetup& setup, observe::Ledger& ledger,
         const Listener& listener, const std::vector<bool>& never_run = {});
  ~Fabric();
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;

  Link& operator[](int link) const { return *links_[link]; }
  auto begin() const { return links_.begin(); }
  auto end() const { return links_.end(); }
  int size() const { return static_cast<int>(links_.size()); }

  // Puts what a scoreboard has found down to its causes. False when it has none.
  bool blame(const observe::Violation& violation) const;
  // Ticks one link from `due` on, at its own times.
  void clock(int link, Instant due, Scheduler& scheduler) const;

 private:
  std::array<std::unique_ptr<sc_core::sc_module>, 2> placeholders_;
  std::vector<std::unique_ptr<Link>> links_;
};

}  // namespace faultline::models
