#pragma once

#include "flow/background.h"
#include "runner/control_plane.h"
#include "runner/fabric_faults.h"
#include "runner/simulation.h"
#include "systemc_models/kernel.h"
#include "systemc_models/timers.h"

namespace faultline::runner {

// A scenario's fabric on a kernel, under traffic, a collective or a job, with its faults, its
// observers and its watchdog. See Simulation for the members.
class Bench {
 public:
  // What the invariants look at, besides the ports.
  struct Progress {
    bool have_faults_settled;
    std::vector<PacketId> oldest_waiting;
    std::optional<int> link_out_of_routes;
  };

  // The scenario must outlive it.
  Bench(const Scenario& scenario, const Extensions& extensions);

  Instant now() const { return timers_.now(); }
  // Before the end of the run.
  bool has_stopped() const { return timers_.has_stopped(); }
  void run_until(Instant end);
  void run_slice(Instant end);
  void end_slice() { timers_.pause_soon(); }
  double progress();
  Simulation::Deliveries deliveries();
  void add_fault(const faults::Fault& fault);

  models::Link& link(int index) {
    plane_->wake(index);
    return fabric_[index];
  }
  observe::Ledger& ledger() { return ledger_; }
  Progress progress_since(Instant faults_settled_since);
  // So far. At flow fidelity that takes draws, which a preview does not keep.
  std::vector<observe::PortResult> ports(bool is_preview);
  // Passes a health rule's alert on to the hooks, if there are any.
  void raise_alert(int link, const std::string& rule, const CauseSet& causes);

  // All but the checks.
  RunResult finish();

 private:
  std::unique_ptr<models::DataPlane> make_plane(const Extensions& extensions);
  std::vector<bool> links_that_never_run(const Extensions& extensions) const;
  void link_acted(int link, EventKind kind, Instant at);
  void wake_links();
  void start_collective();
  void fail_part(const faults::Fault& fault, const Cause& cause);
  void watch();
  std::string describe_stall();

  const Scenario& scenario_;
  const nvswitch::Topology& topology_;
  // With no transport above its link, and no manager or hooks.
  bool is_bare_;
  std::optional<flow::Background> background_;  // At flow fidelity.
  observe::Ledger ledger_;
  std::unique_ptr<models::Kernel> kernel_;  // Null within a host's.
  models::Timers timers_;
  models::Fabric fabric_;
  ControlPlane control_;
  workload::RateModel rates_;
  std::optional<workload::Tuner> tuner_;
  FabricFaults faults_;
  workload::Program program_;
  std::unique_ptr<models::DataPlane> plane_;
  std::optional<workload::Job> job_;

  std::optional<Duration> collective_time_;
  std::map<int, CauseSet> lost_ranks_;
  Instant last_waiting_ = kStart;
  bool is_stuck_ = false;
};

}  // namespace faultline::runner
