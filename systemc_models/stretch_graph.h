#pragma once

#include <deque>
#include <unordered_map>

#include "systemc_models/steady_traffic.h"

namespace faultline::models {

// The steady states that a link has been in, and the stretches that it has run between them.
class StretchGraph {
 public:
  struct Stretch;
  struct State {
    std::string_view snapshot;
    std::vector<Stretch*> stretches;  // One for each pattern of traffic.
  };

  struct Stretch {
    SteadyTraffic::Passages passages;
    State* to;
    std::uint64_t skips = 0;  // Not counted yet.
    std::array<std::array<std::uint32_t, kMaxChannels>, link::kEnds> taken;
    std::vector<std::uint32_t> counts;
  };

  State& state_of(const std::string& snapshot);
  void add(State& from, State& to, const link::Snapshot::Setting& before,
           const link::Snapshot::Setting& after, const SteadyTraffic::Passages& passages);

  void skip(Stretch& stretch) {
    if (stretch.skips++ == 0) skipped_.push_back(&stretch);
  }
  // Moves the origins and the counters on by the stretches that have been skipped.
  void count_skipped(link::Snapshot::Setting& setting);

  std::size_t bytes() const { return bytes_; }

 private:
  std::unordered_map<std::string, State> states_;
  std::deque<Stretch> stretches_;
  std::vector<Stretch*> skipped_;
  std::size_t bytes_ = 0;
};

}  // namespace faultline::models
