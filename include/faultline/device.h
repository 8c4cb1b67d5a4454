#pragma once

/* The pins of a UALink port under test, for C and C++. docs/rtl.md describes each one. */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { FAULTLINE_UALINK_FLIT_BYTES = 640, FAULTLINE_UALINK_PAYLOAD_BYTES = 628 };

/* In each step exactly one of reset, restart, receive and send is 1. */
typedef struct faultline_pins_in {
  uint64_t now_ps;
  /* These three stay the same throughout a run. */
  uint64_t stall_timeout_ps;
  uint32_t buffer_flits;
  uint32_t replay_limit;

  uint16_t restart_acked;
  uint16_t restart_received;
  uint8_t reset;
  uint8_t restart;
  uint8_t receive;
  uint8_t rx_error;
  uint8_t send;
  uint8_t group_start;
  uint8_t tx_valid;
  uint8_t rx_flit[FAULTLINE_UALINK_FLIT_BYTES];
  uint8_t tx_payload[FAULTLINE_UALINK_PAYLOAD_BYTES];
} faultline_pins_in;

typedef struct faultline_pins_out {
  uint8_t tx_taken;
  uint8_t rx_valid;
  uint8_t link_fault;
  uint8_t tx_flit[FAULTLINE_UALINK_FLIT_BYTES];
  uint8_t rx_payload[FAULTLINE_UALINK_PAYLOAD_BYTES];
} faultline_pins_out;

/* A shared library for --device defines these three. Each run opens a device of its own. A step
   returns 0, or anything else if the device gave no answer. */
void* faultline_device_open(void);
int faultline_device_step(void* device, const faultline_pins_in* in, faultline_pins_out* out);
void faultline_device_close(void* device);

#ifdef __cplusplus
}
#endif
