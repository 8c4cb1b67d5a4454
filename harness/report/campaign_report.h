#pragma once

#include "analysis/campaign/summary.h"
#include "harness/scenario/campaign_plan.h"
#include "harness/text/summary.h"

namespace faultline::harness {

struct CampaignPoint {
  // From its seeds that are done, in order.
  CampaignPoint(const campaign::Config& config, std::span<const campaign::Trial> trials);

  struct Policy {
    std::string name;
    std::vector<campaign::Figure> figures;

    const campaign::Figure& figure(std::string_view figure_name) const;
  };

  std::vector<std::pair<std::string, double>> cluster;
  std::vector<Policy> policies;
  bool has_all_seeds;

  double of_cluster(std::string_view name) const;
};

// The points that have a result, by their numbers.
using CampaignPoints = std::map<std::size_t, CampaignPoint>;
bool is_complete(const CampaignPlan& plan, const CampaignPoints& points);

Summary campaign_summary(const CampaignPlan& plan, const CampaignPoints& points,
                         const std::string& title);
// What the HTML report needs beside the result.
Json campaign_view(const CampaignPlan& plan, const CampaignPoints& points, const Summary& summary);
// The goodput with each layer switched off, against the baseline, and why it may rise.
void add_layers(const CampaignPoint& point, Summary& summary);
// With its interval, and the digits that this leaves.
std::string mean_text(const campaign::Figure& figure, bool is_share);
std::string campaign_json(const CampaignPlan& plan, const CampaignPoints& points);
// One row for each figure.
std::string campaign_csv(const CampaignPlan& plan, const CampaignPoints& points);

}  // namespace faultline::harness
