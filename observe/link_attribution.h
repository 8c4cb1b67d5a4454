#pragma once

#include <array>
#include <map>
#include <string>

#include "core/ring.h"
#include "link/frame_format.h"
#include "link/link_observer.h"
#include "observe/blame.h"
#include "observe/damaged_packets.h"
#include "observe/ledger.h"
#include "observe/outage_attribution.h"

namespace faultline::observe {

// Watches one link and tells the ledger which causes each action belongs to: those that damaged
// the action's evidence. It reads the ports and never steers them, and it sees no fault's kind.
class LinkAttribution final : public link::LinkObserver {
 public:
  struct Port {
    std::string name;
    const link::Port* protocol;
  };

  LinkAttribution(const phy::PhyConfig& phy, const link::LinkConfig& config,
                  std::array<Port, link::kEnds> ports, Ledger& ledger);

  void arriving(const End& to, const Arrival& arrival) override;
  void received(const End& to, const Arrival& arrival) override;
  void corrected(const End& by, const link::Corrections& corrections) override;
  void flushed(const End& to, const link::Frame& frame, Instant at) override;
  void acted(const End& by, const link::PortAction& action) override;
  void replayed(const End& by, link::FlitNumber number) override;
  void retraining_started(const End& by, Instant at) override {
    outage_.start(name_of(by.end), at);
  }
  void pattern_arrived(const End& /*to*/, const link::TrainingSet& pattern) override {
    outage_.note_failed_lanes(pattern);
  }
  void attempt_ended(const link::LinkStateMachine& link, Instant at) override {
    outage_.attempt_ended(link, at);
  }
  void state_changed(int link, link::LinkState state, int lanes, Instant at) override;

  link::LinkState state() const { return state_; }
  std::string_view name_of(int end) const { return ports_[end].name; }
  OutageAttribution& outage() { return outage_; }
  const OutageAttribution& outage() const { return outage_; }

  // The ports have given up their flits to a layer above.
  void hand_over();

  // Of the last replay of this direction, and of what it is still waiting for.
  CauseSet causes_of_delay(int sender) const;

  // At the end of a run.
  void frame_in_flight(const link::Frame& frame);
  void finish(bool stuck, Instant at);

  DamagedPackets& damaged_packets() { return damaged_; }

  // What has moved the ports' counters since they were last read.
  struct Recent {
    Blame errors;
    Blame failures;
  };
  Recent& recent() { return recent_; }

 private:
  // What the frames of one direction have lost, and has not been made good yet.
  struct OpenLosses {
    std::map<link::FlitNumber, CauseSet> flits;  // Lost, or their NAKs were.
    CauseSet acks;                               // These and the credits serve the other direction.
    std::array<CauseSet, kMaxChannels> credits;
    bool open = false;

    CauseSet causes(link::FlitNumber first, link::FlitNumber end) const;
    CauseSet all_causes() const;
  };

  struct CodewordCauses {
    CauseSet causes;
    CauseSet bystanders;  // Faults that hit it too, where it would have failed without them.
  };

  struct Replay {
    CauseSet causes;
    Mechanism trigger = Mechanism::kReplay;
    link::FlitNumber first = 0;
    link::FlitNumber end = 0;
  };

  void find_causes(const Arrival& arrival);
  CauseSet failed_codeword_causes(const link::FrameDamage& damage, int first, int end) const;
  void note_bad_blocks(int sender, const Arrival& arrival);
  void charge_bits(const Cause& cause, std::uint64_t bits);
  void inspect_inner_words(int sender, const Arrival& arrival);
  void inspect_codewords(int sender, const Arrival& arrival);
  void ports_resumed(Instant at);
  void inspect_flit(int sender, const link::Slot& slot, const link::Flit* received,
                    const CauseSet& causes, Instant at);
  void note_losses(int sender, const link::Slot& slot, const link::LinkHeader& sent,
                   const link::LinkHeader& arrived, const CauseSet& causes);
  void hear_feedback(int sender, const link::LinkHeader& header, Instant at);
  void close_recovered(int sender, Instant at);
  void restore(CauseSet& causes, Mechanism mechanism, const Event& event);
  void give_up(int sender, const CauseSet& causes, link::FlitNumber number, Instant at);
  void note_failure(int sender, std::uint64_t frame, const CauseSet& causes);
  CauseSet note_flush(const End& by, const link::PortAction& action);
  CauseSet explain(int sender, const link::PortAction& action, bool by_silence) const;

  link::LinkConfig config_;
  link::FrameFormat format_;
  std::array<Port, link::kEnds> ports_;
  Ledger& ledger_;
  DamagedPackets damaged_;

  std::array<OpenLosses, link::kEnds> losses_;
  std::array<std::map<link::FlitNumber, CauseSet>, link::kEnds>
      redelivered_;  // Until the sender hears of it.
  std::array<Replay, link::kEnds> last_replay_;
  std::array<Ring<CauseSet>, link::kEnds>
      bad_blocks_;                                   // The latest, as many as start a retraining.
  std::array<CauseSet, link::kEnds> unreadable_by_;  // Since the receiver last read a flit.
  std::array<std::uint64_t, link::kEnds> after_unreadable_{};  // The frame after the last such.
  // The latest frames in a row that lost a flit, for the protocols that react to that alone.
  struct Failures {
    CauseSet causes;
    std::uint64_t last_frame = 0;
  };
  std::array<Failures, link::kEnds> last_failures_;
  std::vector<CodewordCauses> codewords_;  // Of the frame that is arriving.
  link::LinkState state_ = link::LinkState::kUp;
  OutageAttribution outage_;
  Recent recent_;
};

}  // namespace faultline::observe
