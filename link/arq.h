#pragma once

#include <span>

#include "link/credits.h"
#include "link/feedback_carrier.h"
#include "link/link_timing.h"
#include "link/send_window.h"

namespace faultline::link {

// The parts of a port that its ARQ works with. They outlive it.
struct ArqContext {
  const ArqConfig& config;
  CreditAccount& credits;
  ReceiveBuffers& buffers;
  PortReport& report;
  const ReplayBufferFactory& make_buffer;
};

// A port's sender and receiver. They decide what to send next, what to deliver and when to
// retrain, from header fields, the checks' verdicts and the time. A variant derives from
// ArqVariant, in link/arq/variant.h.
class Arq {
 public:
  virtual ~Arq() = default;
  Arq(const Arq&) = delete;
  Arq& operator=(const Arq&) = delete;

  // Fills one frame's slots. They may come in several calls with the same time.
  virtual void transmit(std::span<Slot> slots, Instant now, PacketClient& client) = 0;
  // Takes one frame's flits, with null where a check failed. Returns how many are null.
  virtual std::size_t receive(std::span<const Flit* const> flits, Instant now) = 0;
  // At the start, and whenever the link's width changes.
  virtual void set_timing(const LinkTiming& /*timing*/) {}

  // After a retraining, in which the peer has told where it stands. Both ends go on from the same
  // flit, and what is left is replayed.
  void resume(const Window& peer, Instant now);
  // Forgets the unacknowledged flits, for an upper layer to send them another way.
  void abandon() { sent_.abandon(); }

  // For the exhaustive search, in which no link retrains and credits never run out.
  void exchange(StateExchange& state);
  // For skipping: its state, and a flit of its own that is in flight.
  void snapshot(Snapshot& state);
  void snapshot_sent(Slot& slot, Snapshot& state) const;

  bool wants_retraining() const { return sent_.out_of_retries(); }
  Window window() const { return {sent_.oldest(), sent_.next(), expected_}; }
  std::vector<Packet> unacknowledged() const { return sent_.packets(); }

 protected:
  explicit Arq(const ArqContext& context);

  // Clears the variant's own state after a retraining.
  virtual void restart(Instant now) = 0;
  // Lists all of the variant's own state that can change what it does next.
  virtual void exchange_own(StateExchange& state) = 0;
  // Lists all that changes while nothing is lost, and requires the rest to be at rest. A variant
  // without it never skips.
  virtual void snapshot_own(Snapshot& state) { state.require(false); }
  // What this flit's header holds for its number.
  virtual Sequence sequence_of(const Slot& slot) const {
    return slot.flit.link.is_implied ? 0 : space_.wrap(slot.number);
  }

  // Takes the client's next packet into the slot, if the window and the credits allow.
  bool take_new(Slot& slot, Instant now, PacketClient& client) {
    PortCounters& counters = report_.counters;
    if (!sent_.has_room()) {
      ++counters.slots_buffer_full;
      return false;
    }
    const ChannelMask open = credits_.open_channels();
    if (open == 0 || !client.take(open, now, slot.flit.packet)) {
      counters.slots_without_credit += credits_.all_open() ? 0 : 1;
      return false;
    }
    credits_.spend(slot.flit.packet.id.flow.channel);
    ++counters.flits_sent;
    return true;
  }

  // It carries the next number, so that a lost last flit is noticed too.
  void send_idle(Slot& slot) {
    sent_.stamp(slot, FlitKind::kIdle, sent_.next());
    credits_.announce_total(slot.flit.packet);
  }

  // It carries the number of the flit before `next`.
  void send_nop(Slot& slot, FlitNumber next) {
    slot = {{{.kind = FlitKind::kIdle, .sequence = space_.before(next)}}, next};
  }
  Sequence payload_or_nop_sequence(const Slot& slot) const {
    return slot.flit.link.kind == FlitKind::kData ? space_.wrap(slot.number)
                                                  : space_.before(slot.number);
  }
  // A replay if one is due, else a new flit if there is one, else an idle.
  void send_next(Slot& slot, Instant now, PacketClient& client) {
    if (sent_.replay(slot, now)) return;
    if (take_new(slot, now, client)) {
      sent_.keep(slot, now);
    } else {
      send_idle(slot);
    }
  }

  // How far a flit's number lies beyond the expected one.
  FlitNumber ahead_of(const Flit& flit) const {
    return space_.distance(expected_, flit.link.sequence);
  }

  // Passes on the expected flit.
  void accept(const Packet& packet) {
    buffers_.push(packet);
    ++expected_;
  }

  // Of an idle flit that shows nothing to be missing.
  void accept_idle(const Flit& flit) {
    const PacketId& total = flit.packet.id;
    buffers_.reconcile(total.flow.channel, static_cast<std::uint16_t>(total.sequence));
  }

  void count(int own_counter, std::uint64_t amount = 1) {
    report_.counters.own[own_counter] += amount;
  }
  void add_ack(LinkHeader& header) { add_ack(header, space_.wrap(expected_)); }
  void add_ack(LinkHeader& header, Sequence ack) {
    header.has_ack = true;
    header.ack = ack;
    ++report_.counters.acks_sent;
  }

  void add_nak(LinkHeader& header, FlitNumber missing) {
    header.has_nak = true;
    header.nak = space_.wrap(missing);
    ++report_.counters.naks_sent;
  }

  ArqConfig config_;
  SequenceSpace space_;
  CreditAccount& credits_;
  ReceiveBuffers& buffers_;
  PortReport& report_;
  SendWindow sent_;
  FlitNumber expected_ = 0;
  Instant frame_start_ = kNever;
  std::unique_ptr<FeedbackCarrier> carrier_;  // Null where a header holds everything.
};

}  // namespace faultline::link
