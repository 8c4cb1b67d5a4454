#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace faultline {

// What absorbed a fault, in rising rank: the ladder, and then the three ends that outrank it.
enum class Layer {
  kMasked,
  kFec,
  kArq,
  kLink,
  kFabric,
  kTp,
  kCheckpoint,
  kPending,
  kUnrecovered,
  kEscaped,
};

inline constexpr std::array<std::string_view, 10> kLayerNames{
    "masked", "fec",        "arq",     "link",        "fabric",
    "tp",     "checkpoint", "pending", "unrecovered", "escaped"};

constexpr std::string_view name(Layer layer) {
  return kLayerNames[static_cast<std::size_t>(layer)];
}

constexpr bool is_absorbed(Layer layer) { return layer < Layer::kPending; }

// How a layer deals with a fault, in rising rank. A fault's outcome is the highest one seen.
enum class Mechanism {
  kNotFired,
  kNothingInUse,
  kInnerCorrection,
  kCorrection,
  kBystander,
  kDiscard,
  kCreditUpdate,
  kLaterAck,
  kReplay,
  kNak,
  kTimeout,
  kNetworkRetry,
  kRetrain,
  kSpareLane,
  kNarrowWidth,
  kSlowNic,
  kDrain,
  kResend,
  kReroute,
  kNicFailover,
  kReload,
  kStandby,
  kReplicaDropped,
  kReducedDegree,
  kExpertsMoved,
  kRollback,
  kRunEnded,
  kNoReplay,
  kStuck,
  kLinkDown,
  kPartition,
  kRankLost,
  kNoGpus,
  kUndetected,
};

struct MechanismInfo {
  std::string_view name;
  Layer layer;
};

inline constexpr std::array<MechanismInfo, 34> kMechanisms{{
    {"not_fired", Layer::kMasked},
    {"nothing_in_use", Layer::kMasked},
    {"inner_correction", Layer::kFec},
    {"correction", Layer::kFec},
    {"bystander", Layer::kArq},
    {"discard", Layer::kArq},
    {"credit_update", Layer::kArq},
    {"later_ack", Layer::kArq},
    {"replay", Layer::kArq},
    {"nak", Layer::kArq},
    {"timeout", Layer::kArq},
    {"network_retry", Layer::kArq},
    {"retrain", Layer::kLink},
    {"spare_lane", Layer::kLink},
    {"narrow_width", Layer::kLink},
    {"slow_nic", Layer::kLink},
    {"drain", Layer::kFabric},
    {"resend", Layer::kFabric},
    {"reroute", Layer::kFabric},
    {"nic_failover", Layer::kFabric},
    {"reload", Layer::kTp},
    {"standby", Layer::kTp},
    {"replica_dropped", Layer::kTp},
    {"reduced_degree", Layer::kTp},
    {"experts_moved", Layer::kTp},
    {"rollback", Layer::kCheckpoint},
    {"run_ended", Layer::kPending},
    {"no_replay", Layer::kUnrecovered},
    {"stuck", Layer::kUnrecovered},
    {"link_down", Layer::kUnrecovered},
    {"partition", Layer::kUnrecovered},
    {"rank_lost", Layer::kUnrecovered},
    {"no_gpus", Layer::kUnrecovered},
    {"undetected", Layer::kEscaped},
}};

constexpr std::string_view name(Mechanism mechanism) {
  return kMechanisms[static_cast<std::size_t>(mechanism)].name;
}

constexpr Layer layer_of(Mechanism mechanism) {
  return kMechanisms[static_cast<std::size_t>(mechanism)].layer;
}

}  // namespace faultline
