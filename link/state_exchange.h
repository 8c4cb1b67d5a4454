#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <stdexcept>

#include "core/packet.h"
#include "core/ring.h"
#include "core/time.h"
#include "link/sequence.h"

namespace faultline::link {

// Writes an ARQ's state as a few bytes, or reads it back, for the exhaustive search. One list of
// members serves both ways. Flit numbers and times are kept relative to an origin, so that states
// which differ only in how long the link has been running get the same bytes.
class StateExchange {
 public:
  enum class Way { kSave, kLoad };

  struct Origin {
    Instant now;
    Duration slot;
    // Multiples of the sequence space, for the flits that this port sends and that it receives.
    std::int64_t sent = 0;
    std::int64_t received = 0;
  };

  StateExchange(Way way, std::span<char> bytes) : way_(way), bytes_(bytes) {}

  bool is_loading() const { return way_ == Way::kLoad; }
  std::size_t size() const { return at_; }

  // Counts, enumerations and sequence numbers, each below 256.
  template <typename... Values>
  void operator()(Values&... values) {
    (value(values), ...);
  }

  // Up to eight.
  template <typename... Flags>
  void flags(Flags&... flags) {
    unsigned packed = 0;
    ((packed = packed << 1 | (flags ? 1 : 0)), ...);
    value(packed);
    int left = sizeof...(flags);
    ((flags = (packed >> --left & 1) != 0), ...);
  }

  // All numbers before the origin become the origin, which lies a whole sequence space back.
  void sent(FlitNumber& number) { relative(number, origin.sent); }
  void received(FlitNumber& number) { relative(number, origin.received); }
  void sent(Packet& packet) { relative(packet.id.sequence, origin.sent); }
  void received(Packet& packet) { relative(packet.id.sequence, origin.received); }

  // In whole slots from now. All that have passed are alike.
  void deadline(Instant& at) {
    constexpr std::int64_t kNoDeadline = 255;
    std::int64_t slots = at == kNever ? kNoDeadline
                         : at <= origin.now
                             ? 0
                             : (at - origin.now + origin.slot - kShortestTime) / origin.slot;
    value(slots);
    if (is_loading()) at = slots == kNoDeadline ? kNever : origin.now + slots * origin.slot;
  }

  template <typename T, typename Each>
  void optional(std::optional<T>& item, Each each) {
    bool has_value = item.has_value();
    value(has_value);
    if (!has_value) return item.reset();
    each(item ? *item : item.emplace());
  }

  template <typename T, typename Each>
  void queue(Ring<T>& items, Each each) {
    std::size_t size = items.size();
    value(size);
    if (is_loading()) items.clear();
    for (std::size_t at = 0; at < size; ++at) each(is_loading() ? items.push() : items[at]);
  }

  Origin origin{};

 private:
  template <typename T>
  void value(T& member) {
    if (is_loading()) {
      member = static_cast<T>(static_cast<unsigned char>(bytes_[at_++]));
    } else if (static_cast<std::uint64_t>(member) > 255 || at_ == bytes_.size()) [[unlikely]] {
      throw std::range_error("a count or a queue of the protocol grows without a bound");
    } else {
      bytes_[at_++] = static_cast<char>(member);
    }
  }

  template <typename T>
  void value(std::optional<T>& member) {
    optional(member, [this](T& held) { value(held); });
  }

  template <typename Number>
  void relative(Number& number, std::int64_t from) {
    std::int64_t offset = std::max<std::int64_t>(static_cast<std::int64_t>(number) - from, 0);
    value(offset);
    if (is_loading()) number = static_cast<Number>(from + offset);
  }

  Way way_;
  std::span<char> bytes_;
  std::size_t at_ = 0;
};

}  // namespace faultline::link
