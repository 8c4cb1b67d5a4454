#pragma once

#include <string>

#include "verify/vector_link.h"

namespace faultline::verify {

struct VectorCase {
  std::string name;
  std::size_t block = 0;  // Among those that are recorded.
  std::string why_missing;
};

// Drives a link through its corners, then through so many blocks of its own channel, and then
// across the wrap of its sequence numbers. A long way to that wrap is not recorded.
std::vector<VectorCase> play_vectors(VectorLink& link, const phy::PhyConfig& phy,
                                     const link::ArqConfig& arq, std::uint64_t seed,
                                     std::size_t channel_blocks,
                                     const std::function<void(const VectorBlock&)>& record);

}  // namespace faultline::verify
