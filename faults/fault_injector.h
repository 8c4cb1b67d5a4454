#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include <map>
#include "faults/expected_errors.h"
#include "faults/fault_schedule.h"
#include "link/frame.h"
#include "link/frame_format.h"
#include "link/link_config.h"
#include "observe/ledger.h"

namespace faultline::faults {

// The noise of every physical lane of a link, by direction.
using LinkNoise = std::array<std::vector<phy::LaneNoise*>, link::kEnds>;

// Maps lane bits to the times at which they are on the wire, which is after the encoder.
struct WireClock {
  BitRate rate;
  Duration encode_latency;

  Instant time_of(LaneBit bit) const { return later(kStart + encode_latency, rate.time_of(bit)); }
  LaneBit bit_at(Instant at) const { return rate.bits_in(at - kStart - encode_latency); }
};

// Turns the faults of one link into errors on its lanes and holes in its frames.
class FaultInjector {
 public:
  FaultInjector(const phy::PhyConfig& phy, const link::FrameFormat& format, LinkNoise noise,
                std::array<std::string, link::kEnds> port_names, observe::Ledger& ledger,
                std::uint64_t seed, Instant run_end);

  const WireClock& clock() const { return clock_; }

  // Also during a run. A fault cannot touch bits that have been sent already.
  // A fault of a whole GPU or switch is begun in the ledger by whoever gives it to all the links.
  void add(const Fault& fault, FaultId id);
  void on_event(EventKind kind, Instant at);
  bool awaits_event() const { return schedule_.awaits_event(); }

  // Starts the faults that are due before bit `end`. Bits before `first` are beyond their reach.
  void start_due(LaneBit first, LaneBit end) {
    if (next_bit_ < end) [[unlikely]] {
      start_all_due(first, end);
    }
  }

  // The same for a training attempt, in which nobody listens before `tested_from`.
  void start_due_in_training(LaneBit first, LaneBit tested_from, LaneBit end);
  // At the end of a run. Errors that are still waiting for their first frame are pending.
  void finish(LaneBit next_bit, Instant now, bool is_link_down);

  // Starts what is due within this frame, and applies the faults that were waiting for one.
  void before_sending(int sender, link::Frame& frame) {
    const phy::LaneMap& map = *frame.map;
    start_due(frame.first_bit, frame.first_bit + map.lane_bits());
    if (!waiting_[sender].empty()) [[unlikely]] {
      apply_all_waiting(sender, map, frame);
    }
  }

  // No fault starts in frames that end by this bit, unless an event sets it off.
  LaneBit next_start_bit() const { return next_bit_; }
  bool awaits_frame() const { return !waiting_[0].empty() || !waiting_[1].empty(); }

  // The ACKs, NAKs, credits and flits that faults have taken out so far.
  std::uint64_t drops() const { return drops_; }
  // Whether no fault has started, ended or dropped anything since then, and none will in this run.
  bool settled_since(Instant since) const;

  // For a link that runs only in windows.
  //
  // When a fault next touches one of these lanes. It may lie in the past.
  Instant next_activity(const std::vector<int>& lanes) const;
  // The next start or end of a fault, leaving aside those that come so often that they are a rate.
  Instant next_change(Instant now);
  // Every lane is dead until then, so no training can pass.
  Instant dead_until() const { return dead_until_; }
  struct Skipped {
    CauseSet unseen;
    // By sender: how many codewords went by, and the share of them that lasting errors wrecked.
    double codewords = 0;
    std::array<double, link::kEnds> failure_ratio{};
  };
  // The link does not run from bit `first` to `end`. A fault that would have wrecked a codeword in
  // that time, by a draw at its odds, wrecks the next one.
  Skipped skip(const phy::LaneMap& map, LaneBit first, LaneBit end, double background_ber);
  // The same for a link that is down.
  void skip_occurrences(Instant until, CauseSet& unseen);
  // Adds what the lasting errors of this direction would do over those bits.
  void add_expected_errors(int sender, const phy::LaneMap& map, LaneBit first, LaneBit end,
                           ExpectedErrors& from_faults) const;

 private:
  struct Registered {
    Fault fault;
    FaultId id;
  };

  // One occurrence, on one direction.
  struct Injection {
    std::size_t fault;
    std::uint64_t index;
    Cause cause;
    int sender;
    LaneBit first_bit;
    std::uint64_t drops_left = 0;
    bool fails_codeword = false;  // In place of its fault's effect.
  };

  struct LastingErrors {
    Injection injection;
    std::optional<int> lane;
    phy::ErrorSpan span;
  };

  bool is_a_rate(std::size_t fault, std::uint64_t index) const;
  double lasting_ber(const LastingErrors& errors, const phy::LaneMap& map, LaneBit at) const;
  double failures_of_one(std::size_t fault, const phy::LaneMap& map, LaneBit offset,
                         double other_ber);
  double failures_of_all(const FaultSchedule::Occurrence& from, Instant until,
                         const phy::LaneMap& map, LaneBit frame_start, double other_ber);
  void fail_codeword_at_odds(const Injection& of, double failures);

  void start_all_due(LaneBit first, LaneBit end);
  void start(const Injection& injection);
  void wait_for_frame(Injection injection);
  void apply_all_waiting(int sender, const phy::LaneMap& map, link::Frame& frame);
  void add_span(const Injection& injection, std::optional<int> lane, const phy::ErrorSpan& span);
  void add_burst(const Injection& injection, const Burst& burst, LaneBit first);
  void add_symbol_errors(const Injection& injection, int count, const phy::LaneMap& map,
                         LaneBit first);
  void add_pattern(const Injection& injection, const BitPattern& pattern, LaneBit first);
  void drop(Injection& injection, Drop::What what, link::Frame& frame);
  LaneBit end_bit(const Injection& injection, Duration duration) const;
  RandomStream stream(const Injection& injection, int lane) const;
  void refresh_next_bit();

  WireClock clock_;
  link::FrameFormat format_;
  LinkNoise noise_;
  std::array<std::string, link::kEnds> port_names_;
  observe::Ledger& ledger_;
  std::uint64_t seed_;
  Instant run_end_;

  FaultSchedule schedule_;
  std::vector<Registered> faults_;
  LaneBit next_bit_ = kNoBit;
  LaneBit unheard_until_ = 0;
  LaneBit training_until_ = 0;
  std::array<std::vector<Injection>, link::kEnds> waiting_;
  Instant last_change_ = kStart;
  Instant dead_until_ = kStart;
  std::set<Instant> ends_;
  std::vector<LastingErrors> lasting_;
  std::uint64_t drops_ = 0;
  // By fault, for the lanes and the other errors that it last met: by its offset in a frame.
  struct KnownOdds {
    std::vector<int> lanes;
    double other_ber = 0;
    std::map<LaneBit, double> failures;
  };
  std::map<std::size_t, KnownOdds> known_odds_;
};

}  // namespace faultline::faults
