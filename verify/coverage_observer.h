#pragma once

#include <map>

#include "link/link_observer.h"
#include "verify/coverage.h"

namespace faultline::verify {

// Follows ports from outside, and counts the points that hold for any protocol.
class CoverageObserver final : public link::LinkObserver {
 public:
  // With a device, only its port counts: end 0 of link 0.
  CoverageObserver(const link::ArqConfig& arq, int links, bool has_device, Coverage& coverage);

  bool watches(int link) const override { return !has_device_ || link == 0; }
  void sent(const End& from, const link::Frame& frame, Instant start, Instant done) override;
  void arriving(const End& to, const Arrival& arrival) override;
  void received(const End& to, const Arrival& arrival) override;
  void acted(const End& by, const link::PortAction& action) override;
  void state_changed(int link, link::LinkState state, int lanes, Instant at) override;

 private:
  struct Seen {
    Point sender = Point::kIdle;
    link::FlitNumber next = 0;
    std::optional<link::FlitNumber> awaited;
    bool is_full = false;
    link::LinkState link = link::LinkState::kUp;
  };

  // Null for a port that does not count.
  Seen* seen_of(int link, int end);
  void enter(Seen& port, Point state);

  link::SequenceSpace space_;
  link::FlitNumber window_;
  bool has_device_;
  Coverage& coverage_;
  std::vector<Seen> ports_;
};

}  // namespace faultline::verify
