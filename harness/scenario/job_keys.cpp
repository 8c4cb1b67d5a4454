#include "analysis/campaign/config.h"
#include "harness/scenario/job_section.h"
#include "harness/scenario/model_section.h"

namespace faultline::harness {
namespace {

using namespace keys;

constexpr int kMostTokens = 10'000'000;
constexpr int kMostSequences = 1'000'000;

Key policy_key() { return choice({workload::kPolicyNames.begin(), workload::kPolicyNames.end()}); }
Key degree_key() { return count(1, nvswitch::kMaxGpus); }

std::vector<Key> layout_keys(bool is_training) {
  Key batch = count(1, kMostSequences)
                  .called("batch", is_training ? "Sequences for each replica and step"
                                               : "Another name for `concurrency`");
  return {
      reference(model_keys).called("model", "What it runs").by_default("llama-3.1-70b"),
      degree_key()
          .called("tp", "GPUs that share each layer")
          .unless_given("8, or all GPUs if there are fewer"),
      degree_key().called("pp", "Pipeline stages").by_default("1"),
      count(1, campaign::kMostGpus)
          .called("ep", "So many of the `dp` replicas share out the experts")
          .by_default("1"),
      count(1, campaign::kMostGpus)
          .called("dp", "Replicas")
          .unless_given(is_training ? "as many as fit" : "`ep`"),
      is_training ? std::move(batch).by_default("16")
                  : std::move(batch).unless_given("1").instead_of("concurrency"),
      count(1, kMostTokens)
          .called("sequence", is_training ? "Tokens" : "Tokens of each prompt")
          .by_default("8192"),
      choice({"bf16", "fp8"})
          .called("precision", is_training ? "Of the products of matrices"
                                           : "Of those products, the weights and the cache")
          .by_default("bf16"),
      number(0.1, 100)
          .called("bytes_per_parameter", "Of the weights, in memory and when they are fetched")
          .unless_given(is_training ? "2" : "2, or 1 with fp8"),
      choice({"ring", "direct", "in_switch", "auto"})
          .called("algorithm", "Of its collectives, where it can serve")
          .unless_given("auto"),
      boolean()
          .called("overlap", is_training
                                 ? "Communication goes on beside compute where it can"
                                 : "It changes nothing, since a pass needs each sum at once")
          .by_default("true"),
  };
}

std::vector<Key> recovery_keys(bool is_training) {
  return {
      policy_key()
          .called("policy", "What it does when a GPU is lost or repaired")
          .by_default("restart"),
      list(policy_key()).called("compare", "Policies to run on the same faults as well"),
      degree_key().called("min_tp", "The lowest degree of a replica").unless_given("half of `tp`"),
      choice({"rollback", "drop"})
          .called("below_min_tp", "Whether NTP also rolls back when it gives a replica up")
          .by_default("rollback"),
      number(1, 1.5)
          .called("max_power", "Of `ntp_power`, as a multiple of the normal power")
          .by_default("1.3"),
      duration(std::chrono::microseconds{1})
          .called("timeout", "A collective that stands still this long has lost a GPU")
          .by_default("10s"),
      duration()
          .called("restart_time", "To start again with other groups")
          .by_default(is_training ? "30s" : "283s"),
      duration().called("failover_time", "To move to a warm standby").by_default("7.3s"),
  };
}

std::vector<Key> training_keys() {
  return {
      degree_key().called("cp", "Groups of `tp` that share each sequence").by_default("1"),
      count(1, kMostSequences)
          .called("micro_batch", "Sequences that go through the pipeline together")
          .by_default("1"),
      count(1, 10'000)
          .called("virtual_stages", "Runs of layers that each pipeline stage has")
          .unless_given("the fewest that keep the bubble within a quarter of the work"),
      boolean()
          .called("sequence_parallel", "A group gathers and scatters, in place of an all-reduce")
          .by_default("true"),
      choice({"none", "optimizer", "full"})
          .called("sharding", "What the replicas share out. `full` takes in weights and gradients")
          .by_default("optimizer"),
      duration({}, std::chrono::hours{1})
          .called("restart_growth", "Added to `restart_time` for each 1,000 GPUs")
          .unless_given("0s"),
      map({duration().called("interval", "From one to the next").by_default("10min"),
           duration().called("save_time", "The job waits for this").by_default("2s"),
           duration().called("load_time", "Added to the restart of a rollback").by_default("30s"),
           duration()
               .called("write_time", "From then until it is stored, while the job goes on")
               .unless_given("0s"),
           duration()
               .called("memory_load_time",
                       "Keeps the last one in the hosts' memory too, from where it loads this fast")
               .unless_given("no such copy")})
          .called("checkpoint", "Saved between steps"),
  };
}

std::vector<Key> serving_keys() {
  return {
      count(0, kMostTokens).called("output_tokens", "Generated for each prompt").by_default("256"),
      count(1, kMostSequences)
          .called("concurrency", "Clients of each replica, who each ask again at once")
          .unless_given("1")
          .instead_of("batch"),
      number(0, 1e9).above_min().called(
          "arrival_rate", "In place of clients: requests a second for the job, at random"),
      count(1, kMostSequences)
          .called("max_batch", "The most requests that a replica runs at once")
          .by_default("512"),
      count(1, kMostTokens)
          .called("chunk_tokens", "The most tokens in one pass through the model")
          .by_default("4096"),
      map({duration().called("first_token", "From a request's arrival").by_default("2s"),
           duration().called("per_token", "Its mean between later tokens").by_default("200ms")})
          .called("latency_target", "What a request must meet to count in `on_target`"),
  };
}

}  // namespace

Key job_keys(bool is_training) {
  std::vector<Key> members = layout_keys(is_training);
  std::ranges::move(is_training ? training_keys() : serving_keys(), std::back_inserter(members));
  std::ranges::move(recovery_keys(is_training), std::back_inserter(members));
  return is_training ? map(std::move(members)).called("training", "Training, step after step")
                     : map(std::move(members)).called("inference", "Replicas that serve requests");
}

}  // namespace faultline::harness
