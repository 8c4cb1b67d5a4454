#include "harness/scenario/campaign_checks.h"

#include <fmt/core.h>

#include "analysis/campaign/campaign.h"
#include "analysis/campaign/outages.h"
#include "analysis/frame_model.h"
#include "analysis/link_figures.h"
#include "harness/scenario/upkeep_section.h"

namespace faultline::harness {
namespace {

using campaign::Part;

struct CampaignChecks {
  void check_links() const {
    check_link(config.stack.link,
               most_direct({scenario.find("phy")->place, scenario.find("link")->place}));
    if (config.stack.trunk) check_link(config.stack.design(true), scenario.find("trunk")->place);
  }

  // Its servers are followed only through the failures of their own domains.
  void check_inference() const {
    const workload::JobConfig& job = config.stack.job;
    if (job.is_training) return;
    if (!config.stack.link.link.arq.kind->replays)
      throw InputError(scenario.find("link")->place,
                       "a campaign of inference needs ARQ, since it does not follow lost flits");
    const auto is_of_nic = [](const campaign::Outage& outage) {
      return outage.part.kind == Part::kNic;
    };
    if (std::ranges::count(config.sources, Part::kNic, &campaign::FailureSource::kind) > 0 ||
        std::ranges::any_of(config.trace, is_of_nic))
      section.fail(section.has("failures") ? "failures" : "trace",
                   "cannot have NICs in a campaign of inference, which does not follow the "
                   "network; use `run`");
  }

  void check_link(const analysis::LinkDesign& design, const Place& place) const {
    if (const auto obstacle =
            analysis::FrameModel::find_obstacle(design.phy, {design.phy, design.link.flit_bytes}))
      throw InputError(place, "a campaign needs the exact method, and " + *obstacle);
    if (const std::string& reason = design.link.arq.why_no_closed_form; !reason.empty())
      throw InputError(place, "a campaign needs the link's goodput in closed form, and " + reason);
    const analysis::LinkFigures figures = analysis::exact_figures(design);
    if (!figures.utilization.is_known())
      throw InputError(place,
                       "a campaign needs the link's goodput in closed form. That takes a replay "
                       "timer longer than the round trip, and a channel that `sweep` gives it for");
    if (!figures.mean_time_between_retrainings_s.is_known())
      warnings.push_back(place.describe() +
                         ": warning: the campaign leaves out the retrainings that the channel's "
                         "long bursts may cause");
  }

  void warn_of_assumed_recovery() const {
    const nvswitch::FabricConfig& fabric = config.stack.fabric;
    if (fabric.reroute && fabric.reaction_time == nvswitch::kAssumedReactionTime &&
        campaign::expected_outages(config, false) > 0) {
      warnings.push_back(section.place().describe() +
                         ": warning: the stall at each failed link or switch rests on an assumed "
                         "fabric.reaction_time; the preset published-recovery has NVIDIA's 1.5 s");
    }
  }

  void check_effort() const {
    constexpr double kMostLanes = 2e8;
    constexpr double kMostGpuOutages = 4e6;
    if (config.parts(Part::kLane) > kMostLanes)
      section.fail("gpus", fmt::format("gives {:.2g} lanes, past the limit of {:g}; use fewer",
                                       config.parts(Part::kLane), kMostLanes));
    for (const bool of_gpus : {true, false}) {
      const double outages = campaign::expected_outages(config, of_gpus);
      const double most = of_gpus ? kMostGpuOutages : campaign::most_link_outages(config.domain);
      if (outages <= most) continue;
      section.fail(section.has("failures") ? "failures" : "trace",
                   fmt::format("come to {:.2g} of {}, past the limit of {:.2g}; lower their "
                               "rates, or shorten the campaign",
                               outages, of_gpus ? "GPUs" : "lanes, links and switches", most));
    }
    check_false_alarms(scenario.find("monitor"), config);
    if (campaign::restarts_too_often(config, config.stack))
      section.fail("duration",
                   "holds too many restarts of a job with no ARQ; shorten it, or raise "
                   "workload.restart_time");
  }

  const campaign::Config& config;
  const Node& scenario;
  Section& section;
  std::vector<std::string>& warnings;
};

}  // namespace

void check_campaign(const campaign::Config& config, const Node& scenario, Section& section,
                    std::vector<std::string>& warnings) {
  CampaignChecks checks{config, scenario, section, warnings};
  checks.check_links();
  checks.check_inference();
  checks.check_effort();
  checks.warn_of_assumed_recovery();
}

}  // namespace faultline::harness
