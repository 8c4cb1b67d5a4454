#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/time.h"

namespace faultline::workload {

enum class Operation { kAllReduce, kReduceScatter, kAllGather, kAllToAll, kTransfers };
enum class Algorithm {
  kRing,
  kDirect,    // Each GPU sends to each other one, which uses every link of a mesh.
  kInSwitch,  // The switches add and multicast. Only for an all-reduce.
  kAuto,      // Until the tuner has chosen one of those.
};

constexpr std::string_view name(Algorithm algorithm) {
  return std::array{"ring", "direct", "in_switch", "auto"}[static_cast<std::size_t>(algorithm)];
}

// Of each chunk of an in-switch all-reduce. It bounds the partial sums in the switches.
inline constexpr std::uint64_t kMostCellsAhead = 1024;

struct Transfer {
  int from;
  int to;
  double bytes;
};

// What the software above the links costs one collective.
struct Overhead {
  double efficiency = 1;  // The share of its slots that a link is given.
  Duration startup{};
};

// What the links cost it, in seconds.
struct Wire {
  double from_gpus = 0;  // To send on the fullest link that leaves one. Infinite with no way.
  double from_switches = 0;
  double latency = 0;
  // What `from_switches` gains if full links turn all data to other ways, and the share of the data
  // that has left for the queues before they can.
  double relief = 0;
  double queued = 1;

  double sending(double efficiency) const {
    return std::max(from_gpus / efficiency, from_switches - relief * std::max(1 - queued, 0.0));
  }
};

struct Collective {
  Operation operation = Operation::kAllReduce;
  Algorithm algorithm = Algorithm::kRing;
  std::vector<int> gpus;
  double bytes = 0;                 // The whole buffer, as nccl-tests counts it.
  std::vector<Transfer> transfers;  // Of kTransfers, at most one for each pair.
  bool carries_numbers = false;
  Overhead overhead;

  static Collective of_transfers(const std::vector<Transfer>& transfers);

  bool is_empty() const { return gpus.size() < 2; }
  // The flits in one GPU's part of the buffer.
  std::uint64_t chunk_flits(int payload_bytes) const;
  // What each GPU sends to each one that it sends to.
  std::vector<Transfer> streams_in_flits(int payload_bytes) const;
  // Flits that must each arrive before the next can be sent.
  int dependent_steps() const;
  // Of any one GPU: those that it exchanges data with, and the most bytes for one of them.
  std::size_t most_peers() const;
  double largest_part() const;
  double seconds(const Wire& wire) const;
  // As nccl-tests defines it, for a time of one second.
  double bus_bytes() const;
};

// What a chain's communication is for. A step's report has the exposed time of each.
enum class Purpose { kTensor, kContext, kExperts, kPipeline, kGradients, kResharding };
inline constexpr std::array<std::string_view, 6> kPurposeNames{
    "tensor", "context", "experts", "pipeline", "gradients", "resharding"};

template <typename T>
struct ByPurpose {
  T& operator[](Purpose purpose) { return values[static_cast<std::size_t>(purpose)]; }
  const T& operator[](Purpose purpose) const { return values[static_cast<std::size_t>(purpose)]; }

  std::array<T, kPurposeNames.size()> values{};
};

// The seconds that both take together, if this share of the communication cannot be hidden.
inline double overlapped(double communication, double compute, double exposed) {
  return std::isinf(communication) ? communication
                                   : std::max(communication, compute + exposed * communication);
}

// What an exchange takes on the network between domains.
struct NetworkTime {
  double seconds = 0;
  double sending = 0;  // The part of it that a slow NIC stretches.

  double with_nics(double slowdown) const {
    return sending > 0 ? seconds + sending * (slowdown - 1) : seconds;
  }
};

// Compute and then communicate, so many times.
struct Chain {
  Duration compute{};
  Collective collective;
  std::uint64_t repeats = 1;
  Duration beside{};   // More compute, which goes on during the communication.
  double exposed = 0;  // The share of the communication that it cannot hide.
  Duration outside{};  // What the communication takes beyond this fabric, at the same time.
  Purpose purpose = Purpose::kTensor;
  // From stage to stage, the chains of one team need wait only for one another.
  std::optional<int> team;
  NetworkTime network;    // It is within `outside`, while the NICs are whole.
  std::vector<int> nics;  // The GPUs of this fabric whose NICs it uses.

  // From the end of `compute` to the next repeat.
  double seconds_after(double on_the_fabric, double nic_slowdown = 1) const {
    const double beyond = nic_slowdown > 1 ? network.with_nics(nic_slowdown) : 0;
    return overlapped(std::max({on_the_fabric, to_seconds(outside), beyond}), to_seconds(beside),
                      exposed);
  }
};
// Chains that run side by side, on GPUs of their own.
using Stage = std::vector<Chain>;
using Program = std::vector<Stage>;

// Runs one program at a time, flit by flit or as rates.
class Network {
 public:
  struct Listener {
    std::function<void()> halfway;
    std::function<void()> done;
  };

  virtual ~Network() = default;

  // The program must last until it is done or aborted.
  virtual void start(const Program& program, Listener listener) = 0;
  virtual void abort() = 0;
  // From 0 to 1.
  virtual double progress() = 0;
  virtual Instant last_progress() = 0;
  // What the rate model now says of it, if that is at hand.
  virtual std::optional<double> seconds_of(const Program& /*program*/) const {
    return std::nullopt;
  }
};

}  // namespace faultline::workload
