#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "core/packet.h"

namespace faultline::link {

// The storage of unacknowledged flits. It is an interface so that other implementations, RTL among
// them, can stand in. The sender keeps the count, and never exceeds the capacity.
class ReplayBuffer {
 public:
  virtual ~ReplayBuffer() = default;

  virtual void store(const Packet& packet) = 0;
  // Forgets the oldest ones.
  virtual void release(std::size_t count) = 0;
  // Offset 0 is the oldest.
  virtual Packet read(std::size_t offset) const = 0;
  // Whether it may miss the flits of a steady stretch. One that is under test must see them all.
  virtual bool allows_skipping() const { return false; }
};

std::unique_ptr<ReplayBuffer> make_replay_buffer(std::size_t capacity);

using ReplayBufferFactory = std::function<std::unique_ptr<ReplayBuffer>(std::size_t capacity)>;

}  // namespace faultline::link
