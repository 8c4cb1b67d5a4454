#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>
#include "faultline/packet.h"

namespace faultline {

inline constexpr int kAddressBits = 11;
inline constexpr int kChannelBits = 3;
inline constexpr int kMaxChannels = 1 << kChannelBits;
inline constexpr int kPacketSequenceBits = 29;
inline constexpr std::uint32_t kPacketSequenceMask = (1U << kPacketSequenceBits) - 1;

constexpr ChannelMask first_channels(int count) { return (1U << count) - 1; }

// Takes the channels of a mask in turn.
class ChannelRotation {
 public:
  int next(ChannelMask nonempty) {
    const ChannelMask ahead = nonempty >> start_;
    const int channel = ahead != 0 ? start_ + std::countr_zero(ahead) : std::countr_zero(nonempty);
    start_ = channel + 1;
    return channel;
  }

  template <typename Visit>
  void fields(Visit& visit) {
    visit(start_);
  }

 private:
  int start_ = 0;
};

// Writes pseudo-random bytes that depend on all of `id`.
void write_filler(const PacketId& id, std::span<std::uint8_t> bytes);
bool is_filler(const PacketId& id, std::span<const std::uint8_t> bytes);

bool same_payload(const Packet& one, const Packet& other);

}  // namespace faultline
