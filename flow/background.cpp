#include "flow/background.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/exact.h"
#include "analysis/frame_model.h"
#include "analysis/link_figures.h"
#include "link/link_timing.h"

namespace faultline::flow {
namespace {

using link::kEnds;

// Each opens a window, and makes the job work out its speed again.
constexpr double kMostRetrainings = 20'000;

// The analysis follows the direction that leaves end 0.
analysis::LinkDesign design_of(const phy::PhyConfig& phy, const link::LinkConfig& config,
                               int sender) {
  analysis::LinkDesign design{phy, config, {workload::TrafficPattern::kUniform}};
  for (phy::LaneOverride& change : design.phy.overrides) {
    if (change.sender) change.sender = *change.sender == sender ? 0 : 1;
  }
  return design;
}

}  // namespace

std::optional<std::string> Background::find_obstacle(const nvswitch::LinkDesigns& designs,
                                                     Duration duration) {
  const int links = designs.topology.links();
  for (int link = 0; link < links; ++link) {
    // Trunks come last.
    if (link > 0 && link < links - 1 && !designs.has_own_overrides(link)) continue;
    const link::LinkConfig& config = designs.config_of(link);
    if (!config.arq.kind->replays) return "without ARQ a lost flit is no rate";
    if (!config.arq.kind->closed_form)
      return fmt::format("{} has no closed form for its rate", config.arq.kind->name);
    if (!config.arq.has_closed_form()) return config.arq.why_no_closed_form;
    const phy::PhyConfig own = designs.phy_of(link);
    const link::FrameFormat format(own, config.flit_bytes);
    if (auto too_large = analysis::FrameModel::find_obstacle(own, format)) return too_large;
    if (config.arq.timeout < link::LinkTiming(own, format, own.lanes).round_trip)
      return "the replay timer is shorter than the round trip";
  }
  const Background background(designs);
  double retrainings = 0;
  for (int link = 0; link < links; ++link) retrainings += background.retrainings_per_s(link);
  retrainings *= to_seconds(duration);
  if (retrainings > kMostRetrainings)
    return fmt::format(
        "the channel alone would retrain links {:.2g} times in this run, past the limit of {}",
        retrainings, kMostRetrainings);
  return std::nullopt;
}

Background::Background(const nvswitch::LinkDesigns& links)
    : retrain_time_(links.link.retrain_time) {
  std::array<std::optional<std::size_t>, 2> commons;
  for (int link = 0; link < links.topology.links(); ++link) {
    std::optional<std::size_t>& common = commons[links.is_trunk(link) ? 1 : 0];
    const bool is_common = !links.has_own_overrides(link);
    kind_of_.push_back(is_common && common ? *common : kinds_.size());
    if (kind_of_.back() < kinds_.size()) continue;
    if (is_common) common = kinds_.size();
    Kind& kind = kinds_.emplace_back();
    for (int sender = 0; sender < kEnds; ++sender) {
      const analysis::LinkDesign design =
          design_of(links.phy_of(link), links.config_of(link), sender);
      kind[sender] = {analysis::exact_rates({design.phy, design.link.flit_bytes}, design),
                      analysis::exact_figures(design)};
    }
  }
}

double Background::retrainings_per_s(int link) const {
  const analysis::Figure& between =
      kinds_[kind_of_[link]][0].figures.mean_time_between_retrainings_s;
  return between.is_known() && between.estimate.value > 0 &&
                 between.estimate.value < analysis::kLongest
             ? 1 / between.estimate.value
             : 0;
}

std::vector<std::string> Background::omissions(Duration duration) const {
  constexpr double kWorthMentioning = 0.01;
  constexpr double kFitSeconds = 1e9 * 3600;
  const double seconds = to_seconds(duration);
  double escapes = 0;
  bool lacks_retrainings = false;
  for (const std::size_t kind : kind_of_) {
    const analysis::LinkFigures& figures = kinds_[kind][0].figures;
    escapes += figures.link_fit.estimate.high / kFitSeconds * seconds;
    lacks_retrainings = lacks_retrainings || !figures.mean_time_between_retrainings_s.is_known();
  }
  std::vector<std::string> omissions;
  if (escapes > kWorthMentioning)
    omissions.push_back(
        fmt::format("up to {:.2g} flits that the channel corrupts undetected", escapes));
  if (lacks_retrainings)
    omissions.emplace_back("the retrainings that the channel's long bursts may cause");
  return omissions;
}

Noise Background::noise(int link) const {
  const double in_service = std::max(1 - retrainings_per_s(link) * to_seconds(retrain_time_), 1e-9);
  Noise noise{.retrainings_per_s = retrainings_per_s(link) / in_service};
  for (int sender = 0; sender < kEnds; ++sender) {
    const analysis::LinkFigures& figures = kinds_[kind_of_[link]][sender].figures;
    noise.share[sender] = std::clamp(figures.utilization.estimate.value / in_service, 1e-9, 1.0);
    noise.raw_ber[sender] = figures.raw_ber.estimate.value;
  }
  return noise;
}

}  // namespace faultline::flow
