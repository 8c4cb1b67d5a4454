#pragma once

#include "analysis/campaign/campaign.h"
#include "harness/report/campaign_report.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {

inline campaign::Config campaign_config(const std::string& yaml, const Sets& sets = {}) {
  std::vector<harness::Override> overrides;
  for (const std::string& set : sets) overrides.push_back(harness::parse_override(set, set));
  return harness::CampaignPlan(harness::Document::from_text(yaml, "test.yaml"), overrides)
      .config(0);
}

class Campaigned {
 public:
  explicit Campaigned(const std::string& yaml, const Sets& sets = {})
      : config(campaign_config(yaml, sets)), point(config, run_trials(config)) {}

  double operator()(const std::string& policy, const std::string& name,
                    const std::string& group = "") const {
    const auto& figures =
        std::ranges::find(point.policies, policy, &harness::CampaignPoint::Policy::name)->figures;
    return std::ranges::find_if(
               figures, [&](const auto& one) { return one.group == group && one.name == name; })
        ->value.value();
  }

  campaign::Config config;
  harness::CampaignPoint point;

 private:
  static std::vector<campaign::Trial> run_trials(const campaign::Config& config) {
    campaign::Campaign campaign(config);
    std::vector<campaign::Trial> trials(config.seeds);
    for (int seed = 0; campaign::Trial & trial : trials) trial = campaign.run(seed++);
    return trials;
  }
};

}  // namespace faultline::testing
