#include "harness/scenario/campaign_section.h"

namespace faultline::harness {
namespace {

using namespace keys;

Key failure_keys() {
  return map({
      text().called("id", "Its name as a cause").unless_given("its kind"),
      choice({campaign::kFailureNames.begin(), campaign::kFailureNames.end()})
          .called("kind", "What fails")
          .by_default("gpu_down"),
      number(1e-6, 1e15).called("mtbf_hours", "Of one part of that kind").required(),
      long_duration(LongDuration{1}).called("repair", "How long it stays broken").required(),
      long_duration(LongDuration{1})
          .called("longest_repair", "Repairs take from `repair` up to this, evenly spread")
          .unless_given("`repair`"),
      long_duration(LongDuration{})
          .called("labour", "The part of a repair that takes one of the `crew`")
          .unless_given("all of it"),
      map({count(1, 1000).called("times", "In all").required(),
           long_duration(LongDuration{1}).called("every", "From one to the next").required()})
          .called("repeat", "The part flaps: each failure comes several times"),
      long_duration(std::chrono::seconds{1})
          .called("drift", "Of `link_down`: the link's BER rises for so long before it dies")
          .unless_given("it dies with no warning"),
      number(0, 0.1)
          .above_min()
          .called("drift_to", "The BER at which it dies")
          .unless_given("`link.lane_ber_limit`"),
  });
}

}  // namespace

Key campaign_keys() {
  return map({
                 count(2, campaign::kMostGpus)
                     .called("gpus", "In whole domains, without the spare ones")
                     .unless_given("those that `workload.dp` needs, or about 16384"),
                 count(2, nvswitch::kMaxGpus)
                     .called("domain_gpus", "GPUs that share a fabric")
                     .unless_given("those of the topology, or `workload.tp`, or 8"),
                 count(1, nvswitch::kMaxGpus)
                     .called("domains_per_replica",
                             "Sets `workload.pp` to as many groups as they hold"),
                 count(0, campaign::kMostGpus)
                     .called("spare_domains", "Idle until they can replace worse ones")
                     .by_default("0"),
                 boolean()
                     .called("packing",
                             "Each restart gathers the damage in as few replicas as it can")
                     .by_default("true"),
                 bit_rate(BitRate{1'000'000}, BitRate{1'000'000'000'000'000})
                     .called("network_rate", "Another name for `network.rate`")
                     .unless_given("that"),
                 long_duration(std::chrono::seconds{1})
                     .called("duration", "Simulated time")
                     .unless_given(
                         "the scenario's `duration`; else the trace's whole days, or 30d"),
                 count(1, 10'000).called("seeds", "Independent histories").by_default("8"),
                 list(choice({workload::kPolicyNames.begin(), workload::kPolicyNames.end()}))
                     .called("policies", "Each meets the same failures")
                     .unless_given("restart; dp_drop in training and failover in inference; nep "
                                   "with expert groups, and otherwise ntp and ntp_power"),
                 boolean()
                     .called("layers_off", "Also runs with each layer switched off in turn")
                     .by_default("true"),
                 list(failure_keys())
                     .called("failures", "Sources of hard failures")
                     .unless_given("GPUs at the rate of Llama 3; none with a trace"),
                 number(0, 0.5).called(
                     "failed_fraction",
                     "Scales the GPUs' rates, so that this share is failed on average"),
                 text().called("trace", "A [CSV or JSON file](traces.md) of failures and repairs"),
                 count(1, 1'000'000)
                     .called("crew", "So many repairs can go on at once")
                     .unless_given("any number"),
                 long_duration(std::chrono::seconds{1})
                     .called(
                         "replace_time",
                         "For one of the crew to replace a link that a hook has drained for good")
                     .unless_given("1h"),
                 number(0, 2)
                     .called("ber_spread", "The standard deviation of the links' log10 BER")
                     .by_default("0.3"),
                 number(0, 12)
                     .called("ber_cutoff",
                             "Links that are this many decades worse were screened out")
                     .unless_given("3 × `ber_spread`"),
                 long_duration(std::chrono::seconds{1})
                     .called("reset_time",
                             "With the link layer off: how long a link that needs a retraining "
                             "stays down")
                     .by_default("1h"),
             })
      .called("campaign",
              "What `faultline campaign` simulates. The rest of the scenario is one domain of it");
}

}  // namespace faultline::harness
