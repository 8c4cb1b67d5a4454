// Makes a library for --device of any module that has the pins of docs/rtl.md. Verilator must be
// given --prefix Device.

#include <Device.h>
#include <faultline/device.h>

#include <cstring>

namespace {

constexpr int kMostClocksInAStep = 10'000;

struct Bench {
  void tick() {
    for (const int level : {0, 1}) {
      pins.clock = level;
      pins.eval();
    }
  }

  VerilatedContext context;
  Device pins{&context};
};

}  // namespace

void* faultline_device_open() { return new Bench; }

void faultline_device_close(void* device) { delete static_cast<Bench*>(device); }

int faultline_device_step(void* device, const faultline_pins_in* in, faultline_pins_out* out) {
  Bench& bench = *static_cast<Bench*>(device);
  Device& pins = bench.pins;
  pins.now_ps = in->now_ps;
  pins.stall_timeout_ps = in->stall_timeout_ps;
  pins.buffer_flits = in->buffer_flits;
  pins.replay_limit = in->replay_limit;
  pins.restart_acked = in->restart_acked;
  pins.restart_received = in->restart_received;
  pins.group_start = in->group_start;
  pins.tx_valid = in->tx_valid;
  pins.rx_error = in->rx_error;
  std::memcpy(pins.tx_payload.data(), in->tx_payload, sizeof in->tx_payload);
  std::memcpy(pins.rx_flit.data(), in->rx_flit, sizeof in->rx_flit);

  pins.reset = in->reset;
  pins.restart = in->restart;
  pins.send = in->send;
  pins.receive = in->receive;
  bench.tick();
  pins.reset = pins.restart = pins.send = pins.receive = 0;
  for (int clocks = 1; pins.done == 0 && clocks < kMostClocksInAStep; ++clocks) bench.tick();

  out->tx_taken = pins.tx_taken;
  out->rx_valid = pins.rx_valid;
  out->link_fault = pins.link_fault;
  std::memcpy(out->tx_flit, pins.tx_flit.data(), sizeof out->tx_flit);
  std::memcpy(out->rx_payload, pins.rx_payload.data(), sizeof out->rx_payload);
  return pins.done != 0 ? 0 : 1;
}
