#pragma once

#include <deque>
#include <set>

#include "faults/fault_schedule.h"
#include "systemc_models/data_plane.h"

namespace faultline::runner {

// Hands each fault to the links that it hits, and tells them of the events that faults wait for.
class FabricFaults {
 public:
  struct Listener {
    std::function<void(int link)> link_faults_changed;
    // Each occurrence of a fault of a part.
    std::function<void(const faults::Fault& fault, const Cause& cause)> part_failed;
  };

  FabricFaults(const nvswitch::Topology& topology, models::Fabric& links, Scheduler& scheduler,
               observe::Ledger& ledger, faults::FaultSchedule schedule, Listener listener);

  void add(const faults::Fault& fault);
  void announce(EventKind kind, Instant at);

  // Whether nothing that could end a stall has started or ended since then, or will.
  bool settled_since(Instant since) const;
  // Also those of links that are up, and of drains and NICs.
  bool all_settled_since(Instant since) const;

 private:
  void set_alarm();

  const nvswitch::Topology& topology_;
  models::Fabric& links_;
  observe::Ledger& ledger_;
  faults::FaultSchedule schedule_;
  Listener listener_;
  Alarm alarm_;
  Instant last_end_ = kStart;  // Of the faults that no link sees.
  std::deque<std::pair<faults::Fault, FaultId>> part_faults_;
  std::set<EventKind> awaited_;
  std::set<int> awaiting_links_;
};

}  // namespace faultline::runner
