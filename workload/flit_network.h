#pragma once

#include <deque>

#include "workload/flit_program.h"
#include "workload/flit_workload.h"

namespace faultline::workload {

// Gives each port the flits of the program that its GPU runs.
class FlitNetwork final : public FlitWorkload {
 public:
  // `on_abort` clears the fabric of what these GPUs had under way.
  FlitNetwork(const nvswitch::Routes& routes, const RateModel& rates, Scheduler& scheduler,
              nvswitch::GroupTable& groups, std::function<void(const std::vector<bool>&)> on_abort);

  Network& network(std::size_t index);

  bool take(int gpu, nvswitch::LinkEnd port, ChannelMask open, Instant now,
            Packet& packet) override;
  void deliver(int gpu, const Packet& packet) override;
  void routes_changed() override;
  void nics_changed() { std::ranges::for_each(programs_, &FlitProgram::nics_changed); }
  bool is_idle() const override;

  // Of collectives in the switches, which no scoreboard sees.
  std::uint64_t group_flits() const { return group_flits_; }
  // In the results of finished collectives.
  std::uint64_t wrong_cells() const { return shared_.wrong_cells; }

 private:
  std::vector<bool> gpus_without_a_program() const;

  FlitProgram::Shared shared_;
  std::deque<FlitProgram> programs_;
  std::vector<Dither> dithers_;
  std::uint64_t group_flits_ = 0;
};

}  // namespace faultline::workload
