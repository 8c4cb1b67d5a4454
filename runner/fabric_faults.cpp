#include "runner/fabric_faults.h"

#include <algorithm>

namespace faultline::runner {

FabricFaults::FabricFaults(const nvswitch::Topology& topology, models::Fabric& links,
                           Scheduler& scheduler, observe::Ledger& ledger,
                           faults::FaultSchedule schedule, Listener listener)
    : topology_(topology),
      links_(links),
      ledger_(ledger),
      schedule_(std::move(schedule)),
      listener_(std::move(listener)),
      alarm_(scheduler) {}

std::vector<nvswitch::LinkEnd> FabricFaults::ports_hit(const nvswitch::Topology& topology,
                                                       const faults::Fault& fault) {
  if (std::holds_alternative<faults::Service>(fault.effect)) return {};
  return fault.node ? topology.ports(*fault.node) : std::vector<nvswitch::LinkEnd>{{fault.link}};
}

// Each link of a node works out the same occurrences, since they depend only on the fault's id.
void FabricFaults::add(const faults::Fault& fault) {
  const FaultId id = ledger_.add_fault(fault.id);
  const auto* trigger = std::get_if<faults::EventTrigger>(&fault.timing.start);
  if (trigger != nullptr) awaited_.insert(trigger->event);
  if (fault.node) {
    node_faults_.emplace_back(fault, id);
    schedule_.add(fault.id, fault.timing);
    set_alarm();
  }
  for (const nvswitch::LinkEnd port : ports_hit(topology_, fault)) {
    links_[port.link].injector().add(fault, id);
    if (trigger != nullptr) awaiting_links_.insert(port.link);
    listener_.link_faults_changed(port.link);
  }
}

void FabricFaults::set_alarm() {
  alarm_.set(schedule_.next(), [this] {
    const faults::FaultSchedule::Occurrence due = schedule_.pop();
    const auto& [fault, id] = node_faults_[due.fault];
    ledger_.begin({id, due.at}, topology_.node_name(*fault.node));
    if (const auto* service = std::get_if<faults::Service>(&fault.effect))
      last_drain_end_ =
          std::max(last_drain_end_,
                   service->duration == kForever ? due.at : later(due.at, service->duration));
    listener_.node_failed(fault, {id, due.at});
    set_alarm();
  });
}

void FabricFaults::announce(EventKind kind, Instant at) {
  if (!awaited_.contains(kind)) return;
  if (schedule_.awaits_event()) {
    schedule_.on_event(kind, at);
    set_alarm();
  }
  std::erase_if(awaiting_links_, [&](int link) {
    links_[link].injector().on_event(kind, at);
    listener_.link_faults_changed(link);
    return !links_[link].injector().awaits_event();
  });
}

bool FabricFaults::all_settled_since(Instant since) const {
  return schedule_.next() == kNever && last_drain_end_ <= since &&
         std::ranges::all_of(
             links_, [&](const auto& link) { return link->injector().settled_since(since); });
}

// While a link is down, a glitch that repeats on another one will not help.
bool FabricFaults::settled_since(Instant since) const {
  const auto is_down = [](const auto& link) { return link->state() == link::LinkState::kDown; };
  const bool any_is_down = std::ranges::any_of(links_, is_down);
  return std::ranges::all_of(links_, [&](const auto& link) {
    return (any_is_down && link->state() == link::LinkState::kUp) ||
           link->injector().settled_since(since);
  });
}

}  // namespace faultline::runner
