#include "analysis/campaign/history.h"

#include <cmath>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "analysis/campaign/crew.h"
#include "analysis/campaign/domain_model.h"
#include "core/cancellation.h"

namespace faultline::campaign {
namespace {

using workload::HookEvent;
using workload::Rule;
using Manner = Outage::Manner;

LongDuration to_long(Duration duration) {
  return duration == kForever ? std::chrono::years{1000}
                              : std::chrono::ceil<LongDuration>(duration);
}

class Life {
 public:
  Life(const Config& config, std::vector<Grade> grades, Alarms* alarms, int trial)
      : config_(config),
        alarms_(alarms),
        random_(config.seed, "upkeep", trial),
        history_{.grades = std::move(grades)},
        crew_(config.crew, history_.upkeep),
        triggers_(config.rules.size()) {}

  History live(std::span<const Arrival> arrivals) {
    if (alarms_ != nullptr) watch_the_fleet();
    for (const Arrival& arrival : arrivals) {
      run_until(arrival.begins());
      arrival.source != nullptr&& arrival.source->drift > LongDuration{} ? begin_ageing(arrival)
                                                                         : fail(arrival);
    }
    run_until(config_.duration);
    std::erase_if(history_.outages, [&](const Outage& outage) {
      return outage.to <= std::max(outage.from, LongDuration{}) || outage.from >= config_.duration;
    });
    return std::move(history_);
  }

 private:
  struct PartState {
    LongDuration broken_until = LongDuration::min();
    LongDuration drained_until = LongDuration::min();
    LongDuration held_until = LongDuration::min();
    LongDuration replaced_at = LongDuration::min();  // Once that is ordered.
    std::optional<std::size_t> ageing;               // Its place among the noises.
    nvswitch::FlapCount flaps;
  };

  PartState& state_of(PartId part) {
    return states_[static_cast<std::size_t>(part.kind)][part.number];
  }
  PartState& link_state(int link) { return state_of({Part::kLink, link}); }
  void count(double& tally) const {
    tally += now_ >= LongDuration{} && now_ < config_.duration ? 1 : 0;
  }

  void at(LongDuration time, std::function<void()> action) {
    if (time < config_.duration) agenda_.emplace(time, std::move(action));
  }

  void run_until(LongDuration end) {
    for (stop_if_cancelled(); !agenda_.empty() && agenda_.begin()->first <= end;
         stop_if_cancelled()) {
      const auto next = agenda_.extract(agenda_.begin());
      now_ = next.key();
      next.mapped()();
    }
    now_ = end;
  }

  // A part that is broken cannot fail again. A trace has its repairs as they were.
  void fail(const Arrival& arrival) {
    Outage outage = arrival.outage;
    if (arrival.source != nullptr) {
      LongDuration& until = state_of(outage.part).broken_until;
      if (now_ < until) return;
      until = outage.to +=
          crew_.take_on(now_, std::min(arrival.source->labour, outage.to - outage.from));
    }
    history_.outages.push_back(outage);
    report(outage);
  }

