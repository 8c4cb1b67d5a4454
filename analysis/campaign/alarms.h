#pragma once

#include "analysis/campaign/fleet_links.h"

namespace faultline::campaign {

// When the monitor's rules fire on a link, from what its ports count at each grade. Millions of
// ports cannot be sampled one by one, so the counts are taken as Poisson, and only the wait for an
// alarm is drawn.
class Alarms {
 public:
  // A link's BER on its way up, by equal factors.
  struct Drift {
    Seconds from;
    Seconds to;
    Grade first;
    Grade last;
  };

  // The job sends so many flits a second each way on a link.
  Alarms(const nvswitch::MonitorConfig& monitor, QualityTable& table, double flits_per_s)
      : monitor_(monitor), table_(table), flits_per_s_(flits_per_s) {}

  // The chance in each sample that a run of samples begins which fires the rule at one of the
  // ports.
  double odds(std::size_t rule, Grade grade, bool of_trunk, double growth = 1);
  // The sample at which it fires, at a steady grade from `from` on. It may be infinite.
  Seconds draw(std::size_t rule, double odds, Seconds from, RandomStream& random) const;
  Seconds draw(std::size_t rule, const Drift& drift, bool of_trunk, RandomStream& random);
  // Whether one retraining, or one report of a link that is down, fires it.
  bool fires_at_once(std::size_t rule, bool is_down) const;
  Seconds sample_after(Seconds time) const;

 private:
  // A rule's value, as a number of independent events in a sample times the worth of each.
  struct Value {
    double events;
    double worth;
  };

  Value value_of(const nvswitch::HealthRule& rule, Grade grade, bool of_trunk);
  // The natural logarithm of what that grows by up to the next grade.
  double steepness(std::size_t index, Grade grade, bool of_trunk);

  const nvswitch::MonitorConfig& monitor_;
  QualityTable& table_;
  double flits_per_s_;
  std::map<std::tuple<std::size_t, Grade, bool>, double> threshold_odds_;
  std::map<std::tuple<std::size_t, Grade, bool>, double> steepnesses_;
};

// How many alerts the fleet's healthy links will raise, at about the most.
double expected_false_alarms(const Config& config);

}  // namespace faultline::campaign
