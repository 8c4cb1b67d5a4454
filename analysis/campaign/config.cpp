#include "analysis/campaign/config.h"

namespace faultline::campaign {
namespace {

const std::vector<std::vector<int>>& enclosures_of(const nvswitch::Topology& domain, Part kind) {
  const auto& [racks, nodes, trays, trunks] = domain.enclosures();
  return kind == Part::kNode   ? nodes
         : kind == Part::kTray ? trays
         : kind == Part::kRack ? racks
                               : trunks;
}

}  // namespace

int Config::parts_in_a_domain(Part kind) const {
  if (kind >= Part::kNode) return static_cast<int>(enclosures_of(domain, kind).size());
  if (kind == Part::kLane) return domain.links() * lanes_in_a_link();
  return kind == Part::kLink     ? domain.links()
         : kind == Part::kSwitch ? domain.nodes() - domain.gpus()
                                 : domain.gpus();
}

std::vector<PartId> Config::pieces_of(PartId part) const {
  const int local = part.number % parts_in_a_domain(part.kind);
  if (part.kind < Part::kNode) return {{part.kind, local}};
  std::vector<PartId> pieces;
  for (const int member : enclosures_of(domain, part.kind)[local]) {
    pieces.push_back(part.kind == Part::kTrunk ? PartId{Part::kLink, member}
                     : domain.is_gpu(member)   ? PartId{Part::kGpu, member}
                                               : PartId{Part::kSwitch, member - domain.gpus()});
  }
  return pieces;
}

std::vector<int> Config::links_of(PartId part) const {
  const int first = domain_of(part) * domain.links();
  std::vector<int> links;
  for (const auto [kind, number] : pieces_of(part)) {
    if (kind == Part::kLink) links.push_back(first + number);
    if (kind != Part::kSwitch) continue;
    for (const nvswitch::LinkEnd port : domain.ports(domain.gpus() + number))
      links.push_back(first + port.link);
  }
  return links;
}

}  // namespace faultline::campaign
