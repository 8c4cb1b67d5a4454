#include "harness/scenario/fault_section.h"

#include <fmt/core.h>

#include <set>

#include "harness/input/quantity.h"
#include "harness/input/spelling.h"
#include "harness/scenario/fault_keys.h"
#include "harness/scenario/phy_section.h"
#include "harness/scenario/targets.h"
#include "link/frame_format.h"
#include "observe/ledger.h"

namespace faultline::harness {
namespace {

// Each occurrence that is under way is a source of errors to keep.
constexpr int kMostOverlapping = 100;

faults::Burst read_burst(Section& fault, const phy::PhyConfig& phy) {
  return {.lane = read_lane(fault, phy),
          .bits = fault.has("bits") ? fault.get<LaneBit>("bits")
                                    : phy.lane_rate.bits_in(fault.get<Duration>("duration")),
          .density = fault.get<double>("density"),
          .offset_bits = fault.find<LaneBit>("offset_bits")};
}

faults::BitPattern read_pattern(Section& fault, const phy::PhyConfig& phy) {
  faults::BitPattern pattern;
  for (const Node& lane : fault.raw("lanes").children) {
    std::set<LaneBit> bits;
    for (const Node& bit : lane.children)
      bits.insert(static_cast<LaneBit>(parse_count(bit.text).value()));
    pattern.lanes.emplace_back(bits.begin(), bits.end());
  }
  if (std::ssize(pattern.lanes) > phy.physical_lanes()) {
    fault.fail("lanes",
               fmt::format("has {} lists, but must have at most one for each of the {} lanes",
                           pattern.lanes.size(), phy.physical_lanes()));
  }
  return pattern;
}

// The admin state lasts until the manager has heard that the new tray's links are up.
faults::Service read_swap(Section& fault, const runner::Scenario& scenario) {
  const faults::Service::Pull pull{fault.get<Duration>("drain_time"),
                                   fault.get<Duration>("duration")};
  const Duration training = std::max(
      scenario.link.retrain_time, scenario.trunk ? scenario.trunk->link.retrain_time : Duration{});
  const Instant back =
      later(kStart + pull.after + pull.duration + 3 * training, scenario.fabric.reaction_time);
  return {back == kNever ? kForever : back - kStart, pull};
}

faults::FaultEffect read_effect(Section& fault, const runner::Scenario& scenario,
                                const phy::PhyConfig& phy) {
  const auto kind = fault.get<std::string>("kind");
  if (kind == "burst") return read_burst(fault, phy);
  if (kind == "pattern") return read_pattern(fault, phy);
  if (kind == "tray_swap") return read_swap(fault, scenario);
  if (kind == "drop")
    return faults::Drop{fault.choice<faults::Drop::What>("what"),
                        fault.get<std::uint64_t>("count")};
  if (kind == "symbol_errors") {
    const int symbols = link::FrameFormat(phy, scenario.link.flit_bytes).codeword_symbols;
    const int count = fault.get<int>("count");
    if (count > symbols)
      fault.fail("count", fmt::format("is {}, but must be at most the {} symbols of a codeword",
                                      count, symbols));
    return faults::SymbolErrors{count};
  }
  const Duration lasts = fault.find<Duration>("duration").value_or(kForever);
  if (kind == "switch_drain") return faults::Service{lasts};
  if (kind.starts_with("nic_")) {
    if (!scenario.job)
      fault.fail("kind", "needs a job, since nothing else uses the network between domains");
    return faults::SlowNic{read_nic(fault, scenario.topology),
                           kind == "nic_slow" ? fault.get<double>("share") : 0, lasts};
  }
  if (kind == "lane_down") return faults::DeadLanes{read_lane(fault, phy), lasts};
  if (kind.ends_with("_down")) return faults::DeadLanes{std::nullopt, lasts};
  const faults::ExtraErrors errors{read_lane(fault, phy), fault.get<double>("ber"),
                                   fault.find<double>("ramp_to"), lasts};
  if (errors.ramp_to && errors.ber == 0)
    fault.fail("ber", "must be above 0, since a ramp grows by equal factors; try 1e-12");
  return errors;
}

Duration length_of(const faults::FaultEffect& effect, const phy::PhyConfig& phy) {
  if (const auto* burst = std::get_if<faults::Burst>(&effect)) {
    return phy.lane_rate.time_of(burst->bits + burst->offset_bits.value_or(0));
  }
  if (const auto* pattern = std::get_if<faults::BitPattern>(&effect)) {
    LaneBit last = 0;
    for (const std::vector<LaneBit>& lane : pattern->lanes)
      last = std::max(last, lane.empty() ? 0 : lane.back());
    return phy.lane_rate.time_of(last);
  }
  if (const auto* errors = std::get_if<faults::ExtraErrors>(&effect)) return errors->duration;
  if (const auto* dead = std::get_if<faults::DeadLanes>(&effect)) return dead->duration;
  if (const auto* service = std::get_if<faults::Service>(&effect)) return service->duration;
  if (const auto* nic = std::get_if<faults::SlowNic>(&effect)) return nic->duration;
  return {};
}

faults::EventTrigger read_trigger(Section& fault) {
  if (!fault.has_map("when")) return {kTriggerEvents.at(fault.choice<std::size_t>("when"))};
  Section when = fault.section("when");
  return {kTriggerEvents.at(when.choice<std::size_t>("event")),
          when.get<std::uint64_t>("occurrence"), when.get<Duration>("delay")};
}

faults::Repetition read_repetition(Section& fault, Duration length) {
  Section section = fault.section("repeat");
  faults::Repetition repeat{.random = section.has("mean_interval")};
  repeat.interval = section.get<Duration>(repeat.random ? "mean_interval" : "every");
  repeat.times = section.find<std::uint64_t>("times").value_or(repeat.times);
  if (const auto until = section.find<Duration>("until")) {
    repeat.until = kStart + *until;
    if (*until <= fault.find<Duration>("at").value_or(Duration{})) {
      section.fail("until", "must be later than the fault's start, or it never occurs");
    }
  }
  if (repeat.times > kMostOverlapping && length / kMostOverlapping > repeat.interval) {
    fault.fail(
        "repeat",
        fmt::format("would have more than {} occurrences under way at once; give the fault a "
                    "shorter duration, or limit `times`",
                    kMostOverlapping));
  }
  return repeat;
}

faults::FaultTiming read_timing(Section& fault, const Section& root, Duration run,
                                Duration length) {
  faults::FaultTiming timing;
  if (fault.has("when")) {
    timing.start = read_trigger(fault);
  } else if (const auto at = fault.get<Duration>("at"); at < run) {
    timing.start = kStart + at;
  } else {
    throw InputError(
        fault.place("at").origin == Origin::kPreset ? root.place("duration") : fault.place("at"),
        fmt::format("{} is {}, but the run ends at {}; start it earlier, or raise duration",
                    fault.path("at"), exact_text(at), exact_text(run)));
  }
  if (fault.has("repeat")) timing.repeat = read_repetition(fault, length);
  return timing;
}

void read_target(Section& section, const nvswitch::Topology& topology, faults::Fault& fault) {
  const auto kind = section.get<std::string>("kind");
  if (kind.starts_with("nic_")) {
    fault.part = {.name = topology.node_name(read_nic(section, topology)) + ".nic"};
    return;
  }
  const std::string written = section.has("target") ? fold(section.raw("target").text) : "";
  std::string stem = kind.substr(0, kind.find('_'));
  if (kind == "switch_drain" && written.starts_with("tray")) stem = "tray";
  if (!is_part_stem(stem) && written.starts_with("trunk")) stem = "trunk";
  if (is_part_stem(stem)) {
    fault.part = read_part(section, topology, stem);
    if (!fault.part->links.empty()) fault.link = fault.part->links.front();
    return;
  }
  const nvswitch::LinkEnd port = read_port(section, topology);
  fault.link = port.link;
  fault.end = port.end;
}

void check_trigger(const Section& section, const faults::Fault& fault,
                   const runner::Scenario& scenario) {
  const auto* trigger = std::get_if<faults::EventTrigger>(&fault.timing.start);
  if (trigger == nullptr) return;
  const char* lacking = trigger->event == EventKind::kHalfway && scenario.has_traffic()
                            ? "a collective or a job"
                        : trigger->event == EventKind::kReconfiguring && !scenario.job ? "a job"
                        : trigger->event == EventKind::kRerouted && !scenario.fabric.reroute
                            ? "a fabric that reroutes"
                            : nullptr;
  if (lacking != nullptr)
    section.fail(
        "when",
        fmt::format("waits for something that needs {}; use another event, or `at`", lacking));
}

void read_added_at(Section& section, const std::vector<faults::Fault>& earlier,
                   faults::Fault& fault) {
  if (const auto added = section.find<Duration>("added_at")) fault.added_at = kStart + *added;
  if (!earlier.empty() && fault.added_at < earlier.back().added_at)
    section.fail("added_at", "must not be before that of the fault above; move this fault up");
  const auto* at = std::get_if<Instant>(&fault.timing.start);
  if (at != nullptr && fault.added_at > *at)
    section.fail("at", fmt::format("is before the fault is added, at {}; start it later",
                                   exact_text(*fault.added_at - kStart)));
}

void check_offset(const Section& section, const faults::Fault& fault,
                  const runner::Scenario& scenario) {
  const auto* burst = std::get_if<faults::Burst>(&fault.effect);
  const auto* at = std::get_if<Instant>(&fault.timing.start);
  if (burst == nullptr || !burst->offset_bits) return;
  const Instant lands =
      later(at != nullptr ? *at : kStart,
            scenario.designs().phy_of(fault.link).lane_rate.time_of(*burst->offset_bits));
  if (lands >= kStart + scenario.duration)
    section.fail("offset_bits",
                 "puts the burst after the end of the run; lower it, or raise duration");
}

// The switches that were dead go out with their tray.
void end_what_swaps_mend(std::vector<faults::Fault>& all) {
  for (const faults::Fault& swap : all) {
    const auto* service = std::get_if<faults::Service>(&swap.effect);
    const auto* drained = std::get_if<Instant>(&swap.timing.start);
    if (service == nullptr || !service->pull || drained == nullptr || swap.added_at) continue;
    const Instant back = later(*drained, service->pull->after + service->pull->duration);
    for (faults::Fault& fault : all) {
      auto* dead = std::get_if<faults::DeadLanes>(&fault.effect);
      const auto* died = std::get_if<Instant>(&fault.timing.start);
      if (dead != nullptr && died != nullptr && *died < back && back != kNever &&
          !fault.timing.repeat && fault.part && !fault.part->nodes.empty() &&
          std::ranges::includes(swap.part->nodes, fault.part->nodes))
        dead->duration = std::min(dead->duration, back - *died);
    }
  }
}

}  // namespace

std::vector<faults::Fault> read_faults(Section& root, const runner::Scenario& scenario) {
  std::vector<faults::Fault> faults;
  std::set<std::string> ids;
  for (Section& section : root.sections("faults")) {
    faults::Fault fault{.id = section.get("id", fmt::format("fault{}", faults.size() + 1))};
    read_target(section, scenario.topology, fault);
    const phy::PhyConfig phy = scenario.designs().phy_of(fault.link);
    fault.effect = read_effect(section, scenario, phy);
    if (fault.id.empty() || fault.id == observe::Ledger::kBackgroundId) {
      section.fail(
          "id",
          "cannot be empty or 'background', which stands for the channel's noise; pick a name");
    }
    if (!ids.insert(fault.id).second) {
      section.fail(
          "id", fmt::format("{} belongs to an earlier fault; give each its own", quote(fault.id)));
    }
    fault.direction = section.get<std::string>("direction") == "both"
                          ? faults::FaultDirection::kBoth
                          : section.choice<faults::FaultDirection>("direction");
    fault.timing = read_timing(section, root, scenario.duration, length_of(fault.effect, phy));
    read_added_at(section, faults, fault);
    check_offset(section, fault, scenario);
    check_trigger(section, fault, scenario);
    faults.push_back(std::move(fault));
  }
  end_what_swaps_mend(faults);
  return faults;
}

}  // namespace faultline::harness
