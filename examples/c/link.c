/* A link built from the C API: two UALink ports, a codec and a noisy lane. For brevity each byte
   of a flit goes out as one symbol, so the code here is a longer one than UALink's. */

#include <faultline/c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLIT = FAULTLINE_UALINK_FLIT_BYTES, N = FLIT + 30, PACKETS = 2000 };

static void check(int status) {
  if (status == FAULTLINE_OK) return;
  fprintf(stderr, "%s\n", faultline_last_error());
  exit(2);
}

/* Returns whether the decoder gave up. */
static int cross(faultline_rs* codec, faultline_channel* lane, uint8_t* flit) {
  uint16_t word[N];
  int64_t flipped = 0;
  int changed = 0;
  for (int at = 0; at < FLIT; ++at) word[at] = flit[at];
  check(faultline_rs_encode(codec, word, 1));
  check(faultline_channel_damage(lane, word, N, 10, &flipped));
  check(faultline_rs_decode(codec, word, 1, &changed));
  for (int at = 0; at < FLIT; ++at) flit[at] = (uint8_t)word[at];
  return changed < 0;
}

int main(void) {
  faultline_scenario* scenario = NULL;
  faultline_rs* codec = NULL;
  faultline_channel* lane = NULL;
  faultline_port* sender = NULL;
  faultline_port* receiver = NULL;
  check(faultline_scenario_from_text("preset: ualink-200", &scenario));
  check(faultline_scenario_set(scenario, "phy.channel.ber", "1.4e-3"));
  check(faultline_rs_new(N, FLIT, 10, 0, 0, &codec));
  check(faultline_channel_new(scenario, 0, &lane));
  check(faultline_port_new(scenario, &sender));
  check(faultline_port_new(scenario, &receiver));

  int sent = 0;
  int in_order = 0;
  int failed = 0;
  for (int slot = 0; in_order < PACKETS && slot < 10 * PACKETS; ++slot) {
    uint8_t payload[FAULTLINE_UALINK_PAYLOAD_BYTES] = {0};
    uint8_t flit[FLIT];
    int moved = 0;
    memcpy(payload, &sent, sizeof sent);
    check(faultline_port_send(sender, sent < PACKETS, payload, &moved, flit));
    sent += moved;
    const int has_failed = cross(codec, lane, flit);
    failed += has_failed;
    check(faultline_port_receive(receiver, flit, has_failed));
    check(faultline_port_deliver(receiver, &moved, payload));
    if (moved && memcmp(payload, &in_order, sizeof in_order) == 0) ++in_order;

    check(faultline_port_send(receiver, 0, NULL, &moved, flit));
    check(faultline_port_receive(sender, flit, 0));
  }
  printf("%d of %d packets in order, through %d failed codewords\n", in_order, PACKETS, failed);

  faultline_port_free(receiver);
  faultline_port_free(sender);
  faultline_channel_free(lane);
  faultline_rs_free(codec);
  faultline_scenario_free(scenario);
  return in_order == PACKETS ? 0 : 1;
}
