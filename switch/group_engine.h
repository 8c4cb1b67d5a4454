#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/packet.h"
#include "switch/topology.h"

namespace faultline::nvswitch {

// Addresses above those of the GPUs.
inline constexpr int kReduceAddress = kMaxAddressedGpus + 1;  // Plus the GPU that gets the sum.
inline constexpr int kMulticastAddress = kReduceAddress + kMaxAddressedGpus;  // The sender's group.
static_assert(kMulticastAddress < 1 << kAddressBits);

// For each GPU, the members of its group. The fabric manager would program this into the switches.
using GroupTable = std::vector<std::vector<int>>;

using Payload = std::shared_ptr<const std::vector<std::uint8_t>>;

// Payloads as rows of doubles. Where no numbers are carried, the sum is null unless a part was
// damaged.
Payload add_payloads(const Payload& one, const Payload& other);

// The arithmetic unit of a switch: it holds a partial sum until every member has added its part.
class Reducer {
 public:
  // A part that comes again is ignored, so sending again is safe.
  std::optional<Packet> add(const Packet& part, std::size_t members);
  void clear() { sums_.clear(); }
  void drop_sums_of(const std::vector<bool>& gpus);

 private:
  struct Sum {
    std::bitset<kMaxAddressedGpus> parts;
    Payload payload;
  };

  std::map<std::pair<std::uint32_t, std::uint16_t>, Sum> sums_;
};

}  // namespace faultline::nvswitch
