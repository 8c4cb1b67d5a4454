#pragma once

#include <deque>

#include "core/random.h"
#include "faults/expected_errors.h"
#include "flow/background.h"
#include "flow/sleeping_link.h"
#include "systemc_models/fabric.h"

namespace faultline::flow {

// Draws what the ports of a flow fabric received while their links slept: from the channel, and
// from lasting faults.
class PortCounts {
 public:
  PortCounts(const models::Fabric& links, const Background& background, observe::Ledger& ledger);

  // A copy whose draws leave no trace, for a look between samples.
  PortCounts detached() const;

  // Up to now. `flits` has all that each direction has carried, by LinkEnd::index().
  void advance(int index, const SleepingLink& sleeper, std::span<const double> flits, Instant now);
  // Completes what the windows counted at this port, and at its peer.
  void add_to(nvswitch::LinkEnd receiver, observe::PortResult& port,
              observe::PortResult& peer) const;

 private:
  struct Direction {
    RandomStream random;
    std::vector<std::uint64_t> histogram;  // Bin 0 stays empty.
    faults::ExpectedErrors from_faults;
    double flits = 0;
    std::uint64_t frames = 0;
    std::uint64_t bit_errors = 0;
    std::uint64_t bits_corrected = 0;
    std::uint64_t failed = 0;
    std::uint64_t replays = 0;
    double extra_bit_errors = 0;
    std::uint64_t extra_failed = 0;
  };

  void draw_noise(const analysis::ErrorRates& rates, double codewords, double load,
                  models::Link& link, Direction& way);
  void draw_fault_errors(const analysis::ErrorRates& rates,
                         const faults::ExpectedErrors& from_faults, models::Link& link,
                         int receiver, double load, Direction& way);

  const models::Fabric& links_;
  const Background& background_;
  observe::Ledger* ledger_;     // Null when it is detached.
  std::deque<Direction> ways_;  // By the sender's LinkEnd::index().
};

}  // namespace faultline::flow
