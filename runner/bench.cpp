#include "runner/bench.h"

#include <fmt/core.h>

#include "flow/flow_plane.h"
#include "link/protocol.h"
#include "runner/result_totals.h"

namespace faultline::runner {

using link::LinkState;

Bench::Bench(const Scenario& scenario, const Extensions& extensions)
    : scenario_(scenario),
      topology_(scenario.topology),
      is_bare_(scenario.is_bare_link() && !extensions.is_hosted),
      background_(scenario.fidelity == link::Fidelity::kFlow
                      ? std::optional(scenario.flow_background())
                      : std::nullopt),
      ledger_(extensions.on_event, scenario.link.protocol != nullptr
                                       ? std::span(scenario.link.protocol->phrases)
                                       : std::span<const Phrase>{}),
      kernel_(extensions.is_hosted ? nullptr : std::make_unique<models::Kernel>()),
      timers_("timers", extensions.is_hosted),
      fabric_(
          scenario.designs(),
          {.phy = scenario.phy,
           .link = scenario.link,
           .fidelity = scenario.fidelity,
           .seed = scenario.seed,
           .switches = scenario.switches,
           .make_replay_buffer = extensions.make_replay_buffer,
           .replace_first_port = extensions.replace_first_port,
           .run_end = kStart + scenario.duration},
          ledger_, [this](int link, EventKind kind, Instant at) { link_acted(link, kind, at); },
          links_that_never_run(extensions)),
      control_(scenario, extensions, fabric_, timers_, ledger_,
               [this](EventKind kind) { faults_.announce(kind, timers_.now()); }),
      rates_(control_.manager().routes(), scenario.link_rates()),
      faults_(
          topology_, fabric_, timers_, ledger_, {scenario.seed, kStart + scenario.duration},
          {[this](int link) { plane_->faults_changed(link); },
           [this](const faults::Fault& fault, const Cause& cause) { fail_part(fault, cause); }}) {
  for (const auto& link : fabric_) {
    if (extensions.observes_links) link->observe();
    for (link::LinkObserver* observer : extensions.observers) link->observe(*observer);
    link->add_noise(extensions.make_noise);
  }
  plane_ = make_plane(extensions);
  if (!scenario.has_traffic())
    tuner_.emplace(control_.manager().routes(), rates_.rates(), scenario.collectives);
  if (scenario.job) {
    job_.emplace(
        *scenario.job, *tuner_, timers_,
        [this](std::size_t set) -> workload::Network& { return *plane_->network(set); }, rates_,
        ledger_, control_);
  }
  control_.attach(*plane_, rates_, job_ ? &*job_ : nullptr);
  if (scenario.collective) start_collective();
  if (!job_ && kernel_) timers_.at(kStart + scenario.watchdog, [this] { watch(); });
}

std::vector<bool> Bench::links_that_never_run(const Extensions& extensions) const {
  if (!background_ || extensions.takes_more_faults) return {};
  std::vector<bool> never_run(topology_.links());
  for (int link = 0; link < topology_.links(); ++link)
    never_run[link] = background_->noise(link).retrainings_per_s == 0;
  for (const faults::Fault& fault : scenario_.faults) {
    for (const nvswitch::LinkEnd port : ports_hit(topology_, fault)) never_run[port.link] = false;
  }
  return never_run;
}

std::unique_ptr<models::DataPlane> Bench::make_plane(const Extensions& extensions) {
  const models::PlaneSetup setup{
      control_.manager().routes(),
      fabric_,
      timers_,
      ledger_,
      rates_,
      scenario_.has_traffic() ? std::optional(scenario_.traffic) : std::nullopt,
      [this](const CauseSet& causes) { control_.speed_changed(causes); },
      extensions.mailbox,
      extensions.skips && scenario_.fidelity == link::Fidelity::kFlit};
  if (background_) return flow::make_flow_plane(setup, *background_);
  return is_bare_ ? models::make_bare_plane(setup) : models::make_flit_plane(setup);
}

void Bench::run_until(Instant end) {
  if (!kernel_) {
    timers_.advance_to(end);
    return;
  }
  timers_.plan(end);
  kernel_->run_until(end);
}

// At flow fidelity a tick may decode a frame of garbage, which is a hundred times the work.
void Bench::run_slice(Instant end) {
  constexpr int kFlowTicks = 1'000;
  constexpr int kBareTicks = 256;
  constexpr int kLinkTicks = 20'000;
  timers_.plan(end, scenario_.fidelity == link::Fidelity::kFlow ? kFlowTicks
                    : is_bare_                                  ? kBareTicks
                               : 1 + kLinkTicks / topology_.links());
  kernel_->run_until(end);
}

double Bench::progress() {
  const double by_time = to_seconds(now() - kStart) / to_seconds(scenario_.duration);
  return scenario_.collective ? std::max(by_time, plane_->network(0)->progress()) : by_time;
}

Simulation::Deliveries Bench::deliveries() {
  return {plane_->flits_delivered(), plane_->latency().sum_ns()};
}

// On a bare link a GPU has nothing but its port, so its death is the link's.
void Bench::add_fault(const faults::Fault& fault) {
  faults::Fault added = fault;
  if (is_bare_ && fault.part) {
    added.end = topology_.ports(fault.part->nodes.front()).front().end;
    added.part.reset();
  }
  faults_.add(added);
}

Bench::Progress Bench::progress_since(Instant faults_settled_since) {
  Progress progress{faults_.all_settled_since(faults_settled_since), plane_->oldest_waiting()};
  for (int link = 0; link < topology_.links(); ++link) {
    const nvswitch::LinkView& view = control_.manager().routes().links()[link];
    if (view.rate == 0 || (view.is_drained && scenario_.rules.empty()))
      progress.link_out_of_routes = link;
  }
  return progress;
}

void Bench::raise_alert(int link, const std::string& rule, const CauseSet& causes) {
  if (!is_bare_) control_.raise_alert(link, rule, causes);
}

std::vector<observe::PortResult> Bench::ports(bool is_preview) {
  wake_links();
  std::vector<models::DataPlane::LinkResult> by_link;
  for (const auto& link : fabric_) by_link.push_back({link->result(0), link->result(1)});
  plane_->complete(by_link, is_preview);
  std::vector<observe::PortResult> all;
  for (const auto [link, end] : topology_.all_ports()) all.push_back(std::move(by_link[link][end]));
  return all;
}

void Bench::wake_links() {
  for (int link = 0; link < fabric_.size(); ++link) plane_->wake(link);
}

RunResult Bench::finish() {
  wake_links();
  RunResult result{.ending = is_stuck_ ? Ending::kWatchdog : Ending::kCompleted,
                   .simulated = now() - kStart};
  if (is_stuck_) result.stuck_at = describe_stall();
  plane_->prepare_to_finish();
  const bool is_stranded = job_ ? job_->is_stranded() : is_stuck_;
  if (job_) result.job = {scenario_.job->policy, job_->finish()};
  if (const auto& collective = scenario_.collective) {
    result.collective = {collective_time_, collective->bytes, collective->bus_bytes(),
                         collective->carries_numbers && scenario_.fidelity != link::Fidelity::kFlow,
                         program_.front().front().collective.algorithm};
  }
  for (const auto& [gpu, causes] : lost_ranks_)
    ledger_.act(causes, control_.is_alive(gpu) ? Mechanism::kRankLost : Mechanism::kNoGpus);
  control_.finish(is_stranded && lost_ranks_.empty());
  for (const auto& link : fabric_) link->finish(now(), is_stuck_);
  const models::DataPlane::Outcome outcome = plane_->finish();

  result.ports = ports(false);
  add_observations(ledger_, plane_->latency(), result);
  if (scenario_.has_traffic()) result.response = summary_of(plane_->response());
  add_traffic(scenario_, outcome.counts, result);
  result.totals.flits_resent = outcome.resent;
  result.unexplained_damage = outcome.unexplained_damage;
  result.frames_skipped = outcome.frames_skipped;
  return result;
}

void Bench::link_acted(int link, EventKind kind, Instant at) {
  faults_.announce(kind, at);
  if (!is_bare_ && (kind == EventKind::kRetraining || kind == EventKind::kLinkDown ||
                    kind == EventKind::kLinkUp))
    control_.link_state_changed(link);
}

void Bench::start_collective() {
  program_ = {{{{}, tuner_->tuned(*scenario_.collective)}}};
  plane_->network(0)->start(program_, {[this] { faults_.announce(EventKind::kHalfway, now()); },
                                       [this] {
                                         collective_time_ = now() - kStart;
                                         timers_.stop();
                                       }});
}

// A GPU's memory does not outlive it, however soon it is back, and its part of the data is in
// there. The others then wait for ever, since a lone collective has nobody to start it again.
void Bench::fail_part(const faults::Fault& fault, const Cause& cause) {
  control_.part_failed(fault, cause);
  for (const int node : fault.part->nodes) {
    if (!scenario_.collective || node >= std::ssize(scenario_.collective->gpus)) continue;
    lost_ranks_[node].add(cause);
    plane_->network(0)->abort();
  }
}

// A fabric's period grows with the run, or a run of days would spend its time here.
void Bench::watch() {
  constexpr int kAgeShare = 16;
  const Duration period =
      std::max(scenario_.watchdog, is_bare_ ? Duration{} : (now() - kStart) / kAgeShare);
  const Instant since = now() - period;
  if (control_.manager().is_busy() || !faults_.settled_since(since)) last_waiting_ = now();
  is_stuck_ = plane_->stalled_since() <= since && last_waiting_ <= since;
  if (is_stuck_) timers_.stop();
  timers_.after(period, [this] { watch(); });
}

std::string Bench::describe_stall() {
  if (is_bare_) {
    return fmt::format("nothing was delivered in the {} before {}: {}",
                       describe(scenario_.watchdog), describe(now() - kStart),
                       fabric_[0].describe_state());
  }
  const auto is_out = [](const auto& link) { return link->state() != LinkState::kUp; };
  const auto holds_flits = [](const auto& link) { return !link->packets_held().empty(); };
  const auto out = std::ranges::count_if(fabric_, is_out);
  const auto worst =
      out > 0 ? std::ranges::find_if(fabric_, is_out) : std::ranges::find_if(fabric_, holds_flits);
  std::string text =
      fmt::format("nothing has been delivered since {}, with {} of {} links out of service",
                  describe(plane_->stalled_since() - kStart), out, fabric_.size());
  if (worst != fabric_.end())
    text += fmt::format("; at {} {}", (*worst)->setup().port_names[0], (*worst)->describe_state());
  return text;
}

}  // namespace faultline::runner
