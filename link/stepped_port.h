#pragma once

#include "link/flit_codec.h"
#include "link/port.h"

namespace faultline::link {

// The model's port for a bench that keeps its own time: bytes in and out, one slot at a time.
//
// Where credits belong to the layer above, as in UALink, the whole payload is the bench's and
// nothing holds the sender back. Otherwise the port numbers its packets, on channel 0.
class SteppedPort final : private PacketClient {
 public:
  SteppedPort(const phy::PhyConfig& phy, const LinkConfig& config);

  std::size_t flit_bytes() const { return codec_.format().bytes; }
  std::size_t payload_bytes() const { return codec_.format().data_bytes(); }

  // Returns whether it took the payload, which may be empty.
  bool send(std::span<const std::uint8_t> payload, std::span<std::uint8_t> flit);
  void receive(std::span<const std::uint8_t> flit, bool is_flagged);
  bool deliver(std::span<std::uint8_t> payload);

  const Port& port() const { return *port_; }
  void restart(const Window& peer) { port_->resume({peer}, now()); }

 private:
  bool take(ChannelMask open, Instant now, Packet& packet) override;
  bool offer(const Packet& packet, Instant now) override;
  // The start of the frame that the next slot is in.
  Instant now() const;

  LinkConfig config_;
  bool leaves_credits_above_;
  FlitCodec codec_;
  FrameFormat format_;
  BitRate rate_;
  LaneBit frame_bits_;
  std::unique_ptr<Port> port_;
  std::int64_t slots_ = 0;
  std::uint32_t packets_ = 0;
  std::span<const std::uint8_t> to_send_;
  std::span<std::uint8_t> to_fill_;
};

}  // namespace faultline::link
