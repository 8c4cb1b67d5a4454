#include "harness/scenario/job_section.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/campaign/config.h"
#include "harness/scenario/hardware_section.h"
#include "harness/scenario/model_section.h"
#include "workload/job/gpu_share.h"
#include "workload/job/shard_map.h"

namespace faultline::harness {
namespace {

using workload::JobConfig;
using workload::kPolicyNames;
using workload::Policy;

// A campaign gives the GPUs of its cluster.
void check_size(Section& root, const Section& section, std::optional<int> cluster_gpus,
                const JobConfig& job) {
  constexpr int kMostServers = 1024;
  const bool can_grow = root.has("network") && !cluster_gpus;
  const int gpus = cluster_gpus.value_or(job.domain_gpus);
  const Place topology = root.section("topology").place("gpus");
  if (const std::int64_t needed = std::int64_t{job.tp} * job.cp * job.pp * job.dp;
      needed > (can_grow ? campaign::kMostGpus : gpus)) {
    section.fail(
        "tp",
        fmt::format("x {}pp x dp is {} x {}{} x {} = {} GPUs, and {}", job.cp > 1 ? "cp x " : "",
                    job.tp, job.cp > 1 ? fmt::format("{} x ", job.cp) : "", job.pp, job.dp, needed,
                    can_grow
                        ? fmt::format("the limit is {}; lower one of them", campaign::kMostGpus)
                        : fmt::format("the topology has {}; lower one of them{}", gpus,
                                      cluster_gpus ? "" : ", or add a `network`")),
        {section.place("pp"), section.place("dp"), topology});
  }
  if (job.tp > job.domain_gpus)
    section.fail("tp",
                 fmt::format("is {}, but a group must lie within the topology's {} GPUs; lower it",
                             job.tp, job.domain_gpus),
                 {topology});
  if (!job.is_training && !cluster_gpus && job.dp / job.ep > kMostServers)
    section.fail("dp", fmt::format("makes {} servers, past the limit of {}; lower it",
                                   job.dp / job.ep, kMostServers));
}

void read_degrees(Section& root, Section& section, std::optional<int> cluster_gpus,
                  JobConfig& job) {
  const int gpus = cluster_gpus.value_or(job.domain_gpus);
  job.tp = section.get("tp", std::min(gpus, 8));
  job.cp = job.is_training ? section.get<int>("cp") : 1;
  job.pp = section.get<int>("pp");
  job.ep = section.get<int>("ep");
  const int teams =
      job.is_training || cluster_gpus ? gpus / (job.tp * job.cp * job.pp) / job.ep : 1;
  job.dp = section.get("dp", std::max(teams, 1) * job.ep);
  const auto at_most = [&](const char* name, int value, const char* owner, int most,
                           const char* what) {
    if (value > most)
      section.fail(name,
                   fmt::format("is {}, but {} has only {} {}; lower it", value, owner, most, what));
  };
  if (job.ep > 1 && job.model.experts.count == 0)
    section.fail("ep", fmt::format("is {}, but the model has no experts; leave it out", job.ep));
  if (job.ep > 1) at_most("ep", job.ep, "the model", job.model.experts.count, "experts");
  if (job.dp % job.ep != 0)
    section.fail("ep",
                 fmt::format("is {}, but must divide dp, which is {}: an expert group is so many "
                             "of the replicas",
                             job.ep, job.dp),
                 {section.place("dp")});
  check_size(root, section, cluster_gpus, job);
  at_most("tp", job.tp, "a layer of this model", std::min(job.model.heads, job.model.ffn),
          "shards");
  at_most("pp", job.pp, "the model", job.model.layers, "layers");
  job.min_tp = section.get("min_tp", (job.tp + 1) / 2);
  if (job.min_tp > job.tp)
    section.fail("min_tp",
                 fmt::format("is {}, but must be at most tp, which is {}", job.min_tp, job.tp),
                 {section.place("tp")});
}

void read_training(Section& section, JobConfig& job) {
  job.batch = section.get<int>("batch");
  job.micro_batch = section.get<int>("micro_batch");
  if (job.micro_batch > job.batch)
    section.fail(
        "micro_batch",
        fmt::format("is {}, but must be at most the batch of {}", job.micro_batch, job.batch),
        {section.place("batch")});
  const int layers = workload::largest_share(job.model.layers, job.pp);
  const int micro_batches = workload::largest_share(job.batch, job.micro_batch);
  job.virtual_stages =
      section.get("virtual_stages",
                  std::clamp(workload::largest_share(4 * (job.pp - 1), micro_batches), 1, layers));
  if (job.virtual_stages > layers)
    section.fail("virtual_stages",
                 fmt::format("is {}, but a pipeline stage has only {} layers; lower it",
                             job.virtual_stages, layers),
                 {section.place("pp")});
  job.is_sequence_parallel = section.get<bool>("sequence_parallel");
  job.sharding = section.choice<workload::Sharding>("sharding");
  Section checkpoint = section.section("checkpoint");
  job.checkpoint_interval = checkpoint.get<Duration>("interval");
  job.checkpoint_save_time = checkpoint.get<Duration>("save_time");
  job.checkpoint_load_time = checkpoint.get<Duration>("load_time");
  job.checkpoint_write_time = checkpoint.find<Duration>("write_time").value_or(Duration{});
  job.memory_load_time = checkpoint.find<Duration>("memory_load_time");
  job.restart_time +=
      section.find<Duration>("restart_growth").value_or(Duration{}) / 1000 * job.gpus();
}

void read_serving(Section& section, std::uint64_t seed, JobConfig& job) {
  const bool has_arrivals = section.has("arrival_rate");
  for (const char* clients : {"concurrency", "batch"}) {
    if (has_arrivals && section.has(clients))
      section.fail("arrival_rate", fmt::format("takes the place of `{}`; leave one out", clients),
                   {section.place(clients)});
  }
  Section target = section.section("latency_target");
  job.serving = {.output_tokens = section.get<int>("output_tokens"),
                 .arrivals_per_s = section.find<double>("arrival_rate").value_or(0),
                 .seed = seed,
                 .max_batch = section.get<int>("max_batch"),
                 .chunk_tokens = section.get<int>("chunk_tokens"),
                 .ttft_target = target.get<Duration>("first_token"),
                 .token_target = target.get<Duration>("per_token")};
  // With arrivals, a replica's capacity is that of a full batch.
  job.batch = has_arrivals ? workload::GpuShare(job, full_shape(job)).most_requests()
              : section.has("concurrency") ? section.get<int>("concurrency")
                                           : section.get("batch", 1);
}

void check_memory(const Section& section, const JobConfig& job,
                  std::vector<std::string>& warnings) {
  const workload::GpuShare gpu(job, full_shape(job));
  if (gpu.weight_bytes() > job.gpu.memory_bytes) {
    section.fail(
        "model",
        fmt::format("needs {:.4g} GB on a GPU at tp {} and pp {}, and gpu.memory is {:.4g} GB; "
                    "raise one of those",
                    gpu.weight_bytes() / 1e9, job.tp, job.pp, job.gpu.memory_bytes / 1e9),
        {section.place("tp"), section.place("bytes_per_parameter")});
  }
  if (gpu.memory_bytes() <= job.gpu.memory_bytes) return;
  warnings.push_back(section.warning(
      "model", fmt::format("needs {:.4g} GB on a GPU with {}, and gpu.memory is {:.4g} GB. It is "
                           "timed as if that fitted",
                           gpu.memory_bytes() / 1e9,
                           job.is_training ? "gradients, optimizer state and activations"
                                           : "the cache of one request",
                           job.gpu.memory_bytes / 1e9)));
}

void read_policies(Section& section, runner::Scenario& scenario) {
  const auto check = [&](const char* key, Policy policy) {
    if (const auto reason = why_not(policy, *scenario.job)) section.fail(key, *reason);
    return policy;
  };
  scenario.job->policy = check("policy", section.choice<Policy>("policy"));
  for (const Node& policy :
       section.has("compare") ? section.raw("compare").children : std::list<Node>{})
    scenario.compare.push_back(check(
        "compare",
        static_cast<Policy>(std::ranges::find(kPolicyNames, policy.text) - kPolicyNames.begin())));
}

}  // namespace

std::optional<std::string> why_not(Policy policy, const JobConfig& job) {
  if (policy == Policy::kNep && job.ep == 1)
    return "cannot be nep, which moves experts within an expert group; set workload.ep above 1";
  if ((policy == Policy::kNtp || policy == Policy::kNtpPower) && job.ep > 1)
    return fmt::format("cannot be {} with expert groups, whose like ranks exchange tokens; use nep",
                       name(policy));
  return std::nullopt;
}

void read_job(Section& root, Section& section, std::optional<int> cluster_gpus,
              runner::Scenario& scenario, std::vector<std::string>& warnings) {
  JobConfig& job = scenario.job.emplace(
      JobConfig{.is_training = section.get<std::string>("kind") == "training",
                .model = read_model(section),
                .gpu = read_gpu(root.section("gpu")),
                .sequence = section.get<int>("sequence"),
                .precision = section.choice<workload::Precision>("precision"),
                .sharding = workload::Sharding::kNone,
                .overlaps = section.get<bool>("overlap"),
                .domain_gpus = scenario.topology.gpus(),
                .drops_below_min_tp = section.get<std::string>("below_min_tp") == "drop",
                .max_power = section.get<double>("max_power"),
                .timeout = section.get<Duration>("timeout"),
                .restart_time = section.get<Duration>("restart_time"),
                .failover_time = section.get<Duration>("failover_time")});
  // Training keeps its weights wide, and casts them for each product.
  const bool is_narrow = !job.is_training && job.precision == workload::Precision::kFp8;
  job.bytes_per_parameter = section.get("bytes_per_parameter", is_narrow ? 1.0 : 2.0);
  if (root.has("network")) job.network = read_network(root.section("network"));
  read_degrees(root, section, cluster_gpus, job);
  job.is_training ? read_training(section, job) : read_serving(section, scenario.seed, job);
  check_memory(section, job, warnings);
  read_policies(section, scenario);
}

void check_requests(Section& root, const runner::Scenario& scenario) {
  // Those that no server gets to must all be kept.
  constexpr double kMostRequests = 5e7;
  if (!scenario.job) return;
  const double requests = scenario.job->serving.arrivals_per_s * to_seconds(scenario.duration);
  if (requests > kMostRequests)
    root.section("workload")
        .fail(
            "arrival_rate",
            fmt::format("makes {:.2g} requests, past the limit of {:g}; lower it, or the duration",
                        requests, kMostRequests),
            {root.place("duration")});
}

}  // namespace faultline::harness
