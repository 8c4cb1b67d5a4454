#pragma once

#include <cstdint>
#include <vector>

#include "core/packet.h"
#include "core/queue_pool.h"
#include "core/ring.h"
#include "switch/port_set.h"
#include "switch/topology.h"

namespace faultline::nvswitch {

enum class Queueing { kVoq, kFifo };

struct SwitchConfig {
  Queueing queueing = Queueing::kVoq;
  int iterations = 4;
  int buffer_flits = 512;  // At each input, for each virtual channel.
  int speedup = 1;         // Matchings in a flit slot.
};

// An input-queued crossbar with McKeown's iSLIP. In one slot each input sends at most one flit, and
// each output takes at most one.
class Crossbar {
 public:
  // `output_flits` is the small queue before each link, for each virtual channel.
  Crossbar(const SwitchConfig& config, int ports, int channels, int output_flits);

  bool has_room(int input, int channel) const {
    return held_[index(input, channel)] < config_.buffer_flits;
  }
  void enqueue(int input, int output, const Packet& packet);
  void run_slot();
  bool take(int output, ChannelMask open, Packet& packet);

  // Flits that wait for this output, anywhere in the switch.
  int backlog(int output) const { return outputs_[output].backlog; }
  // From now on, what is meant for this output is thrown away as it gets there.
  void set_discarding(int output, bool discards);

 private:
  struct Cell {
    Packet packet;
    int output = 0;
  };
  using Queue = QueuePool<Cell>::Queue;

  // One virtual channel of an output.
  struct Channel {
    PortSet requests;  // The inputs whose next flit is for it.
    Queue queue;
    int length = 0;
    int grant_pointer = 0;
  };
  struct Output {
    ChannelMask asking = 0;  // The channels with a request and room.
    ChannelMask ready = 0;   // Those with a flit.
    int backlog = 0;
    int choice = 0;  // The channel of its grant.
    ChannelRotation granted;
    ChannelRotation taken;
  };
  struct Input {
    PortSet grants;  // In this iteration.
    int accept_pointer = 0;
  };

  std::size_t index(int port, int channel) const {
    return static_cast<std::size_t>(port) * channels_ + channel;
  }
  Queue& queue_of(int input, int output, int channel);
  // After its requests or its room have changed.
  void review(int output, int channel);
  // Gives the input that it grants, or -1.
  int grant(int output, PortSet free_inputs);
  // Gives the output that it accepts.
  int accept(int input, bool moves_pointers);
  void move(int input, int output, int channel);

  SwitchConfig config_;
  int ports_;
  int channels_;
  int output_flits_;
  QueuePool<Cell> cells_;
  std::vector<Queue> queues_;
  std::vector<int> held_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  std::vector<Channel> output_channels_;
  PortSet asking_;  // The outputs that have such a channel.
  PortSet discarding_;
};

}  // namespace faultline::nvswitch
