#include "harness/scenario/hardware_section.h"

#include "harness/scenario/topology_section.h"

namespace faultline::harness {
namespace {

using namespace keys;

Key short_time(const char* name, const char* help) {
  return duration({}, std::chrono::seconds{1}).called(name, help).by_default("0ns");
}

Key protocol_keys() {
  return map({
      number(0.01, 1)
          .called("efficiency", "The share of a GPU's flit slots that it fills")
          .by_default("1"),
      short_time("startup", "Before its first flit"),
      short_time("step_time", "For each step of the algorithm"),
      short_time("peer_time", "For each slice and peer, where a GPU sends to many at once"),
  });
}

workload::CollectiveSoftware::Protocol read_protocol_costs(Section section) {
  return {section.get<double>("efficiency"), section.get<Duration>("startup"),
          section.get<Duration>("step_time"), section.get<Duration>("peer_time")};
}

}  // namespace

Key gpu_keys() {
  return map({
                 count(1, kMostGpusOnOneLevel)
                     .called("ports", "The most links that a topology may give one GPU")
                     .unless_given("no limit"),
                 number(1e-6, 1e9)
                     .called("tflops", "The peak for dense 16-bit numbers")
                     .by_default("1000"),
                 number(1e-3, 1)
                     .called("efficiency", "The share of that peak in a product of matrices")
                     .by_default("0.5"),
                 number(1e-3, 1)
                     .called("fp8_efficiency", "The same with 8 bits, of twice that peak")
                     .unless_given("`efficiency`"),
                 bytes()
                     .called("memory", "It must hold its share of the weights")
                     .by_default("80GB"),
                 number(1e-6, 1e6)
                     .called("memory_tbytes_per_s", "For weights, caches and activations")
                     .by_default("3"),
                 short_time("layer_time", "Between the kernels of one pass through a layer"),
                 short_time("expert_time", "More in training, for each expert that it holds there"),
             })
      .called("gpu", "Every GPU of the topology. Only `ports` matters without a job");
}

Key collectives_keys() {
  return map({
                 protocol_keys().called("ring", "Also of `direct`"),
                 protocol_keys().called("in_switch", "Where the switches add"),
                 one_of(
                     {choice({"none"}), map({number(0.01, 1)
                                                 .called("share", "Of the ring's efficiency")
                                                 .by_default("0.5"),
                                             short_time("step_time", "In place of the ring's")})})
                     .called("low_latency", "A second protocol, taken where it is faster")
                     .by_default("none"),
                 short_time("channel_time", "To start on each peer that a GPU sends to at once"),
             })
      .called("collectives", "What the software of a collective costs, for each algorithm");
}

Key network_keys() {
  return map({
                 bit_rate(BitRate{1'000'000}, BitRate{1'000'000'000'000'000})
                     .called("rate", "Of each GPU")
                     .by_default("400Gb/s"),
                 number(0.01, 1)
                     .called("efficiency", "The share of it that a collective gets")
                     .by_default("0.86"),
                 duration({}, std::chrono::seconds{1})
                     .called("latency", "Of one exchange, with its software")
                     .by_default("15us"),
                 boolean()
                     .called("failover", "Whether a neighbour's NIC helps one that is dead or slow")
                     .by_default("true"),
                 duration()
                     .called("failover_time", "From the fault until it does")
                     .by_default("1s"),
             })
      .called("network", "Between domains. With it a job may have more GPUs than its topology");
}

workload::GpuSpec read_gpu(Section gpu) {
  const auto efficiency = gpu.get<double>("efficiency");
  return {.flops = gpu.get<double>("tflops") * 1e12,
          .efficiency = efficiency,
          .fp8_efficiency = gpu.get("fp8_efficiency", efficiency),
          .memory_bytes = gpu.bytes("memory"),
          .memory_bytes_per_s = gpu.get<double>("memory_tbytes_per_s") * 1e12,
          .layer_time = gpu.get<Duration>("layer_time"),
          .expert_time = gpu.get<Duration>("expert_time")};
}

workload::CollectiveSoftware read_collectives(Section collectives) {
  workload::CollectiveSoftware software{
      .ring = read_protocol_costs(collectives.section("ring")),
      .in_switch = read_protocol_costs(collectives.section("in_switch")),
      .channel_time = collectives.get<Duration>("channel_time")};
  if (std::optional<Section> fast = collectives.section_unless_none("low_latency"))
    software.low_latency = {fast->get<double>("share"), fast->get<Duration>("step_time")};
  return software;
}

workload::ScaleOut read_network(Section network) {
  return {static_cast<double>(network.get<BitRate>("rate").bits_per_second()) / 8 *
              network.get<double>("efficiency"),
          network.get<Duration>("latency"), network.get<bool>("failover"),
          network.get<Duration>("failover_time")};
}

}  // namespace faultline::harness
