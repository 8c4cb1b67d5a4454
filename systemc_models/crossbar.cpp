#include "systemc_models/crossbar.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "systemc_models/block.h"

namespace faultline::modules {

using nvswitch::kMulticastAddress;
using nvswitch::kReduceAddress;

Crossbar::Crossbar(const sc_core::sc_module_name& name, const models::SwitchSetup& setup)
    : sc_module(name), state_(std::make_unique<State>(setup)) {
  export_ports();
}

Crossbar::Crossbar(const sc_core::sc_module_name& name, const Settings& settings, int port_count)
    : sc_module(name) {
  if (port_count < 2 || port_count > nvswitch::kMaxPorts)
    throw std::out_of_range("a crossbar has 2 to 128 ports");
  auto star = std::make_unique<State::Star>(port_count);
  const models::SwitchSetup setup{*settings.setup(), port_count, star->routes, star->groups};
  state_ = std::make_unique<State>(setup, std::move(star));
  export_ports();
}

Crossbar::~Crossbar() = default;

void Crossbar::export_ports() {
  ports.init(state_->ports_.size());
  for (std::size_t at = 0; at < ports.size(); ++at) ports[at](state_->ports_[at]);
}

void Crossbar::trace(sc_core::sc_trace_file* file) const {
  models::trace_value(file, *this, "flits_taken_in", state_->flits_taken_in_);
}

Instant Crossbar::send(Instant now) {
  State& state = *state_;
  if (now < state.due_) return state.due_;
  state.clock();
  state.count_frames(1);
  return state.due_;
}

Crossbar::State::State(const models::SwitchSetup& setup, std::unique_ptr<Star> star)
    : star_(std::move(star)),
      node_(setup.node),
      config_(setup.link.switches),
      channels_(setup.link.link.virtual_channels),
      flits_per_frame_(setup.link.tables->format.flits),
      most_flits_at_once_(std::max(flits_per_frame_, setup.trunk_frame_flits)),
      routes_(setup.routes),
      groups_(setup.groups),
      crossbar_(config_, static_cast<int>(routes_.topology().ports(node_).size()), channels_,
                output_flits()),
      lane_rate_(setup.link.phy.lane_rate),
      frame_bits_(setup.link.tables->lane_map(phy::first_lanes(setup.link.phy.lanes)).lane_bits()) {
  for (int index = 0; index < std::ssize(routes_.topology().ports(node_)); ++index)
    ports_.emplace_back(*this, index);
}

void Crossbar::State::clock() {
  for (int slot = 0; slot < flits_per_frame_ * config_.speedup; ++slot) crossbar_.run_slot();
}

void Crossbar::State::set_discarding(int port, bool discards) {
  ports_[port].discards = discards;
  if (discards) ports_[port].results.clear();
  crossbar_.set_discarding(port, discards);
}

void Crossbar::State::lose_everything() {
  crossbar_ = {config_, static_cast<int>(ports_.size()), channels_, output_flits()};
  reducer_.clear();
  for (int port = 0; port < std::ssize(ports_); ++port) {
    ports_[port].results.clear();
    crossbar_.set_discarding(port, ports_[port].discards);
  }
}

bool Crossbar::State::is_empty() const {
  for (int port = 0; port < std::ssize(ports_); ++port) {
    if (crossbar_.backlog(port) > 0 || !ports_[port].results.empty()) return false;
  }
  return true;
}

void Crossbar::State::count_frames(LaneBit frames) {
  frames_ += frames;
  due_ = kStart + lane_rate_.time_of(frames_ * frame_bits_);
}

inline int Crossbar::State::route(int gpu) const {
  if (gpu >= routes_.topology().gpus()) return -1;
  const std::span<const nvswitch::Hop> hops = routes_.hops(node_, gpu);
  if (hops.size() < 2) return hops.empty() ? -1 : hops.front().port;
  return routes_.topology().goes_to_a_spine(hops.front().via.link) ? better_of_two(hops)
                                                                   : least_behind(hops);
}

// Its own queues do not show what is full beyond a spine, so it draws by the routes' weights.
int Crossbar::State::better_of_two(std::span<const nvswitch::Hop> hops) const {
  constexpr int kMostTries = 16;
  const double full = routes_.topology().speed(hops.front().via.link);
  std::uint64_t dice = scramble(turn_ * nvswitch::kMaxGpus + node_);
  const auto draw = [&]() -> const nvswitch::Hop& {
    for (int tries = 1;; ++tries) {
      dice = scramble(dice + 1);
      const nvswitch::Hop& hop = hops[(dice >> 32) * hops.size() >> 32];
      if (static_cast<std::uint32_t>(dice) * 0x1p-32 * full < hop.weight || tries == kMostTries)
        return hop;
    }
  };
  const nvswitch::Hop& first = draw();
  const nvswitch::Hop& second = draw();
  return crossbar_.backlog(second.port) < crossbar_.backlog(first.port) ? second.port : first.port;
}

int Crossbar::State::least_behind(std::span<const nvswitch::Hop> hops) const {
  int best = -1;
  double least = INFINITY;
  for (std::size_t step = 0, at = turn_ % hops.size(); step < hops.size();
       ++step, at = at + 1 < hops.size() ? at + 1 : 0) {
    const nvswitch::Hop& hop = hops[at];
    const double wait =
        static_cast<double>(crossbar_.backlog(hop.port) + ports_[hop.port].results.size() + 1) /
        hop.weight;
    if (wait < least) std::tie(least, best) = std::pair(wait, hop.port);
  }
  return best;
}

bool Crossbar::State::has_room_for_result(int gpu) const {
  const int output = route(gpu);
  return output < 0 || std::ssize(ports_[output].results) < config_.buffer_flits;
}

void Crossbar::State::send_result(int gpu, const Packet& packet) {
  const int output = route(gpu);
  if (output >= 0 && !ports_[output].discards) ports_[output].results.push() = packet;
}

bool Crossbar::State::offer_to_engine(const Packet& packet) {
  const int address = packet.id.flow.destination;
  const int gpu = address >= kMulticastAddress ? packet.id.flow.source : address - kReduceAddress;
  if (gpu >= std::ssize(groups_) || packet.id.flow.channel != 0) return true;
  const std::vector<int>& members = groups_[gpu];
  if (address >= kMulticastAddress) {
    if (!std::ranges::all_of(members, [&](int member) { return has_room_for_result(member); }))
      return false;
    for (const int member : members) send_result(member, packet);
  } else {
    if (!has_room_for_result(gpu)) return false;
    if (const auto sum = reducer_.add(packet, members.size())) send_result(gpu, *sum);
  }
  ++turn_;
  return true;
}

bool Crossbar::State::Port::offer(const Packet& packet, Instant /*now*/) {
  if (packet.id.flow.destination >= kReduceAddress) return owner_.offer_to_engine(packet);
  if (!owner_.crossbar_.has_room(index_, packet.id.flow.channel)) return false;
  // With no route it is dropped. Its source sends it again when there is one.
  const int output = owner_.route(packet.id.flow.destination);
  if (output >= 0) owner_.crossbar_.enqueue(index_, output, packet);
  ++owner_.turn_;
  ++owner_.flits_taken_in_;
  return true;
}

bool Crossbar::State::Port::take(ChannelMask open, Instant /*now*/, Packet& packet) {
  if (results.empty() || (open & 1) == 0) return owner_.crossbar_.take(index_, open, packet);
  packet = std::move(results.front());
  results.pop();
  return true;
}

}  // namespace faultline::modules
