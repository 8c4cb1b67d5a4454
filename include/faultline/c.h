#pragma once

/* Faultline from C, SystemVerilog and other languages. docs/library.md has an example.

   A function returns FAULTLINE_OK or one of the other statuses, and nothing throws. Each `new` has
   a `free`, which takes null too. One thread at a time may use an object. */

#include <stddef.h>
#include <stdint.h>

#include "faultline/device.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  FAULTLINE_OK = 0,
  FAULTLINE_BAD_ARGUMENT = 1,
  FAULTLINE_BAD_SCENARIO = 2,
  FAULTLINE_FAILED = 3
};

/* Why this thread's last call that failed did so. It lasts until the next one fails. */
const char* faultline_last_error(void);
const char* faultline_version(void);

/* A shortened, systematic Reed-Solomon code, highest coefficient first. A polynomial of 0 is the
   usual one for the field. */
typedef struct faultline_rs faultline_rs;
int faultline_rs_new(int n, int k, int symbol_bits, int polynomial, int first_root,
                     faultline_rs** rs);
void faultline_rs_free(faultline_rs* rs);
/* Both work in place, on `count` words of n symbols each. This one fills in the parity. */
int faultline_rs_encode(faultline_rs* rs, uint16_t* words, int64_t count);
/* For each word, `changed` gets the symbols that were changed, or -1 if it is uncorrectable. */
int faultline_rs_decode(faultline_rs* rs, uint16_t* words, int64_t count, int* changed);

/* A CRC by the parameters of the catalogues. The polynomial is without its top bit. */
typedef struct faultline_crc faultline_crc;
int faultline_crc_new(int width, uint64_t polynomial, uint64_t initial, int is_reflected,
                      int is_inverted, faultline_crc** crc);
void faultline_crc_free(faultline_crc* crc);
/* Of `count` messages of `size` bytes each, end to end. */
int faultline_crc_of(const faultline_crc* crc, const uint8_t* bytes, int64_t size, int64_t count,
                     uint64_t* values);

/* A scenario as written. Its keys are checked when it is used. */
typedef struct faultline_scenario faultline_scenario;
int faultline_scenario_from_text(const char* yaml, faultline_scenario** scenario);
int faultline_scenario_from_file(const char* path, faultline_scenario** scenario);
void faultline_scenario_free(faultline_scenario* scenario);
/* As --set does. The value is YAML. */
int faultline_scenario_set(faultline_scenario* scenario, const char* key_path, const char* value);

/* The background errors of one lane that leaves gpu0.link0. They are those of a run. */
typedef struct faultline_channel faultline_channel;
int faultline_channel_new(const faultline_scenario* scenario, int lane,
                          faultline_channel** channel);
void faultline_channel_free(faultline_channel* channel);
/* Sends the symbols as the lane's next bits, highest bit first, and flips those that go wrong. */
int faultline_channel_damage(faultline_channel* channel, uint16_t* symbols, int64_t count,
                             int symbol_bits, int64_t* bits_flipped);

/* The model's port for the scenario's link, one flit slot at a time. Each send is one slot of its
   time. A flit is what the link layer gives the FEC, with its CRC. */
typedef struct faultline_port faultline_port;
int faultline_port_new(const faultline_scenario* scenario, faultline_port** port);
void faultline_port_free(faultline_port* port);
int faultline_port_sizes(const faultline_port* port, int* flit_bytes, int* payload_bytes);
/* Fills `flit`. The payload is on offer only if `has_payload`, and `taken` says if it was used. */
int faultline_port_send(faultline_port* port, int has_payload, const uint8_t* payload, int* taken,
                        uint8_t* flit);
/* `is_flagged` means that the FEC has given up on it. */
int faultline_port_receive(faultline_port* port, const uint8_t* flit, int is_flagged);
/* Takes the next payload out of the receive buffer, if `delivered`. */
int faultline_port_deliver(faultline_port* port, int* delivered, uint8_t* payload);
/* These count flits from 0 and never wrap: the first that has no ACK, the first that has not been
   sent, and the first that has not been accepted. */
int faultline_port_status(const faultline_port* port, int64_t* oldest, int64_t* next,
                          int64_t* expected, int* wants_retraining);
/* Ends a retraining, with the peer's status from before it. Empty both receive buffers first. */
int faultline_port_restart(faultline_port* port, int64_t peer_oldest, int64_t peer_next,
                           int64_t peer_expected);

/* What a program adds to a run. Set `size` to the size of this struct, and the rest to null or to a
   function, which is given `context`. */
typedef struct faultline_callbacks {
  size_t size;
  void* context;
  /* Hears each warning about the scenario. */
  void (*warn)(void* context, const char* text);
  /* It is asked every few milliseconds. 0 interrupts the work, whose result is then incomplete. */
  int (*goes_on)(void* context);
  /* Gets an event as JSON, and gives an answer as JSON, or null to pass. Both are as in `serve`.
     The answer must last until the next call. */
  const char* (*hook)(void* context, const char* event);
  /* One step of a UALink port, which takes the place of gpu0.link0. It returns 0 if it is done. */
  int (*device)(void* context, const faultline_pins_in* in, faultline_pins_out* out);
} faultline_callbacks;

/* These give what --json writes. `callbacks` may be null. A process does one of them at a time. */
int faultline_run(const faultline_scenario* scenario, const faultline_callbacks* callbacks,
                  char** json);
/* 0 threads is one for each core. It takes no hook and no device. */
int faultline_sweep(const faultline_scenario* scenario, const faultline_callbacks* callbacks,
                    int threads, char** json);
void faultline_json_free(char* json);

#ifdef __cplusplus
}
#endif
