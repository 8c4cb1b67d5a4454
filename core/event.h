#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/time.h"

namespace faultline {

enum class EventKind {
  kInjected,
  kInnerCorrected,
  kInnerFailed,
  kCorrected,
  kUncorrectable,
  kMiscorrected,
  kOvershadowed,
  kDiscarded,
  kPassedCrc,
  kNak,
  kTimeout,
  kReplay,
  kRedelivered,
  kAckRestored,
  kCreditRestored,
  kGivenUp,
  kFlushed,
  kRetryLimit,
  kBadBlockLimit,
  kCreditTimeout,
  kRetraining,
  kTrainingFailed,
  kLinkDown,
  kLinkUp,
  kSampled,
  kAlert,
  kContained,
  kHeldDown,
  kRestored,
  kDrained,
  kRerouted,
  kPulled,
  kNicStall,
  kNicFailover,
  kHalfway,
  kJobTimeout,
  kGpuLost,
  kGpuRepaired,
  kRolledBack,
  kReconfiguring,
  kResumed,
  kLost,
  kDuplicated,
  kReordered,
  kCorrupted,
};

struct Event {
  EventKind kind = EventKind::kInjected;
  Instant at;
  std::string_view place;   // A port or a GPU. It outlives the event.
  std::int64_t number = 0;  // Its meaning depends on the kind: see describe().
  std::string_view phrase;  // A protocol's own, if it has one.
};

// A protocol's words for an event.
struct Phrase {
  EventKind kind;
  std::string_view text;
};

std::string_view name(EventKind kind);

// One phrase for people: "replay from flit 412".
std::string describe(EventKind kind, std::int64_t number, std::string_view phrase = {});

// Whether a layer of the stack learns of a fault from this event. The others are the observers'.
bool is_detection(EventKind kind);

}  // namespace faultline
