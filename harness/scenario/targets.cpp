#include "harness/scenario/targets.h"

#include <fmt/core.h>

#include "harness/input/spelling.h"

namespace faultline::harness {
namespace {

using nvswitch::Enclosures;
using nvswitch::Topology;

struct EnclosureKind {
  std::string_view stem;
  std::vector<std::vector<int>> Enclosures::* all;
};
constexpr std::array<EnclosureKind, 4> kEnclosureKinds{{{"node", &Enclosures::nodes},
                                                        {"tray", &Enclosures::trays},
                                                        {"rack", &Enclosures::racks},
                                                        {"trunk", &Enclosures::trunks}}};

std::string name_range(std::string_view stem, std::ptrdiff_t count) {
  return count == 1 ? fmt::format("{}0", stem) : fmt::format("{0}0 to {0}{1}", stem, count - 1);
}

int read_node(Section& section, const Topology& topology, bool is_gpu) {
  const auto written = section.get("target", std::string(is_gpu ? "gpu0" : "switch0"));
  const auto node = topology.find_node(fold(written));
  if (!node || topology.is_gpu(*node) != is_gpu)
    section.fail("target", fmt::format("{} is no {} of this topology; {}", quote(written),
                                       is_gpu ? "GPU" : "switch", describe_nodes(topology)));
  section.respell("target", fold(written));
  return *node;
}

}  // namespace

std::string describe_nodes(const Topology& topology) {
  const int switches = topology.nodes() - topology.gpus();
  return "it has " + name_range("gpu", topology.gpus()) +
         (switches > 0 ? " and " + name_range("switch", switches) : ", and no switch");
}

nvswitch::LinkEnd read_port(Section& section, const Topology& topology) {
  const auto written = section.get("target", std::string("gpu0.link0"));
  const std::string name = fold(written);
  if (const auto port = topology.find_port(name)) {
    section.respell("target", name);
    return *port;
  }
  if (name.starts_with("trunk")) {
    const std::vector<int> links = read_part(section, topology, "trunk").links;
    section.fail("target", fmt::format("must be one port here; those of {} are {} to {}", name,
                                       topology.port_name({links.front(), 0}),
                                       topology.port_name({links.back(), 0})));
  }
  const std::string owner = name.substr(0, name.find('.'));
  const auto node = topology.find_node(owner);
  const bool has_ports = node && !topology.ports(*node).empty();
  section.fail(
      "target",
      fmt::format("{} is no port of this topology; {}", quote(written),
                  has_ports
                      ? "use " + name_range(owner + ".link", std::ssize(topology.ports(*node)))
                      : describe_nodes(topology) + ", with ports such as gpu0.link0"));
}

int read_nic(Section& section, const Topology& topology) {
  const auto written = section.get("target", std::string("gpu0.nic"));
  const std::string name = fold(written);
  const std::string owner = name.substr(0, name.find('.'));
  const auto node = topology.find_node(owner);
  if (!node || !topology.is_gpu(*node) || (name != owner && name != owner + ".nic"))
    section.fail("target", fmt::format("{} is no NIC of this topology; use gpu0.nic to gpu{}.nic",
                                       quote(written), topology.gpus() - 1));
  section.respell("target", owner + ".nic");
  return *node;
}

bool is_part_stem(std::string_view stem) {
  return stem == "gpu" || stem == "switch" ||
         std::ranges::count(kEnclosureKinds, stem, &EnclosureKind::stem) > 0;
}

faults::Part read_part(Section& section, const Topology& topology, std::string_view stem) {
  const auto* const kind = std::ranges::find(kEnclosureKinds, stem, &EnclosureKind::stem);
  if (kind == kEnclosureKinds.end()) {
    const int node = read_node(section, topology, stem == "gpu");
    return {topology.node_name(node), {node}};
  }
  const auto written = section.get("target", fmt::format("{}0", stem));
  const std::string name = fold(written);
  const std::vector<std::vector<int>>& all = topology.enclosures().*kind->all;
  for (std::size_t number = 0; number < all.size(); ++number) {
    if (name != fmt::format("{}{}", stem, number)) continue;
    section.respell("target", name);
    return stem == "trunk" ? faults::Part{name, {}, all[number]} : faults::Part{name, all[number]};
  }
  section.fail("target",
               fmt::format("{} is no {} of this topology, which has {}", quote(written), stem,
                           all.empty() ? "none" : name_range(stem, std::ssize(all))));
}

}  // namespace faultline::harness
