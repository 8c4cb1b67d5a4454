#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/layer.h"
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

// The layers that learn of a fault from this event. None do from what only observers see.
std::span<const Layer> layers_told_by(EventKind kind);

}  // namespace faultline
