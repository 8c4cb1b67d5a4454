#pragma once

#include <span>
#include <vector>

#include "switch/topology.h"

namespace faultline::nvswitch {

// A link as the fabric manager sees it.
struct LinkView {
  double rate = 1;  // As a share of full width. 0 takes it out of the routes.
  bool is_drained = false;
};

struct Hop {
  LinkEnd via;
  int port;
  int peer;
  double weight;  // What this way can carry to the destination, in links of full width.
};

// All shortest paths, each in proportion to its rate. Between racks a path goes up to one spine
// and then only down, so no buffers can wait for one another in a circle. It takes each
// plane in proportion to what is left of that plane's trunks.
class Routes {
 public:
  explicit Routes(const Topology& topology);

  // Drained links are used only from where there is no other way.
  void update(std::span<const LinkView> links);

  std::span<const Hop> hops(int node, int gpu) const {
    const Way way = ways_[static_cast<std::size_t>(node) * gpus_ + gpu];
    return {hops_.data() + way.first, way.count};
  }
  bool reaches(int from, int to) const { return !hops(from, to).empty(); }
  // How much of this port's own rate the way to `gpu` can take, from 0 to 1.
  float share(LinkEnd port, int gpu) const {
    const PortAddress& at = topology_->address(port);
    return shares_[ways_[static_cast<std::size_t>(at.node) * gpus_ + gpu].shares + at.port];
  }
  // Whether it hangs on the same switches as the GPU before it, by links in the same state. The
  // ways to both are then the same up to the last hop.
  bool is_twin(int gpu) const { return is_twin_[gpu]; }

  // Whether some GPU has no way to another but over a drained link.
  bool needs_drained_links() const { return needs_drained_links_; }

  // A switch that all of a group are wired to, and the least that any of them can send it.
  struct Plane {
    int node;
    double weight;
  };
  std::vector<Plane> planes(std::span<const int> gpus) const;

  const std::vector<LinkView>& links() const { return links_; }
  double rate(int link) const { return links_[link].rate; }
  const Topology& topology() const { return *topology_; }

 private:
  struct Way {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t shares = 0;  // Those of the node's ports start here. The first are all 0.
  };

  // For each node, its ports that can be used, with their own rates as weights.
  using Exits = std::vector<std::vector<Hop>>;

  Exits exits(bool uses_drained) const;
  void set_hops(int node, int gpu, std::span<const Hop> hops);
  void add_paths_to(int gpu, const Exits& exits);
  void weigh_planes(std::span<Hop> hops, const std::vector<double>& between_racks) const;
  bool is_like_the_last(int gpu) const;
  void copy_paths_to(int twin);
  double usable_rate(int link, bool uses_drained) const {
    return links_[link].is_drained && !uses_drained ? 0
                                                    : links_[link].rate * topology_->speed(link);
  }

  const Topology* topology_;
  std::size_t gpus_;
  std::vector<LinkView> links_;
  std::vector<Way> ways_;  // By node and GPU.
  std::vector<Hop> hops_;
  std::vector<float> shares_;
  std::vector<bool> is_twin_;
  bool needs_drained_links_ = false;
};

}  // namespace faultline::nvswitch
