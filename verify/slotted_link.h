#pragma once

#include <array>
#include <string_view>

#include "link/arq.h"

namespace faultline::verify {

// What the world may do in one slot.
struct Choice {
  static constexpr int kCount = 8;

  // 0 is an undisturbed slot with a packet on offer.
  static Choice numbered(int number) {
    return {(number & 1) == 0, {(number & 2) != 0, (number & 4) != 0}};
  }

  bool offers;
  std::array<bool, link::kEnds> loses;  // The flit from this end that is about to arrive.
};

// Two real ARQs with a wire between them, moved one slot at a time. End 0 sends data, and end 1
// answers. Its whole state can be saved and loaded, and credits never run out.
class SlottedLink {
 public:
  struct Outcome {
    bool took_packet = false;
    bool sent_data = false;
    int deliveries = 0;
    std::int64_t misdelivered_by = 0;  // How far the first wrong packet lay from the one due.
  };

  // A flit that is sent in one slot arrives `flight_slots` later.
  SlottedLink(const link::LinkConfig& config, const link::LinkTiming& timing, int flight_slots);
  ~SlottedLink();

  Outcome step(const Choice& choice);
  bool has_undelivered() const;

  // It lasts until the next call.
  std::string_view save();
  void load(std::string_view state);

 private:
  struct End;
  void exchange(link::StateExchange& state, const std::array<std::int64_t, link::kEnds>& origins);

  link::LinkConfig config_;
  Duration slot_;
  std::size_t flight_slots_;
  std::array<std::unique_ptr<End>, link::kEnds> ends_;
  Instant now_ = kStart;
  std::array<char, 2048> bytes_{};
};

}  // namespace faultline::verify
