#include "systemc_models/lane.h"

#include <fmt/core.h>

#include "systemc_models/block.h"
#include "systemc_models/link_setup.h"

namespace faultline::modules {

Lane::Lane(const sc_core::sc_module_name& name, const Settings& settings, int index, int end)
    : sc_module(name) {
  if (index < 0 || index >= settings.lanes() || end < 0 || end >= link::kEnds)
    throw std::out_of_range(fmt::format("{} is a lane that the link lacks", this->name()));
  const models::LinkSetup& setup = *settings.setup();
  const phy::LaneConfig config = setup.phy.lane(end, index);
  const std::string& port = setup.port_names[end];
  state_ = std::make_unique<State>(State{
      config.latency, 0, end,
      setup.phy.make_noise(end, index, setup.seed,
                           port.empty() ? this->name() : fmt::format("{}.lane{}", port, index),
                           port.empty() ? fmt::format("end{}", end) : port)});
}

Lane::~Lane() = default;

void Lane::trace(sc_core::sc_trace_file* file) const {
  models::trace_value(file, *this, "bit_errors", state_->bit_errors);
}

void Lane::put(Block& block, int lane, Instant at) {
  link::Frame& frame = *models::FrameBlock::of(block).frame;
  State& state = *state_;
  if (frame.training) [[unlikely]] {
    if (!frame.training->errors.empty()) add_pattern_errors(state.noise, lane, *frame.training);
  } else if (const LaneBit end = frame.first_bit + frame.map->lane_bits();
             state.noise.quiet_until() < end) {
    const std::size_t known = frame.errors.bits.size();
    frame.errors.sender = state.end;
    const auto collect =
        state.is_brief ? &phy::LaneNoise::collect_briefly : &phy::LaneNoise::collect;
    (state.noise.*collect)(frame.first_bit, end, lane, frame.errors);
    state.bit_errors += frame.errors.bits.size() - known;
  }
  out->put(block, lane, at + state.latency);
}

}  // namespace faultline::modules