  // What the ports and the fabric manager make of a failure.
  void report(const Outage& outage) {
    using enum HookEvent::Kind;
    const Stack& stack = config_.stack;
    const bool is_lane = outage.part.kind == Part::kLane;
    const std::vector<int> links = is_lane
                                       ? std::vector{outage.part.number / config_.lanes_in_a_link()}
                                       : config_.links_of(outage.part);
    if (links.empty()) return;
    const analysis::LinkDesign design = stack.design(config_.is_trunk(links.front()));
    std::vector<int> good(design.phy.physical_lanes());
    std::iota(good.begin(), good.end(), 0);
    if (is_lane && std::erase(good, outage.part.number % config_.lanes_in_a_link()) == 0) return;
    const int width = is_lane ? static_cast<int>(lanes_after_training(design, good).size()) : 0;
    const LongDuration training = to_long(design.link.retrain_attempts * design.link.retrain_time);
    const bool is_down = width == 0 && outage.to - outage.from > training;
    if (is_down && stack.fabric.reroute) hold_down_if_flapping(outage);
    if (config_.rules.empty() && alarms_ == nullptr) return;
    const LongDuration heard = now_ + to_long(stack.fabric.reaction_time);
    for (const int link : links) {
      const auto tell = [&](LongDuration time, HookEvent::Kind kind, LongDuration until) {
        at(time, [=, this] { raise({.kind = kind, .link = link}, outage.cause, until); });
      };
      tell(heard, kLinkRetraining, outage.to);
      if (is_down) tell(heard + training, kLinkDown, outage.to);
      if (is_down && stack.fabric.reroute) tell(heard + training, kLinkContained, outage.to);
      tell(is_down ? std::min(outage.to, config_.duration) + (heard - now_) : heard + training,
           kLinkUp, outage.to);
      if (width > 0 && width < design.phy.lanes) tell(heard + training, kLinkNarrowed, outage.to);
      for (std::size_t rule = 0; alarms_ != nullptr && rule < config_.monitor->rules.size();
           ++rule) {
        if (now_ >= LongDuration{} && alarms_->fires_at_once(rule, is_down))
          alert_at(alarms_->sample_after(now_), link, rule, outage.cause);
      }
    }
  }

  // One that is held down is contained already, so its failures meanwhile do not count.
  void hold_down_if_flapping(const Outage& outage) {
    const nvswitch::FabricConfig& fabric = config_.stack.fabric;
    const PartId part = outage.part.kind == Part::kLane
                            ? PartId{Part::kLink, outage.part.number / config_.lanes_in_a_link()}
                            : outage.part;
    PartState& state = state_of(part);
    if (now_ < state.held_until || !state.flaps.is_one_too_many(fabric, now_)) return;
    state.held_until = now_ + to_long(fabric.hold_down);
    history_.outages.push_back(
        {now_ + LongDuration{1}, state.held_until, part, outage.cause, Manner::kDrained});
  }

  void begin_ageing(const Arrival& arrival) {
    const int link = arrival.outage.part.number;
    PartState& state = link_state(link);
    if (state.ageing || now_ < std::max(state.broken_until, state.replaced_at)) return;
    const bool is_trunk = config_.is_trunk(link);
    const analysis::LinkDesign design = config_.stack.design(is_trunk);
    const double factor =
        arrival.source->drift_to.value_or(design.link.lane_ber_limit) / design.phy.lane_ber(0, 0);
    const Grade first = history_.grades[link];
    const Alarms::Drift drift{
        now_, arrival.outage.from, first,
        std::max(static_cast<Grade>(std::lround(std::log10(factor) / kDecadesInAGrade)), first)};
    const std::size_t own = *(state.ageing = history_.noises.size());
    history_.noises.push_back({link, arrival.outage.cause, drift, arrival.outage.from});
    for (std::size_t rule = 0; alarms_ != nullptr && rule < config_.monitor->rules.size(); ++rule) {
      const Seconds alarm = alarms_->draw(rule, drift, is_trunk, random_);
      if (alarm < drift.to) alert_at(alarm, link, rule, arrival.outage.cause);
    }
    at(arrival.outage.from, [this, arrival, own] { die_of_age(arrival, own); });
  }

  // One that is to be replaced needs no repair besides.
  void die_of_age(const Arrival& arrival, std::size_t noise) {
    PartState& state = state_of(arrival.outage.part);
    if (state.ageing != noise) return;
    state.ageing.reset();
    const bool is_avoided = now_ < state.drained_until || now_ < state.replaced_at;
    count(is_avoided ? history_.upkeep.failures_avoided : history_.upkeep.failures_missed);
    if (now_ >= state.replaced_at) {
      fail(arrival);
    } else {
      history_.outages.push_back(
          {now_, state.replaced_at, arrival.outage.part, arrival.outage.cause});
    }
  }

