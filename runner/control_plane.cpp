#include "runner/control_plane.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "workload/job/policies.h"

namespace faultline::runner {

using link::LinkState;
using workload::HookEvent;

namespace {

std::vector<observe::LinkAttribution*> attributions_of(const models::Fabric& links) {
  std::vector<observe::LinkAttribution*> all;
  for (const auto& link : links) all.push_back(&link->attribution());
  return all;
}

}  // namespace

ControlPlane::ControlPlane(const Scenario& scenario, const Extensions& extensions,
                           models::Fabric& links, Scheduler& scheduler, observe::Ledger& ledger,
                           std::function<void(EventKind)> announce)
    : topology_(scenario.topology),
      reaction_time_(scenario.fabric.reaction_time),
      links_(links),
      scheduler_(scheduler),
      announce_(std::move(announce)),
      manager_(
          topology_, scenario.fabric, scheduler,
          {[this](EventKind kind, int link) { manager_acted(kind, link); }, [this] { rerouted(); },
           [this] {
             if (job_ != nullptr) job_->reports_changed();
           }}),
      attribution_(scenario.fabric, attributions_of(links), scenario.pairs_in_use(), manager_,
                   scheduler, ledger),
      hooks_(extensions.hooks),
      hears_of_links_(!hooks_.empty() || !scenario.rules.empty() || !scenario.answers.empty()),
      ledger_(ledger),
      link_rates_(topology_.links(), 1),
      deaths_(topology_.gpus()) {
  if (!scenario.answers.empty()) hooks_.push_back(workload::make_script(scenario.answers));
  for (const workload::Rule& rule : scenario.rules) hooks_.push_back(workload::make_rule(rule));
  if (scenario.job) hooks_.push_back(workload::make_policy(scenario.job->policy));
}

void ControlPlane::attach(models::DataPlane& plane, workload::RateModel& rates,
                          workload::Job* job) {
  plane_ = &plane;
  rates_ = &rates;
  job_ = job;
  if (job == nullptr) return;
  attribution_.watch_job([job] { return job->gpus(); });
  nics_.emplace(topology_, *job, rates, scheduler_, ledger_,
                NicFaults::Listener{[this](int gpu, int other) {
                                      return is_alive(other) &&
                                             manager_.routes().reaches(gpu, other);
                                    },
                                    [this](const CauseSet& causes) { speed_changed(causes); }});
}

void ControlPlane::finish(bool is_stranded) {
  attribution_.finish(is_stranded);
  if (nics_) nics_->finish();
}

CauseSet ControlPlane::causes_of_loss(int gpu) {
  return is_alive(gpu) && nics_->cuts_off(gpu) ? nics_->hand_to_job(gpu)
                                               : attribution_.hand_to_job(gpu);
}

std::optional<double> ControlPlane::seconds_alone(const workload::Program& program, FaultId fault) {
  std::vector<nvswitch::LinkView> views(topology_.links());
  bool has_links = false;
  for (int link = 0; link < topology_.links(); ++link) {
    const nvswitch::LinkView& view = manager_.routes().links()[link];
    if (view.rate == 1 ||
        std::ranges::count(attribution_.causes_at(link), fault, &Cause::fault) == 0)
      continue;
    views[link].rate = view.rate;
    has_links = true;
  }
  const std::vector<double> nics = nics_->slowdowns_by(fault);
  if (!has_links && nics.empty()) return std::nullopt;
  nvswitch::Routes routes = manager_.routes();
  routes.update(views);
  workload::RateModel rates(routes, rates_->rates());
  for (const nvswitch::LinkEnd way : topology_.all_ports())
    rates.set_capacity(way, views[way.link].rate);
  rates.set_nic_slowdowns(nics);
  return rates.time(program).seconds;
}

std::vector<bool> ControlPlane::usable_gpus() {
  std::vector<bool> usable = manager_.usable_gpus(job_->gpus());
  for (const auto& [link, gpu] : excluded_gpus_) usable[gpu] = false;
  for (int gpu = 0; gpu < topology_.gpus(); ++gpu)
    usable[gpu] = usable[gpu] && is_alive(gpu) && !nics_->cuts_off(gpu);
  return usable;
}

void ControlPlane::link_state_changed(int index) {
  const models::Link& link = links_[index];
  manager_.port_changed(index, link.state(), link.rate());
  plane_->link_state_changed(index);
  if (link.state() == LinkState::kUp && link.rate() == 1 && excluded_gpus_.erase(index) > 0)
    speed_changed({});
  if (link.state() == LinkState::kDown) speed_changed({});
  if (link.state() != LinkState::kUp) {
    raise_for_link(link.state() == LinkState::kDown ? HookEvent::Kind::kLinkDown
                                                    : HookEvent::Kind::kLinkRetraining,
                   index);
    return;
  }
  attribution_.link_came_up(index);
  raise_for_link(HookEvent::Kind::kLinkUp, index);
  if (std::exchange(link_rates_[index], link.rate()) == link.rate()) return;
  attribution_.width_changed(index);
  if (link.rate() < 1) raise_for_link(HookEvent::Kind::kLinkNarrowed, index);
}

void ControlPlane::manager_acted(EventKind kind, int link) {
  attribution_.manager_acted(kind, link);
  if (kind == EventKind::kRestored) plane_->take_back(link);
  if (kind != EventKind::kContained) return;
  plane_->give_up_on(link);
  may_have_lost_flits_ =
      may_have_lost_flits_ || (!pulled_empty_.contains(topology_.address({link, 0}).node) &&
                               !pulled_empty_.contains(topology_.address({link, 1}).node));
  raise_later({.kind = HookEvent::Kind::kLinkContained, .link = link}, {},
              attribution_.causes_heard(link));
}

void ControlPlane::rerouted() {
  const bool resends = std::exchange(may_have_lost_flits_, false);
  if (manager_.routes().needs_drained_links()) pulled_empty_.clear();
  rates_->routes_changed();
  plane_->routes_changed(resends);
  speed_changed(attribution_.rerouted());
  if (nics_) nics_->review();
  if (resends) announce_(EventKind::kRerouted);
}

void ControlPlane::speed_changed(const CauseSet& causes) {
  if (!slowing_) {
    slowing_.emplace();
    scheduler_.after({}, [this] {
      const CauseSet all = *std::exchange(slowing_, std::nullopt);
      plane_->rates_changed();
      if (job_ != nullptr) job_->fabric_changed(all);
    });
  }
  slowing_->add(causes);
}

void ControlPlane::raise_for_link(HookEvent::Kind kind, int link) {
  raise_later({.kind = kind, .link = link}, reaction_time_, attribution_.causes_at(link));
}

void ControlPlane::raise_alert(int link, const std::string& rule, const CauseSet& causes) {
  raise_later({.kind = HookEvent::Kind::kHealthAlert, .link = link, .rule = rule}, reaction_time_,
              causes);
}

void ControlPlane::raise_later(HookEvent event, Duration delay, const CauseSet& causes) {
  if (!hears_of_links_ || manager_.is_in_admin_state(*event.link)) return;
  event.gpu = topology_.gpu_at(*event.link);
  event.at = later(scheduler_.now(), delay);
  scheduler_.at(event.at, [=, this] { raise(event, causes); });
}

void ControlPlane::raise(const HookEvent& unnumbered, const CauseSet& causes) {
  HookEvent event = unnumbered;
  event.number = ++events_raised_;
  const std::optional<workload::JobView> view =
      job_ != nullptr ? std::optional(job_->view()) : std::nullopt;
  std::optional<workload::Action> action;
  for (auto hook = hooks_.begin(); !action && hook != hooks_.end(); ++hook)
    action = (*hook)->on_event(event, {topology_, view ? &*view : nullptr});
  if (!action || std::holds_alternative<workload::Ignore>(*action)) return;
  if (const auto* links = std::get_if<workload::Drain>(&*action)) {
    drain(*links, causes, "fabric");
  } else if (job_ == nullptr) {
    throw std::invalid_argument("a hook asked something of a job, and the workload is none");
  } else if (const auto* change = std::get_if<workload::Reconfigure>(&*action)) {
    // The job takes over from a link that it no longer needs.
    if (event.link && links_[*event.link].state() == LinkState::kDown)
      links_[*event.link].attribution().hand_over();
    if (event.link && event.gpu && std::ranges::count(gpus_of(change->layout), *event.gpu) == 0)
      exclude_gpu(*event.link, *event.gpu, causes);
    job_->reconfigure(*change, causes);
  } else {
    job_->save_checkpoint_soon();
  }
}

// No hook is told, since there is nothing to choose: every GPU is still there. The policy, which is
// the last hook, says whether the job goes back to a checkpoint.
void ControlPlane::restart_job(const CauseSet& causes) {
  const workload::JobView view = job_->view();
  const std::optional<workload::Action> action =
      hooks_.back()->on_event({HookEvent::Kind::kGpuLost, scheduler_.now()}, {topology_, &view});
  workload::Reconfigure change = std::get<workload::Reconfigure>(action.value());
  change.is_warm = false;
  job_->reconfigure(change, causes);
}

// Until the link next comes up at full width.
void ControlPlane::exclude_gpu(int link, int gpu, const CauseSet& causes) {
  excluded_gpus_[link] = gpu;
  job_->note_loss(gpu, causes);
}

void ControlPlane::drain(const workload::Drain& drain, const CauseSet& causes,
                         std::string_view place) {
  if (std::ranges::any_of(drain.links,
                          [&](int link) { return link < 0 || link >= topology_.links(); }))
    throw std::invalid_argument("a hook asked to drain a link that the topology lacks");
  attribution_.draining(causes, place, drain.links.size());
  scheduler_.after(drain.duration, [this, causes] { attribution_.drain_ended(causes); });
  manager_.drain(drain.links, drain.duration);
}

void ControlPlane::part_failed(const faults::Fault& fault, const Cause& cause) {
  if (const auto* given = std::get_if<faults::Service>(&fault.effect)) {
    service(*fault.part, *given, cause);
  } else if (const auto* nic = std::get_if<faults::SlowNic>(&fault.effect)) {
    nics_->add(*nic, cause);
  } else {
    for (const int node : fault.part->nodes) {
      const Duration duration = std::get<faults::DeadLanes>(fault.effect).duration;
      if (topology_.is_gpu(node)) kill_gpu(node, cause, duration);
      if (topology_.forwards(node)) kill_switch(node, cause, duration);
    }
  }
}

void ControlPlane::service(const faults::Part& part, const faults::Service& service,
                           const Cause& cause) {
  const std::vector<int> links = links_of(topology_, part);
  if (!service.pull) {
    drain({links, service.duration}, CauseSet(cause), part.name);
    return;
  }
  attribution_.draining(CauseSet(cause), part.name, links.size());
  scheduler_.after(service.duration, [this, cause] { attribution_.drain_ended(CauseSet(cause)); });
  manager_.take_out_of_service(links, service.duration);
  scheduler_.after(service.pull->after, [this, part, cause, out = service.pull->duration] {
    ledger_.note(CauseSet(cause), {EventKind::kPulled, scheduler_.now(), part.name});
    for (const int node : part.nodes) {
      if (!manager_.routes().needs_drained_links() && plane_->is_empty(node))
        pulled_empty_.insert(node);
      cut_power(node, cause, out);
    }
  });
}

void ControlPlane::kill_gpu(int gpu, const Cause& cause, Duration duration) {
  ++deaths_[gpu];
  manager_.gpu_changed(gpu, false);
  attribution_.gpu_died(gpu, cause);
  if (job_ != nullptr) job_->gpu_died(gpu, cause);
  if (nics_) nics_->review();
  scheduler_.after(duration, [this, gpu] {
    if (--deaths_[gpu] > 0) return;
    manager_.gpu_changed(gpu, true);
    if (job_ == nullptr) attribution_.gpu_returned(gpu);
    speed_changed({});
  });
}

void ControlPlane::kill_switch(int node, const Cause& cause, Duration duration) {
  attribution_.switch_died(cause);
  cut_power(node, cause, duration);
}

void ControlPlane::cut_power(int node, const Cause& cause, Duration duration) {
  plane_->switch_died(node, cause);
  // When it starts up it asks the manager for its routes, and what it held is then sent again.
  scheduler_.at(later(later(scheduler_.now(), duration), reaction_time_), [this, node, cause] {
    attribution_.switch_started(cause);
    if (pulled_empty_.erase(node) > 0) return;
    plane_->switch_started(node);
    may_have_lost_flits_ = true;
    manager_.publish_soon();
  });
}

}  // namespace faultline::runner
