#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "link/protocol.h"

namespace faultline::verify {

// The kind of run that is likely to reach a point. Chaos steers by it.
enum class Aim {
  kAny,
  kStorm,
  kFullBuffer,
  kWrap,
  kSilence,
  kOutage,
  kCrc,
  kFewCredits,
  kShortLimit
};

// clang-format off
enum class Point {
  // Of any protocol. The sender's five states come first.
  kIdle, kSending, kReplaying, kBufferFull, kNoCredit, kWaiting, kRetraining, kDown,
  kIdleToSending, kIdleToReplaying, kSendingToIdle, kSendingToReplaying, kSendingToFull,
  kSendingToNoCredit, kReplayingToIdle, kReplayingToSending, kReplayingToFull, kFullToSending,
  kFullToReplaying, kNoCreditToSending, kWaitingToInOrder, kRetrainingToUp, kDownToUp,
  kBadFlitDropped, kReplayOnNak, kReplayOnTimeout, kRetryLimit, kBadBlockLimit,
  kNakLost, kNakLostInReplay, kAckLostWhenFull, kReplayedFlitLost, kReplayInReplay, kLossInReplay,
  kWrap, kWrapWhenFull, kWrapInReplay, kRetrainingWhenFull, kRetrainingInReplay,
  // Of a device, by the rules of docs/ualink.md.
  kT1Replay, kT1Payload, kT1Nop, kT1Refused, kT2Seventh, kT2Replay, kT2Both, kT3Request, kT3Waits,
  kT4Ack, kT5Timeout, kT6Nop, kT6NotHeard, kR1Ignored, kR2BadCrc, kR2Flagged, kR2Ambiguous, kR3Zero,
  kR4Frees, kR4Overtakes, kR4Replays, kR4RequestSkipped, kR4AckSkipped, kR5Counted, kR5Wraps,
  kR5Distrusted, kR6Payload, kR6Nop, kR6EndsWaiting, kR7Counts, kR7Limit, kR8Request,
  kFirstCounter,  // A published protocol's own counters follow.
};
// clang-format on

// How often each point was hit.
struct Coverage {
  void hit(Point point) { ++hits[static_cast<std::size_t>(point)]; }
  void add_counters(std::span<const std::uint64_t> own);
  void add(const Coverage& other);
  std::uint64_t of(Point point) const;

  template <typename Visit>
  void fields(Visit& visit) {
    visit(hits);
  }

  std::vector<std::uint64_t> hits =
      std::vector<std::uint64_t>(static_cast<std::size_t>(Point::kFirstCounter));
};

struct CoveragePoint {
  Point point;
  std::string_view group;  // state, transition, rule or cross.
  std::string_view name;
  Aim aim = Aim::kAny;
  std::string_view why_unreachable;  // Empty if a sound link can reach it.
};

// Those that bear on a protocol, where null is Faultline's own.
std::vector<CoveragePoint> coverage_points(const link::Protocol* protocol, bool has_device);

}  // namespace faultline::verify
