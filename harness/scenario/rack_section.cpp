#include "harness/scenario/rack_section.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "harness/input/quantity.h"
#include "harness/keys/overlay.h"
#include "harness/scenario/link_section.h"
#include "harness/scenario/phy_section.h"
#include "harness/scenario/scenario_keys.h"
#include "link/link_timing.h"

namespace faultline::harness {
namespace {

using namespace keys;
using nvswitch::kMaxPorts;

constexpr int kMostRacks = kMaxPorts;
constexpr int kUsualRackGpus = 72;
constexpr int kUsualPlanes = 4;
// It bounds the memory of a run.
constexpr int kMostLinksInRacks = 65'536;

int parts_needed(int whole, int part) { return (whole + part - 1) / part; }

std::vector<int> read_listed_racks(Section& section) {
  std::vector<int> racks;
  for (const Node& item : section.raw("rack_gpus").children)
    racks.push_back(static_cast<int>(parse_count(item.text).value()));
  const int sum = std::reduce(racks.begin(), racks.end());
  if (racks.size() < 2 || racks.size() > kMostRacks || sum > nvswitch::kMaxGpus)
    section.fail("rack_gpus", fmt::format("must list 2 to {} racks, with at most {} GPUs in all",
                                          kMostRacks, nvswitch::kMaxGpus));
  for (const auto& [key, value] :
       {std::pair{"gpus", sum}, {"racks", static_cast<int>(racks.size())}}) {
    if (const int given = section.get(key, value); given != value)
      section.fail(key, fmt::format("is {}, and rack_gpus comes to {}; leave it out", given, value),
                   {section.place("rack_gpus")});
  }
  return racks;
}

std::vector<int> read_racks(Section& section) {
  if (section.has("rack_gpus") && section.raw("rack_gpus").is_list())
    return read_listed_racks(section);
  const auto slots = section.find<int>("rack_gpus");
  const int size = slots.value_or(kUsualRackGpus);
  const int count = section.get(
      "racks", section.has("gpus")
                   ? std::clamp(parts_needed(section.get<int>("gpus"), size), 2, kMostRacks)
                   : 2);
  const int gpus = section.get("gpus", std::min(count * size, nvswitch::kMaxGpus));
  std::vector<int> racks;
  for (int left = gpus; std::ssize(racks) < count; left -= racks.back())
    racks.push_back(slots ? std::min(left, size)
                          : parts_needed(left, count - static_cast<int>(racks.size())));
  if (racks.back() == 0)
    section.fail(
        "gpus",
        fmt::format("is {}, which leaves the last of {} racks empty; use fewer racks", gpus, count),
        {section.place("racks"), section.place("rack_gpus")});
  if (slots && gpus > count * size)
    section.fail("gpus",
                 fmt::format("is {}, and {} racks of {} hold only {}; use more racks", gpus, count,
                             size, count * size),
                 {section.place("racks"), section.place("rack_gpus")});
  return racks;
}

// Unless they are given, the fewest spines that have the ports, with trunks that are all alike.
void read_spines(Section& section, int down_links, int ports, nvswitch::TwoLevelShape& shape) {
  const auto racks = static_cast<int>(shape.rack_gpus.size());
  const double ratio = section.get<double>("oversubscription");
  const int up_links = std::max(static_cast<int>(std::ceil(down_links / ratio - 1e-9)), 1);
  int usual = 1;
  while (usual < up_links && (up_links % usual != 0 || racks * up_links / usual > ports)) ++usual;
  shape.spines = section.get("spines", usual);
  if (up_links % shape.spines != 0)
    section.fail("spines",
                 fmt::format("is {}, and must divide the {} links that go up from a rack's switch",
                             shape.spines, up_links),
                 {section.place("oversubscription")});
  shape.trunk_links = up_links / shape.spines;
  if (racks * shape.trunk_links > ports)
    section.fail("spines",
                 fmt::format("is {}, which gives each {} links, and a switch has only {} ports; "
                             "use more spines or fewer racks",
                             shape.spines, racks * shape.trunk_links, ports),
                 {section.place("racks")});
}

// An override in `phy` may name a trunk's port too.
void gather_overrides(const Section& given, const runner::Scenario& scenario,
                      phy::PhyConfig& trunk) {
  const auto is_on = [&](bool trunks) {
    return [&, trunks](const phy::LaneOverride& change) {
      return change.link && scenario.topology.goes_to_a_spine(*change.link) == trunks;
    };
  };
  if (std::ranges::any_of(trunk.overrides, is_on(false)))
    given.fail("lane_overrides",
               "has a target that is no link to a spine; move it to phy.lane_overrides");
  std::ranges::copy_if(scenario.phy.overrides, std::back_inserter(trunk.overrides), is_on(true));
}

// So that they follow `phy` and `link` through a sweep.
void mark_inherited(Node& node, const Node* given) {
  node.is_derived = given == nullptr || given->is_derived;
  if (!node.is_map() || node.is_derived) return;
  for (Node& child : node.children) mark_inherited(child, given->find(child.name));
}

// A switch hands flits on as they are.
void check_flits(const Section& given, const link::LinkConfig& rack,
                 const link::LinkConfig& trunk) {
  const auto form = [](const link::LinkConfig& link) {
    return std::tuple(link.protocol, link.flit_bytes, link.payload_bytes(), link.data_bytes(),
                      link.virtual_channels, link.arq.kind);
  };
  if (form(rack) != form(trunk))
    given.fail("link",
               "must have the protocol, the kind of ARQ, the channels and the sizes of flit and "
               "payload that `link` has; change only its timers, buffers and training");
}

double slot_ps(const phy::PhyConfig& phy, int flit_bytes) {
  return link::LinkTiming(phy, {phy, flit_bytes}, phy.lanes).slot_ps;
}

}  // namespace

Key two_level_keys(const std::vector<Key>& more) {
  std::vector<Key> members{
      count(2, nvswitch::kMaxGpus)
          .called("gpus", "In all racks")
          .unless_given("those of full racks"),
      count(2, kMostRacks)
          .called("racks", "Named rack0 and upward")
          .unless_given("as many as the GPUs need, and at least 2"),
      one_of({count(1, kMaxPorts), list(count(1, kMaxPorts))})
          .called("rack_gpus", "A number for each rack, or one up to which they are filled in turn")
          .unless_given("an even share; 72 without `gpus`"),
      count(1, kMaxPorts)
          .called("switches", "In each rack, one for each plane")
          .unless_given("as many as `gpu.ports` allows, or 4"),
      count(1, kMaxPorts).called("links_per_switch", "From each GPU").by_default("1"),
      number(1, kMaxPorts)
          .called("oversubscription",
                  "The links of the fullest rack's GPUs, over those of its trunks")
          .by_default("2"),
      count(1, kMaxPorts)
          .called("spines", "The switches of the second level, in each plane")
          .unless_given("the fewest that have the ports")};
  members.insert(members.end(), more.begin(), more.end());
  return map(std::move(members))
      .called("two_level", "Switched racks, joined by trunks through a second level of switches");
}

nvswitch::Topology read_two_level(Section& section, std::optional<int> gpu_ports,
                                  std::optional<int> switch_ports) {
  nvswitch::TwoLevelShape shape{.rack_gpus = read_racks(section)};
  shape.links_per_switch = section.get<int>("links_per_switch");
  shape.planes = section.get(
      "switches",
      gpu_ports ? std::clamp(*gpu_ports / shape.links_per_switch, 1, kMaxPorts) : kUsualPlanes);
  const int gpu_links = shape.planes * shape.links_per_switch;
  if (gpu_links > gpu_ports.value_or(gpu_links))
    section.fail(
        "switches",
        fmt::format("gives a GPU {} links, and it has only {} ports; use fewer, or raise gpu.ports",
                    gpu_links, *gpu_ports),
        {section.place("links_per_switch")});
  const int ports = switch_ports.value_or(kMaxPorts);
  const int down_links = std::ranges::max(shape.rack_gpus) * shape.links_per_switch;
  if (down_links > ports)
    section.fail(
        "gpus",
        fmt::format("give a rack's switch {} links to GPUs, and it has only {} ports for them; use "
                    "more racks",
                    down_links, ports),
        {section.place("racks"), section.place("rack_gpus"), section.place("links_per_switch")});
  read_spines(section, down_links, ports, shape);
  const std::int64_t links =
      std::int64_t{section.get<int>("gpus")} * gpu_links +
      std::ssize(shape.rack_gpus) * shape.planes * shape.spines * shape.trunk_links;
  if (links > kMostLinksInRacks)
    section.fail("gpus",
                 fmt::format("and the wiring come to {} links, past the limit of {}; use fewer",
                             links, kMostLinksInRacks));
  return nvswitch::Topology::two_level(shape);
}

std::optional<std::string> why_no_flits(const nvswitch::Topology& topology) {
  if (topology.gpus() > nvswitch::kMaxAddressedGpus)
    return fmt::format("a flit's header has addresses for only {} GPUs",
                       nvswitch::kMaxAddressedGpus);
  for (int node = topology.gpus(); node < topology.nodes(); ++node) {
    if (const std::size_t ports = topology.ports(node).size(); ports > kMaxPorts)
      return fmt::format(
          "{} has {} links with those of its trunks, and a crossbar has at most {} ports",
          topology.node_name(node), ports, kMaxPorts);
  }
  return std::nullopt;
}

const Key& trunk_keys() {
  static const Key kKeys = [] {
    Key all = phy_keys();
    all.members.push_back(link_keys());
    return all;
  }();
  return kKeys;
}

Node links_as_written(const Node& root) {
  Node written = Node::map(root.place);
  for (const char* block : {"phy", "link"}) {
    const Node* given = root.find(block);
    written.add(block, given != nullptr ? *given : Node::map(root.place));
  }
  return written;
}

void read_trunk(Section& root, Node written, runner::Scenario& scenario,
                std::vector<std::string>& warnings) {
  if (!scenario.topology.has_spines()) {
    root.leave_unused("trunk", "only a two_level topology has spines", warnings);
    return;
  }
  Section given = root.section("trunk");
  // Assumed: optics along a row of racks.
  if (!given.has("delay")) given.get("length", std::string("30m"));
  Node& phy = *written.find("phy");
  phy.erase("lane_overrides");
  const Node own = root.raw("trunk");
  overlay(phy, own, trunk_keys());
  phy.erase("link");
  if (phy.find("segments") == nullptr && own.find("error_budget") == nullptr)
    phy.erase("error_budget");
  Node& link = *written.find("link");
  if (link.find("flit_bytes") == nullptr &&
      (scenario.link.protocol == nullptr || scenario.link.protocol->fewest_flit_bytes))
    link.add("flit_bytes", Node::scalar(std::to_string(scenario.link.flit_bytes), given.place()));
  if (own.find("link") != nullptr)
    overlay(link, *own.find("link"), *trunk_keys().find_member("link"));

  nvswitch::TrunkDesign& trunk = scenario.trunk.emplace();
  trunk.phy = read_phy({phy, trunk_keys(), "trunk"}, scenario.topology, scenario.link.protocol);
  gather_overrides(given, scenario, trunk.phy);
  std::vector<std::string> remarks;
  Section both(written, scenario_keys(), "");
  try {
    trunk.link = read_link(both, trunk.phy, remarks);
  } catch (const InputError& error) {
    throw InputError(error, "on the trunks");
  }
  for (const std::string& remark : remarks) {
    if (std::ranges::count(warnings, remark) == 0) warnings.push_back(remark + " (on the trunks)");
  }
  check_flits(given, scenario.link, trunk.link);
  const int bytes = scenario.link.flit_bytes;
  const double speed = slot_ps(scenario.phy, bytes) / slot_ps(trunk.phy, bytes);
  if (speed > scenario.switches.speedup * (1 + 1e-6))
    given.fail("lane_rate",
               fmt::format("and the lanes make a trunk's link {:.3g} times as fast as a rack's, "
                           "which is more than "
                           "switch.speedup; raise that, or use more and slower links",
                           speed),
               {given.place("lanes")});
  scenario.topology.set_trunk_speed(speed);
  phy.add("link", link);
  mark_inherited(phy, &own);
  root.replace("trunk", phy);
}

}  // namespace faultline::harness
