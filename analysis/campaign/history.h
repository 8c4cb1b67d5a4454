#pragma once

#include "analysis/campaign/alarms.h"
#include "analysis/campaign/outages.h"
#include "analysis/campaign/outcome.h"

namespace faultline::campaign {

// What befalls the hardware in one seed, once the monitor, the hooks, the fabric manager's
// hold-downs and the crew have had their say. None of those depends on the job's policy.
struct History {
  // A link in the routes that is worse than `grades` has it.
  struct Noise {
    int link;
    int cause;
    Alarms::Drift drift;
    LongDuration ends;
  };

  std::vector<Outage> outages;
  std::vector<Noise> noises;
  std::vector<LongDuration> checkpoints;  // That hooks ask for.
  std::vector<Grade> grades;              // Of each link, or of what replaced it for being bad.
  Upkeep upkeep;
};

// `alarms` is null with no monitor.
History live_through(const Config& config, std::span<const Arrival> arrivals,
                     std::vector<Grade> grades, Alarms* alarms, int trial);

// The stretches of those noises that slow a link of this stack, and the end of a link that they
// make fail its training.
std::vector<Outage> outages_from_noise(const Config& config, const Stack& stack,
                                       const History& history, QualityTable& table);

}  // namespace faultline::campaign
