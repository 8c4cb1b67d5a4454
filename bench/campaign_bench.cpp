// One policy for 90 days, with the default eight seeds and each layer switched off in turn.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "analysis/campaign/campaign.h"
#include "bench/peak_memory.h"
#include "harness/scenario/campaign_plan.h"

namespace faultline::bench {
namespace {

// The paper's failures, which are nearly three times Llama 3's, on noisy links.
std::string cluster_of(int gpus) {
  return fmt::format(
      "{{phy: {{channel: {{ber: 1e-5}}}}, campaign: {{gpus: {}, domain_gpus: 32, "
      "domains_per_replica: 8, "
      "failed_fraction: 0.004, duration: 90d, policies: [ntp]}}}}",
      gpus);
}

// Some 5,000 links age in each seed, and are drained and replaced.
constexpr const char* kWatchedCluster =
    "{phy: {channel: {ber: 1e-7}}, monitor: {rules: [{counter: raw_ber, above: 1e-5}]}, "
    "hooks: [{on: health_alert, do: drain_link}], campaign: {gpus: 131072, domain_gpus: 32, "
    "domains_per_replica: 8, duration: 90d, policies: [ntp], failures: [{mtbf_hours: 5e4, repair: "
    "3d}, "
    "{kind: link_down, mtbf_hours: 1e6, drift: 2d, repair: 1d}]}}";

void campaign_run(benchmark::State& state, const std::string& yaml) {
  const harness::CampaignPlan plan(harness::Document::from_text(yaml, "bench"), {});
  for (auto _ : state) {
    const campaign::Config config = plan.config(0);
    campaign::Campaign campaign(config);
    for (int seed = 0; seed < config.seeds; ++seed) benchmark::DoNotOptimize(campaign.run(seed));
  }
  state.SetItemsProcessed(state.iterations());
}

void campaign_memory(benchmark::State& state) {
  for (auto _ : state)
    state.counters["MB"] = peak_megabytes("campaign", cluster_of(campaign::kMostGpus));
}

BENCHMARK_CAPTURE(campaign_run, 13056_gpus, cluster_of(13'056));
BENCHMARK_CAPTURE(campaign_run, 131072_gpus, cluster_of(campaign::kMostGpus));
BENCHMARK_CAPTURE(campaign_run, 131072_gpus_watched, kWatchedCluster);
BENCHMARK(campaign_memory)->Iterations(1);

}  // namespace
}  // namespace faultline::bench
