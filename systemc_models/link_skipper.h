#pragma once

#include "systemc_models/skipped_errors.h"
#include "systemc_models/stretch_graph.h"

namespace faultline::models {

// Lets one link skip. Its run is cut into stretches of a fixed number of frames. Each stretch that
// loses nothing is remembered, with the state before it, the state after it and what it counted.
// When that state and that pattern of traffic come again, the stretch is looked up and not run.
class LinkSkipper {
 public:
  // Without traffic, the link's clients must stay idle. All must outlive it.
  LinkSkipper(Link& link, SteadyTraffic* traffic, link::CorrectionCounter* counter);

  // In a stretch. It changes only with the link's lanes.
  std::uint32_t frames() const { return stride_.frames; }
  std::size_t bytes() const;
  void forget();

  // Between two stretches, before the link's tick. False when it is not steady there.
  bool arrive(Instant now);
  // The next stretch will be run, and is to be remembered.
  void record();
  // Something other than the link has had a part in this stretch.
  void discard_recording();

  // How many stretches are known from here, up to `most`, that end by `until`.
  std::uint32_t plan(std::uint32_t most, Instant until);
  // The same three as of SkippedErrors, in stretches and for both directions.
  std::uint32_t draw(std::uint32_t stretches);
  void accept(std::uint32_t stretches);
  void rewind();
  std::size_t errors_drawn() const { return errors_[0].drawn() + errors_[1].drawn(); }
  // Brings the link to the end of what has been accepted.
  void land();

 private:
  struct Stride {
    std::uint32_t frames;
    link::RefreshTimer refresh;
    Duration settling;  // After a loss, until every credit total has been repeated.
  };
  struct Step {
    StretchGraph::Stretch* stretch;
    SteadyTraffic::Position position;
    Instant at;
  };

  static Stride stride_for(const Link& link);
  bool has_settled(Instant now);
  void exchange();
  StretchGraph::Stretch* known_stretch(const StretchGraph::State& from,
                                       const SteadyTraffic::Position& position, Instant at) const;
  void remember(StretchGraph::State& reached);
  LaneBit stretch_bits() const { return stride_.frames * map_->lane_bits(); }

  Link& link_;
  SteadyTraffic* traffic_;
  const phy::LaneMap* map_;
  Stride stride_;
  link::Snapshot snapshot_;
  StretchGraph graph_;
  std::array<SkippedErrors, link::kEnds> errors_;
  std::uint64_t disturbances_ = 0;
  Instant disturbed_at_ = kStart;

  // Where it stands, which is ahead of the link during a skip.
  StretchGraph::State* state_ = nullptr;
  link::Snapshot::Setting setting_;
  SteadyTraffic::Position position_{};
  LaneBit next_bit_ = 0;
  std::vector<Step> path_;

  StretchGraph::State* recorded_from_ = nullptr;
  link::Snapshot::Setting recorded_setting_;
};

}  // namespace faultline::models
