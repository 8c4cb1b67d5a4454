#pragma once

#include "analysis/campaign/domain_model.h"
#include "analysis/campaign/history.h"

namespace faultline::campaign {

// One seed's failures and links under one stack, which each policy then meets alike.
struct Conditions {
  struct Change {
    // What ends at one time goes before what begins at that time.
    enum class Kind : std::uint8_t { kEnds, kBegins, kCheckpoint };

    LongDuration at;
    Kind kind;
    std::uint32_t outage;

    auto operator<=>(const Change&) const = default;
  };

  // All must outlive it.
  Conditions(const Config& cluster, const Stack& layers, DomainModel& domain, QualityTable& table,
             const Background& noise, const History& history);

  // That of the noisy link of this outage, on top of the channel's.
  double slowdown_by(const Outage& noise) const;

  const Config& config;
  const Stack& stack;
  DomainModel& model;
  QualityTable& qualities;
  const Background& background;
  std::vector<Outage> outages;
  std::vector<Change> changes;
  double channel_slowdown;
};

// These follow the job. Work is counted against one that does this many sequences a second.
Outcome train(const Conditions& conditions, workload::Policy policy, double healthy_sequences_per_s,
              int trial);
Outcome serve(const Conditions& conditions, workload::Policy policy,
              double healthy_sequences_per_s);

}  // namespace faultline::campaign
