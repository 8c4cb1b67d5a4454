#include "workload/flit_traffic.h"

#include <algorithm>

namespace faultline::workload {
namespace {

// For each link. With that many waiting, a slow destination holds up its source.
constexpr double kMostWaiting = 128;
// A source that is behind makes it up within about this many slots.
constexpr double kCatchUpSlots = 16;

}  // namespace

FlitTraffic::FlitTraffic(const TrafficConfig& config, const nvswitch::Routes& routes,
                         double slot_ps, std::uint64_t seed, Mailbox* mailbox)
    : config_(config), routes_(routes), slot_ps_(slot_ps), mailbox_(mailbox) {
  const nvswitch::Topology& topology = routes.topology();
  for (std::vector<int>& destinations : config.destinations(topology.gpus(), seed)) {
    const auto gpu = static_cast<int>(sources_.size());
    const auto links = static_cast<double>(topology.ports(gpu).size());
    sources_.push_back({std::move(destinations), RandomStream(seed, "destinations", gpu), links,
                        slot_ps / (config.load * links)});
  }
  for (int port = 0; port < 2 * topology.links(); ++port) ports_.push_back({Dither(port)});
  routes_changed();
}

void FlitTraffic::routes_changed() {
  quotas_.routes_changed();
  for (int gpu = 0; gpu < std::ssize(sources_); ++gpu) {
    Source& source = sources_[gpu];
    source.reachable.assign(source.destinations.begin(), source.destinations.end());
    std::erase_if(source.reachable, [&](int to) { return !routes_.reaches(gpu, to); });
    const std::size_t places = source.reachable.size();
    source.waiting.assign(places, 0);
    source.has_waiting = IndexSet(places);
    source.all_waiting = source.packet_left = 0;
    for (const nvswitch::LinkEnd end : routes_.topology().ports(gpu)) {
      Port& port = ports_[end.index()];
      port.takes_some = port.takes_all = IndexSet(places);
      for (std::size_t place = 0; place < places; ++place) {
        const float share = routes_.share(end, source.reachable[place]);
        port.takes_some.set(place, share > 0);
        port.takes_all.set(place, share == 1);
      }
    }
  }
}

bool FlitTraffic::is_idle() const {
  const auto is_done = [&](const Source& source) {
    return source.destinations.empty() || source.sent == config_.flits;
  };
  return (mailbox_ == nullptr || mailbox_->flits_queued() == 0) &&
         (config_.load == 0 || std::ranges::all_of(sources_, is_done));
}

// The share of its slots that each port should fill. It is set once a frame, so that the ports that
// are clocked first take no more than the others.
float FlitTraffic::pace(Source& source, Instant now) const {
  if (source.paced_at != now) {
    const double due = config_.load * static_cast<double>((now - kStart).count()) / slot_ps_;
    const double behind = due - static_cast<double>(source.sent) / source.links;
    source.pace = static_cast<float>(config_.load + behind / kCatchUpSlots);
    source.paced_at = now;
  }
  return source.pace;
}

inline int FlitTraffic::pick(Source& source, nvswitch::LinkEnd port, float dither) {
  const std::vector<std::uint16_t>& reachable = source.reachable;
  const Port& own = ports_[port.index()];
  const auto takes = [&](int place) {
    return own.takes_all.has(place) ||
           (own.takes_some.has(place) && quotas_.may_take(port, reachable[place], dither));
  };
  if (source.all_waiting > 0) {
    source.turn = std::min(source.turn, reachable.size() - 1);
    const std::size_t first = source.turn + 1 < reachable.size() ? source.turn + 1 : 0;
    if (const int place = source.has_waiting.find_in_turn(own.takes_some, first, takes);
        place >= 0) {
      source.turn = place;
      source.has_waiting.set(place, --source.waiting[place] > 0);
      --source.all_waiting;
      return reachable[place];
    }
  }
  for (; source.all_waiting < kMostWaiting * source.links; ++source.all_waiting) {
    if (source.packet_left == 0) {
      source.packet_place = static_cast<int>(source.random.below(reachable.size()));
      source.packet_left = config_.packet_flits;
    }
    --source.packet_left;
    if (takes(source.packet_place)) return reachable[source.packet_place];
    ++source.waiting[source.packet_place];
    source.has_waiting.set(source.packet_place, true);
  }
  return -1;
}

bool FlitTraffic::take(int gpu, nvswitch::LinkEnd port, ChannelMask open, Instant now,
                       Packet& packet) {
  Dither& dither = ports_[port.index()].dither;
  const auto addressee =
      mailbox_ != nullptr && (open & 1) != 0 ? mailbox_->destination(gpu) : std::nullopt;
  if (addressee && routes_.share(port, *addressee) > dither.next_for_route()) {
    mailbox_->take(gpu, packet);
    last_offered_at_ = now;
    return true;
  }
  Source& source = sources_[gpu];
  if (source.reachable.empty() || source.sent == config_.flits) return false;
  if (config_.load < 1 && dither.next_for_load() >= pace(source, now)) return false;
  const int to = pick(source, port, dither.next_for_route());
  if (to < 0) return false;
  quotas_.count(port, to);
  packet.id.flow = {static_cast<std::uint16_t>(gpu), static_cast<std::uint16_t>(to),
                    static_cast<std::uint8_t>(source.channels.next(open))};
  packet.payload.reset();
  last_offered_at_ = offered_at(source.sent++, source.spacing_ps, now);
  return true;
}

}  // namespace faultline::workload
