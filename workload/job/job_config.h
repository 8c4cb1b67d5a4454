#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "workload/job/model_shape.h"
#include "workload/job/scale_out.h"

namespace faultline::workload {

struct GpuSpec {
  double flops = 1e15;          // With 16-bit numbers. With 8 bits it is twice that.
  double efficiency = 0.5;      // Of `flops`, in a product of matrices.
  double fp8_efficiency = 0.5;  // Of twice `flops`.
  double memory_bytes = 80e9;
  double memory_bytes_per_s = 3e12;
  Duration layer_time{};   // Between the kernels of one pass through a layer.
  Duration expert_time{};  // More in training, for each expert of the layer that the GPU holds.
};

enum class Policy { kRestart, kDpDrop, kNtp, kNtpPower, kFailover, kNep };
inline constexpr std::array<std::string_view, 6> kPolicyNames{"restart",   "dp_drop",  "ntp",
                                                              "ntp_power", "failover", "nep"};
constexpr std::string_view name(Policy policy) {
  return kPolicyNames[static_cast<std::size_t>(policy)];
}

enum class Precision { kBf16, kFp8 };
// What the replicas share out among them.
enum class Sharding { kNone, kOptimizer, kFull };

struct ServingConfig {
  int output_tokens = 0;
  double arrivals_per_s = 0;  // With none, each replica has `batch` clients that never pause.
  std::uint64_t seed = 1;
  int max_batch = 512;
  int chunk_tokens = 4096;  // The most in one pass through the model.
  Duration ttft_target = kForever;
  Duration token_target = kForever;
};

struct JobConfig {
  bool is_training = true;
  ModelShape model{};
  GpuSpec gpu;
  int tp = 1;
  int cp = 1;
  int pp = 1;
  int ep = 1;  // So many replicas in a row form an expert group, and share out the experts.
  int dp = 1;
  int batch = 1;  // Sequences for each replica and step.
  int micro_batch = 1;
  int virtual_stages = 1;
  int sequence = 1;  // Tokens; of inference, the prompt.
  Precision precision = Precision::kBf16;
  Sharding sharding = Sharding::kOptimizer;
  bool overlaps = true;
  bool is_sequence_parallel = true;
  double bytes_per_parameter = 2;
  Algorithm algorithm = Algorithm::kAuto;
  ServingConfig serving;

  // GPUs are numbered through domains of this size, and only the first domain is simulated.
  int domain_gpus = INT32_MAX;
  ScaleOut network;

  Policy policy = Policy::kRestart;
  int min_tp = 1;
  bool drops_below_min_tp = false;  // And does not roll back.
  double max_power = 1.3;
  Duration timeout{};
  Duration restart_time{};
  Duration failover_time{};
  Duration checkpoint_interval = kForever;
  Duration checkpoint_save_time{};
  Duration checkpoint_load_time{};
  Duration checkpoint_write_time{};  // In the background, after it is saved.
  // With this, hosts keep the last checkpoint in their memory, and a rollback loads it so fast.
  std::optional<Duration> memory_load_time;

  int groups_in_a_replica() const { return pp * cp; }
  int gpus() const { return tp * cp * pp * dp; }
  bool keeps_experts_within(int domain) const {
    return ep > 1 && std::int64_t{tp} * cp * ep <= domain;
  }
  double peak_flops() const { return gpu.flops * (precision == Precision::kFp8 ? 2 : 1); }
  // Of the first rank of a group, in the replica that has this slot.
  int first_gpu(int slot, int group) const;
  // Those of the topology, and of the other domains that the job reaches into.
  int gpus_in_reach() const;
};

struct Replica {
  // The GPUs of each tensor-parallel group: `cp` of them for each pipeline stage in turn. None when
  // it is dropped.
  std::vector<std::vector<int>> groups;
  int batch = 0;
  double power = 1;

  // Of its smallest group.
  int degree() const;
  bool runs() const { return !groups.empty(); }
  bool operator==(const Replica&) const = default;
};
using Layout = std::vector<Replica>;

// All that sets how long a replica computes.
struct ReplicaShape {
  int degree = 0;
  int batch = 0;
  double power = 1;
  int expert_replicas = 1;  // That run, in its expert group.

  auto operator<=>(const ReplicaShape&) const = default;
};

// On the GPUs of the `slot`-th replica, which may be one more than the job has.
Replica replica_at(const JobConfig& config, int slot);
Layout full_layout(const JobConfig& config);
ReplicaShape full_shape(const JobConfig& config);
std::vector<int> gpus_of(std::span<const Replica> replicas);
// The replicas that share out the experts with this one.
std::span<const Replica> expert_group(const JobConfig& config, std::span<const Replica> layout,
                                      std::size_t replica);
ReplicaShape shape_of(const JobConfig& config, std::span<const Replica> layout,
                      std::size_t replica);

}  // namespace faultline::workload
