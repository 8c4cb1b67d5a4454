#include "harness/scenario/scenario_keys.h"

#include "harness/chaos/chaos_plan.h"
#include "harness/scenario/answer_section.h"
#include "harness/scenario/campaign_section.h"
#include "harness/scenario/design_plan.h"
#include "harness/scenario/expect_section.h"
#include "harness/scenario/fabric_section.h"
#include "harness/scenario/fault_keys.h"
#include "harness/scenario/hardware_section.h"
#include "harness/scenario/link_section.h"
#include "harness/scenario/monitor_section.h"
#include "harness/scenario/phy_section.h"
#include "harness/scenario/rack_section.h"
#include "harness/scenario/sweep_plan.h"
#include "harness/scenario/topology_section.h"
#include "harness/scenario/verify_plan.h"
#include "harness/scenario/workload_section.h"

namespace faultline::harness {
namespace {

using namespace keys;
using namespace std::chrono_literals;

}  // namespace

const Key& scenario_keys() {
  static const Key kKeys = map({
      count(kFormatVersion, kFormatVersion)
          .called("version", "The version of this format")
          .by_default("1"),
      text().called("name", "Shown in results"),
      text().called("description", "Free text, kept in results"),
      one_of({text(), list(text())})
          .called("preset",
                  "The names or files of scenarios that this one overrides, the later over the "
                  "earlier"),
      count(0).called("seed", "Keys every random stream").by_default("1"),
      duration(kShortestTime)
          .called("duration", "Simulated time")
          .unless_given("20us; 1h for a job; a collective runs until it is done"),
      duration()
          .called("stop_at", "Ends the run early. Ramps and defaults still follow `duration`")
          .unless_given("`duration`"),
      choice({"bit", "flit", "flow"})
          .called("fidelity",
                  "`bit` encodes and decodes every flit. `flit` gives the same results faster. "
                  "`flow` moves data as rates, and flits only where a fault is at work")
          .unless_given("flit; flow for a job, for a collective of over 4GiB on all GPUs together, "
                        "and for a fabric that is too large for flits"),
      duration(1ns)
          .called("watchdog",
                  "Ends a run in which work has waited this long with no delivery, once no fault "
                  "is left to start or end")
          .unless_given("1ms, or longer than any recovery"),
      topology_keys(),
      phy_keys(),
      link_keys(),
      reference(trunk_keys)
          .called("trunk",
                  "The links to the spines. It takes the keys of `phy`, and under `link` those of "
                  "`link`")
          .unless_given("`phy` and `link`, at a length of 30m"),
      switch_keys(),
      fabric_keys(),
      gpu_keys(),
      collectives_keys(),
      network_keys(),
      workload_keys(),
      monitor_keys(),
      hook_keys(),
      answer_keys(),
      fault_keys(),
      expect_keys(),
      sweep_keys(),
      design_keys(),
      campaign_keys(),
      chaos_keys(),
      verify_keys(),
  });
  return kKeys;
}

}  // namespace faultline::harness
