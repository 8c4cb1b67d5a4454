#pragma once

#include "core/packet.h"
#include "core/time.h"
#include "switch/topology.h"

namespace faultline::workload {

// What the GPUs of a fabric send and receive, flit by flit.
class FlitWorkload {
 public:
  virtual ~FlitWorkload() = default;

  // Called for each slot in which this port of the GPU could send something new.
  virtual bool take(int gpu, nvswitch::LinkEnd port, ChannelMask open, Instant now,
                    Packet& packet) = 0;
  // When it offered the packet that has just been taken.
  virtual Instant last_offered_at(Instant now) const { return now; }
  virtual void deliver(int gpu, const Packet& packet) = 0;
  virtual void routes_changed() = 0;
  // Whether take() will give nothing and change nothing, until a timer or a message from outside.
  virtual bool is_idle() const = 0;
};

// Two numbers for each slot of a port, each spread over [0, 1) more evenly than random ones are.
// One holds the port to its load, and the other to its share of a route.
class Dither {
 public:
  explicit Dither(std::size_t port)
      : load_(static_cast<std::uint32_t>(port) * kGolden), route_(load_) {}

  float next_for_load() { return to_unit(load_ += kGolden); }
  float next_for_route() { return to_unit(route_ += kRootTwo); }

 private:
  // The fractional parts of those numbers, times 2^32.
  static constexpr std::uint32_t kGolden = 0x9e3779b9;
  static constexpr std::uint32_t kRootTwo = 0x6a09e667;

  static float to_unit(std::uint32_t value) { return static_cast<float>(value >> 8) * 0x1p-24F; }

  std::uint32_t load_;
  std::uint32_t route_;
};

}  // namespace faultline::workload
