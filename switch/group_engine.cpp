#include "switch/group_engine.h"

#include <cstring>

namespace faultline::nvswitch {

Payload add_payloads(const Payload& one, const Payload& other) {
  if (!one || !other) return one ? one : other;
  auto sum = std::make_shared<std::vector<std::uint8_t>>(*one);
  for (std::size_t at = 0; at + sizeof(double) <= sum->size(); at += sizeof(double)) {
    double left = 0;
    double right = 0;
    std::memcpy(&left, &(*one)[at], sizeof left);
    std::memcpy(&right, &(*other)[at], sizeof right);
    left += right;
    std::memcpy(&(*sum)[at], &left, sizeof left);
  }
  return sum;
}

std::optional<Packet> Reducer::add(const Packet& part, std::size_t members) {
  const Flow& flow = part.id.flow;
  const auto entry = sums_.try_emplace({part.id.sequence, flow.destination}).first;
  Sum& sum = entry->second;
  if (flow.source >= kMaxAddressedGpus || sum.parts[flow.source]) return std::nullopt;
  sum.parts[flow.source] = true;
  sum.payload = add_payloads(sum.payload, part.payload);
  if (sum.parts.count() < members) return std::nullopt;
  Packet result{{{flow.destination, static_cast<std::uint16_t>(flow.destination - kReduceAddress),
                  flow.channel},
                 part.id.sequence},
                sum.payload};
  sums_.erase(entry);
  return result;
}

void Reducer::drop_sums_of(const std::vector<bool>& gpus) {
  std::erase_if(sums_,
                [&](const auto& entry) { return gpus[entry.first.second - kReduceAddress]; });
}

}  // namespace faultline::nvswitch
