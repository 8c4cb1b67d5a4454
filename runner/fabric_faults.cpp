#include "runner/fabric_faults.h"

#include <algorithm>

#include "runner/scenario.h"

namespace faultline::runner {
namespace {

// As the wires see it. Those of a tray that is swapped are dead while it is out.
faults::Fault on_the_wires(faults::Fault fault) {
  const auto* service = std::get_if<faults::Service>(&fault.effect);
  if (service == nullptr || !service->pull) return fault;
  const auto [after, duration] = *service->pull;
  if (auto* at = std::get_if<Instant>(&fault.timing.start)) *at = later(*at, after);
  if (auto* trigger = std::get_if<faults::EventTrigger>(&fault.timing.start))
    trigger->delay += after;
  if (auto& repeat = fault.timing.repeat) repeat->until = later(repeat->until, after);
  fault.effect = faults::DeadLanes{std::nullopt, duration};
  return fault;
}

}  // namespace

FabricFaults::FabricFaults(const nvswitch::Topology& topology, models::Fabric& links,
                           Scheduler& scheduler, observe::Ledger& ledger,
                           faults::FaultSchedule schedule, Listener listener)
    : topology_(topology),
      links_(links),
      ledger_(ledger),
      schedule_(std::move(schedule)),
      listener_(std::move(listener)),
      alarm_(scheduler) {}

// Each link of a part works out the same occurrences, since they depend only on the fault's id.
void FabricFaults::add(const faults::Fault& fault) {
  const FaultId id = ledger_.add_fault(fault.id);
  const auto* trigger = std::get_if<faults::EventTrigger>(&fault.timing.start);
  if (trigger != nullptr) awaited_.insert(trigger->event);
  if (fault.part) {
    part_faults_.emplace_back(fault, id);
    schedule_.add(fault.id, fault.timing);
    set_alarm();
  }
  faults::Fault on_a_link = on_the_wires(fault);
  // A part's lists would be copied for each of its links.
  if (on_a_link.part) on_a_link.part.emplace();
  for (const nvswitch::LinkEnd port : ports_hit(topology_, fault)) {
    links_[port.link].injector().add(on_a_link, id);
    if (trigger != nullptr) awaiting_links_.insert(port.link);
    listener_.link_faults_changed(port.link);
  }
}

void FabricFaults::set_alarm() {
  alarm_.set(schedule_.next(), [this] {
    const faults::FaultSchedule::Occurrence due = schedule_.pop();
    const auto& [fault, id] = part_faults_[due.fault];
    ledger_.begin({id, due.at}, fault.part->name);
    const auto* service = std::get_if<faults::Service>(&fault.effect);
    const auto* nic = std::get_if<faults::SlowNic>(&fault.effect);
    const Duration lasts = service != nullptr ? service->duration
                           : nic != nullptr   ? nic->duration
                                              : kForever;
    last_end_ = std::max(last_end_, lasts == kForever ? due.at : later(due.at, lasts));
    listener_.part_failed(fault, {id, due.at});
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
  return schedule_.next() == kNever && last_end_ <= since &&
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
