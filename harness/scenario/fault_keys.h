#pragma once

#include <array>

#include "core/event.h"
#include "harness/keys/key.h"

namespace faultline::harness {

// The events that can start a fault, in the order of the choices of `when`.
inline constexpr std::array kTriggerEvents{
    EventKind::kNak,        EventKind::kReplay,   EventKind::kTimeout,
    EventKind::kRetraining, EventKind::kLinkDown, EventKind::kLinkUp,
    EventKind::kRerouted,   EventKind::kHalfway,  EventKind::kReconfiguring};

Key fault_keys();

}  // namespace faultline::harness
