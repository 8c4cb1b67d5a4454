#include "switch/ack_paths.h"

namespace faultline::nvswitch {

AckPaths::AckPaths(const Routes& routes, Duration hop_time)
    : routes_(routes),
      hop_time_(hop_time),
      is_up_(routes.topology().links(), 1),
      waiting_(is_up_.size()) {}

// A node sees the state of its own ports, and takes one that is up if it can.
const Hop& AckPaths::choose(std::span<const Hop> hops) {
  std::size_t at = ++turn_ % hops.size();
  for (std::size_t tried = 1; tried < hops.size() && is_up_[hops[at].via.link] == 0; ++tried)
    at = (at + 1) % hops.size();
  return hops[at];
}

void AckPaths::advance(Instant now, TransportSenders& senders) {
  while (!under_way_.empty() && under_way_.front().arrives <= now) {
    const Crossing crossing = under_way_.front();
    under_way_.pop();
    if (is_up_[crossing.link] == 0) {
      waiting_[crossing.link][crossing.ack.flow] = crossing;
    } else if (crossing.to == crossing.ack.flow.source) {
      senders.on_ack(crossing.ack);
    } else {
      forward(crossing.ack, crossing.to, now);
    }
  }
}

void AckPaths::set_link_up(int link, bool is_up, Instant now) {
  is_up_[link] = is_up ? 1 : 0;
  if (!is_up) return;
  for (const auto& [flow, crossing] : std::exchange(waiting_[link], {}))
    under_way_.push() = {crossing.ack, crossing.link, crossing.to, now + hop_time_};
}

}  // namespace faultline::nvswitch
