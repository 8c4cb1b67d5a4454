#pragma once

#include "harness/dumps/fleet.h"
#include "harness/text/summary.h"

namespace faultline::harness {

// Without `has_every_port`, the ports of many files are only ranked.
Summary fit_summary(const Fleet& fleet, bool has_every_port);
std::string fit_json(const Fleet& fleet);
// The ranking.
std::string fit_csv(const Fleet& fleet);
// The channel, with the code that it was fitted under.
std::string fit_preset(const FittedPort& fitted);

// Each source as a scenario gives it, on one line.
std::vector<std::string> source_lines(const phy::Channel& channel);
// "3", or "4-5".
std::string bin_label(const analysis::FecHistogram::Bin& bin);

struct WorstLane {
  const LaneCounts* counter;
  std::size_t lane;
  double share;
};
// By its uncorrectable blocks, if it has any. Nothing where no lane has errors.
std::optional<WorstLane> find_worst_lane(const std::vector<LaneCounts>& lanes);
std::string worst_lane_text(const std::vector<LaneCounts>& lanes);

}  // namespace faultline::harness
