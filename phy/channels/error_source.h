#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/bit_rate.h"
#include "core/random.h"
#include "phy/channels/coin_tosses.h"
#include "phy/channels/markov_chain.h"

namespace faultline::phy {

// Generates the positions of wrong bits on one lane. They never depend on the data.
class ErrorSource {
 public:
  virtual ~ErrorSource() = default;

  // Appends the errors in [from, to) in rising order. Ranges only move forward, and may skip bits.
  // Returns a position before which there is no further error, or kNoBit when there is none.
  virtual LaneBit collect(LaneBit from, LaneBit to, std::vector<LaneBit>& errors) = 0;
  // In place of collect(), if every bit from `from` up to and including `to` is tossed for.
  virtual std::optional<CoinTosses> tosses(LaneBit /*from*/, LaneBit /*to*/) const {
    return std::nullopt;
  }
  // One that goes on in the same way, or null.
  virtual std::unique_ptr<ErrorSource> copy() const { return nullptr; }
};

// For one lane that this port drives. It may give null.
using NoiseFactory = std::function<std::unique_ptr<ErrorSource>(const std::string& port, int lane)>;

// Starts in the steady state, and returns to it when a skipped stretch had something in it.
std::unique_ptr<ErrorSource> make_chain_source(const MarkovChain& chain, RandomStream random);

// Independent errors in [first, end). The ratio moves geometrically from the first to the last.
struct ErrorSpan {
  LaneBit first = 0;
  LaneBit end = kNoBit;
  double first_ratio = 1;
  double last_ratio = first_ratio;

  double ratio_at(LaneBit bit) const;
};
std::unique_ptr<ErrorSource> make_span_source(const ErrorSpan& span, RandomStream random);
// The same for a ratio of one half.
std::unique_ptr<ErrorSource> make_dead_source(const ErrorSpan& span, RandomStream random);

// Exactly these errors.
std::unique_ptr<ErrorSource> make_scripted_source(std::vector<LaneBit> errors);

}  // namespace faultline::phy
