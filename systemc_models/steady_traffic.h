#pragma once

#include <map>

#include "link/snapshot.h"
#include "systemc_models/endpoint.h"

namespace faultline::models {

// The traffic of a bare link, for skipping. It records what a stretch did to the traffic, and says
// whether the sources would give another stretch the same answers.
class SteadyTraffic {
 public:
  using Phase = workload::OfferClock::Phase;
  // How many packets each end has sent.
  using Position = std::array<std::uint64_t, link::kEnds>;

  struct Deliveries;
  // One direction of a stretch.
  struct Passage {
    workload::PhaseRange answers;  // Of the phases at its start with which the source acts alike.
    std::int64_t oldest = 0;       // Of the packets that it sees, from the first that it sends.
    std::uint32_t taken = 0;
    Deliveries* deliveries = nullptr;
  };
  using Passages = std::array<Passage, link::kEnds>;

  SteadyTraffic(std::array<Endpoint*, link::kEnds> ends, int channels,
                observe::Scoreboard& scoreboard);
  ~SteadyTraffic();

  Position position() const;
  void set_origins(std::array<link::Snapshot::Origin, link::kEnds>& origins) const;
  void snapshot(link::Snapshot& state, const Position& position);

  void start_recording(Instant now);
  void stop_recording();
  // Nothing if the stretch since then cannot be repeated.
  std::optional<Passages> recorded();

  bool fits(const Passages& passages, const Position& position, Instant now) const;
  void pass(const Passages& passages, const Position& position, Instant now);
  // The scoreboard's histograms lag until this is called.
  void settle();
  void forget();
  std::size_t bytes() const { return bytes_; }

 private:
  // Packets in a row that left together and arrived together. All is relative to the stretch.
  struct Batch {
    std::int32_t first;
    std::int32_t count;
    Duration sent;
    Duration delivered;

    auto operator<=>(const Batch&) const = default;
  };
  struct Start {
    std::uint64_t packet = 0;
    Instant at;
  };
  using Key = std::pair<int, std::vector<Batch>>;

  const workload::TrafficSource& source(int end) const { return ends_[end]->source(); }
  std::optional<Passage> recorded(int end);
  // Calls visit(packet, sent, delivered) for each.
  template <typename Visit>
  static void for_each_packet(const Deliveries& deliveries, Start start, Visit visit);
  void add_responses(const Deliveries& deliveries, const Start& start, std::uint64_t times);
  void take_as_usual(Deliveries& deliveries, const Start& start);
  bool add_shifted(const Deliveries& deliveries, Phase phase);
  void settle(Deliveries& deliveries);

  std::array<Endpoint*, link::kEnds> ends_;
  int channels_;
  observe::Scoreboard& scoreboard_;
  std::array<Start, link::kEnds> recorded_from_;
  std::array<workload::PhaseRange, link::kEnds> answers_;
  std::vector<observe::Scoreboard::Delivery> delivered_;
  std::vector<Duration> responses_;
  std::map<Key, std::unique_ptr<Deliveries>> known_;  // Many stretches share one.
  std::size_t bytes_ = 0;
};

}  // namespace faultline::models
