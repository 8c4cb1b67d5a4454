#include "switch/topology.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

namespace faultline::nvswitch {

Topology Topology::mesh(int gpus, int links_per_pair) {
  Topology topology(gpus, 0);
  for (int one = 0; one < gpus; ++one) {
    for (int other = one + 1; other < gpus; ++other) {
      for (int link = 0; link < links_per_pair; ++link) topology.connect(one, other);
    }
  }
  return topology;
}

Topology Topology::switched(int gpus, std::span<const int> links_per_switch) {
  Topology topology(gpus, static_cast<int>(links_per_switch.size()));
  for (int plane = 0; plane < std::ssize(links_per_switch); ++plane) {
    for (int gpu = 0; gpu < gpus; ++gpu) {
      for (int link = 0; link < links_per_switch[plane]; ++link)
        topology.connect(gpu, gpus + plane);
    }
  }
  return topology;
}

// The switches are numbered rack by rack, and then come the spines, plane by plane.
Topology Topology::two_level(const TwoLevelShape& shape) {
  const auto racks = static_cast<int>(shape.rack_gpus.size());
  const int gpus = std::reduce(shape.rack_gpus.begin(), shape.rack_gpus.end());
  Topology topology(gpus, shape.planes * (racks + shape.spines));
  for (int rack = 0; rack < racks; ++rack)
    topology.rack_of_.insert(topology.rack_of_.end(), shape.rack_gpus[rack], rack);
  for (int rack = 0; rack < racks; ++rack)
    topology.rack_of_.insert(topology.rack_of_.end(), shape.planes, rack);
  const auto join = [&](int lower, int upper, int links) {
    for (int link = 0; link < links; ++link) topology.connect(lower, upper);
  };
  for (int plane = 0; plane < shape.planes; ++plane) {
    for (int gpu = 0; gpu < gpus; ++gpu)
      join(gpu, gpus + topology.rack_of(gpu) * shape.planes + plane, shape.links_per_switch);
  }
  const int first_spine = gpus + racks * shape.planes;
  for (int leaf = 0; leaf < racks * shape.planes; ++leaf) {
    for (int spine = 0; spine < shape.spines; ++spine)
      join(gpus + leaf, first_spine + leaf % shape.planes * shape.spines + spine,
           shape.trunk_links);
  }
  return topology;
}

void Topology::enclose(int node_gpus, int tray_switches) {
  constexpr int kNoRack = -1;
  const auto rack = [&](int node) { return is_spine(node) ? kNoRack : rack_of(node); };
  enclosures_ = {};
  for (int node = 0; node < nodes(); ++node) {
    auto& boxes = is_gpu(node) ? enclosures_.nodes : enclosures_.trays;
    if (boxes.empty() || std::ssize(boxes.back()) == (is_gpu(node) ? node_gpus : tray_switches) ||
        rack(boxes.back().front()) != rack(node))
      boxes.emplace_back();
    boxes.back().push_back(node);
    if (rack(node) == std::ssize(enclosures_.racks)) enclosures_.racks.emplace_back();
    if (rack(node) != kNoRack) enclosures_.racks[rack(node)].push_back(node);
  }
  std::map<std::pair<int, int>, std::vector<int>> between;
  for (int link = 0; link < links(); ++link) {
    const std::pair<int, int> ends = std::minmax(links_[link][0].node, links_[link][1].node);
    if (!is_gpu(ends.first)) between[ends].push_back(link);
  }
  for (auto& [ends, trunk] : between) enclosures_.trunks.push_back(std::move(trunk));
}

void Topology::connect(int one, int other) {
  const int link = links();
  auto& ends = links_.emplace_back();
  for (const auto& [end, node] : {std::pair{0, one}, {1, other}}) {
    ends[end] = {node, static_cast<int>(ports_[node].size())};
    ports_[node].push_back({link, end});
  }
}

std::optional<int> Topology::gpu_at(int link) const {
  for (const PortAddress& end : links_[link]) {
    if (is_gpu(end.node)) return end.node;
  }
  return std::nullopt;
}

std::optional<int> Topology::switch_at(int link) const {
  for (const int end : {1, 0}) {
    if (!is_gpu(links_[link][end].node)) return links_[link][end].node;
  }
  return std::nullopt;
}

std::vector<LinkEnd> Topology::all_ports() const {
  std::vector<LinkEnd> all;
  for (const std::vector<LinkEnd>& ports : ports_)
    all.insert(all.end(), ports.begin(), ports.end());
  return all;
}

std::string Topology::node_name(int node) const {
  return is_gpu(node) ? fmt::format("gpu{}", node) : fmt::format("switch{}", node - gpus_);
}

std::string Topology::port_name(LinkEnd end) const {
  return fmt::format("{}.link{}", node_name(address(end).node), address(end).port);
}

std::optional<int> Topology::find_node(std::string_view name) const {
  for (int node = 0; node < nodes(); ++node) {
    if (node_name(node) == name) return node;
  }
  return std::nullopt;
}

const std::vector<int>* Topology::find_trunk(std::string_view name) const {
  for (std::size_t trunk = 0; trunk < enclosures_.trunks.size(); ++trunk) {
    if (fmt::format("trunk{}", trunk) == name) return &enclosures_.trunks[trunk];
  }
  return nullptr;
}

std::optional<LinkEnd> Topology::find_port(std::string_view name) const {
  if (const auto node = find_node(name.substr(0, name.find('.')))) {
    for (const LinkEnd end : ports(*node)) {
      if (port_name(end) == name) return end;
    }
  }
  return std::nullopt;
}

}  // namespace faultline::nvswitch
