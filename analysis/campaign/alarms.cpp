#include "analysis/campaign/alarms.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/statistics.h"
#include "link/link_timing.h"

namespace faultline::campaign {
namespace {

double normal_below(double deviations) { return std::erfc(-deviations / std::numbers::sqrt2) / 2; }

double chance_above(double limit, double mean) {
  constexpr double kNearlyNormal = 1e4;
  if (mean <= 0) return 0;
  if (mean > kNearlyNormal) return normal_below((mean - limit) / std::sqrt(mean));
  return limit > 10 * kNearlyNormal ? 0 : lower_gamma(std::floor(limit) + 1, mean);
}

// One over the mean wait for the first of so many successes in a row.
double odds_of_run(double chance, int length) {
  double wait = 0;
  for (int more = 1; more <= length; ++more) wait += std::pow(chance, -more);
  return 1 / (wait - (length - 1));
}

std::string_view counter_of(const nvswitch::HealthRule& rule) {
  return rule.counter ? nvswitch::health_counters()[*rule.counter].name : "fec_errors";
}

}  // namespace

Alarms::Value Alarms::value_of(const nvswitch::HealthRule& rule, Grade grade, bool of_trunk) {
  const LinkQuality& quality = table_.of(grade, of_trunk);
  const PortCounts& port = table_.counts(grade, of_trunk);
  const double seconds = to_seconds(monitor_.interval);
  const double per_bit = 1 / (port.bits * seconds);
  const double replays = quality.replays_per_flit * flits_per_s_;
  const auto first_bin = std::min<std::ptrdiff_t>(rule.from_bin, std::ssize(port.codewords));
  const std::map<std::string_view, Value> in_a_second{
      {"fec_errors", {std::reduce(port.codewords.begin() + first_bin, port.codewords.end()), 1}},
      {"raw_ber", {port.wrong_bits, per_bit}},
      {"effective_ber",
       {port.failed_codewords, per_bit * static_cast<double>(port.codewords.size())}},
      {"raw_errors", {port.wrong_bits, 1}},
      {"effective_errors", {port.failed_codewords, 1}},
      {"crc_errors", {port.failed_codewords, 1}},
      {"plr_xmit_retry_events", {replays, 1}},
      {"plr_xmit_retry_blocks", {replays, port.flits_in_a_replay}},
      {"link_recovery_events", {quality.retrainings_per_s, 1}},
      {"link_down_events", {0, 1}},
      {"tx_packets", {flits_per_s_, 1}},
      {"rx_packets", {flits_per_s_, 1}}};
  const auto [events, worth] = in_a_second.at(counter_of(rule));
  return {events * seconds, worth};
}

double Alarms::odds(std::size_t index, Grade grade, bool of_trunk, double growth) {
  const nvswitch::HealthRule& rule = monitor_.rules[index];
  const auto of_both_ports = [&](double one) {
    return counter_of(rule) == "link_recovery_events" ? one : one * (2 - one);
  };
  if (rule.within) {
    // Each sample must be above the last, and the value must be headed past the limit.
    const auto [events, worth] = value_of(rule, grade, of_trunk);
    const double ahead = std::pow(growth, to_seconds(*rule.within) / to_seconds(monitor_.interval));
    if (events < 1 || events * worth * ahead <= rule.limit) return 0;
    return of_both_ports(
        odds_of_run(normal_below((growth - 1) * std::sqrt(events / 2)), rule.samples - 1));
  }
  const auto [entry, is_new] = threshold_odds_.try_emplace({index, grade, of_trunk});
  if (is_new) {
    const auto [events, worth] = value_of(rule, grade, of_trunk);
    entry->second =
        of_both_ports(odds_of_run(chance_above(rule.limit / worth, events), rule.samples));
  }
  return entry->second;
}

double Alarms::steepness(std::size_t index, Grade grade, bool of_trunk) {
  const auto [entry, is_new] = steepnesses_.try_emplace({index, grade, of_trunk});
  if (!is_new) return entry->second;
  const double here = value_of(monitor_.rules[index], grade, of_trunk).events;
  const double next =
      value_of(monitor_.rules[index], static_cast<Grade>(grade + 1), of_trunk).events;
  return entry->second = here > 0 && next > 0 ? std::log(next / here) : 0;
}

Seconds Alarms::sample_after(Seconds time) const {
  const Seconds interval = monitor_.interval;
  return (std::floor(std::max(time / interval, 0.0)) + 1) * interval;
}

Seconds Alarms::draw(std::size_t rule, double odds, Seconds from, RandomStream& random) const {
  if (odds <= 0) return Seconds(INFINITY);
  const double misses = std::floor(random.exponential() / -std::log1p(-odds));
  return sample_after(from) +
         (misses + monitor_.rules[rule].samples - 1) * Seconds(monitor_.interval);
}

// A sample shows the mean over its interval. With a slow growth that is the value in its middle,
// and with a fast one a value near its end.
Seconds Alarms::draw(std::size_t index, const Drift& drift, bool of_trunk, RandomStream& random) {
  constexpr double kSlowGrowth = 1e-3;
  const nvswitch::HealthRule& rule = monitor_.rules[index];
  const Seconds interval = monitor_.interval;
  const Seconds in_a_grade = (drift.to - drift.from) / std::max(drift.last - drift.first, 1);
  for (Grade grade = drift.first; grade <= drift.last; ++grade) {
    const double rate = steepness(index, grade, of_trunk) * (interval / in_a_grade);
    const Seconds lag =
        interval * (rate > kSlowGrowth ? std::log(rate / -std::expm1(-rate)) / rate : 0.5);
    const Seconds from =
        std::max(drift.from + (grade - drift.first - 0.5) * in_a_grade, drift.from) + lag;
    const Seconds to = drift.from + (grade - drift.first + 0.5) * in_a_grade + lag;
    if (sample_after(from) > to) continue;
    const double growth = std::exp(rate);
    const Seconds at = draw(index, odds(index, grade, of_trunk, growth), from, random);
    const Seconds run = (rule.samples - 1) * interval;
    // The samples of a trend have been rising all along.
    if (at - run <= to)
      return rule.within ? std::max(at - run, sample_after(drift.from) + run) : at;
  }
  return Seconds(INFINITY);
}

bool Alarms::fires_at_once(std::size_t index, bool is_down) const {
  const nvswitch::HealthRule& rule = monitor_.rules[index];
  const std::string_view counter = counter_of(rule);
  return rule.samples == 1 && rule.limit < 1 &&
         (counter == "link_recovery_events" || (is_down && counter == "link_down_events"));
}

// Each link that is replaced may raise an alarm in its turn.
double expected_false_alarms(const Config& config) {
  constexpr double kDeviations = 6;
  if (!config.monitor) return 0;
  QualityTable table(config.stack);
  const analysis::LinkDesign& link = config.stack.link;
  Alarms alarms(
      *config.monitor, table,
      1e12 / link::LinkTiming(link.phy, {link.phy, link.link.flit_bytes}, link.phy.lanes).slot_ps);
  const double samples = Seconds(config.duration) / Seconds(config.monitor->interval);
  const double spread = config.ber_spread_decades / kDecadesInAGrade;
  const auto last = static_cast<int>(
      std::min(config.ber_cutoff_decades / kDecadesInAGrade, kDeviations * spread));
  double expected = 0;
  for (const bool of_trunk : {false, true}) {
    int links = 0;
    for (int one = 0; one < config.domain.links(); ++one)
      links += config.is_trunk(one) == of_trunk ? 1 : 0;
    double share = 0;
    for (int grade = last; links > 0 && grade >= -kDeviations * spread; --grade) {
      double odds = 0;
      for (std::size_t rule = 0; rule < config.monitor->rules.size(); ++rule)
        odds += alarms.odds(rule, static_cast<Grade>(grade), of_trunk);
      if (odds == 0) break;
      const double weight =
          spread > 0 ? normal_below((grade + 0.5) / spread) - normal_below((grade - 0.5) / spread)
                     : 1;
      share += weight * -std::expm1(-odds * samples);
    }
    expected += 1.0 * config.domains * links * share / std::max(1 - share, 1 / samples);
  }
  return expected;
}

}  // namespace faultline::campaign
