#include "harness/scenario/topology_section.h"

#include <fmt/core.h>

#include <numeric>

#include "harness/input/quantity.h"
#include "harness/input/spelling.h"
#include "harness/scenario/rack_section.h"
#include "harness/scenario/targets.h"
#include "switch/routes.h"

namespace faultline::harness {
namespace {

using namespace keys;
using nvswitch::kMaxPorts;
using nvswitch::Topology;

constexpr int kMostSwitches = 128;
// It bounds the memory of a run.
constexpr int kMostLinks = 8192;

Key gpus_key() {
  return count(2, kMostGpusOnOneLevel).called("gpus", "Named gpu0 and upward").by_default("8");
}

void check_size(const Section& section, std::int64_t links) {
  if (links > kMostLinks)
    section.fail("gpus",
                 fmt::format("and the wiring come to {} links, past the limit of {}; use fewer",
                             links, kMostLinks));
}

std::optional<int> ports_in(Section& root, std::string_view block) {
  return root.has(block) ? root.section(block).find<int>("ports") : std::nullopt;
}

Topology read_mesh(Section& section, std::optional<int> gpu_ports) {
  const int gpus = section.get<int>("gpus");
  const int links = section.get("links_per_pair", std::max(gpu_ports.value_or(0) / (gpus - 1), 1));
  check_size(section, std::int64_t{links} * gpus * (gpus - 1) / 2);
  return Topology::mesh(gpus, links);
}

Topology read_switched(Section& section) {
  const int gpus = section.get<int>("gpus");
  std::vector<int> links;
  if (section.has("links_per_switch") && section.raw("links_per_switch").is_list()) {
    for (const Node& item : section.raw("links_per_switch").children)
      links.push_back(static_cast<int>(parse_count(item.text).value()));
    if (links.empty())
      section.fail("links_per_switch", "is empty; give a number, or one for each switch");
    if (const int switches = section.get("switches", static_cast<int>(links.size()));
        switches != std::ssize(links)) {
      section.fail("links_per_switch",
                   fmt::format("has {} numbers for {} switches; give one for each, or one for all",
                               links.size(), switches),
                   {section.place("switches")});
    }
  } else {
    links.assign(section.get("switches", 1), section.get<int>("links_per_switch"));
  }
  check_size(section, gpus * std::accumulate(links.begin(), links.end(), std::int64_t{0}));
  return Topology::switched(gpus, links);
}

std::optional<std::pair<int, int>> find_unreachable(const Topology& topology) {
  const nvswitch::Routes routes(topology);
  for (int to = 1; to < topology.gpus(); ++to) {
    for (int from = 0; from < to; ++from) {
      if (!routes.reaches(from, to)) return std::pair(from, to);
    }
  }
  return std::nullopt;
}

Topology read_listed(Section& section) {
  Topology topology(section.get<int>("gpus"), section.get("switches", 0));
  for (Section& item : section.sections("links")) {
    const auto node_at = [&](std::string_view key) {
      const auto written = item.get<std::string>(key);
      const auto node = topology.find_node(fold(written));
      if (!node)
        item.fail(key, fmt::format("{} is no GPU or switch of this topology; {}", quote(written),
                                   describe_nodes(topology)));
      item.respell(key, fold(written));
      return *node;
    };
    const int from = node_at("from");
    const int to = node_at("to");
    if (from == to) item.fail("to", "is the same as from; a link joins two different ends");
    const int links = item.get<int>("count");
    check_size(section, topology.links() + links);
    for (int link = 0; link < links; ++link) topology.connect(from, to);
  }
  if (section.get("forwarding", find_unreachable(topology).has_value()))
    topology.let_gpus_forward();
  if (const auto pair = find_unreachable(topology)) {
    section.fail("links",
                 fmt::format("leave gpu{} unreachable from gpu{}; join them by a link or by "
                             "switches{}",
                             pair->second, pair->first,
                             topology.forwards(0) ? "" : ", or set forwarding: true"));
  }
  return topology;
}

void check_ports(Section& root, const Section& section, const Topology& topology) {
  for (int node = 0; node < topology.nodes(); ++node) {
    const char* block = topology.is_gpu(node) ? "gpu" : "switch";
    const std::optional<int> given = ports_in(root, block);
    const int ports = given.value_or(topology.is_gpu(node) ? kMostGpusOnOneLevel : kMaxPorts);
    if (std::ssize(topology.ports(node)) <= ports) continue;
    throw InputError(
        most_direct({section.place("gpus"), section.place("links_per_switch"),
                     section.place("links_per_pair"), section.place("links"),
                     section.place("switches"),
                     given ? root.section(block).place("ports") : section.place("gpus")}),
        fmt::format(
            "the topology gives {} {} links, and it has only {} ports; use fewer GPUs or links{}",
            topology.node_name(node), topology.ports(node).size(), ports,
            given ? fmt::format(", or raise {}.ports", block) : ""));
  }
}

}  // namespace

Key topology_keys() {
  Key link =
      map({text().called("from", "A GPU or a switch, such as gpu3 or switch1").required(),
           text().called("to", "The other end. Each end takes its next free port").required(),
           count(1, kMaxPorts).called("count", "Parallel links").by_default("1")});
  const Key node_gpus = count(1, kMostGpusOnOneLevel)
                            .called("node_gpus", "The GPUs in a row that make a compute node")
                            .unless_given("4");
  const Key tray_switches = count(1, kMostSwitches)
                                .called("tray_switches", "The switches in a row that share a tray")
                                .unless_given("2 where a rack has at least four, otherwise 1");
  return variant("kind", {},
                 {map({}).called("point_to_point", "One link, from gpu0.link0 to gpu1.link0"),
                  map({gpus_key(),
                       count(1, kMaxPorts)
                           .called("links_per_pair", "Parallel links")
                           .unless_given("as many as `gpu.ports` allows, or 1"),
                       node_gpus})
                      .called("mesh", "Every GPU is wired to every other one"),
                  map({gpus_key(),
                       count(1, kMostSwitches)
                           .called("switches", "Named switch0 and upward")
                           .unless_given("1, or as many as the list has"),
                       one_of({count(1, kMaxPorts), list(count(1, kMaxPorts))})
                           .called("links_per_switch",
                                   "From each GPU: one number, or one for each switch")
                           .by_default("1"),
                       node_gpus, tray_switches})
                      .called("switched", "Parallel planes: every GPU is wired to every switch"),
                  map({gpus_key(),
                       count(0, kMostSwitches)
                           .called("switches", "Named switch0 and upward")
                           .unless_given("0"),
                       list(std::move(link)).called("links", "The wiring").required(),
                       boolean()
                           .called("forwarding", "Whether GPUs pass on traffic that is for others")
                           .unless_given("only if some GPU could not reach another without it"),
                       node_gpus, tray_switches})
                      .called("links", "Any wiring in which every GPU reaches every other one"),
                  two_level_keys({node_gpus, tray_switches})})
      .called("topology", "What is wired to what")
      .by_default("point_to_point");
}

Topology read_topology(Section& root) {
  constexpr int kUsualNodeGpus = 4;
  Section section = root.section("topology");
  const auto kind = section.get<std::string>("kind");
  const bool is_one_link = kind == "point_to_point";
  Topology topology =
      is_one_link          ? Topology::point_to_point()
      : kind == "mesh"     ? read_mesh(section, ports_in(root, "gpu"))
      : kind == "switched" ? read_switched(section)
      : kind == "links"    ? read_listed(section)
                        : read_two_level(section, ports_in(root, "gpu"), ports_in(root, "switch"));
  if (!is_one_link && !topology.has_spines()) check_ports(root, section, topology);
  const int switches =
      topology.has_spines() ? section.get<int>("switches") : topology.nodes() - topology.gpus();
  // One level leaves them out of the resolved scenario, which stays as it was released.
  const auto size = [&](const char* key, int usual) {
    return section.has(key) || topology.has_spines() ? section.get(key, usual) : usual;
  };
  const int node_gpus = size("node_gpus", kUsualNodeGpus);
  topology.enclose(node_gpus, size("tray_switches", switches >= 4 ? 2 : 1));
  return topology;
}

}  // namespace faultline::harness
