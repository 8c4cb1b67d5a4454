#include "runner/invariants.h"

#include <fmt/core.h>

#include <algorithm>

#include "link/link_timing.h"

namespace faultline::runner {
namespace {

using link::LinkState;

constexpr double kFewestFlitsDue = 8;

std::optional<std::string> check_delivery(const Totals& totals) {
  for (const TotalField& field : total_fields()) {
    if (field.is_damage && field.value(totals) > 0)
      return fmt::format("{} is {}", field.name, field.value(totals));
  }
  return std::nullopt;
}

// Faults that share an action are each charged all of it, so their costs may add up to more.
std::optional<std::string> check_costs(const RunResult& result) {
  struct Item {
    const char* name;
    std::uint64_t Totals::* total;
    std::uint64_t observe::FaultCost::* cost;
  };
  for (const auto& [name, total, cost] :
       {Item{"corrections", &Totals::codewords_corrected, &observe::FaultCost::codewords_corrected},
        Item{"uncorrectable codewords", &Totals::codewords_uncorrectable,
             &observe::FaultCost::codewords_failed},
        Item{"replayed flits", &Totals::flits_replayed, &observe::FaultCost::flits_replayed},
        Item{"retrainings", &Totals::retrainings, &observe::FaultCost::retrainings}}) {
    std::uint64_t charged = result.background.cost.*cost;
    for (const observe::FaultRecord& fault : result.faults) charged += fault.cost.*cost;
    if (charged < result.totals.*total)
      return fmt::format("only {} of the {} {} have a cause", charged, result.totals.*total, name);
  }
  return std::nullopt;
}

std::optional<std::string> check_record(const observe::FaultRecord& fault) {
  const auto complaint = [&](const char* what) {
    return fmt::format("{} ended {} ({}){}", fault.id, name(fault.absorbed_by()), name(fault.via),
                       what);
  };
  if (!is_absorbed(fault.absorbed_by())) return complaint("");
  if (fault.absorbed_by() == Layer::kMasked) return std::nullopt;
  if (!fault.recovered_after) return complaint(", with no time of recovery");
  return std::nullopt;
}

// Whether nothing but a fault can make the link act.
bool is_quiet_by_itself(const phy::PhyConfig& phy, const link::LinkConfig& link) {
  const link::FrameFormat format(phy, link.flit_bytes);
  const auto has_noise = [](const phy::LaneOverride& lane) { return lane.channel.has_value(); };
  return phy::bit_error_ratio(phy.channel, false) == 0 && phy.behind_inner().empty() &&
         !phy.common && std::ranges::none_of(phy.overrides, has_noise) &&
         (link.arq.timeout_flits > 0
              ? link.arq.has_closed_form()
              : link.arq.timeout >=
                    link::default_timeout({phy, format, phy.lanes},
                                          link::LinkTiming::at_worst(phy, format, link.min_lanes),
                                          link.arq.ack_every));
}

bool is_quiet_by_itself(const Scenario& scenario) {
  const auto& trunk = scenario.trunk;
  return is_quiet_by_itself(scenario.phy, scenario.link) &&
         (!trunk || is_quiet_by_itself(trunk->phy, trunk->link));
}

}  // namespace

Invariants::Invariants(const Scenario& scenario)
    : scenario_(scenario),
      wire_(scenario.designs()),
      calm_start_(kStart + scenario.duration / 4 * 3) {}

Invariants::Snapshot Invariants::snapshot(Bench& bench) const {
  return {bench.progress_since(kStart + scenario_.duration / 2), bench.deliveries().flits,
          bench.ports(true)};
}

void Invariants::take_due(Bench& bench) {
  if (bench.now() < next()) return;
  before_ = snapshot(bench);
  wire_.note_free_credits();
}

void Invariants::close(Bench& bench) {
  if (!before_ || bench.now() < kStart + scenario_.duration) return;
  after_ = snapshot(bench);
  // At flow fidelity a link that has nothing to do sends no frames.
  if (!is_calm() || scenario_.fidelity == link::Fidelity::kFlow) return;
  for (std::size_t at = 0; const nvswitch::LinkEnd port : scenario_.topology.all_ports()) {
    if (after_->ports[at++].state == LinkState::kUp) wire_.audit(port.link, bench.now());
  }
}

std::vector<Check> Invariants::checks(const RunResult& result) const {
  std::vector<Check> checks;
  for (const Invariant invariant : scenario_.expect.invariants) {
    const Violation violation = check(invariant, result);
    checks.push_back({fmt::format("invariants.{}", name(invariant)), !violation,
                      violation.value_or(invariant != Invariant::kHeadroom || can_judge_headroom()
                                             ? "held"
                                             : "not judged")});
  }
  const auto needs_calm = [](Invariant invariant) { return invariant >= Invariant::kProgress; };
  if (after_ && !is_calm() && std::ranges::any_of(scenario_.expect.invariants, needs_calm))
    checks.push_back({std::string(kCalmCheck), false,
                      "faults are still at work in the second half of the run; raise duration"});
  return checks;
}

Invariants::Violation Invariants::check(Invariant invariant, const RunResult& result) const {
  switch (invariant) {
    case Invariant::kDelivery:
      return check_delivery(result.totals);
    case Invariant::kCredits:
      return wire_.credit_violation();
    case Invariant::kBuffers:
      return wire_.buffer_violation();
    case Invariant::kProgress:
      return check_progress(result);
    case Invariant::kHeadroom:
      return check_headroom();
    case Invariant::kLedger:
      break;
  }
  return check_ledger(result);
}

Invariants::Violation Invariants::check_ledger(const RunResult& result) const {
  if (result.unexplained_damage > 0)
    return fmt::format("{} damaged flits have no cause", result.unexplained_damage);
  if (scenario_.fidelity != link::Fidelity::kFlow) {
    if (Violation violation = check_costs(result)) return violation;
  }
  if (result.background.absorbed_by() != Layer::kMasked && is_quiet_by_itself(scenario_))
    return fmt::format("a {} is put down to a channel that has no errors",
                       name(result.background.via));
  if (!is_calm()) return std::nullopt;
  for (const observe::FaultRecord& fault : result.faults) {
    if (Violation violation = check_record(fault)) return violation;
  }
  return std::nullopt;
}

bool Invariants::has_lasting_fault() const {
  return std::ranges::any_of(scenario_.faults, [](const faults::Fault& fault) {
    const auto* dead = std::get_if<faults::DeadLanes>(&fault.effect);
    return dead != nullptr && !dead->lane && dead->duration == kForever;
  });
}

Invariants::Violation Invariants::check_progress(const RunResult& result) const {
  if (result.ending == Ending::kWatchdog) return result.stuck_at;
  if (!is_calm()) return std::nullopt;
  if (scenario_.collective) return "the collective has not finished";
  if (!has_lasting_fault()) {
    for (std::size_t at = 0; at < after_->ports.size(); ++at) {
      const observe::PortResult& port = after_->ports[at];
      if (port.state != LinkState::kUp && port.retrainings == before_->ports[at].retrainings)
        return fmt::format("{} has been {} for a quarter of the run", port.name, name(port.state));
    }
    if (const auto link = after_->progress.link_out_of_routes;
        link && scenario_.fabric.hold_down <= scenario_.duration / 8 &&
        link == before_->progress.link_out_of_routes)
      return scenario_.topology.port_name({*link, 0}) + " has not been taken back into the routes";
  }
  if (!result.job) return check_traffic(result);
  if (after_->delivered == before_->delivered)
    return "the job has sent nothing for a quarter of the run";
  for (const auto& history : result.job->figures.replicas) {
    if (history.back().replica.degree() < scenario_.job->tp && !has_lasting_fault())
      return fmt::format("a replica is left at degree {}", history.back().replica.degree());
  }
  return std::nullopt;
}

Invariants::Violation Invariants::check_traffic(const RunResult& result) const {
  const nvswitch::Topology& topology = scenario_.topology;
  for (const PacketId& packet : after_->progress.oldest_waiting) {
    if (!std::ranges::binary_search(before_->progress.oldest_waiting, packet)) continue;
    return fmt::format(
        "flit {} from gpu{} to gpu{} on channel {} has been the next one due for a quarter of the "
        "run",
        packet.sequence, packet.flow.source, packet.flow.destination, packet.flow.channel);
  }
  const workload::TrafficConfig& traffic = scenario_.traffic;
  const link::LinkTiming timing(scenario_.phy, {scenario_.phy, scenario_.link.flit_bytes},
                                scenario_.phy.lanes);
  // A source that slow may have had nothing to send.
  if (traffic.load * static_cast<double>((scenario_.duration / 4).count()) <
      kFewestFlitsDue * timing.slot_ps)
    return std::nullopt;
  double offered = 0;
  for (std::size_t first = 0; first < after_->ports.size();) {
    const int node = topology.address(topology.all_ports()[first]).node;
    if (!topology.is_gpu(node)) break;
    bool has_sent = false;
    for (const std::size_t end = first + topology.ports(node).size(); first < end; ++first)
      has_sent = has_sent || after_->ports[first].counters.flits_sent >
                                 before_->ports[first].counters.flits_sent;
    if (!traffic.sends(node)) continue;
    offered += static_cast<double>(traffic.flits);
    if (!has_sent && traffic.flits == UINT64_MAX)
      return fmt::format("gpu{} has sent nothing new for a quarter of the run", node);
  }
  if (after_->delivered == before_->delivered &&
      static_cast<double>(result.totals.flits_delivered) < offered)
    return fmt::format("deliveries have stopped at {} flits, with more to send",
                       result.totals.flits_delivered);
  return std::nullopt;
}

Invariants::Violation Invariants::check_headroom() const {
  constexpr double kMostWaiting = 0.05;
  if (!can_judge_headroom()) return std::nullopt;
  const auto growth = [&](std::size_t at, std::uint64_t link::PortCounters::* counter) {
    return after_->ports[at].counters.*counter - before_->ports[at].counters.*counter;
  };
  std::uint64_t discarded = 0;
  for (std::size_t at = 0; at < after_->ports.size(); ++at)
    discarded += growth(at, &link::PortCounters::flits_discarded);
  const int frame_flits = link::FrameFormat(scenario_.phy, scenario_.link.flit_bytes).flits;
  // Where a receiver is slow, or shared, credits are meant to run out.
  const bool needs_no_credit_wait = scenario_.is_bare_link() && scenario_.traffic.drain == 1;
  for (std::size_t at = 0; at < after_->ports.size(); ++at) {
    const observe::PortResult& port = after_->ports[at];
    if (const auto timeouts = growth(at, &link::PortCounters::timeouts);
        timeouts > 0 && discarded == 0)
      return fmt::format(
          "link.arq.timeout is too short: {} timed out {} times with nothing lost, at a width of "
          "{}",
          port.name, timeouts, port.lanes);
    const double slots = std::max(
        1.0, 1.0 * frame_flits * static_cast<double>(port.frames - before_->ports[at].frames));
    for (const auto& [key, counter] :
         {std::pair{"link.arq.buffer_flits", &link::PortCounters::slots_buffer_full},
          {"link.credit_flits", &link::PortCounters::slots_without_credit}}) {
      const double waiting = static_cast<double>(growth(at, counter)) / slots;
      if (waiting > kMostWaiting &&
          (needs_no_credit_wait || counter == &link::PortCounters::slots_buffer_full))
        return fmt::format(
            "{} is too small: {} waits for it in {:.0f}% of its slots, with a round trip of {} "
            "flits",
            key, port.name, 100 * waiting, port.round_trip_flits);
    }
  }
  return std::nullopt;
}

}  // namespace faultline::runner
