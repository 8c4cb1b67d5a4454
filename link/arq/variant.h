#pragma once

// What a variant's file needs. docs/architecture.md walks through writing one.

#include "link/arq.h"
#include "link/protocol.h"

namespace faultline::link {

// Gives a variant the loops over a frame, so that it is called through a pointer once for each
// frame and its own code deals with one flit. The variant has kTraits, restart(),
// exchange_own(), and these:
//
//   void start_frame(Instant now);                    before a frame's slots; for timers
//   void send(Slot&, Instant now, PacketClient&);     fills a slot, whose header is empty
//   void on_feedback(const LinkHeader&, Instant now); the ACK and NAK of a sound flit; optional
//   void on_flit(const Flit&, Instant now);           a sound flit, after that
//   void on_bad_flit(Instant now);                    one that failed its checks; optional
template <typename Variant>
class ArqVariant : public Arq {
 public:
  void transmit(std::span<Slot> slots, Instant now, PacketClient& client) final {
    if (std::exchange(frame_start_, now) != now) self().start_frame(now);
    for (Slot& slot : slots) {
      slot.flit.link = {};
      if (carrier_ && carrier_->send_control(slot, buffers_, now)) [[unlikely]] {
        continue;
      }
      self().send(slot, now, client);
      if (carrier_) [[unlikely]] {
        carrier_->rearrange(slot, buffers_, now);
      } else {
        self().add_credit(slot.flit.link, now);
      }
    }
  }

  std::size_t receive(std::span<const Flit* const> flits, Instant now) final {
    std::size_t bad = 0;
    for (const Flit* flit : flits) {
      if (flit == nullptr || flit->link.kind == FlitKind::kBlank) [[unlikely]] {
        bad += flit == nullptr ? 1 : 0;
        if (carrier_) carrier_->lose_count();
        // The published protocols count their slots, so to them a flit cannot simply vanish.
        if (flit == nullptr || config_.kind->is_published) self().on_bad_flit(now);
        continue;
      }
      const LinkHeader& header = flit->link;
      if (header.has_credit) credits_.set_limit(header.credit_channel, header.credit_limit);
      self().on_feedback(header, now);
      if (carrier_) [[unlikely]] {
        flit = carrier_->numbered(*flit);
      }
      if (flit != nullptr) self().on_flit(*flit, now);
    }
    return bad;
  }

  void add_credit(LinkHeader& header, Instant now) { buffers_.add_credit(header, now); }
  void on_feedback(const LinkHeader& /*header*/, Instant /*now*/) {}
  // It could have been an idle. The next good flit shows by its number whether any is missing.
  void on_bad_flit(Instant /*now*/) {}

 private:
  friend Variant;
  explicit ArqVariant(const ArqContext& context) : Arq(context) {}

  Variant& self() { return static_cast<Variant&>(*this); }
};

// Lets an ACK wait for `ack_every` flits, or as many slots.
class AckCoalescer {
 public:
  explicit AckCoalescer(int every) : every_(every) {}

  void count_flit() { ++flits_; }
  // A repeat means that the sender has missed an ACK.
  void hurry() { flits_ = every_; }
  void clear() { flits_ = slots_waited_ = 0; }
  void exchange(StateExchange& state) { state(flits_, slots_waited_); }
  void snapshot(Snapshot& state) { state(flits_, slots_waited_); }

  // Asked once in each slot.
  bool is_due() {
    if (flits_ == 0 || (flits_ < every_ && ++slots_waited_ < every_)) return false;
    clear();
    return true;
  }

 private:
  int every_;
  int flits_ = 0;
  int slots_waited_ = 0;
};

// The slots that a PHY takes for its markers and for matching rates. One that falls into a replay
// waits for its end.
class Pauses {
 public:
  explicit Pauses(int every) : every_(every) {}

  void count_slot() { ++slots_; }
  // A pause is a slot with no packet on offer, which the search tries anywhere.
  void exchange(const StateExchange& state) { slots_ = state.is_loading() ? 0 : slots_; }
  void snapshot(Snapshot& state) { state(slots_); }
  bool take() {
    if (slots_ < every_) return false;
    slots_ -= every_;
    return true;
  }

 private:
  std::int64_t every_;
  std::int64_t slots_ = 0;
};

template <typename Variant>
const Protocol& protocol() {
  static const Protocol kProtocol = Variant::describe_protocol();
  return kProtocol;
}

template <typename Variant>
const ArqKind& arq_kind() {
  static constexpr ArqKind kKind{Variant::kTraits,
                                 [](const ArqContext& context) -> std::unique_ptr<Arq> {
                                   return std::make_unique<Variant>(context);
                                 }};
  return kKind;
}

}  // namespace faultline::link
