#include <gtest/gtest.h>

#include "core/random.h"
#include "tests/support/port_pair.h"
#include "verify/slotted_link.h"

namespace faultline::testing {
namespace {

// A member that a variant forgets to list would make the search merge states that differ.
TEST(StateExchange, AFreshLinkGoesOnFromASavedStateAsTheOldOneDoes) {
  std::vector<const link::ArqKind*> kinds(link::arq_kinds().begin(), link::arq_kinds().end());
  for (const link::Protocol* protocol : link::protocols())
    kinds.insert(kinds.end(), protocol->modes.begin(), protocol->modes.end());
  for (const link::ArqKind* kind : kinds) {
    link::LinkConfig config = config_of(*kind);
    config.arq.sequence_bits = 4;
    config.arq.buffer_flits = std::min(7, kind->widest_window(4));
    config.arq.timeout = (config.arq.timeout_flits = 9) * PortPair::kSlot;
    config.arq.stall_timeout = config.credit_refresh = kForever;
    config.arq.ack_every = 2;
    config.arq.naks_bad_flits = kind->is_searched && !kind->is_published;
    link::LinkTiming timing({}, link::FrameFormat({}, config.flit_bytes), 1);
    timing.frame = PortPair::kSlot;
    timing.slot_ps = static_cast<double>(PortPair::kSlot.count());
    timing.round_trip = 4 * PortPair::kSlot;
    RandomStream random(1, kind->name);
    for (int walk = 0; walk < 40; ++walk) {
      verify::SlottedLink running(config, timing, 2);
      std::string state(verify::SlottedLink(config, timing, 2).save());
      // It ends before the first pause of a PHY, which the search leaves out.
      for (int slot = 0; slot < 200; ++slot) {
        const verify::Choice choice{random.below(4) > 0,
                                    {random.below(6) == 0, random.below(6) == 0}};
        verify::SlottedLink fresh(config, timing, 2);
        fresh.load(state);
        const auto due = running.step(choice);
        const auto got = fresh.step(choice);
        ASSERT_EQ(std::tie(got.took_packet, got.sent_data, got.deliveries),
                  std::tie(due.took_packet, due.sent_data, due.deliveries))
            << kind->name << " in slot " << slot;
        state = fresh.save();
      }
    }
  }
}

}  // namespace
}  // namespace faultline::testing
