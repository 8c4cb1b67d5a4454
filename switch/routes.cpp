#include "switch/routes.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace faultline::nvswitch {

Routes::Routes(const Topology& topology) : topology_(&topology), gpus_(topology.gpus()) {
  update(std::vector<LinkView>(topology.links()));
}

void Routes::update(std::span<const LinkView> links) {
  links_.assign(links.begin(), links.end());
  ways_.assign(topology_->nodes() * gpus_, {});
  hops_.clear();
  shares_.clear();
  for (int node = 0; node < topology_->nodes(); ++node)
    shares_.resize(std::max(shares_.size(), topology_->ports(node).size()));
  is_twin_.assign(gpus_, false);
  needs_drained_links_ = false;
  const Exits preferred = exits(false);
  const Exits all = std::ranges::any_of(links, &LinkView::is_drained) ? exits(true) : Exits{};
  for (int gpu = 0; gpu < topology_->gpus(); ++gpu) {
    if ((is_twin_[gpu] = is_like_the_last(gpu))) {
      copy_paths_to(gpu);
      continue;
    }
    add_paths_to(gpu, preferred);
    if (all.empty()) continue;
    const auto sources = [&] {
      return std::ranges::count_if(std::views::iota(0, topology_->gpus()),
                                   [&](int from) { return reaches(from, gpu); });
    };
    const auto before = sources();
    add_paths_to(gpu, all);
    needs_drained_links_ = needs_drained_links_ || sources() > before;
  }
}

Routes::Exits Routes::exits(bool uses_drained) const {
  Exits exits(topology_->nodes());
  for (int node = 0; node < topology_->nodes(); ++node) {
    for (const LinkEnd port : topology_->ports(node)) {
      if (const double rate = usable_rate(port.link, uses_drained); rate > 0)
        exits[node].push_back({port, topology_->address(port).port, topology_->peer(port), rate});
    }
  }
  return exits;
}

// A node often has the same hops to one GPU as to the last, and sharing them saves the cache.
void Routes::set_hops(int node, int gpu, std::span<const Hop> hops) {
  const auto is_same = [](const Hop& one, const Hop& other) {
    return one.port == other.port && one.weight == other.weight;
  };
  Way& way = ways_[node * gpus_ + gpu];
  if (gpu > 0 && std::ranges::equal(hops, this->hops(node, gpu - 1), is_same)) {
    way = ways_[node * gpus_ + gpu - 1];
    return;
  }
  way = {static_cast<std::uint32_t>(hops_.size()), static_cast<std::uint32_t>(hops.size())};
  hops_.insert(hops_.end(), hops.begin(), hops.end());
  if (hops.empty()) return;
  way.shares = static_cast<std::uint32_t>(shares_.size());
  shares_.resize(shares_.size() + topology_->ports(node).size());
  for (const Hop& hop : hops)
    shares_[way.shares + hop.port] =
        static_cast<float>(hop.weight / usable_rate(hop.via.link, true));
}

bool Routes::is_like_the_last(int gpu) const {
  const Topology& topology = *topology_;
  return gpu > 0 && !topology.forwards(gpu) &&
         std::ranges::equal(topology.ports(gpu), topology.ports(gpu - 1),
                            [&](LinkEnd own, LinkEnd other) {
                              return !topology.is_gpu(topology.peer(own)) &&
                                     topology.peer(own) == topology.peer(other) &&
                                     links_[own.link].rate == links_[other.link].rate &&
                                     links_[own.link].is_drained == links_[other.link].is_drained;
                            });
}

