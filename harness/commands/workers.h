#pragma once

// Spreads the tasks of a sweep, a campaign or a chaos search over threads, processes or ranks.

#include "sweep/mpi_world.h"

namespace faultline::harness {

// What another process needs to do any of its tasks.
struct PackedJob {
  enum class Kind : char { kSweep = 's', kCampaign = 'c', kChaos = 'x', kRun = 'r' };

  Kind kind;
  std::string plan;
  bool needs_processes = false;  // SystemC has one kernel in each.
};

class Workers {
 public:
  ~Workers();

  // Under MPI only the first rank does the command. On the others this serves it to its end, and
  // gives true.
  bool serve_first_rank();

  // The pool must not outlive this. Ranks have one worker each, whatever `count` is.
  std::unique_ptr<sweep::WorkerPool> make_pool(const PackedJob& job, std::size_t count);

 private:
  std::unique_ptr<sweep::MpiWorld> world_ = sweep::MpiWorld::join();
};

// Until `next` has no more and all are answered, or `goes_on` is false. Answers come in any order.
void run_tasks(sweep::WorkerPool& pool, const std::function<std::optional<sweep::Task>()>& next,
               const std::function<void(sweep::WorkerPool::Answer)>& take,
               const std::function<bool()>& goes_on);

}  // namespace faultline::harness
