// The port of faultline/c.h.

#include "api/c_call.h"

using faultline::api::c_call;
using faultline::api::require;

int faultline_port_new(const faultline_scenario* scenario, faultline_port** port) {
  return c_call({scenario, port}, [&] {
    const faultline::runner::Scenario read = scenario->resolve().scenario;
    require(read.faults.empty(), "a port takes no faults; damage its flits yourself, or use a run");
    *port = new faultline_port{{read.phy.for_link(0), read.link}};
  });
}

void faultline_port_free(faultline_port* port) { delete port; }

int faultline_port_sizes(const faultline_port* port, int* flit_bytes, int* payload_bytes) {
  return c_call({port, flit_bytes, payload_bytes}, [&] {
    *flit_bytes = static_cast<int>(port->stepped.flit_bytes());
    *payload_bytes = static_cast<int>(port->stepped.payload_bytes());
  });
}

int faultline_port_send(faultline_port* port, int has_payload, const uint8_t* payload, int* taken,
                        uint8_t* flit) {
  return c_call({port, has_payload != 0 ? payload : flit, taken, flit}, [&] {
    const std::size_t offered = has_payload != 0 ? port->stepped.payload_bytes() : 0;
    *taken = port->stepped.send({payload, offered}, {flit, port->stepped.flit_bytes()}) ? 1 : 0;
  });
}

int faultline_port_receive(faultline_port* port, const uint8_t* flit, int is_flagged) {
  return c_call({port, flit}, [&] {
    port->stepped.receive({flit, port->stepped.flit_bytes()}, is_flagged != 0);
  });
}

int faultline_port_deliver(faultline_port* port, int* delivered, uint8_t* payload) {
  return c_call({port, delivered, payload}, [&] {
    *delivered = port->stepped.deliver({payload, port->stepped.payload_bytes()}) ? 1 : 0;
  });
}

int faultline_port_status(const faultline_port* port, int64_t* oldest, int64_t* next,
                          int64_t* expected, int* wants_retraining) {
  return c_call({port, oldest, next, expected, wants_retraining}, [&] {
    const faultline::link::Window window = port->stepped.port().window();
    *oldest = static_cast<int64_t>(window.oldest);
    *next = static_cast<int64_t>(window.next);
    *expected = static_cast<int64_t>(window.expected);
    *wants_retraining = port->stepped.port().wants_retraining() ? 1 : 0;
  });
}

int faultline_port_restart(faultline_port* port, int64_t peer_oldest, int64_t peer_next,
                           int64_t peer_expected) {
  return c_call({port}, [&] {
    using faultline::link::FlitNumber;
    require(peer_oldest >= 0 && peer_oldest <= peer_next && peer_expected >= 0,
            "the peer's numbers must not be negative, and its oldest is at most its next");
    require(port->stepped.port().receive_fill() == 0, "take what the port has delivered first");
    port->stepped.restart({static_cast<FlitNumber>(peer_oldest), static_cast<FlitNumber>(peer_next),
                           static_cast<FlitNumber>(peer_expected)});
  });
}
