#pragma once

#include "harness/scenario/campaign_section.h"
#include "harness/scenario/sweep_plan.h"

namespace faultline::harness {

// A campaign, or one for each point of the scenario's sweep. All are checked at once.
class CampaignPlan {
 public:
  CampaignPlan(const Document& document, const std::vector<Override>& overrides);

  // As text that needs no other file, for workers.
  std::string pack() const;
  static CampaignPlan unpack(const std::string& packed);

  // Null without a sweep.
  const SweepPlan* sweep() const { return sweep_ ? &*sweep_ : nullptr; }
  std::size_t points() const { return resolved_.size(); }
  campaign::Config config(std::size_t point) const;
  // Resolved, but as written when it has a sweep.
  const Node& scenario() const { return scenario_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  CampaignPlan() = default;
  TraceFile load_trace(const Node& name, const std::string& scenario_path);

  std::optional<SweepPlan> sweep_;
  Node scenario_;
  // Each point as YAML. Text does not say which of two rival keys came later, so it is resolved.
  std::vector<std::string> resolved_;
  std::map<std::string, TraceFile> traces_;  // By the name that the scenario gives.
  std::vector<std::string> warnings_;
};

// Whether `faultline sweep` is to run it as a campaign.
bool is_swept_campaign(const Node& merged);

}  // namespace faultline::harness
