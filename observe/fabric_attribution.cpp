#include "observe/fabric_attribution.h"

#include <algorithm>
#include <utility>

#include "observe/blame.h"

namespace faultline::observe {
namespace {

CauseSet without(CauseSet causes, const CauseSet& others) {
  for (const Cause& other : others) causes.remove(other.fault);
  return causes;
}

}  // namespace

FabricAttribution::FabricAttribution(const nvswitch::FabricConfig& config,
                                     std::vector<LinkAttribution*> links,
                                     std::vector<std::pair<int, int>> pairs_in_use,
                                     nvswitch::FabricManager& manager, const Scheduler& scheduler,
                                     Ledger& ledger)
    : topology_(manager.routes().topology()),
      reroutes_(config.reroute),
      reaction_time_(config.reaction_time),
      links_(std::move(links)),
      manager_(manager),
      scheduler_(scheduler),
      ledger_(ledger),
      pairs_in_use_(std::move(pairs_in_use)) {}

void FabricAttribution::link_came_up(int link) {
  causes_heard(link);
  past_outages_[link].push_back({scheduler_.now(), causes_at(link)});
}

const CauseSet& FabricAttribution::causes_heard(int link) {
  std::deque<PastOutage>& past = past_outages_[link];
  while (!past.empty() && later(past.front().ended, reaction_time_) < scheduler_.now())
    past.pop_front();
  return past.empty() ? causes_at(link) : past.front().causes;
}

CauseSet FabricAttribution::causes_of_stall() const {
  CauseSet causes = unanswered_switches_;
  for (int link = 0; link < topology_.links(); ++link) {
    if (links_[link]->state() != link::LinkState::kUp && !manager_.is_contained(link))
      causes.add(causes_at(link));
  }
  if (causes.empty()) causes = causes_of_all_outages();
  for (int link = 0; causes.empty() && link < topology_.links(); ++link) {
    for (int end = 0; end < link::kEnds; ++end) causes.add(links_[link]->causes_of_delay(end));
  }
  return causes.empty() ? CauseSet(Cause{}) : causes;
}

void FabricAttribution::manager_acted(EventKind kind, int link) {
  const CauseSet& causes = causes_heard(link);
  ledger_.note(causes, {kind, scheduler_.now(), links_[link]->name_of(0)});
  changed_.add(causes);
  if (kind != EventKind::kContained) return;
  // Under an admin state, the drain was the answer.
  if (!manager_.is_in_admin_state(link)) contained_.add(causes);
  unanswered_switches_ = without(unanswered_switches_, causes);
}

void FabricAttribution::draining(const CauseSet& causes, std::string_view place,
                                 std::size_t links) {
  ledger_.note(causes,
               {EventKind::kDrained, scheduler_.now(), place, static_cast<std::int64_t>(links)});
  drained_.add(causes);
}

void FabricAttribution::switch_died(const Cause& cause) { unanswered_switches_.add(cause); }

// If its links rode it out, this is the first that the manager does about it.
void FabricAttribution::switch_started(const Cause& cause) {
  if (std::ranges::count(unanswered_switches_, cause.fault, &Cause::fault) > 0) resent_.add(cause);
  unanswered_switches_.remove(cause.fault);
}

CauseSet FabricAttribution::rerouted() {
  const Instant now = scheduler_.now();
  ledger_.act(drained_, Mechanism::kDrain);
  ledger_.act(contained_, Mechanism::kReroute);
  ledger_.act(resent_, Mechanism::kResend);
  contained_.add(std::exchange(drained_, {}));
  contained_.add(std::exchange(resent_, {}));
  ledger_.note(contained_, {EventKind::kRerouted, now, "fabric"});
  changed_.add(contained_);
  contained_.add(std::exchange(partitioning_, causes_of_partition()));
  ledger_.recover(without(std::exchange(contained_, {}), partitioning_), now);
  return std::exchange(changed_, {});
}

CauseSet FabricAttribution::causes_of_all_outages() const {
  CauseSet causes;
  for (int link = 0; link < topology_.links(); ++link) {
    if (is_out(link)) causes.add(causes_at(link));
  }
  return causes;
}

// A cause that took out all of those links did it alone.
CauseSet FabricAttribution::causes_of_isolation(int gpu) const {
  Blame blame;
  double links_out = 0;
  for (const nvswitch::LinkEnd port : topology_.ports(gpu)) {
    if (!is_out(port.link)) continue;
    ++links_out;
    for (const Cause& cause : causes_at(port.link)) blame.add(cause, 1);
  }
  if (links_out == 0) return causes_of_all_outages();
  CauseSet causes = blame.decisive(links_out - 0.5);
  if (!reroutes_ || links_out == static_cast<double>(topology_.ports(gpu).size())) return causes;
  // Its other links lead nowhere, for the outages beyond them.
  for (int link = 0; link < topology_.links(); ++link) {
    const auto [near, far] =
        std::minmax(topology_.address({link, 0}).node, topology_.address({link, 1}).node);
    const bool is_in_the_way =
        !topology_.is_gpu(near) ||
        (!topology_.is_gpu(far) && near != gpu && !deaths_.contains(near) &&
         !manager_.routes().reaches(gpu, near) &&
         !std::ranges::all_of(topology_.ports(near), [&](auto port) { return is_out(port.link); }));
    if (is_in_the_way && is_out(link)) causes.add(causes_at(link));
  }
  return causes;
}

CauseSet FabricAttribution::causes_of_partition() {
  const std::vector<int> in_job = job_gpus_ ? job_gpus_() : std::vector<int>{};
  const std::vector<bool>& is_usable = manager_.usable_gpus(in_job);
  std::vector<bool> is_missed(topology_.gpus());
  for (const auto& [from, to] : pairs_in_use_) {
    if (!manager_.routes().reaches(from, to)) is_missed[from] = is_missed[to] = true;
  }
  for (const int gpu : in_job) is_missed[gpu] = true;
  CauseSet causes;
  for (int gpu = 0; gpu < topology_.gpus(); ++gpu) {
    if (is_missed[gpu] && !is_usable[gpu])
      causes.add(deaths_.contains(gpu) ? deaths_[gpu] : causes_of_isolation(gpu));
  }
  return causes;
}

CauseSet FabricAttribution::hand_to_job(int gpu) {
  const auto death = deaths_.extract(gpu);
  const CauseSet causes = death ? death.mapped() : causes_of_isolation(gpu);
  for (int link = 0; link < topology_.links(); ++link) {
    const bool is_theirs = std::ranges::any_of(causes_at(link), [&](const Cause& cause) {
      return std::ranges::count(causes, cause.fault, &Cause::fault) > 0;
    });
    if (is_theirs && is_down(link)) links_[link]->hand_over();
  }
  partitioning_ = without(partitioning_, causes);
  return causes;
}

void FabricAttribution::finish(bool is_stranded) {
  for (int link = 0; link < topology_.links(); ++link) {
    if (!reroutes_ && !manager_.is_drained(link)) continue;
    const OutageAttribution& outage = links_[link]->outage();
    if (outage.is_handed_over() || !is_out(link)) continue;
    links_[link]->hand_over();
    // It failed while it was out of the routes, or the manager has not heard yet.
    ledger_.act(outage.causes(), manager_.is_contained(link) ? Mechanism::kReroute
                                 : manager_.is_drained(link) ? Mechanism::kDrain
                                                             : Mechanism::kRunEnded);
  }
  ledger_.act(unanswered_switches_, reroutes_ ? Mechanism::kRunEnded : Mechanism::kNothingInUse);
  const CauseSet partitioning = !job_gpus_ && reroutes_ ? causes_of_partition() : CauseSet{};
  ledger_.act(
      partitioning.empty() && is_stranded && reroutes_ ? causes_of_all_outages() : partitioning,
      Mechanism::kPartition);
}

}  // namespace faultline::observe
