#pragma once

#include <deque>

#include "harness/pictures/replay_ladder.h"
#include "runner/scenario.h"

namespace faultline::harness {

// Which symbols of which codewords one fault damaged, in the blocks that one port received.
struct ErrorMap {
  struct Hit {
    int lane;      // In the order of service. With a bit mux, an FEC lane.
    int position;  // Among the lane's symbols in the block.
    int codeword;
    int symbol;
  };
  struct Block {
    Instant at;
    std::vector<int> lanes;  // What users call them.
    int symbols_per_lane;
    std::vector<Hit> hits;
    std::vector<link::CodewordDamage> codewords;  // With the errors of every cause.
  };

  nvswitch::LinkEnd port;
  std::string_view lane_word;
  int correctable = 0;
  std::vector<Block> blocks;
};

// Watches for the first loss that a fault causes, or else its first errors. It follows every frame
// only while it draws the ladder, so it hardly slows a run.
class CloseUp final : public link::LinkObserver {
 public:
  // The scenario must outlive it.
  CloseUp(const runner::Scenario& scenario, FaultId fault);

  bool watches(int link) const override;
  void arriving(const End& to, const Arrival& /*arrival*/) override {
    expected_before_ = to.port.window().expected;
  }
  void received(const End& to, const Arrival& arrival) override;
  void acted(const End& by, const link::PortAction& action) override;
  void retraining_started(const End& by, Instant at) override;

  FaultId fault() const { return fault_; }
  // The start of the occurrence that it shows. If that was long before, it is that of the first
  // block.
  Instant origin() const { return origin_; }
  std::string describe_origin() const;
  const std::optional<ErrorMap>& errors() const { return errors_; }
  std::optional<Ladder> ladder() const;
  // Of the ladder's link.
  std::string port_name(int end) const { return scenario_.topology.port_name({link_, end}); }

 private:
  bool is_drawing(int link) const { return recorder_ && !recorder_->is_done() && link == link_; }
  std::optional<Cause> find_own_cause(const link::Frame& frame) const;
  bool has_caused_loss(const Arrival& arrival) const;
  void start_ladder(int link, const link::LinkTiming& timing, Instant now);
  void map_errors(const End& to, const Arrival& arrival);

  const runner::Scenario& scenario_;
  FaultId fault_;
  std::vector<int> links_;  // In order.
  int link_ = 0;
  link::FlitNumber expected_before_ = 0;  // By the port that handles a frame.
  Instant origin_ = kStart;
  bool counts_from_block_ = false;
  // Before the ladder: the latest replays of each port, some of which may still be under way.
  std::map<std::pair<int, int>, std::deque<link::PortAction>> replays_;
  std::optional<ErrorMap> errors_;
  std::optional<LadderRecorder> recorder_;
};

std::string_view name(link::CodewordFate fate);
// Counted from the start of the frame. Those of a dead lane are worked out here.
std::vector<LaneBit> wrong_bits(const link::Frame& frame, const phy::LaneErrors::Group& group);

}  // namespace faultline::harness
