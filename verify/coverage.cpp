#include "verify/coverage.h"

#include <algorithm>
#include <array>

namespace faultline::verify {
namespace {

using enum Point;

constexpr auto kLinkPoints = std::to_array<CoveragePoint>({
    {kIdle, "state", "idle"},
    {kSending, "state", "sending"},
    {kReplaying, "state", "replaying", Aim::kStorm},
    {kBufferFull, "state", "buffer full", Aim::kFullBuffer},
    {kNoCredit, "state", "no credit", Aim::kFewCredits},
    {kWaiting, "state", "waiting for a replay", Aim::kStorm},
    {kRetraining, "state", "retraining", Aim::kOutage},
    {kDown, "state", "down", Aim::kOutage},
    {kIdleToSending, "transition", "idle to sending"},
    {kIdleToReplaying, "transition", "idle to replaying", Aim::kOutage},
    {kSendingToIdle, "transition", "sending to idle"},
    {kSendingToReplaying, "transition", "sending to replaying", Aim::kStorm},
    {kSendingToFull, "transition", "sending to buffer full", Aim::kFullBuffer},
    {kSendingToNoCredit, "transition", "sending to no credit", Aim::kFewCredits},
    {kReplayingToIdle, "transition", "replaying to idle"},
    {kReplayingToSending, "transition", "replaying to sending", Aim::kStorm},
    {kReplayingToFull, "transition", "replaying to buffer full", Aim::kFullBuffer},
    {kFullToSending, "transition", "buffer full to sending", Aim::kFullBuffer},
    {kFullToReplaying, "transition", "buffer full to replaying", Aim::kFullBuffer},
    {kNoCreditToSending, "transition", "no credit to sending", Aim::kFewCredits},
    {kWaitingToInOrder, "transition", "waiting to in order", Aim::kStorm},
    {kRetrainingToUp, "transition", "retraining to up", Aim::kOutage},
    {kDownToUp, "transition", "down to up", Aim::kOutage},
    {kBadFlitDropped, "rule", "a bad flit is dropped", Aim::kStorm},
    {kReplayOnNak, "rule", "a NAK starts a replay", Aim::kStorm},
    {kReplayOnTimeout, "rule", "the timer starts a replay", Aim::kSilence},
    {kRetryLimit, "rule", "the sender gives up", Aim::kSilence},
    {kBadBlockLimit, "rule", "bad blocks start a retraining", Aim::kOutage},
    {kNakLost, "cross", "a NAK is lost", Aim::kStorm},
    {kNakLostInReplay, "cross", "a NAK is lost during a replay", Aim::kStorm},
    {kAckLostWhenFull, "cross", "an ACK is lost with a full buffer", Aim::kFullBuffer},
    {kReplayedFlitLost, "cross", "the awaited flit is lost again", Aim::kStorm},
    {kReplayInReplay, "cross", "a replay starts during a replay", Aim::kStorm},
    {kLossInReplay, "cross", "the port sends a NAK during its own replay", Aim::kStorm},
    {kWrap, "cross", "the numbers wrap", Aim::kWrap},
    {kWrapWhenFull, "cross", "they wrap within a full buffer", Aim::kWrap},
    {kWrapInReplay, "cross", "they wrap during a replay", Aim::kWrap},
    {kRetrainingWhenFull, "cross", "a retraining starts with a full buffer", Aim::kFullBuffer},
    {kRetrainingInReplay, "cross", "a retraining starts during a replay", Aim::kOutage},
});

constexpr std::string_view kNeverSent = "a sound peer never sends one";

constexpr auto kDevicePoints = std::to_array<CoveragePoint>({
    {kT1Replay, "rule", "T1 replays a flit", Aim::kStorm},
    {kT1Payload, "rule", "T1 sends new payload"},
    {kT1Nop, "rule", "T1 sends a NOP"},
    {kT1Refused, "rule", "T1 refuses payload with a full buffer", Aim::kFullBuffer},
    {kT2Seventh, "rule", "T2 makes the seventh header explicit"},
    {kT2Replay, "rule", "T2 makes a replay's first header explicit", Aim::kStorm},
    {kT2Both, "rule", "T2 starts a replay on the seventh header", Aim::kStorm},
    {kT3Request, "rule", "T3 sends a request", Aim::kStorm},
    {kT3Waits, "rule", "T3 keeps a copy for the next group", Aim::kStorm},
    {kT4Ack, "rule", "T4 sends an Ack"},
    {kT5Timeout, "rule", "T5 lets the link fall", Aim::kSilence},
    {kT6Nop, "rule", "T6 sends NOPs after a retraining", Aim::kOutage},
    {kT6NotHeard, "rule", "T6 waits beyond ten NOPs", Aim::kOutage},
    {kR1Ignored, "rule", "R1 ignores a request", Aim::kStorm},
    {kR2BadCrc, "rule", "R2 drops a flit by its CRC alone", Aim::kCrc},
    {kR2Flagged, "rule", "R2 drops a flit that the FEC gave up on", Aim::kStorm},
    {kR2Ambiguous, "rule", "R2 finds the numbers ambiguous", Aim::kStorm},
    {kR3Zero, "rule", "R3 drops a number of 0", Aim::kAny, kNeverSent},
    {kR4Frees, "rule", "R4 frees flits"},
    {kR4Overtakes, "rule", "R4 frees flits that were still to be replayed", Aim::kShortLimit},
    {kR4Replays, "rule", "R4 starts a replay", Aim::kStorm},
    {kR4RequestSkipped, "rule", "R4 skips a request that is out of range", Aim::kShortLimit},
    {kR4AckSkipped, "rule", "R4 skips an Ack that is out of range", Aim::kAny, kNeverSent},
    {kR5Counted, "rule", "R5 counts a number from its low bits"},
    {kR5Wraps, "rule", "R5 counts across the wrap", Aim::kWrap},
    {kR5Distrusted, "rule", "R5 distrusts low bits that would fit", Aim::kStorm},
    {kR6Payload, "rule", "R6 accepts payload"},
    {kR6Nop, "rule", "R6 accepts a NOP"},
    {kR6EndsWaiting, "rule", "R6 ends the waiting", Aim::kStorm},
    {kR7Counts, "rule", "R7 counts a flit while it waits", Aim::kStorm},
    {kR7Limit, "rule", "R7 requests again at the limit", Aim::kStorm},
    {kR8Request, "rule", "R8 requests a replay", Aim::kStorm},
});

}  // namespace

void Coverage::add_counters(std::span<const std::uint64_t> own) {
  Coverage counted;
  counted.hits.insert(counted.hits.end(), own.begin(), own.end());
  add(counted);
}

void Coverage::add(const Coverage& other) {
  hits.resize(std::max(hits.size(), other.hits.size()));
  std::ranges::transform(other.hits, hits, hits.begin(), std::plus{});
}

std::uint64_t Coverage::of(Point point) const {
  const auto index = static_cast<std::size_t>(point);
  return index < hits.size() ? hits[index] : 0;
}

std::vector<CoveragePoint> coverage_points(const link::Protocol* protocol, bool has_device) {
  std::vector<CoveragePoint> points(kLinkPoints.begin(), kLinkPoints.end());
  if (protocol == nullptr) return points;
  const link::ArqKind& kind = *protocol->modes.front();
  if (!kind.has_replay_timer)
    std::erase_if(points, [](const CoveragePoint& one) { return one.point == kReplayOnTimeout; });
  if (has_device) {
    points.insert(points.end(), kDevicePoints.begin(), kDevicePoints.end());
    return points;
  }
  for (int index = 0; index < std::ssize(kind.counters); ++index) {
    const bool is_error = index == kind.counter_of_peer_errors;
    points.push_back({static_cast<Point>(static_cast<int>(kFirstCounter) + index), "rule",
                      kind.counters[index], is_error ? Aim::kAny : Aim::kStorm,
                      is_error ? kNeverSent : ""});
  }
  return points;
}

}  // namespace faultline::verify
