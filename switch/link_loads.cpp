#include "switch/link_loads.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace faultline::nvswitch {

void bundle(std::vector<Stream>& streams, const Routes& routes) {
  const int gpus = routes.topology().gpus();
  std::size_t kept = 0;
  for (std::size_t at = 0; at < streams.size();) {
    Stream stream = streams[at];
    const auto goes_on = [&](int count) {
      const int to = stream.to + count;
      return to < gpus && routes.is_twin(to);
    };
    const auto is_next = [&](int count) {
      if (at + count == streams.size()) return false;
      const Stream& next = streams[at + count];
      return next.from == stream.from && next.owner == stream.owner &&
             next.to == stream.to + count && next.flits == stream.flits;
    };
    int count = 1;
    while (!routes.is_twin(stream.to) && goes_on(count) && is_next(count)) ++count;
    stream.count = goes_on(count) ? 1 : count;
    stream.flits *= stream.count;
    streams[kept++] = stream;
    at += stream.count;
  }
  streams.resize(kept);
  std::ranges::stable_sort(streams, {},
                           [](const Stream& one) { return std::pair(one.to, one.count); });
}

Spreader::Spreader(const Routes& routes)
    : routes_(&routes),
      on_ways_{std::vector<double>(2 * static_cast<std::size_t>(routes.topology().links()))},
      at_nodes_{std::vector<double>(routes.topology().nodes())},
      at_next_nodes_(at_nodes_) {}

// All that goes to one destination moves on together, a hop at a time.
LinkLoads Spreader::spread(std::span<const Stream> streams, const Ways& ways,
                           std::span<const double> scales) {
  LinkLoads loads;
  for_each_destination(streams, [&](std::span<const Stream> run) {
    const int to = run.front().to;
    const int count = run.front().count;
    for (const Stream& stream : run) {
      if (!routes_->reaches(stream.from, to)) {
        loads.is_cut_off = true;
        continue;
      }
      at_next_nodes_.add(stream.from, stream.flits * (scales.empty() ? 1 : scales[stream.owner]));
    }
    for (int hops = 1; !at_next_nodes_.places.empty(); ++hops) {
      loads.longest_path = std::max(loads.longest_path, hops);
      std::swap(at_nodes_, at_next_nodes_);
      for (const std::size_t place : at_nodes_.places) {
        const auto node = static_cast<int>(place);
        const double flits = std::exchange(at_nodes_.amounts[place], 0);
        const int parts = routes_->hops(node, to).front().peer == to ? count : 1;
        for (int part = 0; part < parts; ++part)
          pass_on(node, to + part, flits / parts, ways, hops == 1);
      }
      at_nodes_.places.clear();
    }
  });
  return collect(std::move(loads));
}

inline void Spreader::pass_on(int node, int to, double flits, const Ways& ways, bool is_source) {
  const std::span<const Hop> hops = routes_->hops(node, to);
  const auto weight = [&](const Hop& hop) {
    const std::size_t way = hop.via.index();
    if (!ways.is_blocked.empty() && ways.is_blocked[way] != 0) return 0.0;
    return is_source && !ways.pull.empty() ? std::min(hop.weight, ways.pull[way]) : hop.weight;
  };
  double total = 0;
  for (const Hop& hop : hops) total += weight(hop);
  if (total == 0) return;
  const double each = flits / total;
  for (const Hop& hop : hops) {
    const double part = each * weight(hop);
    on_ways_.add(hop.via.index(), part);
    if (hop.peer != to) at_next_nodes_.add(hop.peer, part);
  }
}

LinkLoads Spreader::through_switches(std::span<const int> gpus, double flits) {
  const std::vector<Routes::Plane> planes = routes_->planes(gpus);
  double total = 0;
  for (const Routes::Plane& plane : planes) total += plane.weight;
  for (const auto& [node, weight] : planes) {
    for (const int gpu : gpus) {
      double rate = 0;
      for (const Hop& hop : routes_->hops(node, gpu)) rate += hop.weight;
      for (const Hop& hop : routes_->hops(node, gpu)) {
        for (const LinkEnd way : {hop.via, hop.via.far()})
          on_ways_.add(way.index(), flits * weight / total * hop.weight / rate);
      }
    }
  }
  return collect({.is_cut_off = planes.empty(), .longest_path = 2});
}

LinkLoads Spreader::collect(LinkLoads loads) {
  loads.loads.reserve(on_ways_.places.size());
  for (const std::size_t way : on_ways_.places)
    loads.loads.push_back({way, std::exchange(on_ways_.amounts[way], 0)});
  on_ways_.places.clear();
  return loads;
}

}  // namespace faultline::nvswitch
