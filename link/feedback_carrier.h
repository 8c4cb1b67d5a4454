#pragma once

#include <optional>

#include "core/ring.h"
#include "link/credits.h"
#include "link/flit.h"
#include "link/link_config.h"

namespace faultline::link {

// For headers that cannot carry everything at once. An ARQ writes and reads whole headers, and this
// stands between it and the wire: it holds ACKs and NAKs until a flit has room for them, and counts
// the numbers that were left out.
class FeedbackCarrier {
 public:
  explicit FeedbackCarrier(const ArqConfig& config);

  // Fills the slot with a control flit, if one is due.
  bool send_control(Slot& slot, ReceiveBuffers& buffers, Instant now);
  // Takes out of a filled slot what its header has no room for.
  void rearrange(Slot& slot, ReceiveBuffers& buffers, Instant now);

  // The flit with its number, unless the count has been lost. It lasts until the next call.
  const Flit* numbered(const Flit& flit);
  void lose_count() { receiving_.reset(); }
  void restart();
  void exchange(StateExchange& state);
  void snapshot(Snapshot& state);

 private:
  struct Nak {
    Sequence sequence = 0;
    bool pass = false;
  };

  bool has_feedback() const { return ack_ || !naks_.empty(); }
  void hold(LinkHeader& header);
  void put_ack(LinkHeader& header);
  bool put_nak(LinkHeader& header);

  ArqConfig config_;
  SequenceSpace space_;
  std::optional<Sequence> ack_;
  Ring<Nak> naks_;
  int credit_wait_ = 0;
  int implied_in_a_row_ = 0;
  // The number that the next flit has if it says none.
  std::optional<Sequence> sending_;
  std::optional<Sequence> receiving_;
  Flit numbered_;
};

}  // namespace faultline::link