  void watch_the_fleet() {
    const auto [best, worst] = std::ranges::minmax(history_.grades);
    for (std::size_t rule = 0; rule < config_.monitor->rules.size(); ++rule) {
      // By grade and kind. Below 0 until they are known.
      std::vector<double> odds(2 * static_cast<std::size_t>(worst - best + 1), -1);
      for (int link = 0; link < std::ssize(history_.grades); ++link) {
        const bool is_trunk = config_.stack.trunk && config_.is_trunk(link);
        double& own = odds[2 * (history_.grades[link] - best) + (is_trunk ? 1 : 0)];
        if (own < 0) own = alarms_->odds(rule, history_.grades[link], is_trunk);
        if (own > 0)
          alert_at(alarms_->draw(rule, own, {}, random_), link, rule, config_.false_alarm_cause);
      }
    }
  }

  // It is of the link that is in place now, and not of one that replaces it.
  void alert_at(Seconds time, int link, std::size_t rule, int cause) {
    if (time >= config_.duration) return;
    at(std::chrono::round<LongDuration>(time), [=, this, since = now_] {
      const PartState& state = link_state(link);
      if (state.replaced_at > since && state.replaced_at <= now_) return;
      const bool is_false = cause == config_.false_alarm_cause && !state.ageing;
      count(history_.upkeep.alerts);
      if (is_false) count(history_.upkeep.false_alarms);
      raise({.kind = HookEvent::Kind::kHealthAlert,
             .link = link,
             .rule = config_.monitor->rules[rule].name},
            state.ageing ? history_.noises[*state.ageing].cause : cause, now_);
    });
  }

  // The first rule that applies answers it. What the event is about is mended at `mended`.
  void raise(const HookEvent& event, int cause, LongDuration mended) {
    for (std::size_t rule = 0; rule < triggers_.size(); ++rule) {
      if (triggers_[rule].fires(config_.rules[rule], event) &&
          act(config_.rules[rule], *event.link, cause, std::max(mended, now_)))
        return;
    }
  }

  bool act(const Rule& rule, int link, int cause, LongDuration mended) {
    const nvswitch::Topology& topology = config_.domain;
    const int domain = link / topology.links();
    const auto* step = std::get_if<Rule::Step>(&rule.action);
    if (step != nullptr && *step == Rule::Step::kCheckpoint && now_ >= LongDuration{})
      history_.checkpoints.push_back(now_);
    if (step != nullptr && (*step == Rule::Step::kIgnore || *step == Rule::Step::kCheckpoint))
      return true;
    Outage outage{now_, now_, {Part::kLink, link}, cause, Manner::kDrained};
    if (step == nullptr || *step == Rule::Step::kDrainSwitch) {
      const auto node = step == nullptr ? topology.gpu_at(link % topology.links())
                                        : topology.switch_at(link % topology.links());
      if (!node) return false;
      const Part kind = step == nullptr ? Part::kGpu : Part::kSwitch;
      outage.part = {kind, domain * config_.parts_in_a_domain(kind) + *node -
                               (step == nullptr ? 0 : topology.gpus())};
      if (step == nullptr) outage.manner = Manner::kLeftOut;
    }
    outage.to = rule.duration != kForever ? now_ + to_long(rule.duration)
                : mended > now_           ? mended
                                          : replace(link, cause);
    history_.outages.push_back(outage);
    PartState& state = link_state(link);
    state.drained_until = std::max(state.drained_until, outage.to);
    // Its noise then never meets traffic again.
    if (state.ageing && outage.manner == Manner::kDrained && outage.to == state.replaced_at)
      end_noise(*state.ageing);
    return true;
  }

  void end_noise(std::size_t noise) {
    history_.noises[noise].ends = std::min(history_.noises[noise].ends, now_);
  }

  // Gives the time at which the new one is in.
  LongDuration replace(int link, int cause) {
    PartState& state = link_state(link);
    if (now_ < state.replaced_at) return state.replaced_at;
    state.replaced_at = now_ + crew_.take_on(now_, config_.replace_time) + config_.replace_time;
    at(state.replaced_at, [=, this] { put_in_new(link, cause); });
    return state.replaced_at;
  }

