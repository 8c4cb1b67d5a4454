#pragma once

#include "faults/fault.h"
#include "harness/keys/section.h"
#include "switch/topology.h"

namespace faultline::harness {

// Each reads the key `target`, and leaves it in its one spelling.
nvswitch::LinkEnd read_port(Section& section, const nvswitch::Topology& topology);
// Gives its GPU.
int read_nic(Section& section, const nvswitch::Topology& topology);
// The stem is that of its name: gpu, switch, node, tray, rack or trunk.
faults::Part read_part(Section& section, const nvswitch::Topology& topology, std::string_view stem);
bool is_part_stem(std::string_view stem);

// "it has gpu0 to gpu7 and switch0".
std::string describe_nodes(const nvswitch::Topology& topology);

}  // namespace faultline::harness
