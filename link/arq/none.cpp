// Flits are numbered, so a loss is noticed, but nothing is kept and nothing is replayed.

#include "link/arq/variant.h"

namespace faultline::link {

class NoArq final : public ArqVariant<NoArq> {
 public:
  static constexpr ArqTraits kTraits{.name = "none",
                                     .widest_window = [](int bits) { return (1 << bits) - 1; },
                                     .replays = false,
                                     .closed_form = ArqClosedForm{}};

  explicit NoArq(const ArqContext& context) : ArqVariant(context) {}

  void start_frame(Instant /*now*/) {}

  void send(Slot& slot, Instant now, PacketClient& client) {
    if (take_new(slot, now, client)) {
      sent_.send_unkept(slot);
    } else {
      send_idle(slot);
    }
  }

  void on_flit(const Flit& flit, Instant now) {
    if (const FlitNumber ahead = ahead_of(flit); ahead != 0) [[unlikely]] {
      report_.acted({EventKind::kGivenUp, now, expected_, expected_ + ahead});
      expected_ += ahead;
    }
    if (flit.link.kind == FlitKind::kIdle) {
      accept_idle(flit);
    } else {
      accept(flit.packet);
    }
  }

 private:
  void restart(Instant /*now*/) override {}
  void exchange_own(StateExchange& /*state*/) override {}
  void snapshot_own(Snapshot& /*state*/) override {}
};

template const ArqKind& arq_kind<NoArq>();

}  // namespace faultline::link
