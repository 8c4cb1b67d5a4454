#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/bit_rate.h"
#include "core/event.h"

namespace faultline::faults {

// Lanes are physical ones, spares included. No lane means all of them.

struct SymbolErrors {
  int count = 1;
};

struct Burst {
  std::optional<int> lane;
  LaneBit bits = 1;
  double density = 1;
  std::optional<LaneBit> offset_bits;
};

// Exactly these bits of each lane, counted from the start of its next block.
struct BitPattern {
  std::vector<std::vector<LaneBit>> lanes;
};

struct ExtraErrors {
  std::optional<int> lane;
  double ber = 0;
  std::optional<double> ramp_to;
  Duration duration = kForever;
};

struct Drop {
  enum class What { kFlit, kAck, kNak, kCredit };
  What what = What::kFlit;
  std::uint64_t count = 1;
};

// A dead lane gives its receiver coin flips. A dead link is all of its lanes dead.
struct DeadLanes {
  std::optional<int> lane;
  Duration duration = kForever;
};

// An operator takes switches out of service. Nothing breaks, so no link sees it unless they are
// pulled.
struct Service {
  struct Pull {
    Duration after;
    Duration duration;
  };

  Duration duration = kForever;
  std::optional<Pull> pull;
};

// A GPU's port to the network between domains keeps this share of its rate.
struct SlowNic {
  int gpu = 0;
  double share = 0;
  Duration duration = kForever;
};

using FaultEffect =
    std::variant<SymbolErrors, Burst, BitPattern, ExtraErrors, Drop, DeadLanes, Service, SlowNic>;

struct EventTrigger {
  EventKind event = EventKind::kNak;
  std::uint64_t occurrence = 1;
  Duration delay{};
};

// So many occurrences of a fault are followed one by one, even at flow fidelity.
inline constexpr std::uint64_t kAlwaysFollowed = 64;

struct Repetition {
  Duration interval{};
  bool random = false;  // A Poisson process, of which `interval` is the mean.
  std::uint64_t times = UINT64_MAX;
  Instant until = kNever;
};

struct FaultTiming {
  std::variant<Instant, EventTrigger> start = kStart;
  std::optional<Repetition> repeat;
};

enum class FaultDirection { kTx, kRx, kBoth };

// A target that is more than one port.
struct Part {
  std::string name;
  std::vector<int> nodes;  // GPUs and switches, with all of their links.
  std::vector<int> links;
};

struct Fault {
  // Whether it damages what this end sends.
  bool hits(int sender) const {
    return std::holds_alternative<DeadLanes>(effect) || direction == FaultDirection::kBoth ||
           (direction == FaultDirection::kTx) == (sender == end);
  }

  std::string id;
  int end = 0;  // The target port.
  FaultDirection direction = FaultDirection::kTx;
  FaultTiming timing;
  FaultEffect effect;
  int link = 0;                     // Of the target port.
  std::optional<Part> part;         // In place of a port.
  std::optional<Instant> added_at;  // The run knows nothing of it before then.
};

}  // namespace faultline::faults
