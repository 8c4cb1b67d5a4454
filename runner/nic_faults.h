#pragma once

#include <list>

#include "faults/fault.h"
#include "workload/job/job.h"

namespace faultline::runner {

// The NICs of the topology's GPUs. A while after one fails or slows, its GPU sends part of its
// traffic over the fabric to a neighbour, and the two share what their NICs can carry.
class NicFaults {
 public:
  struct Listener {
    // Whether the first GPU can hand traffic to the second.
    std::function<bool(int gpu, int other)> reaches;
    // The rate model has been told.
    std::function<void(const CauseSet& causes)> speed_changed;
  };

  NicFaults(const nvswitch::Topology& topology, workload::Job& job, workload::RateModel& rates,
            Scheduler& scheduler, observe::Ledger& ledger, Listener listener);

  void add(const faults::SlowNic& fault, const Cause& cause);
  // A neighbour may have come or gone.
  void review(const CauseSet& causes = {});

  // Whether a job that spans domains can do nothing with this GPU.
  bool cuts_off(int gpu) const { return spans_domains_ && std::isinf(slowdowns_[gpu]); }
  // By GPU, with 1 for the NICs of other faults. Empty if it has none.
  std::vector<double> slowdowns_by(FaultId fault) const;
  // The job answers for it from here on.
  CauseSet hand_to_job(int gpu);
  void finish();

 private:
  struct Active {
    faults::SlowNic fault;
    Cause cause;
    std::string place;
    bool is_known = false;     // To the software that fails over.
    bool is_felt = false;      // The job has traffic for it.
    bool is_answered = false;  // By a neighbour, or by the job.
  };

  std::vector<double> shares() const;
  std::optional<int> find_helper(int gpu, const std::vector<double>& shares,
                                 const std::map<int, std::vector<int>>& helped) const;
  void note_use(Active& active, std::optional<int> helper);
  void end(std::list<Active>::iterator active);

  const nvswitch::Topology& topology_;
  workload::Job& job_;
  workload::ScaleOut network_;
  bool spans_domains_;
  workload::RateModel& rates_;
  Scheduler& scheduler_;
  observe::Ledger& ledger_;
  Listener listener_;
  std::list<Active> active_;
  std::vector<double> slowdowns_;
};

}  // namespace faultline::runner
