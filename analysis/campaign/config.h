#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <string>
#include <vector>

#include "analysis/link_design.h"
#include "switch/fabric_manager.h"
#include "switch/health.h"
#include "workload/collective_timer.h"
#include "workload/hooks.h"

namespace faultline::campaign {

inline constexpr int kMostGpus = 131'072;

// Those from kNode on are made of the others.
enum class Part { kGpu, kLane, kLink, kSwitch, kNic, kNode, kTray, kRack, kTrunk };
inline constexpr std::array<std::string_view, 9> kFailureNames{
    "gpu_down",  "lane_down", "link_down", "switch_down", "nic_down",
    "node_down", "tray_down", "rack_down", "trunk_down"};

// Parts of each kind are numbered through the cluster, domain by domain, and lanes link by link.
struct PartId {
  Part kind = Part::kGpu;
  int number = 0;

  auto operator<=>(const PartId&) const = default;
};

// The logarithm of a link's BER over the scenario's, in steps so fine that a code's steep waterfall
// is followed within a few per cent.
using Grade = std::int16_t;
inline constexpr double kDecadesInAGrade = 0.02;
inline constexpr Grade kFlawless = INT16_MIN;

// Places in Config::causes. Those of the failures follow.
inline constexpr int kChannelCause = 0;
inline constexpr int kCheckpointCause = 1;

struct Outage {
  enum class Manner : std::uint8_t {
    kBroken,
    kDrained,  // The routes avoid the link or the switch, if they can.
    kLeftOut,  // A hook has told the job to do without the GPU.
    kNoisy,    // The link has a worse grade.
  };

  LongDuration from;  // Before 0 for what is broken already.
  LongDuration to;
  PartId part;
  int cause = kChannelCause;
  Manner manner = Manner::kBroken;
  Grade grade = 0;

  auto operator<=>(const Outage&) const = default;
};

struct FailureSource {
  Part kind = Part::kGpu;
  double per_second = 0;  // Of one part in service.
  LongDuration shortest_repair{};
  LongDuration longest_repair{};
  int cause = kChannelCause;
  LongDuration labour = LongDuration::max();  // The part of a repair that takes one of the crew.
  int times = 1;                              // That the part then fails, `every` apart.
  LongDuration every{};
  LongDuration drift{};  // Before a link dies, its BER rises for so long by equal factors.
  std::optional<double> drift_to;

  double mean_repair_s() const {
    return times * (Seconds(shortest_repair) + Seconds(longest_repair)).count() / 2;
  }
};

// All that can be switched off.
struct Stack {
  analysis::LinkDesign link;
  std::optional<nvswitch::TrunkDesign> trunk;
  bool retrains = true;
  nvswitch::FabricConfig fabric;
  workload::JobConfig job;  // Of the whole cluster.

  analysis::LinkDesign design(bool of_trunk) const {
    return of_trunk ? analysis::LinkDesign{trunk->phy, trunk->link, link.traffic} : link;
  }
};

struct Config {
  Stack stack;

  nvswitch::Topology domain = nvswitch::Topology::point_to_point();
  nvswitch::SwitchConfig switches;
  workload::CollectiveSoftware collectives;
  int domains = 1;  // Spares included.
  bool packs = true;

  std::uint64_t seed = 1;
  int seeds = 1;
  LongDuration duration{};
  std::vector<workload::Policy> policies;
  bool switches_layers_off = true;

  std::vector<std::string> causes{"channel", "checkpoints"};
  std::vector<FailureSource> sources;
  std::vector<Outage> trace;
  double ber_spread_decades = 0;
  double ber_cutoff_decades = 0;
  LongDuration reset_time{};

  std::vector<workload::Rule> rules;
  std::optional<nvswitch::MonitorConfig> monitor;
  int false_alarm_cause = kChannelCause;
  std::optional<int> crew;
  LongDuration replace_time{};

  int gpus() const { return domains * domain.gpus(); }
  // What must share a domain: an expert group's part of one pipeline stage if that fits into one,
  // and otherwise a tensor-parallel group.
  bool places_expert_groups() const { return stack.job.keeps_experts_within(domain.gpus()); }
  int group_gpus() const {
    return stack.job.tp * (places_expert_groups() ? stack.job.cp * stack.job.ep : 1);
  }
  int groups_in_a_domain() const { return domain.gpus() / group_gpus(); }
  // Every link has so many numbers for its lanes, whether it has the lanes or not.
  int lanes_in_a_link() const {
    return std::max(stack.link.phy.physical_lanes(),
                    stack.trunk ? stack.trunk->phy.physical_lanes() : 0);
  }
  bool is_trunk(int link) const { return domain.goes_to_a_spine(link % domain.links()); }
  int parts_in_a_domain(Part kind) const;
  int domain_of(PartId part) const { return part.number / parts_in_a_domain(part.kind); }
  // The GPUs, lanes, links, switches and NICs that it is made of, numbered within their domain.
  std::vector<PartId> pieces_of(PartId part) const;
  // Those of the cluster that it takes down, but for those of a dead GPU.
  std::vector<int> links_of(PartId part) const;
  double parts(Part kind) const { return 1.0 * domains * parts_in_a_domain(kind); }
};

}  // namespace faultline::campaign
