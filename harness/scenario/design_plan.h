#pragma once

#include <string>
#include <vector>

#include "analysis/design.h"
#include "harness/scenario/document.h"
#include "harness/scenario/resolve.h"

namespace faultline::harness {

Key design_keys();

enum class Preference { kLatency, kGoodput, kBuffer, kMargin };

// One combination of the values that a design searches.
struct Candidate {
  std::size_t code;  // An index into the plan's codes.
  int interleave;
  bool precoding;
  std::string crc;
  std::string mode;
  double buffer_round_trips;
  double timeout_round_trips;
  std::size_t lane_coding = 0;  // An index into the plan's inner codes and muxes.
};

// What `faultline design` looks for, and where.
class DesignPlan {
 public:
  explicit DesignPlan(Node merged);
  // What can be said of a block that conforms, without its scenario.
  static void check_block(const Node& block);

  const analysis::Targets& targets() const { return targets_; }
  Preference preference() const { return preference_; }
  int links() const { return links_; }
  Duration confirmation_time() const { return confirmation_time_; }

  // In groups that share one PHY, and so one exact calculation.
  const std::vector<std::vector<Candidate>>& groups() const { return groups_; }
  // Throws InputError where the values do not fit together.
  ResolvedScenario resolve_candidate(const Candidate& candidate, std::size_t corner = 0) const;
  // The channels that a candidate must pass on.
  std::size_t corners() const { return corners_.size(); }
  const std::string& corner_name(std::size_t corner) const { return corners_[corner].name; }
  std::string code_name(const Candidate& candidate) const { return code_names_[candidate.code]; }
  analysis::LinkDesign design_of(const runner::Scenario& scenario) const;

  // The scenario with its design block and the defaults that no candidate changes.
  Node scenario() const;

 private:
  struct Corner {
    std::string name;
    std::optional<Node> channel;  // Without it, the scenario's own.
  };
  // Without one of them, the scenario's own.
  struct LaneCoding {
    std::optional<Node> inner;
    std::optional<Node> bit_mux;
  };

  void read_corners(const runner::Scenario& base);
  void read_search(Node& search, const runner::Scenario& base);
  void multiply_by_lane_codings(const Node& search);

  Node base_;
  Node block_;
  analysis::Targets targets_;
  Preference preference_;
  Duration confirmation_time_;
  int links_;
  const link::Protocol* protocol_ = nullptr;
  std::vector<Corner> corners_;
  bool feels_precoding_ = false;
  std::vector<LaneCoding> lane_codings_;
  std::vector<Node> codes_;
  std::vector<std::string> code_names_;
  std::vector<std::vector<Candidate>> groups_;
};

}  // namespace faultline::harness
