#pragma once

#include <deque>

#include "core/scheduler.h"
#include "workload/collective_run.h"
#include "workload/rate_model.h"

namespace faultline::workload {

// Runs one program at a time, flit by flit.
class FlitProgram final : public Network {
 public:
  struct Runner {
    FlitProgram* owner;
    const Chain* chain;
    std::uint64_t repeats_done = 0;
    std::unique_ptr<CollectiveRun> run;
    Instant last_progress = kNever;  // Never while it computes, or when it is done.
    Instant computed_at;
    float efficiency = 1;
    bool waits_for_a_nic = false;
  };

  // By all programs of a fabric.
  struct Shared {
    const nvswitch::Routes& routes;
    const RateModel& rates;  // They know the NICs, and weigh stages in progress().
    Scheduler& scheduler;
    nvswitch::GroupTable& groups;
    std::function<void()> on_abort;
    std::vector<Runner*> runner_of;  // By GPU, while it communicates.
    std::uint32_t next_number = 0;
    std::uint64_t wrong_cells = 0;
  };

  explicit FlitProgram(Shared& shared) : shared_(shared) {}

  void start(const Program& program, Listener listener) override;
  void abort() override;
  double progress() override;
  // Of the chain that has waited longest.
  Instant last_progress() override;

  // Null after an abort.
  const Program* program() const { return program_; }
  void took_flit(Runner& runner);
  void routes_changed();
  void nics_changed();

 private:
  // Does nothing if the program is aborted in the meantime.
  void after(Duration wait, std::function<void()> action);
  void start_stage();
  void compute(Runner& runner);
  void communicate(Runner& runner);
  // Of a repeat whose traffic on the fabric took so many seconds.
  Duration time_left(const Chain& chain, double taken) const;
  void finish_repeat(Runner& runner);
  void look_for_halfway();

  Shared& shared_;
  const Program* program_ = nullptr;
  Listener listener_;
  std::uint64_t generation_ = 0;
  std::vector<double> stage_shares_;
  std::size_t stage_ = 0;
  std::deque<Runner> runners_;
  Instant aborted_at_ = kStart;
  Instant looked_at_ = kNever;
};

}  // namespace faultline::workload
