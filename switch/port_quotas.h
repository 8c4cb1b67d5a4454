#pragma once

#include <unordered_map>

#include "switch/routes.h"

namespace faultline::nvswitch {

// Holds a port to its part of a flow where its way is narrower than the port itself. Left to pull
// as it likes, it would take as much as any other whenever the source has little to give.
class PortQuotas {
 public:
  explicit PortQuotas(const Routes& routes) : routes_(routes) {}

  // `dither` is the port's number from [0, 1) for this slot.
  bool may_take(LinkEnd port, int to, float dither) {
    const float share = routes_.share(port, to);
    return share == 1 || (share > dither && has_credit(port, to));
  }
  void count(LinkEnd port, int to) {
    if (!quotas_.empty()) charge(port, to);
  }
  void routes_changed() { quotas_.clear(); }

 private:
  struct Quota {
    int link;
    double part;
    double credit;
  };

  int key_of(LinkEnd port, int to) const {
    return routes_.topology().address(port).node * kMaxGpus + to;
  }
  bool has_credit(LinkEnd port, int to);
  void charge(LinkEnd port, int to);

  const Routes& routes_;
  std::unordered_map<int, std::vector<Quota>> quotas_;  // By flow, once such a port has asked.
};

}  // namespace faultline::nvswitch
