#include "link/replay_buffer.h"

#include "core/ensure.h"
#include "core/ring.h"

namespace faultline::link {
namespace {

class RingReplayBuffer final : public ReplayBuffer {
 public:
  explicit RingReplayBuffer(std::size_t capacity) : capacity_(capacity) {}

  void store(const Packet& packet) override {
    ensure(packets_.size() < capacity_, "the replay buffer is bounded");
    packets_.push() = packet;
  }

  void release(std::size_t count) override {
    ensure(count <= packets_.size(), "only stored flits are released");
    packets_.pop(count);
  }

  Packet read(std::size_t offset) const override {
    ensure(offset < packets_.size(), "only stored flits are read");
    return packets_[offset];
  }

  bool allows_skipping() const override { return true; }

 private:
  std::size_t capacity_;
  Ring<Packet> packets_;
};

}  // namespace

std::unique_ptr<ReplayBuffer> make_replay_buffer(std::size_t capacity) {
  return std::make_unique<RingReplayBuffer>(capacity);
}

}  // namespace faultline::link
