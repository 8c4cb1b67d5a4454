#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <string>
#include <vector>

#include "analysis/link_design.h"
#include "switch/fabric_manager.h"
#include "workload/collective_timer.h"
#include "workload/job/job_config.h"

namespace faultline::campaign {

inline constexpr int kMostGpus = 131'072;

enum class Part { kGpu, kLane, kLink, kSwitch };
inline constexpr std::array<std::string_view, 4> kFailureNames{"gpu_down", "lane_down", "link_down",
                                                               "switch_down"};

// Parts of each kind are numbered through the cluster, domain by domain, and lanes link by link.
struct PartId {
  Part kind = Part::kGpu;
  int number = 0;

  auto operator<=>(const PartId&) const = default;
};

// Places in Config::causes. Those of the failures follow.
inline constexpr int kChannelCause = 0;
inline constexpr int kCheckpointCause = 1;

struct Outage {
  LongDuration from;  // Before 0 for what is broken already.
  LongDuration to;
  PartId part;
  int cause = kChannelCause;

  auto operator<=>(const Outage&) const = default;
};

struct FailureSource {
  Part kind = Part::kGpu;
  double per_second = 0;  // Of one part in service.
  LongDuration shortest_repair{};
  LongDuration longest_repair{};
  int cause = kChannelCause;

  double mean_repair_s() const {
    return (Seconds(shortest_repair) + Seconds(longest_repair)).count() / 2;
  }
};

// All that can be switched off.
struct Stack {
  analysis::LinkDesign link;
  std::optional<nvswitch::TrunkDesign> trunk;
  bool retrains = true;
  nvswitch::FabricConfig fabric;
  workload::JobConfig job;  // Of the whole cluster.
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

  int gpus() const { return domains * domain.gpus(); }
  int groups_in_a_domain() const { return domain.gpus() / stack.job.tp; }
  int parts_in_a_domain(Part kind) const {
    const std::array counts{domain.gpus(), domain.links() * stack.link.phy.physical_lanes(),
                            domain.links(), domain.nodes() - domain.gpus()};
    return counts[static_cast<std::size_t>(kind)];
  }
  double parts(Part kind) const { return 1.0 * domains * parts_in_a_domain(kind); }
};

}  // namespace faultline::campaign
