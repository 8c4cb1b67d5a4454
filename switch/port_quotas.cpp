#include "switch/port_quotas.h"

#include <algorithm>

namespace faultline::nvswitch {
namespace {

// In flits. It covers the unevenness of a few frames.
constexpr double kMostCredit = 16;

}  // namespace

bool PortQuotas::has_credit(LinkEnd port, int to) {
  const auto [entry, is_new] = quotas_.try_emplace(key_of(port, to));
  std::vector<Quota>& quotas = entry->second;
  if (is_new) {
    const std::span<const Hop> hops = routes_.hops(routes_.topology().address(port).node, to);
    double all = 0;
    for (const Hop& hop : hops) all += hop.weight;
    for (const Hop& hop : hops) {
      if (routes_.share(hop.via, to) < 1) quotas.push_back({hop.via.link, hop.weight / all, 1});
    }
  }
  return std::ranges::find(quotas, port.link, &Quota::link)->credit > 0;
}

void PortQuotas::charge(LinkEnd port, int to) {
  const auto entry = quotas_.find(key_of(port, to));
  if (entry == quotas_.end()) return;
  for (Quota& quota : entry->second)
    quota.credit =
        std::min(quota.credit + quota.part - (quota.link == port.link ? 1 : 0), kMostCredit);
}

}  // namespace faultline::nvswitch
