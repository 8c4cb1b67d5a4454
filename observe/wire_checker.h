#pragma once

#include <optional>
#include <string>

#include "core/ring.h"
#include "link/link_observer.h"
#include "switch/link_designs.h"

namespace faultline::observe {

// Keeps books of its own on the flits that each port sends, and holds the ports' credits and
// buffers to them after every frame.
class WireChecker final : public link::LinkObserver {
 public:
  explicit WireChecker(const nvswitch::LinkDesigns& links);

  void sent(const End& side, const link::Frame& frame, Instant start, Instant done) override;
  void received(const End& side, const Arrival& arrival) override;

  // A retraining starts the credit totals again.
  void state_changed(int link, link::LinkState state, int lanes, Instant at) override;

  // The credits that are free now must have reached their senders by the time of `audit`.
  void note_free_credits();
  void audit(int link, Instant now);

  // The first of each.
  const std::optional<std::string>& credit_violation() const { return credit_violation_; }
  const std::optional<std::string>& buffer_violation() const { return buffer_violation_; }

 private:
  // The direction that leaves a port.
  struct Way {
    const link::Port* port = nullptr;
    link::FlitNumber first_unaccepted = 0;
    Ring<std::uint8_t> channels;  // Of the flits from that one on.
    std::array<int, kMaxChannels> under_way{};
    std::array<std::optional<std::uint16_t>, kMaxChannels> limit_owed;
  };

  void check_credits(nvswitch::LinkEnd from, Instant now);
  void report(std::optional<std::string>& first, nvswitch::LinkEnd port, Instant now,
              const std::string& what) const;

  nvswitch::LinkDesigns links_;
  std::vector<Way> ways_;  // By LinkEnd::index().
  std::optional<std::string> credit_violation_;
  std::optional<std::string> buffer_violation_;
};

}  // namespace faultline::observe
