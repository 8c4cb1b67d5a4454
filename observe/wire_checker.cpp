#include "observe/wire_checker.h"

#include <fmt/core.h>

namespace faultline::observe {

WireChecker::WireChecker(const nvswitch::LinkDesigns& links)
    : links_(links), ways_(2 * static_cast<std::size_t>(links.topology.links())) {}

void WireChecker::report(std::optional<std::string>& first, nvswitch::LinkEnd port, Instant now,
                         const std::string& what) const {
  if (!first)
    first =
        fmt::format("at {}, {} {}", describe(now - kStart), links_.topology.port_name(port), what);
}

void WireChecker::sent(const End& side, const link::Frame& frame, Instant start, Instant /*done*/) {
  const nvswitch::LinkEnd from{side.link, side.end};
  Way& way = ways_[from.index()];
  way.port = &side.port;
  const link::LinkConfig& config = links_.config_of(side.link);
  // Without ARQ, flits that are lost give their credits back only later.
  if (!config.arq.kind->replays) return;
  for (const link::Slot& slot : frame.slots) {
    if (slot.flit.link.kind != link::FlitKind::kData ||
        slot.number != way.first_unaccepted + way.channels.size())
      continue;
    ++way.under_way[way.channels.push() = slot.flit.packet.id.flow.channel];
  }
  const link::Port* peer = ways_[from.far().index()].port;
  if (peer == nullptr) return;
  for (; !way.channels.empty() && way.first_unaccepted < peer->window().expected;
       way.channels.pop()) {
    --way.under_way[way.channels.front()];
    ++way.first_unaccepted;
  }
  if (std::cmp_greater(way.channels.size(), config.arq.buffer_flits))
    report(buffer_violation_, from, start,
           fmt::format("has {} flits under way, and a replay buffer of {}", way.channels.size(),
                       config.arq.buffer_flits));
  check_credits(from, start);
}

// Each place in a receive buffer is taken, promised to a flit under way, or free.
void WireChecker::check_credits(nvswitch::LinkEnd from, Instant now) {
  Way& way = ways_[from.index()];
  const link::LinkConfig& config = links_.config_of(from.link);
  const link::Port& peer = *ways_[from.far().index()].port;
  for (int channel = 0; channel < config.virtual_channels; ++channel) {
    const link::ChannelState sender = way.port->channel(channel);
    const link::ChannelState receiver = peer.channel(channel);
    const int free = config.credit_flits - receiver.fill - way.under_way[channel];
    const int held = static_cast<std::int16_t>(sender.limit - sender.sent);
    const int offered = static_cast<std::int16_t>(receiver.offered - sender.sent);
    if (held < 0 || held > free || offered != free)
      report(
          credit_violation_, from, now,
          fmt::format("holds {} credits of channel {}, its peer offers {}, and {} places are free",
                      held, channel, offered, free));
    std::optional<std::uint16_t>& owed = way.limit_owed[channel];
    if (owed && static_cast<std::int16_t>(sender.limit - *owed) >= 0) owed.reset();
  }
}

void WireChecker::received(const End& side, const Arrival& arrival) {
  if (side.port.counters().flits_refused > 0)
    report(buffer_violation_, {side.link, side.end}, arrival.at,
           "got a flit that it had no room for");
}

void WireChecker::state_changed(int link, link::LinkState state, int /*lanes*/, Instant /*at*/) {
  for (int end = 0; end < link::kEnds && state == link::LinkState::kUp; ++end)
    ways_[nvswitch::LinkEnd{link, end}.index()].limit_owed = {};
}

void WireChecker::note_free_credits() {
  for (std::size_t at = 0; at < ways_.size(); ++at) {
    const link::Port* peer = ways_[nvswitch::LinkEnd::at(at).far().index()].port;
    if (peer == nullptr || !links_.link.arq.kind->replays) continue;
    for (int channel = 0; channel < links_.link.virtual_channels; ++channel)
      ways_[at].limit_owed[channel] = peer->channel(channel).offered;
  }
}

void WireChecker::audit(int link, Instant now) {
  for (int end = 0; end < link::kEnds; ++end) {
    const auto& owed = ways_[nvswitch::LinkEnd{link, end}.index()].limit_owed;
    if (std::ranges::any_of(owed, &std::optional<std::uint16_t>::has_value))
      report(credit_violation_, {link, end}, now,
             "still lacks credits that were freed a quarter of the run ago");
  }
}

}  // namespace faultline::observe
