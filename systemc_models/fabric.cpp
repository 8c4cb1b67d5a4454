#include "systemc_models/fabric.h"

#include <fmt/core.h>

namespace faultline::models {
namespace {

struct Placeholder final : sc_core::sc_module {
  explicit Placeholder(const sc_core::sc_module_name& name) : sc_module(name) {}
};

}  // namespace

Fabric::Fabric(const nvswitch::LinkDesigns& designs, const LinkSetup& setup,
               observe::Ledger& ledger, const Listener& listener,
               const std::vector<bool>& never_run)
    : placeholders_{std::make_unique<Placeholder>("gap0"), std::make_unique<Placeholder>("gap1")} {
  const nvswitch::Topology& topology = designs.topology;
  const auto& trunk = designs.trunk;
  const auto trunk_tables = trunk ? std::make_shared<LinkTables>(trunk->phy, trunk->link) : nullptr;
  std::array<const Link*, 2> twins{};
  for (int link = 0; link < topology.links(); ++link) {
    LinkSetup own = setup;
    own.phy = designs.phy_of(link);
    own.link = designs.config_of(link);
    if (designs.is_trunk(link)) own.tables = trunk_tables;
    const Link*& twin = twins[designs.is_trunk(link) ? 1 : 0];
    own.number = link;
    own.link.shows_damaged_flits = link == 0 && setup.replace_first_port;
    own.port_names = {topology.port_name({link, 0}), topology.port_name({link, 1})};
    const bool is_plain = !never_run.empty() && never_run[link] && !designs.has_own_overrides(link);
    links_.push_back(std::make_unique<Link>(
        fmt::format("link{}", link).c_str(), own, ledger,
        [listener, link](EventKind kind, Instant at) { listener(link, kind, at); },
        is_plain ? twin : nullptr));
    if (is_plain && twin == nullptr) twin = links_.back().get();
  }
}

// SystemC searches for a module from the first one, and moves the last into the gap. So with a gap
// at the front, modules that go in reverse are each found at once. It takes two gaps, since the
// kernel has added a module of its own.
Fabric::~Fabric() {
  placeholders_ = {};
  while (!links_.empty()) links_.pop_back();
}

bool Fabric::blame(const observe::Violation& violation) const {
  const auto culprit = std::ranges::find_if(links_, [&](const auto& link) {
    return link->attribution().damaged_packets().explains(violation);
  });
  bool is_explained = false;
  for (const auto& link : links_) {
    if (culprit == links_.end() || link == *culprit)
      is_explained = link->attribution().damaged_packets().blame(violation) || is_explained;
  }
  return is_explained;
}

void Fabric::clock(int link, Instant due, Scheduler& scheduler) const {
  scheduler.at(due, [this, link, &scheduler] {
    Link& clocked = *links_[link];
    Instant next = scheduler.now();
    do {
      next = clocked.tick(next);
    } while (scheduler.run_ahead_to(next));
    clock(link, next, scheduler);
  });
}

}  // namespace faultline::models
