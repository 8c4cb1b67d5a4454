#pragma once

#include "workload/collective_timer.h"
#include "workload/job/work.h"

namespace faultline::workload {

// Puts an exchange on GPUs. What stays within the first domain becomes a collective of the fabric.
// The network and the other domains only take time beside it.
class ChainMaker {
 public:
  ChainMaker(const JobConfig& config, const Tuner& tuner) : config_(config), tuner_(tuner) {}

  // There may be `members` in all, beyond the GPUs that are listed.
  Chain among(const Exchange& exchange, const std::vector<int>& gpus,
              std::size_t members = 0) const;
  // The bytes are those of one repeat.
  Chain of_transfers(const Exchange& exchange, const std::vector<Transfer>& transfers) const;

 private:
  Algorithm algorithm_for(Operation operation) const;
  Chain chain_of(const Exchange& exchange, Collective collective, bool is_simulated,
                 double outside) const;

  const JobConfig& config_;
  const Tuner& tuner_;
};

// So much compute in all, of which the seconds of `window` go on beside the communication.
void add_compute(Chain& chain, double compute, double window);

}  // namespace faultline::workload
