#include "harness/scenario/trace_targets.h"

#include <fmt/core.h>

#include "core/random.h"
#include "harness/input/pattern.h"
#include "harness/input/spelling.h"

namespace faultline::harness {

using campaign::Part;
using campaign::PartId;

int cause_named(const std::string& name, const Place& place, campaign::Config& config) {
  const auto at = static_cast<int>(std::ranges::find(config.causes, name) - config.causes.begin());
  if (at <= campaign::kCheckpointCause || name.empty())
    throw InputError(place, fmt::format("a cause cannot be empty, 'channel' or 'checkpoints', as "
                                        "{} is; pick another name",
                                        quote(name)));
  if (at < std::ssize(config.causes)) return at;
  if (config.causes.size() == kMostCauses)
    throw InputError(place, fmt::format("there are more than {} causes; join some", kMostCauses));
  config.causes.push_back(name);
  return at;
}

std::optional<PartId> find_part(const std::string& name, const Place& place,
                                const campaign::Config& config) {
  static const Pattern kPart(
      R"((?:gpu_?)?(\d{1,9})(?:\.0|(\.nic)|\.link(\d{1,9})(?:\.lane(\d{1,9}))?)?|(switch|node|tray|rack|trunk)_?(\d{1,9}))");
  Parts parts;
  if (!kPart.matches(fold(name), parts)) return std::nullopt;
  const auto number_of = [&](int at, const std::string& kind, double count) {
    const int number = std::stoi(parts[at]);
    if (number < count) return number;
    throw InputError(
        place,
        fmt::format("{} is not in this cluster, which has {}", quote(name),
                    count == 0 ? "no " + kind : fmt::format("{0}0 to {0}{1}", kind, count - 1)));
  };
  if (const std::string& stem = parts[5]; !stem.empty()) {
    const auto kind = static_cast<Part>(std::ranges::find(campaign::kFailureNames, stem + "_down") -
                                        campaign::kFailureNames.begin());
    return PartId{kind, number_of(6, stem, config.parts(kind))};
  }
  const int gpu = number_of(1, "gpu", config.gpus());
  if (parts[3].empty()) return PartId{parts[2].empty() ? Part::kGpu : Part::kNic, gpu};
  const nvswitch::Topology& domain = config.domain;
  const std::vector<nvswitch::LinkEnd>& ports = domain.ports(gpu % domain.gpus());
  const int link = gpu / domain.gpus() * domain.links() +
                   ports[number_of(3, "link", static_cast<double>(ports.size()))].link;
  if (parts[4].empty()) return PartId{Part::kLink, link};
  return PartId{Part::kLane, link * config.lanes_in_a_link() +
                                 number_of(4, "lane", config.stack.link.phy.physical_lanes())};
}

std::map<std::string, PartId> place_nodes(const std::set<std::string>& names, const Place& file,
                                          const campaign::Config& config,
                                          std::vector<std::string>& warnings) {
  static const Pattern kNumbered(R"((?:node[-_ ]?)?(\d{1,9})(?:\.0)?)");
  std::map<std::string, PartId> places;
  for (const std::string& name : names) {
    Parts parts;
    if (kNumbered.matches(name, parts) && std::stoi(parts[1]) < config.parts(Part::kNode))
      places[name] = {Part::kNode, std::stoi(parts[1])};
  }
  if (places.size() == names.size()) return places;

  const auto& nodes = config.domain.enclosures().nodes;
  std::vector<int> whole;
  for (int node = 0; node < config.parts(Part::kNode); ++node) {
    if (nodes[node % nodes.size()].size() == nodes.front().size()) whole.push_back(node);
  }
  if (names.size() > whole.size())
    throw InputError(
        file,
        fmt::format(
            "the trace names {} nodes, and the cluster has only {} of {} GPUs; raise campaign.gpus",
            names.size(), whole.size(), nodes.front().size()));
  RandomStream random(config.seed, "nodes of the trace");
  for (std::size_t taken = 0; const std::string& name : names) {
    std::swap(whole[taken], whole[taken + random.below(whole.size() - taken)]);
    places[name] = {Part::kNode, whole[taken++]};
  }
  warnings.push_back(
      fmt::format("{}: warning: the trace's {} names are taken for nodes of {} GPUs, and placed at "
                  "random among the cluster's {}",
                  file.describe(), names.size(), nodes.front().size(), whole.size()));
  return places;
}

}  // namespace faultline::harness