// Only the hops that touch one of the two differ, and those go by the other's port of that number.
void Routes::copy_paths_to(int twin) {
  const Topology& topology = *topology_;
  const int last = twin - 1;
  for (int node = 0; node < topology.nodes(); ++node) {
    if (node != twin) ways_[node * gpus_ + twin] = ways_[node * gpus_ + last];
  }
  std::vector<Hop> moved;
  const auto copy = [&](int node, int to_node, const auto& mirror) {
    const std::span<const Hop> own = hops(node, last);
    moved.assign(own.begin(), own.end());
    std::ranges::for_each(moved, mirror);
    set_hops(to_node, twin, moved);
  };
  copy(twin, last, [&](Hop& hop) { hop.via = topology.ports(last)[hop.port]; });
  int copied = -1;
  for (const LinkEnd port : topology.ports(twin)) {
    if (std::exchange(copied, topology.peer(port)) == topology.peer(port)) continue;
    copy(copied, copied, [&](Hop& hop) {
      if (hop.peer != last) return;
      const LinkEnd via = topology.ports(twin)[topology.address(hop.via.far()).port].far();
      hop = {via, topology.address(via).port, twin, hop.weight};
    });
  }
}

// The trunks are shared with other GPUs, so it is their proportions that count. The best plane is
// taken at its full rate.
void Routes::weigh_planes(std::span<Hop> hops, const std::vector<double>& between_racks) const {
  double best = 0;
  for (const Hop& hop : hops) best = std::max(best, between_racks[hop.peer]);
  for (Hop& hop : hops) {
    if (best > 0)
      hop.weight = std::min(hop.weight, links_[hop.via.link].rate * between_racks[hop.peer] / best);
  }
}

// Outward from the destination, for the nodes that have no way there yet.
void Routes::add_paths_to(int gpu, const Exits& exits) {
  const Topology& topology = *topology_;
  std::vector<int> distance(topology.nodes(), -1);
  std::vector<double> reach(topology.nodes());
  std::vector<double> between_racks(topology.nodes());  // Its reach over the trunks alone.
  std::vector<double> towards(topology.nodes());
  std::vector<int> order{gpu};
  std::vector<Hop> hops;
  distance[gpu] = 0;
  reach[gpu] = topology.links();
  for (std::size_t next = 0; next < order.size(); ++next) {
    const int node = order[next];
    hops.clear();
    for (const Hop& exit : exits[node]) {
      const int peer = exit.peer;
      if (distance[peer] < 0 && (node == gpu || topology.forwards(node))) {
        if (topology.is_spine(peer) && distance[node] > 1) continue;
        distance[peer] = distance[node] + 1;
        order.push_back(peer);
      } else if (distance[peer] >= 0 && distance[peer] == distance[node] - 1 &&
                 (peer == gpu || topology.forwards(peer))) {
        hops.push_back(exit);
        towards[peer] += exit.weight;
      }
    }
    const bool takes_trunks = !hops.empty() && topology.goes_to_a_spine(hops.front().via.link);
    for (Hop& hop : hops) {
      const double beyond = !takes_trunks             ? reach[hop.peer]
                            : topology.is_spine(node) ? INFINITY
                                                      : between_racks[hop.peer];
      hop.weight *= beyond < towards[hop.peer] ? beyond / towards[hop.peer] : 1;
      (takes_trunks ? between_racks : reach)[node] += hop.weight;
    }
    // All its ways end at one switch, and on that switch's links to the GPU.
    for (const Hop& hop : takes_trunks ? std::span(hops) : std::span<Hop>{})
      reach[node] = std::min(between_racks[node], std::max(reach[node], reach[hop.peer]));
    if (topology.is_gpu(node)) weigh_planes(hops, between_racks);
    for (const Hop& hop : hops) towards[hop.peer] = 0;
    if (!reaches(node, gpu)) set_hops(node, gpu, hops);
  }
}

std::vector<Routes::Plane> Routes::planes(std::span<const int> gpus) const {
  std::vector<Plane> found;
  for (const bool uses_drained : {false, true}) {
    std::vector<double> least(topology_->nodes(), topology_->links());
    for (const int gpu : gpus) {
      std::vector<double> rates(least.size());
      for (const LinkEnd port : topology_->ports(gpu))
        rates[topology_->peer(port)] += usable_rate(port.link, uses_drained);
      std::ranges::transform(least, rates, least.begin(), std::ranges::min);
    }
    for (int node = topology_->gpus(); node < topology_->nodes(); ++node) {
      if (least[node] > 0) found.push_back({node, least[node]});
    }
    if (!found.empty()) break;
  }
  return found;
}

}  // namespace faultline::nvswitch
