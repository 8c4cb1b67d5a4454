#pragma once

#include <optional>

#include "switch/topology.h"

namespace faultline::nvswitch {

// The links to the spines, which have a PHY of their own, and timers and buffers to match.
struct TrunkDesign {
  phy::PhyConfig phy;
  link::LinkConfig link;
};

// What each link of a topology is built from. All that it refers to must outlive it.
struct LinkDesigns {
  bool is_trunk(int number) const { return trunk && topology.goes_to_a_spine(number); }
  // With the overrides of that link alone.
  phy::PhyConfig phy_of(int number) const {
    return (is_trunk(number) ? trunk->phy : phy).for_link(number);
  }
  const link::LinkConfig& config_of(int number) const {
    return is_trunk(number) ? trunk->link : link;
  }
  bool has_own_overrides(int number) const {
    return std::ranges::count((is_trunk(number) ? trunk->phy : phy).overrides, number,
                              &phy::LaneOverride::link) > 0;
  }

  const Topology& topology;
  const phy::PhyConfig& phy;
  const link::LinkConfig& link;
  const std::optional<TrunkDesign>& trunk;
};

}  // namespace faultline::nvswitch
