#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "link/link_config.h"

namespace faultline::nvswitch {

inline constexpr int kMaxGpus = 2304;
// A flit's header has addresses for so many, and for their groups.
inline constexpr int kMaxAddressedGpus = 1023;
inline constexpr int kMaxPorts = 128;  // Of a crossbar.

// One end of one link of a topology, which also names the direction that leaves it.
struct LinkEnd {
  int link = 0;
  int end = 0;

  LinkEnd far() const { return {link, link::far_end(end)}; }
  // Numbers all ends from 0.
  std::size_t index() const { return 2 * static_cast<std::size_t>(link) + end; }
  static LinkEnd at(std::size_t index) {
    return {static_cast<int>(index / 2), static_cast<int>(index % 2)};
  }
};

struct PortAddress {
  int node = 0;
  int port = 0;
};

// What fails, or is serviced, as one.
struct Enclosures {
  std::vector<std::vector<int>> racks;   // Their GPUs and switches.
  std::vector<std::vector<int>> nodes;   // Compute nodes: their GPUs.
  std::vector<std::vector<int>> trays;   // Their switches.
  std::vector<std::vector<int>> trunks;  // The links between two switches.
};

// Racks whose switches are joined, plane by plane, through a second level of switches.
struct TwoLevelShape {
  std::vector<int> rack_gpus;
  int planes = 1;            // Each rack has one switch of each.
  int links_per_switch = 1;  // From each GPU.
  int spines = 1;            // The switches of the second level, in each plane.
  int trunk_links = 1;       // From each rack's switch to each of its spines.
};

// Which ports are wired to which. The nodes are the GPUs, and then the switches.
class Topology {
 public:
  Topology(int gpus, int switches) : gpus_(gpus), ports_(gpus + switches) {}

  static Topology point_to_point() { return mesh(2, 1); }
  static Topology mesh(int gpus, int links_per_pair);
  // Each GPU has links_per_switch[s] links to switch s.
  static Topology switched(int gpus, std::span<const int> links_per_switch);

  static Topology two_level(const TwoLevelShape& shape);

  // On the next free port of each.
  void connect(int one, int other);
  // GPUs then pass on traffic that is for others.
  void let_gpus_forward() { gpus_forward_ = true; }
  // Once it is wired. No node or tray reaches from one rack into the next.
  void enclose(int node_gpus, int tray_switches);
  // The flit rate of a link to a spine, as a multiple of that of the other links.
  void set_trunk_speed(double speed) { trunk_speed_ = speed; }

  int gpus() const { return gpus_; }
  int nodes() const { return static_cast<int>(ports_.size()); }
  int links() const { return static_cast<int>(links_.size()); }
  bool is_gpu(int node) const { return node < gpus_; }
  bool forwards(int node) const { return gpus_forward_ || !is_gpu(node); }
  const Enclosures& enclosures() const { return enclosures_; }

  bool has_spines() const { return !rack_of_.empty(); }
  bool is_spine(int node) const { return has_spines() && node >= std::ssize(rack_of_); }
  bool goes_to_a_spine(int link) const { return is_spine(links_[link][1].node); }
  // Of a node that is no spine.
  int rack_of(int node) const { return has_spines() ? rack_of_[node] : 0; }
  double speed(int link) const { return goes_to_a_spine(link) ? trunk_speed_ : 1; }

  const PortAddress& address(LinkEnd end) const { return links_[end.link][end.end]; }
  int peer(LinkEnd end) const { return address(end.far()).node; }
  // The GPU at the link's first end that has one, and the switch at its last end that has one.
  std::optional<int> gpu_at(int link) const;
  std::optional<int> switch_at(int link) const;
  // In the order of the node's ports.
  const std::vector<LinkEnd>& ports(int node) const { return ports_[node]; }

  // By node, and then by port: the order of results.
  std::vector<LinkEnd> all_ports() const;

  // As scenarios name them: gpu3, switch1, gpu3.link5.
  std::string node_name(int node) const;
  std::string port_name(LinkEnd end) const;
  std::optional<int> find_node(std::string_view name) const;
  // Its links, or null.
  const std::vector<int>* find_trunk(std::string_view name) const;
  std::optional<LinkEnd> find_port(std::string_view name) const;

 private:
  int gpus_;
  std::vector<std::vector<LinkEnd>> ports_;
  std::vector<std::array<PortAddress, link::kEnds>> links_;
  bool gpus_forward_ = false;
  std::vector<int> rack_of_;  // Empty with one level.
  double trunk_speed_ = 1;
  Enclosures enclosures_;
};

}  // namespace faultline::nvswitch
