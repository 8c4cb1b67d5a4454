#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "switch/topology.h"

namespace faultline::nvswitch {

// Some of a switch's ports. Its searches have no branches, since nothing could predict them.
class PortSet {
 public:
  static PortSet all() { return from(0); }
  static PortSet only(int port) { return PortSet(kTables.only[port]); }
  // That port if the condition holds, and otherwise none.
  static PortSet only_if(bool holds, int port) { return only(holds ? port : kMaxPorts); }

  PortSet() = default;

  bool empty() const { return (words_[0] | words_[1]) == 0; }
  PortSet operator&(PortSet other) const { return PortSet(words_ & other.words_); }
  void operator|=(PortSet other) { words_ |= other.words_; }
  void operator-=(PortSet other) { words_ &= ~other.words_; }

  // The first from this port on, going round. There must be one.
  int next_in_turn(int first) const {
    const std::array<Words, 2> halves{words_ & from(first).words_, words_};
    const unsigned found = (halves[0][0] != 0 ? 1U : 0U) + (halves[0][1] != 0 ? 2U : 0U) +
                           (words_[0] != 0 ? 4U : 0U) + 8U;
    const int word = __builtin_ctz(found);
    return word % 2 * 64 + __builtin_ctzll(halves[word / 2][word % 2]);
  }

  // In rising order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (int word = 0; word < 2; ++word) {
      for (std::uint64_t left = words_[word]; left != 0; left &= left - 1)
        visit(64 * word + std::countr_zero(left));
    }
  }

 private:
  static_assert(kMaxPorts <= 128);
  using Words = std::uint64_t __attribute__((vector_size(16)));
  using Pair = std::array<std::uint64_t, 2>;

  struct Tables {
    alignas(Words) std::array<Pair, kMaxPorts + 1> only;
    alignas(Words) std::array<Pair, kMaxPorts + 1> from;
  };
  static constexpr Tables kTables = [] {
    Tables tables{};
    for (int port = kMaxPorts - 1; port >= 0; --port) {
      tables.from[port] = tables.from[port + 1];
      tables.from[port][port / 64] |= tables.only[port][port / 64] = std::uint64_t{1} << port % 64;
    }
    return tables;
  }();

  static PortSet from(int port) { return PortSet(kTables.from[port]); }
  explicit PortSet(Words words) : words_(words) {}
  explicit PortSet(const Pair& pair) : words_(std::bit_cast<Words>(pair)) {}

  Words words_{};
};

}  // namespace faultline::nvswitch
