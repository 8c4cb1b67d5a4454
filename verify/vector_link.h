#pragma once

#include <deque>
#include <functional>

#include "link/frame_decoder.h"
#include "link/frame_encoder.h"
#include "link/port.h"

namespace faultline::verify {

// What stands at each boundary of one block, from end 0 to end 1. Items lie end to end.
struct VectorBlock {
  std::uint64_t number = 0;  // From the start of the link.
  std::vector<link::Slot> slots;
  std::vector<std::uint8_t> flits;
  std::vector<phy::Symbol> codewords;
  std::vector<phy::Symbol> wire;
  std::vector<phy::Symbol> damaged_wire;
  std::vector<phy::Symbol> received;
  std::vector<phy::DecodeResult> verdicts;
  std::vector<phy::Symbol> decoded;
  std::vector<std::uint8_t> decoded_flits;
  std::vector<bool> is_usable;
  std::vector<link::CodewordDamage> damage;
  std::vector<std::uint8_t> feedback;  // The flits that end 1 sends meanwhile.
};

// Two of the model's ports, moved one block at a time. End 0 sends at full load over real bits, and
// the way back is clean. It never retrains.
class VectorLink {
 public:
  // Fills in a frame's errors, once its slots are known.
  using Damager = std::function<void(link::Frame& frame)>;

  VectorLink(const phy::PhyConfig& phy, const link::LinkConfig& config);

  VectorBlock step(const Damager& damage);
  // A clean block, with no bits built.
  void skip();

  const link::FrameFormat& format() const { return format_; }
  const phy::LaneMap& map() const { return map_; }
  link::Port& port(int end) { return *ends_[end].port; }
  const link::Port& port(int end) const { return *ends_[end].port; }
  // From the start of a block to the first one that can answer it.
  std::size_t flight_blocks() const { return flight_blocks_; }

 private:
  struct End final : PacketClient {
    bool take(ChannelMask open, Instant now, Packet& packet) override;
    bool offer(const Packet& /*packet*/, Instant /*now*/) override { return true; }

    std::unique_ptr<link::Port> port;
    std::deque<std::vector<std::optional<link::Flit>>> wire;  // That leaves it.
    bool sends = false;
    std::uint32_t packets = 0;
  };

  std::array<std::vector<link::Slot>, link::kEnds> exchange_flits();
  std::vector<std::uint8_t> bytes_of(const std::vector<link::Slot>& slots) const;
  void decode(link::Frame& frame, VectorBlock& block);

  link::FrameFormat format_;
  phy::LaneMap map_;
  BitRate rate_;
  std::shared_ptr<const link::FlitCodec> codec_;
  std::unique_ptr<phy::Fec> fec_;
  link::FrameEncoder encoder_;
  link::FrameDecoder decoder_;
  std::array<End, link::kEnds> ends_;
  std::size_t flight_blocks_;
  std::uint64_t blocks_ = 0;
};

}  // namespace faultline::verify
