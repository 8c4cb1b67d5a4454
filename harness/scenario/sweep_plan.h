#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/keys/section.h"
#include "harness/scenario/document.h"
#include "harness/scenario/resolve.h"
#include "sweep/sweep.h"

namespace faultline::harness {

Key sweep_keys();

// The points of a sweep. Each is the scenario with some keys overridden, resolved afresh, so that
// the defaults follow.
class SweepPlan {
 public:
  struct Axis {
    std::string path;
    std::vector<Node> values;
  };

  SweepPlan(const Document& document, const std::vector<Override>& overrides);
  // What can be said of a block without its scenario.
  static void check_block(const Node& block);

  // As text that needs no other file: for workers, and for resume files.
  std::string pack() const;
  static SweepPlan unpack(const std::string& packed, const Place& place);

  // Throws for the first point that is invalid or that the method cannot serve. Returns the
  // warnings.
  std::vector<std::string> check_points() const;

  // The spec refers to this plan.
  sweep::SweepSpec spec() const;
  sweep::Method method() const { return method_; }
  std::size_t points() const { return points_; }
  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t variant_count() const { return std::max<std::size_t>(variants_.size(), 1); }
  const std::vector<runner::FigureExpectation>& requirements() const { return requirements_; }
  const std::vector<std::pair<std::string, double>>& targets() const { return targets_; }
  bool has_own_targets() const { return block_.find("targets") != nullptr; }
  bool has_expectations() const { return base().find("expect") != nullptr; }

  // It follows from the point's codeword error ratio, so resume files do without it. The points
  // must have been checked.
  analysis::Figure frame_loss_ratio(std::size_t point, const sweep::PointResult& result) const;
  // That one, or any of LinkFigures.
  analysis::Figure figure(std::size_t point, const sweep::PointResult& result,
                          std::string_view name) const;
  // By the exact method, at a point with one more change.
  analysis::Figure exact_figure(std::size_t point, const Override& change,
                                std::string_view name) const;
  bool has_segments() const { return has_segments_; }

  // A mapping: the variant, and each swept key.
  Node params(std::size_t point) const;
  // The same on one line.
  std::string describe(std::size_t point) const;
  Node merged_point(std::size_t point) const;
  ResolvedScenario resolve_point(std::size_t point) const;

  // The scenario with its sweep block and the defaults that no point changes.
  Node scenario() const;
  // The same with no defaults.
  Node as_written() const;
  // Equal for plans that give the same numbers. The constants of the job models may be left out,
  // and so may the size of a node.
  std::string identity(bool with_job_models, bool with_nodes) const;

 private:
  struct Variant {
    std::string name;
    std::vector<Override> changes;
  };

  SweepPlan() = default;
  void read_block(Node block);
  Node with_block(Node shown) const;
  void read_gates(Section& block);
  void read_variants(const Node& variants);
  std::vector<Override> changes(std::size_t point) const;
  sweep::SweepPoint sweep_point(std::size_t point, runner::Scenario scenario) const;
  const Node& base() const { return bases_.at(""); }

  Node block_;
  // The merged scenario, under "" and under each `preset` that a point names.
  std::map<std::string, Node> bases_;
  std::vector<Variant> variants_;
  std::vector<Axis> axes_;
  std::size_t points_ = 1;
  sweep::Method method_ = sweep::Method::kExact;
  analysis::StopRule stop_;
  bool has_own_stop_ = false;
  std::optional<int> links_;
  std::vector<runner::FigureExpectation> requirements_;
  std::vector<std::pair<std::string, double>> targets_;
  // What check_points() has seen.
  mutable std::vector<double> frame_loss_factors_;
  mutable bool has_segments_ = false;
};

}  // namespace faultline::harness
