#pragma once

#include <deque>

#include "core/scheduler.h"
#include "workload/collective_run.h"
#include "workload/flit_workload.h"
#include "workload/rate_model.h"

namespace faultline::workload {

// Runs programs flit by flit.
class FlitNetwork final : public Network, public FlitWorkload {
 public:
  // `on_abort` clears the fabric of what was under way. The rates only weigh stages in progress().
  FlitNetwork(const nvswitch::Routes& routes, const RateModel& rates, Scheduler& scheduler,
              nvswitch::GroupTable& groups, std::function<void()> on_abort);

  void start(const Program& program, Listener listener) override;
  void abort() override;
  double progress() override;
  // Of the chain that has waited longest.
  Instant last_progress() override;

  bool take(int gpu, nvswitch::LinkEnd port, ChannelMask open, Instant now,
            Packet& packet) override;
  void deliver(int gpu, const Packet& packet) override;
  void routes_changed() override;
  bool is_idle() const override;

  // Of collectives in the switches, which no scoreboard sees.
  std::uint64_t group_flits() const { return group_flits_; }
  // In the results of finished collectives.
  std::uint64_t wrong_cells() const { return wrong_cells_; }

 private:
  struct Runner {
    const Chain* chain;
    std::uint64_t repeats_done = 0;
    std::unique_ptr<CollectiveRun> run;
    Instant last_progress = kNever;  // Never while it computes, or when it is done.
    float efficiency = 1;
  };

  // Does nothing if the program is aborted in the meantime.
  void after(Duration wait, std::function<void()> action);
  void start_stage();
  void compute(Runner& runner);
  void communicate(Runner& runner);
  void finish_repeat(Runner& runner);
  void look_for_halfway();

  const nvswitch::Routes& routes_;
  const RateModel& rates_;
  Scheduler& scheduler_;
  nvswitch::GroupTable& groups_;
  std::function<void()> on_abort_;
  std::vector<Dither> dithers_;

  const Program* program_ = nullptr;
  Listener listener_;
  std::uint64_t generation_ = 0;
  std::vector<double> stage_shares_;
  std::size_t stage_ = 0;
  std::deque<Runner> runners_;
  std::vector<Runner*> runner_of_;  // By GPU, while it communicates.
  Instant aborted_at_ = kStart;
  Instant looked_at_ = kNever;
  std::uint32_t next_number_ = 0;
  std::uint64_t group_flits_ = 0;
  std::uint64_t wrong_cells_ = 0;
};

}  // namespace faultline::workload
