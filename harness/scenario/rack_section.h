#pragma once

// The keys of a topology of several racks, and of the trunks between them.

#include "harness/keys/section.h"
#include "runner/scenario.h"

namespace faultline::harness {

Key two_level_keys(const std::vector<Key>& more);
// With `gpu.ports` and `switch.ports`, if they are given.
nvswitch::Topology read_two_level(Section& section, std::optional<int> gpu_ports,
                                  std::optional<int> switch_ports);
// Why it cannot run flit by flit, if it cannot.
std::optional<std::string> why_no_flits(const nvswitch::Topology& topology);

const Key& trunk_keys();
// `phy` and `link`, before the defaults of a rack's links are written into them.
Node links_as_written(const Node& root);
// After the rack's links and the switches.
void read_trunk(Section& root, Node written, runner::Scenario& scenario,
                std::vector<std::string>& warnings);

}  // namespace faultline::harness