  // A link that was replaced for its age comes back as it was, like one that was repaired.
  void put_in_new(int link, int cause) {
    if (const auto noise = std::exchange(link_state(link).ageing, std::nullopt)) {
      end_noise(*noise);
      count(history_.upkeep.failures_avoided);
    }
    Grade& grade = history_.grades[link];
    if (cause == config_.false_alarm_cause && alarms_ != nullptr) {
      const auto [since, is_first] = in_place_since_.try_emplace(link, LongDuration{-1});
      history_.noises.push_back(
          {link, kChannelCause, {std::exchange(since->second, now_), now_, grade, grade}, now_});
      grade = draw_grade(config_, random_);
    }
    for (std::size_t rule = 0; alarms_ != nullptr && rule < config_.monitor->rules.size(); ++rule)
      alert_at(
          alarms_->draw(rule, alarms_->odds(rule, grade, config_.is_trunk(link)), now_, random_),
          link, rule, config_.false_alarm_cause);
  }

  const Config& config_;
  Alarms* alarms_;
  RandomStream random_;
  History history_;
  Crew crew_;
  std::vector<workload::RuleTrigger> triggers_;
  LongDuration now_{};
  std::multimap<LongDuration, std::function<void()>> agenda_;
  std::array<std::unordered_map<int, PartState>, kFailureNames.size()> states_;
  std::unordered_map<int, LongDuration> in_place_since_;
};

}  // namespace

History live_through(const Config& config, std::span<const Arrival> arrivals,
                     std::vector<Grade> grades, Alarms* alarms, int trial) {
  return Life(config, std::move(grades), alarms, trial).live(arrivals);
}

std::vector<Outage> outages_from_noise(const Config& config, const Stack& stack,
                                       const History& history, QualityTable& table) {
  // A smaller loss of a link's rate is not followed.
  constexpr double kLeastLoss = 1e-3;
  // While the loss is small, grades within a factor of each other's count as the one in their
  // middle.
  constexpr double kSmallLoss = 0.1;
  constexpr double kLikeLosses = 2;
  std::vector<Outage> outages;
  for (const History::Noise& noise : history.noises) {
    const auto& [link, cause, drift, ends] = noise;
    const bool is_trunk = config.is_trunk(link);
    const double usual = share_over_time(table.of(history.grades[link], is_trunk), stack);
    const int steps = drift.last - drift.first;
    const auto time_at = [&](double step) {
      const double part = steps > 0 ? std::clamp(step / steps, 0.0, 1.0) : step > 0 ? 1 : 0;
      return std::chrono::round<LongDuration>(noise.drift.from +
                                              part * (noise.drift.to - noise.drift.from));
    };
    const auto loss_at = [&, first = drift.first](int step) {
      return 1 -
             share_over_time(table.of(static_cast<Grade>(first + step), is_trunk), stack) / usual;
    };
    const auto all = std::views::iota(0, steps + 1);
    const auto next_above = [&](double loss) {
      return static_cast<int>(
          std::ranges::partition_point(all, [&](int step) { return loss_at(step) <= loss; }) -
          all.begin());
    };
    bool is_dead = false;
    for (int step = next_above(kLeastLoss), end = 0; step <= steps && !is_dead; step = end) {
      end = std::max(next_above(std::min(loss_at(step) * kLikeLosses, kSmallLoss)), step + 1);
      end -= (end - step + 1) % 2;  // So that it has a middle.
      const auto grade = static_cast<Grade>(drift.first + (step + end - 1) / 2);
      const LinkQuality& quality = table.of(grade, is_trunk);
      Outage outage{time_at(step - 0.5), std::min(time_at(end - 0.5), ends),
                    {Part::kLink, link}, cause,
                    Manner::kNoisy,      grade};
      is_dead = (quality.fails_training || !stack.retrains) &&
                quality.retrainings_per_s * Seconds(outage.to - outage.from).count() > 1;
      // A moment longer, so that it does not come back before the death that was drawn for it.
      if (is_dead) outage = {outage.from, ends + LongDuration{1}, outage.part, cause};
      if (outage.from >= ends) break;
      if (outage.to > std::max(outage.from, LongDuration{})) outages.push_back(outage);
    }
  }
  return outages;
}

}  // namespace faultline::campaign
