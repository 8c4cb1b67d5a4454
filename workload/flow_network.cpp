#include <algorithm>
#include <cmath>
#include <utility>

#include "workload/flow_workload.h"

namespace faultline::workload {

FlowNetwork::FlowNetwork(const nvswitch::Topology& topology, const RateModel& rates,
                         Scheduler& scheduler)
    : rates_(rates), scheduler_(scheduler), alarm_(scheduler), has_spines_(topology.has_spines()) {
  carried_.by_way.resize(2 * static_cast<std::size_t>(topology.links()));
}

void FlowNetwork::start(const Program& program, Listener listener) {
  listener_ = std::move(listener);
  // A job runs one program over and over, and aborts before it changes it.
  if (std::exchange(program_, &program) != &program || timed_version_ != rates_.version()) retime();
  is_running_ = true;
  progress_ = 0;
  updated_at_ = moved_at_ = scheduler_.now() + lead_in_;
  set_alarm();
}

void FlowNetwork::abort() {
  settle();
  alarm_.cancel();
  is_running_ = false;
  program_ = nullptr;
  progress_ = 0;
  stalls_at_.reset();
  timing_ = {};
}

void FlowNetwork::retime() {
  settle();
  RateModel::Timing timing = rates_.time(*program_);
  // Between racks, all then wait until that link has worked off its part of the window.
  if (stalls_at_ && has_spines_ && std::isfinite(timing.seconds)) take_back(0);
  timing_ = std::move(timing);
  timed_version_ = rates_.version();
  const Chain* first =
      program_->size() == 1 && program_->front().size() == 1 ? &program_->front().front() : nullptr;
  const bool is_lone = first != nullptr && first->repeats == 1 && timing_.flits > 0 &&
                       first->beside == Duration{} && first->outside == Duration{};
  lead_in_ = is_lone ? first->collective.overhead.startup : Duration{};
  if (is_lone && std::isinf(timing_.seconds)) {
    const double ahead = rates_.window_share(first->collective);
    const double done = is_running_ ? progress_ : 0;
    if (!stalls_at_) stalled_at_ = done;
    // The flits that are stranded are always left to do.
    stalls_at_ = stalls_at_.value_or(std::min(done + ahead, std::lerp(done, 1.0, 0.99)));
    // It still waits for the links that stand still, so they keep their loads.
    timing_.seconds = rates_.time_around_stalls(*program_).seconds;
  } else {
    stalls_at_.reset();
    queued_ = is_lone && timing_.is_congested ? rates_.window_share(first->collective) : 0;
  }
  timing_.seconds -= to_seconds(lead_in_);
}

// Between racks, what it gained while a link stood still has no ACK, and neither has what waited in
// the queues.
void FlowNetwork::resend(const nvswitch::SuspectFlows& /*flows*/) {
  if (is_running_ && stalls_at_ && has_spines_) take_back(queued_);
}

void FlowNetwork::take_back(double at_least) {
  settle();
  const double lost = std::min(std::max(progress_ - stalled_at_, at_least), progress_);
  progress_ -= lost;
  carried_.delivered -= lost * timing_.flits;
  stalled_at_ = progress_;
}

void FlowNetwork::advance() {
  const Instant now = scheduler_.now();
  if (!is_running_ || now <= updated_at_) return;
  const double step = step_until_now();
  progress_ += step;
  uncounted_ += step;
  updated_at_ = now;
  if (!is_stalled()) moved_at_ = now;
}

void FlowNetwork::set_alarm() {
  const double goal = listener_.halfway ? 0.5 : 1;
  const double wait_ps = std::max(goal - progress_, 0.0) * timing_.seconds * 1e12;
  const bool arrives = !stalls_at_ && wait_ps <= static_cast<double>(kLongestRun.count());
  alarm_.set(arrives ? later(updated_at_, Duration{std::llround(std::ceil(wait_ps))}) : kNever,
             [this] {
               advance();
               if (listener_.halfway) {
                 const auto halfway = std::exchange(listener_.halfway, nullptr);
                 set_alarm();
                 halfway();
               } else {
                 is_running_ = false;
                 std::exchange(listener_.done, nullptr)();
               }
             });
}

void FlowNetwork::rates_changed() {
  if (!is_running_ || timed_version_ == rates_.version()) return;
  retime();
  set_alarm();
}

// Looking changes nothing, not even the rounding, so a run may pause anywhere.
double FlowNetwork::step_until_now() const {
  const Instant now = scheduler_.now();
  return is_running_ && now > updated_at_
             ? std::min(to_seconds(now - updated_at_) / timing_.seconds,
                        stalls_at_.value_or(1) - progress_)
             : 0;
}

double FlowNetwork::progress() { return progress_ + step_until_now(); }

Instant FlowNetwork::last_progress() {
  return is_running_ && !is_stalled() ? scheduler_.now() : std::min(moved_at_, scheduler_.now());
}

std::optional<double> FlowNetwork::seconds_of(const Program& program) const {
  if (&program != program_ || timed_version_ != rates_.version() || stalls_at_) return std::nullopt;
  return timing_.seconds + to_seconds(lead_in_);
}

double FlowNetwork::delivered() const {
  return carried_.delivered + (uncounted_ + step_until_now()) * timing_.flits;
}

FlowWorkload::Carried FlowNetwork::carried() const {
  Carried all{delivered(), carried_.by_way};
  const double runs = uncounted_ + step_until_now();
  for (std::size_t way = 0; way < timing_.loads.size(); ++way)
    all.by_way[way] += runs * timing_.loads[way];
  return all;
}

void FlowNetwork::settle() {
  advance();
  carried_ = carried();
  uncounted_ = 0;
}

Network& FlowNetworks::network(std::size_t index) {
  while (networks_.size() <= index) networks_.emplace_back(topology_, rates_, scheduler_);
  return networks_[index];
}

void FlowNetworks::rates_changed() {
  std::ranges::for_each(networks_, &FlowNetwork::rates_changed);
}

void FlowNetworks::resend(const nvswitch::SuspectFlows& flows) {
  for (FlowNetwork& one : networks_) one.resend(flows);
}

bool FlowNetworks::uses(nvswitch::LinkEnd way) const {
  return std::ranges::any_of(networks_, [&](const FlowNetwork& one) { return one.uses(way); });
}

FlowWorkload::Carried FlowNetworks::carried() const {
  Carried all{.by_way = std::vector<double>(2 * static_cast<std::size_t>(topology_.links()))};
  for (const FlowNetwork& one : networks_) {
    const Carried part = one.carried();
    all.delivered += part.delivered;
    std::ranges::transform(all.by_way, part.by_way, all.by_way.begin(), std::plus{});
  }
  return all;
}

double FlowNetworks::delivered() const {
  double sum = 0;
  for (const FlowNetwork& one : networks_) sum += one.delivered();
  return sum;
}

}  // namespace faultline::workload
