#include <gmock/gmock.h>

#include "switch/ack_paths.h"

namespace faultline::testing {
namespace {

using namespace std::chrono_literals;

// Two GPUs on one switch, with room for one packet, which has arrived.
class EndToEnd : public ::testing::Test {
 protected:
  EndToEnd() {
    Packet packet{{{0, 1, 0}}};
    senders.send(packet);
    receivers.receive(packet, 1, [](const Packet& /*delivered*/) {});
    receivers.send_acks([&](const nvswitch::FlowAck& ack) { paths.send(ack, kStart); });
  }

  bool is_free_at(Duration time) {
    paths.advance(kStart + time, senders);
    return senders.has_room(0);
  }

  nvswitch::Topology topology = nvswitch::Topology::switched(2, std::array{1});
  nvswitch::Routes routes{topology};
  nvswitch::TransportSenders senders{2, 1, 1};
  nvswitch::TransportReceivers receivers{2, 1, 1};
  nvswitch::AckPaths paths{routes, 1us};
};

TEST_F(EndToEnd, AnAckTakesEachHop) {
  EXPECT_FALSE(is_free_at(1us));
  EXPECT_FALSE(is_free_at(1999ns));
  EXPECT_TRUE(is_free_at(2us));
}

TEST_F(EndToEnd, AnAckWaitsForALinkThatRetrains) {
  paths.set_link_up(0, false, kStart);
  for (const Duration time : {1us, 2us, 50us}) EXPECT_FALSE(is_free_at(time));
  paths.set_link_up(0, true, kStart + 50us);
  EXPECT_TRUE(is_free_at(51us));
}

TEST_F(EndToEnd, ASourceSendsAgainWhatItHasNoAckFor) {
  senders.reroute(routes, [](const Flow& /*flow*/) { return true; });
  Packet again;
  ASSERT_TRUE(senders.resend(0, {0, 0}, 1, routes, again));
  int deliveries = 0;
  EXPECT_TRUE(receivers.receive(again, 1, [&](const Packet& /*delivered*/) { ++deliveries; }));
  EXPECT_EQ(deliveries, 0);
}

}  // namespace
}  // namespace faultline::testing
