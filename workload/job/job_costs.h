#pragma once

#include <map>
#include <set>

#include "observe/ledger.h"

namespace faultline::workload {

// Puts the work that a job does not get done down to its causes, so that the costs add up to the
// whole. Like the rest of the ledger, it steers nothing.
class JobCosts {
 public:
  // For one of so many equal parts of a job.
  JobCosts(observe::Ledger& ledger, int parts) : ledger_(ledger), parts_(parts) {}

  // From now on its steps lack this share of the healthy speed, and these causes made the change.
  void set_shortfall(Instant now, double shortfall, const CauseSet& causes);
  // Causes that would each cost as much alone share what they cost together. `alone` gives that for
  // a fault, or nothing once it is mended.
  void share_ties(const CauseSet& causes,
                  const std::function<std::optional<double>(FaultId)>& alone);
  // From now on it does no work at all, for these causes. With none, it works.
  void set_stopped_by(Instant now, const CauseSet& causes);
  // These are over, so any shortfall that is left is the others'.
  void release(Instant now, const CauseSet& causes);
  void discard(Duration work, const CauseSet& causes);
  void charge_until(Instant now);

 private:
  double total() const;
  void level(const std::set<FaultId>& tie, double more);

  observe::Ledger& ledger_;
  int parts_;
  std::map<FaultId, double> shares_;
  std::vector<std::set<FaultId>> ties_;
  CauseSet stopped_by_;
  Instant charged_until_ = kStart;
};

}  // namespace faultline::workload
