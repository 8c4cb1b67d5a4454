#pragma once

#include <set>

#include "observe/fabric_attribution.h"
#include "runner/nic_faults.h"
#include "runner/simulation.h"
#include "systemc_models/data_plane.h"
#include "workload/job/job.h"

namespace faultline::runner {

// Connects the fabric manager, the hooks and the job to the links and to one another.
class ControlPlane final : public workload::JobHost {
 public:
  // `announce` tells the faults that wait for an event.
  ControlPlane(const Scenario& scenario, const Extensions& extensions, models::Fabric& links,
               Scheduler& scheduler, observe::Ledger& ledger,
               std::function<void(EventKind)> announce);

  // The job may be null.
  void attach(models::DataPlane& plane, workload::RateModel& rates, workload::Job* job);

  const nvswitch::FabricManager& manager() const { return manager_; }
  // Before the links finish. With `is_stranded`, the workload cannot go on.
  void finish(bool is_stranded);

  void link_state_changed(int link);
  void raise_alert(int link, const std::string& rule, const CauseSet& causes);
  void part_failed(const faults::Fault& fault, const Cause& cause);
  // Once for all that changes at one time.
  void speed_changed(const CauseSet& causes);

  std::vector<bool> usable_gpus() override;
  void raise(const workload::HookEvent& unnumbered, const CauseSet& causes) override;
  bool is_alive(int gpu) const override { return deaths_[gpu] == 0; }
  void restart_job(const CauseSet& causes) override;
  CauseSet causes_of_stall() override { return attribution_.causes_of_stall(); }
  CauseSet causes_of_loss(int gpu) override;
  std::optional<double> seconds_alone(const workload::Program& program, FaultId fault) override;
  void announce(EventKind kind) override { announce_(kind); }

 private:
  void manager_acted(EventKind kind, int link);
  void rerouted();
  void raise_for_link(workload::HookEvent::Kind kind, int link);
  void raise_later(workload::HookEvent event, Duration delay, const CauseSet& causes);
  void drain(const workload::Drain& drain, const CauseSet& causes, std::string_view place);
  void exclude_gpu(int link, int gpu, const CauseSet& causes);
  void kill_gpu(int gpu, const Cause& cause, Duration duration);
  void kill_switch(int node, const Cause& cause, Duration duration);
  void cut_power(int node, const Cause& cause, Duration duration);
  void service(const faults::Part& part, const faults::Service& service, const Cause& cause);

  const nvswitch::Topology& topology_;
  Duration reaction_time_;
  models::Fabric& links_;
  Scheduler& scheduler_;
  std::function<void(EventKind)> announce_;
  nvswitch::FabricManager manager_;
  observe::FabricAttribution attribution_;
  std::vector<std::shared_ptr<workload::Hook>> hooks_;
  bool hears_of_links_;
  std::uint64_t events_raised_ = 0;
  models::DataPlane* plane_ = nullptr;
  workload::RateModel* rates_ = nullptr;
  workload::Job* job_ = nullptr;
  std::optional<NicFaults> nics_;  // With a job.
  observe::Ledger& ledger_;

  std::vector<double> link_rates_;
  std::vector<int> deaths_;           // By GPU: those that have not ended.
  std::map<int, int> excluded_gpus_;  // By link: the GPU that a hook left out on its account.
  bool may_have_lost_flits_ = false;
  std::set<int> pulled_empty_;  // Switches that lost nothing, and have had no traffic since.
  std::optional<CauseSet> slowing_;
};

}  // namespace faultline::runner
