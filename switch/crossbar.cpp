#include "switch/crossbar.h"

#include <utility>

#include "core/ensure.h"

namespace faultline::nvswitch {

Crossbar::Crossbar(const SwitchConfig& config, int ports, int channels, int output_flits)
    : config_(config),
      ports_(ports),
      channels_(channels),
      output_flits_(output_flits),
      queues_(index(ports, 0) * (config.queueing == Queueing::kVoq ? ports : 1)),
      held_(index(ports, 0)),
      inputs_(ports),
      outputs_(ports),
      output_channels_(index(ports, 0)) {
  ensure(ports <= kMaxPorts, "the ports fit a set");
}

inline Crossbar::Queue& Crossbar::queue_of(int input, int output, int channel) {
  return queues_[config_.queueing == Queueing::kVoq ? index(input, channel) * ports_ + output
                                                    : index(input, channel)];
}

inline void Crossbar::review(int output, int channel) {
  const Channel& own = output_channels_[index(output, channel)];
  const ChannelMask asks = static_cast<ChannelMask>(!own.requests.empty()) &
                           static_cast<ChannelMask>(own.length < output_flits_);
  ChannelMask& asking = outputs_[output].asking;
  asking = (asking & ~(1U << channel)) | asks << channel;
  asking_ -= PortSet::only(output);
  asking_ |= PortSet::only_if(asking != 0, output);
}

void Crossbar::enqueue(int input, int output, const Packet& packet) {
  const int channel = packet.id.flow.channel;
  ensure(has_room(input, channel), "an input buffer is bounded");
  Queue& queue = queue_of(input, output, channel);
  output_channels_[index(output, channel)].requests |= PortSet::only_if(queue.empty(), input);
  review(output, channel);
  Cell& cell = cells_.push(queue);
  cell.packet = packet;
  cell.output = output;
  ++held_[index(input, channel)];
  ++outputs_[output].backlog;
}

// Each channel has its own turn of inputs. With one for all, the two rotations can fall into step,
// and leave an input's channel unserved for ever.
inline int Crossbar::grant(int output, PortSet free_inputs) {
  Output& own = outputs_[output];
  if (channels_ > 1) {
    ChannelMask asked = 0;
    for (int channel = 0; channel < channels_; ++channel) {
      const PortSet requests = output_channels_[index(output, channel)].requests & free_inputs;
      asked |= (requests.empty() ? 0U : 1U) << channel;
    }
    if ((asked & own.asking) == 0) return -1;
    own.choice = ChannelRotation(own.granted).next(asked & own.asking);
  }
  const Channel& chosen = output_channels_[index(output, own.choice)];
  const PortSet requests = chosen.requests & free_inputs;
  if (requests.empty()) return -1;
  const int input = requests.next_in_turn(chosen.grant_pointer);
  inputs_[input].grants |= PortSet::only(output);
  return input;
}

inline int Crossbar::accept(int input, bool moves_pointers) {
  Input& own = inputs_[input];
  const int output = std::exchange(own.grants, {}).next_in_turn(own.accept_pointer);
  const int channel = outputs_[output].choice;
  if (moves_pointers) {
    outputs_[output].granted.next(1U << channel);
    output_channels_[index(output, channel)].grant_pointer = input + 1 < ports_ ? input + 1 : 0;
    own.accept_pointer = output + 1 < ports_ ? output + 1 : 0;
  }
  move(input, output, channel);
  return output;
}

void Crossbar::run_slot() {
  PortSet free_outputs = asking_;
  PortSet free_inputs = PortSet::all();
  for (int iteration = 0; iteration < config_.iterations && !free_outputs.empty(); ++iteration) {
    PortSet granted;
    PortSet granting;
    free_outputs.for_each([&](int output) {
      const int input = grant(output, free_inputs);
      if (input < 0) return;
      granted |= PortSet::only(input);
      granting |= PortSet::only(output);
    });
    free_inputs -= granted;
    // Moving the pointers only in the first iteration is what keeps iSLIP from starving anyone.
    granted.for_each([&](int input) { granting -= PortSet::only(accept(input, iteration == 0)); });
    free_outputs = granting;
  }
}

inline void Crossbar::move(int input, int output, int channel) {
  Queue& queue = queue_of(input, output, channel);
  Channel& to = output_channels_[index(output, channel)];
  if ((discarding_ & PortSet::only(output)).empty()) {
    cells_.move_front(queue, to.queue);
    ++to.length;
    outputs_[output].ready |= 1U << channel;
  } else {
    cells_.pop(queue);
    --outputs_[output].backlog;
  }
  if (config_.queueing == Queueing::kVoq) {
    to.requests -= PortSet::only_if(queue.empty(), input);
  } else {
    to.requests -= PortSet::only(input);
    if (!queue.empty()) {
      const int next = cells_.front(queue).output;
      output_channels_[index(next, channel)].requests |= PortSet::only(input);
      review(next, channel);
    }
  }
  review(output, channel);
  --held_[index(input, channel)];
}

bool Crossbar::take(int output, ChannelMask open, Packet& packet) {
  Output& own = outputs_[output];
  if ((own.ready & open) == 0) return false;
  const int channel = own.taken.next(own.ready & open);
  Channel& from = output_channels_[index(output, channel)];
  packet = std::move(cells_.front(from.queue).packet);
  cells_.pop(from.queue);
  own.ready &= ~((--from.length == 0 ? 1U : 0U) << channel);
  --own.backlog;
  review(output, channel);
  return true;
}

void Crossbar::set_discarding(int output, bool discards) {
  discarding_ -= PortSet::only(output);
  discarding_ |= PortSet::only_if(discards, output);
  for (Packet packet; discards && take(output, first_channels(channels_), packet);) {
  }
}

}  // namespace faultline::nvswitch
