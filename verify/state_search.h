#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "link/link_timing.h"

namespace faultline::verify {

enum class Property { kDelivery, kDeadlock, kProgress };
inline constexpr std::array<std::string_view, 3> kPropertyNames{"delivery", "deadlock", "progress"};
constexpr std::string_view name(Property property) {
  return kPropertyNames[static_cast<std::size_t>(property)];
}

// A shortest way to break a property. Slots count from 0.
struct Counterexample {
  Property broken;
  std::string detail;
  int slots = 0;
  std::vector<int> offers;                           // Each new packet's.
  std::array<std::vector<int>, link::kEnds> losses;  // When each end sent its lost flits.
  bool keeps_offering = false;                       // After those slots.
};

struct SearchSizes {
  int flight_slots = 2;
  std::uint64_t most_states = 0;
};

struct SearchResult {
  bool is_proof() const { return is_complete && !counterexample; }

  bool is_complete = false;  // Every reachable state was visited.
  std::uint64_t states = 0;
  int depth_slots = 0;  // Every run of up to so many slots was tried.
  std::string stopped_by;
  std::optional<Counterexample> counterexample;
};

// Visits every state of a SlottedLink, breadth first. `goes_on` is told the states found so far.
SearchResult search_states(const link::LinkConfig& config, const link::LinkTiming& timing,
                           const SearchSizes& sizes,
                           const std::function<bool(std::uint64_t states)>& goes_on = {});

}  // namespace faultline::verify
