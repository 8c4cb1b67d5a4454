#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/layer.h"
#include "faults/fault.h"
#include "link/link_config.h"
#include "switch/crossbar.h"
#include "switch/fabric_manager.h"
#include "switch/health.h"
#include "switch/link_designs.h"
#include "workload/answers.h"
#include "workload/hooks.h"
#include "workload/traffic.h"

namespace faultline::flow {
class Background;
}

namespace faultline::runner {

// Both ends are allowed.
struct Range {
  std::optional<double> min;
  std::optional<double> max;

  bool holds(double value) const {
    return value >= min.value_or(value) && value <= max.value_or(value);
  }
};

struct FaultExpectation {
  std::string id;  // A fault's, or "background".
  std::optional<Layer> absorbed_by;
  std::optional<Mechanism> via;
  std::optional<Range> detected_after_ns;
  std::optional<Range> recovered_after_ns;
};

struct FigureExpectation {
  std::string name;
  Range range;
};

// Those from kProgress on need the faults to stop.
enum class Invariant { kDelivery, kCredits, kBuffers, kProgress, kHeadroom, kLedger };
inline constexpr std::array<std::string_view, 6> kInvariantNames{"delivery", "credits",  "buffers",
                                                                 "progress", "headroom", "ledger"};
constexpr std::string_view name(Invariant invariant) {
  return kInvariantNames[static_cast<std::size_t>(invariant)];
}

struct Expectations {
  std::vector<FaultExpectation> faults;
  std::vector<FigureExpectation> totals;
  std::vector<FigureExpectation> workload;
  std::vector<Invariant> invariants;
};

// A validated scenario, with every default filled in.
struct Scenario {
  std::string name;
  std::uint64_t seed = 1;
  Duration duration{};
  Duration stop_at = kForever;
  Duration watchdog{};
  link::Fidelity fidelity = link::Fidelity::kFlit;
  nvswitch::Topology topology = nvswitch::Topology::point_to_point();
  phy::PhyConfig phy;
  link::LinkConfig link;
  std::optional<nvswitch::TrunkDesign> trunk;
  nvswitch::SwitchConfig switches;
  nvswitch::FabricConfig fabric{.reroute = false};
  workload::CollectiveSoftware collectives;
  // With a collective or a job, `traffic` is what the analysis of a link takes it to carry.
  workload::TrafficConfig traffic;
  std::optional<workload::Collective> collective;
  std::optional<workload::JobConfig> job;
  std::vector<workload::Policy> compare;
  std::vector<workload::Rule> rules;
  workload::Script answers;
  std::optional<nvswitch::MonitorConfig> monitor;
  std::vector<faults::Fault> faults;
  Expectations expect;

  nvswitch::LinkDesigns designs() const { return {topology, phy, link, trunk}; }
  workload::LinkRates link_rates() const { return workload::link_rates(designs(), switches); }
  // Whether an override makes one link of several differ from the rest.
  bool singles_out_links() const;
  // Those of the GPUs that the workload sends from.
  int sending_links() const;
  // The GPUs between which traffic or a collective sends.
  std::vector<std::pair<int, int>> pairs_in_use() const;
  flow::Background flow_background() const;
  // Why it cannot run as flows, if it cannot.
  std::optional<std::string> why_no_flows() const;
  // Why it cannot carry a Mailbox's messages, if it cannot.
  std::optional<std::string> why_no_messages() const;
  bool has_traffic() const { return !collective && !job; }
  // With no switch, no fabric manager and no transport above the link.
  bool is_bare_link() const {
    return topology.links() == 1 && has_traffic() && fidelity != link::Fidelity::kFlow;
  }
};

std::vector<int> links_of(const nvswitch::Topology& topology, const faults::Part& part);
// One end of each link whose wires the fault damages.
std::vector<nvswitch::LinkEnd> ports_hit(const nvswitch::Topology& topology,
                                         const faults::Fault& fault);

// Twice as long as the slowest recovery that the link's settings allow, in whole milliseconds.
Duration default_watchdog(const Scenario& scenario);

}  // namespace faultline::runner
