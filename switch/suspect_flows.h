#pragma once

#include <set>

#include "core/packet.h"
#include "switch/topology.h"

namespace faultline::nvswitch {

// The flows that may have had flits on the links that were lost. With spines, a flow's ends tell
// which links it can cross, so the others go on undisturbed. Otherwise all are suspect.
class SuspectFlows {
 public:
  explicit SuspectFlows(const Topology& topology) : topology_(topology) {}

  void add_link(int link) {
    if (!topology_.has_spines()) return;
    const int lower = topology_.address({link, 0}).node;
    topology_.is_gpu(lower) ? gpus_.insert(lower) : racks_.insert(topology_.rack_of(lower));
  }

  bool has(const Flow& flow) const {
    if (!topology_.has_spines() || gpus_.contains(flow.source) || gpus_.contains(flow.destination))
      return true;
    const int from = topology_.rack_of(flow.source);
    const int to = topology_.rack_of(flow.destination);
    return from != to && (racks_.contains(from) || racks_.contains(to));
  }

  void clear() {
    gpus_.clear();
    racks_.clear();
  }

 private:
  const Topology& topology_;
  std::set<int> gpus_;
  std::set<int> racks_;  // That lost a link to a spine.
};

}  // namespace faultline::nvswitch
