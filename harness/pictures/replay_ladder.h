#pragma once

// What crossed one link around a loss, as the arrows of a ladder diagram.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "link/link_observer.h"

namespace faultline::harness {

struct Ladder {
  enum class Kind { kFlits, kReplay, kAck, kNak };
  enum class Fate { kArrived, kDamaged, kDiscarded, kEscaped };

  // A run of flits or of ACKs that fared alike.
  struct Arrow {
    int from;
    Kind kind;
    Fate fate;
    std::string label;
    std::string outcome;
    int count;
    Instant sent;
    Instant last_sent;
    Instant arrived;
    Instant last_arrived;
  };
  // Something that a port did.
  struct Mark {
    int end;
    Instant at;
    std::string text;
  };

  std::vector<Arrow> arrows;  // In the order in which they were sent.
  std::vector<Mark> marks;
  bool is_cut = false;  // The recovery went on.
};

// When the frame that reaches a port at `arrived` began to leave the end `from`.
inline Instant frame_start(const link::LinkTiming& timing, int from, Instant arrived) {
  return arrived - timing.pipeline[from] - timing.frame;
}

// Follows a link from a loss until it has been calm for a round trip, or leaves service.
class LadderRecorder {
 public:
  LadderRecorder(const link::LinkTiming& timing, const link::LinkConfig& link);

  // After the port has handled the frame.
  void add(const link::LinkObserver::End& to, const link::LinkObserver::Arrival& arrival,
           link::FlitNumber expected_before);
  void add(int end, const link::PortAction& action);
  // One that began before the loss.
  void note_replay(int end, const link::PortAction& replay) {
    directions_[end].replays.push_back(replay);
  }
  void end_with_retraining(int end, Instant at);
  bool is_done() const { return is_done_; }

  Ladder ladder() const;

 private:
  // One flit, or the ACK or NAK that it carried.
  struct Crossing {
    int from;
    Ladder::Kind kind;
    Ladder::Fate fate;
    std::optional<link::FlitNumber> number;  // None for a flit with no data.
    Instant sent;
    Instant arrived;
    bool is_repeat = false;  // The receiver had it already.
  };
  struct Direction {
    link::FlitNumber next_new = 0;
    link::FlitNumber expected = 0;      // By the receiver.
    link::FlitNumber acknowledged = 0;  // As the sender knows.
    link::FlitNumber owed = 0;          // The trouble is over once all before it are acknowledged.
    std::vector<link::PortAction> replays;
    bool has_trouble = false;
    std::optional<link::Sequence> last_ack;
    // Flits that arrived sound and ahead of their turn, by number: where in `crossings_`.
    std::map<link::FlitNumber, std::size_t> early;
  };

  void add_flit(int from, const link::Slot& slot, const link::Flit* received, Instant sent,
                Instant at);
  void add_feedback(int from, const link::LinkHeader& header, const link::Flit* received,
                    Instant sent, Instant at);
  void note_trouble(int sender, Instant at);
  void settle(Direction& direction, link::FlitNumber expected);
  Ladder::Arrow arrow_of(const Crossing& first, const Crossing& last, int count) const;

  link::LinkTiming timing_;
  const link::LinkConfig& link_;
  std::array<Direction, link::kEnds> directions_;  // By sender.
  std::vector<Crossing> crossings_;
  std::vector<Ladder::Mark> marks_;
  Instant last_trouble_ = kStart;
  int frames_ = 0;
  bool is_done_ = false;
  bool is_cut_ = true;
};

}  // namespace faultline::harness
