#pragma once

#include <vector>

#include "switch/routes.h"

namespace faultline::nvswitch {

// So many flits in all from one GPU, in equal parts to `count` twins in a row.
struct Stream {
  int from;
  int to;
  double flits;
  int count = 1;
  int owner = 0;  // Streams of one owner keep their proportions.
};

// Joins the streams from one GPU to all twins of a kind, which saves most of the work on traffic
// from all to all. It leaves those with the same destinations next to each other.
void bundle(std::vector<Stream>& streams, const Routes& routes);

// Calls visit(run) for each run of bundled streams with the same destinations.
template <typename Visit>
void for_each_destination(std::span<const Stream> streams, Visit visit) {
  for (auto first = streams.begin(); first != streams.end();) {
    const auto end = std::find_if(first, streams.end(), [&](const Stream& other) {
      return other.to != first->to || other.count != first->count;
    });
    visit(std::span(first, end));
    first = end;
  }
}

// What some traffic puts on the directions of links that it uses.
struct LinkLoads {
  struct Load {
    std::size_t way;  // A LinkEnd::index().
    double flits;
  };

  void add_to(std::vector<double>& by_way, double times = 1) const {
    for (const auto& [way, flits] : loads) by_way[way] += times * flits;
  }

  std::vector<Load> loads;
  bool is_cut_off = false;  // Some of it has no route.
  int longest_path = 0;
};

// Works those loads out, for traffic that follows the routes.
class Spreader {
 public:
  // Both are by LinkEnd::index(), and may be empty.
  struct Ways {
    // A GPU's ports pull their traffic, so one that is slower than the routes think takes less.
    // This is its rate as a share of full width.
    std::span<const double> pull;
    std::span<const char> is_blocked;  // It takes none.
  };

  explicit Spreader(const Routes& routes);

  // The streams are bundled. Each has its flits times its owner's scale, if there are scales.
  LinkLoads spread(std::span<const Stream> streams, const Ways& ways,
                   std::span<const double> scales = {});
  // Each GPU sends this much to the switches that they all share, and gets as much back.
  LinkLoads through_switches(std::span<const int> gpus, double flits);

 private:
  // Amounts at a few of many places.
  struct Heap {
    void add(std::size_t place, double amount) {
      if (amounts[place] == 0 && amount > 0) places.push_back(place);
      amounts[place] += amount;
    }

    std::vector<double> amounts;
    std::vector<std::size_t> places;
  };

  void pass_on(int node, int to, double flits, const Ways& ways, bool is_source);
  LinkLoads collect(LinkLoads loads);

  const Routes* routes_;
  Heap on_ways_;
  Heap at_nodes_;
  Heap at_next_nodes_;
};

}  // namespace faultline::nvswitch
