#include "systemc_models/link_port.h"

namespace faultline::modules {

LinkPort::State::State(std::shared_ptr<const models::LinkSetup> link_setup)
    : port(link::make_port(link_setup->link, link_setup->tables->format.blocks(),
                           link_setup->make_replay_buffer)),
      map(&link_setup->tables->lane_map(phy::first_lanes(link_setup->phy.lanes))),
      rate(link_setup->phy.lane_rate),
      setup(std::move(link_setup)),
      timing(setup->phy, setup->tables->format, map->lanes()),
      training(setup->phy, setup->link) {
  adopt_lanes(map->lanes());
}

void LinkPort::State::adopt_lanes(const std::vector<int>& lanes) {
  map = &setup->tables->lane_map(lanes);
  timing = link::LinkTiming(setup->phy, setup->tables->format, map->lanes());
  width = map->width();
  port->set_timing(timing);
}

void LinkPort::State::skip_frames(std::uint64_t frames) {
  next_bit += static_cast<LaneBit>(frames) * map->lane_bits();
  port->skip_frames(frames);
}

void LinkPort::State::prepare(link::FramePtr& frame) const {
  if (!frame || frame->training) [[unlikely]] {
    frame = std::make_unique<link::Frame>();
    frame->slots.resize(setup->tables->format.flits);
  }
  frame->map = map;
  frame->errors.clear();
  frame->withheld.clear();
}

void LinkPort::State::fill(link::FramePtr& frame, Instant now, PacketClient& source) {
  prepare(frame);
  frame->first_bit = next_bit;
  next_bit += map->lane_bits();
  due = kStart + rate.time_of(next_bit);
  port->transmit(frame->slots, now, source);
}

void LinkPort::State::send_set(LinkPort& module, link::TrainingSet set, Instant now) {
  if (!block.frame || !block.frame->training) {
    block.frame = std::make_unique<link::Frame>();
    block.frame->training = std::make_unique<link::TrainingSet>();
  }
  block.frame->map = map;
  *block.frame->training = std::move(set);
  module.out->put(block, now);
}

Instant LinkPort::State::train(LinkPort& module, Instant now) {
  if (!training.is_under_way()) {
    stop_at(now - kShortestTime);
    width = 0;
    ++retrainings;
    reached(Stage::kLeftService, now);
    send_set(module, training.start(next_bit), now);
  }
  while (auto set = training.next_set(now, port->resume_state()))
    send_set(module, std::move(*set), now);
  const std::optional<link::ResumeState> peer = training.finish_attempt(now);
  next_bit = training.next_bit();
  if (peer) {
    reached(Stage::kAttemptDecided, now);
    if (!training.is_under_way()) return resume(*peer, now);
    reached(Stage::kAttemptDone, now);
  }
  if (training.due() > now) return training.due();

  // It waits for its peer, and looks again with each frame's time.
  const LaneBit frames =
      std::max<LaneBit>(rate.bits_in(now - kStart) - next_bit, 0) / map->lane_bits() + 1;
  return kStart + rate.time_of(next_bit + frames * map->lane_bits());
}

Instant LinkPort::State::resume(const link::ResumeState& peer, Instant now) {
  adopt_lanes(training.link().lanes());
  stops_at = training.has_notice() ? now - kShortestTime : kNever;
  next_bit = map->next_start(std::max(next_bit, rate.bits_in(now - kStart)));
  port->resume(peer, now);
  reached(Stage::kAttemptDone, now);
  return std::max(now, kStart + rate.time_of(next_bit));
}

LinkPort::LinkPort(const sc_core::sc_module_name& name, const Settings& settings)
    : sc_module(name), state_(std::make_unique<State>(settings.setup())) {}

LinkPort::~LinkPort() = default;

int LinkPort::width() const { return state_->width; }
std::uint64_t LinkPort::flits_replayed() const { return state_->port->counters().flits_replayed; }
std::uint64_t LinkPort::retrainings() const { return state_->retrainings; }

void LinkPort::trace(sc_core::sc_trace_file* file) const {
  const link::PortCounters& counters = state_->port->counters();
  models::trace_value(file, *this, "width", state_->width);
  for (const auto& [name, counter] : {std::pair{"flits_sent", &counters.flits_sent},
                                      {"flits_replayed", &counters.flits_replayed},
                                      {"flits_accepted", &counters.flits_accepted},
                                      {"flits_discarded", &counters.flits_discarded},
                                      {"naks_sent", &counters.naks_sent},
                                      {"timeouts", &counters.timeouts}})
    models::trace_value(file, *this, name, *counter);
}

bool LinkPort::is_in_service(Instant at) const { return state_->is_in_service(at); }

void LinkPort::put(Block& block, Instant at) {
  const models::FrameBlock& arrived = models::FrameBlock::of(block);
  if (arrived.frame->training) [[unlikely]] {
    state_->training.hear(*arrived.frame->training);
    if (state_->training.has_notice()) state_->stop_at(at);
    return;
  }
  state_->port->receive(*arrived.reception, at, *client.operator->());
}

void LinkPort::receive(Instant now) {
  if (state_->port->has_undelivered()) state_->port->deliver(now, *client.operator->());
}

Instant LinkPort::send(Instant now) {
  State& state = *state_;
  if (now < state.due) return state.due;
  if (!state.is_in_service(now)) [[unlikely]] {
    return state.due = state.train(*this, now);
  }
  link::FramePtr& frame = state.block.frame;
  state.fill(frame, now, *client.operator->());
  if (state.observers != nullptr)
    state.observers->tell_followers(&link::LinkObserver::sent, *state.end, *frame, now, state.due);
  out->put(state.block, state.due);
  return state.due;
}

}  // namespace faultline::modules
