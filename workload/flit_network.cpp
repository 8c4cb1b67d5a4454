#include "workload/flit_network.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace faultline::workload {

FlitNetwork::FlitNetwork(const nvswitch::Routes& routes, const RateModel& rates,
                         Scheduler& scheduler, nvswitch::GroupTable& groups,
                         std::function<void(const std::vector<bool>&)> on_abort)
    : shared_{routes,
              rates,
              scheduler,
              groups,
              [this, clear = std::move(on_abort)] { clear(gpus_without_a_program()); },
              std::vector<FlitProgram::Runner*>(routes.topology().gpus())} {
  for (int port = 0; port < 2 * routes.topology().links(); ++port) dithers_.emplace_back(port);
}

Network& FlitNetwork::network(std::size_t index) {
  while (programs_.size() <= index) programs_.emplace_back(shared_);
  return programs_[index];
}

std::vector<bool> FlitNetwork::gpus_without_a_program() const {
  std::vector<bool> is_free(shared_.runner_of.size(), true);
  for (const FlitProgram& one : programs_) {
    if (one.program() == nullptr) continue;
    for (const Chain& chain : *one.program() | std::views::join) {
      for (const int gpu : chain.collective.gpus) is_free[gpu] = false;
    }
  }
  return is_free;
}

bool FlitNetwork::take(int gpu, nvswitch::LinkEnd port, ChannelMask open, Instant now,
                       Packet& packet) {
  FlitProgram::Runner* runner = shared_.runner_of[gpu];
  if (runner == nullptr || (open & 1) == 0) return false;
  runner->run->set_time(now);
  Dither& dither = dithers_[port.index()];
  return dither.next_for_load() < runner->efficiency &&
         runner->run->take(gpu, port, dither.next_for_route(), packet);
}

bool FlitNetwork::is_idle() const {
  return std::ranges::all_of(shared_.runner_of, [](const auto* one) { return one == nullptr; });
}

void FlitNetwork::deliver(int gpu, const Packet& packet) {
  FlitProgram::Runner* runner = shared_.runner_of[gpu];
  const bool is_unicast = packet.id.flow.source < nvswitch::kReduceAddress &&
                          packet.id.flow.destination < nvswitch::kReduceAddress;
  if (runner != nullptr) runner->run->set_time(shared_.scheduler.now());
  if (runner == nullptr || runner->run->is_unicast() != is_unicast ||
      !runner->run->deliver(gpu, packet))
    return;
  group_flits_ += is_unicast ? 0 : 1;
  runner->owner->took_flit(*runner);
}

void FlitNetwork::routes_changed() {
  std::ranges::for_each(programs_, &FlitProgram::routes_changed);
}

}  // namespace faultline::workload
