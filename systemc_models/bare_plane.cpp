#include <fmt/core.h>

#include <deque>

#include "systemc_models/data_plane.h"
#include "systemc_models/endpoint.h"
#include "systemc_models/skipper.h"

namespace faultline::models {
namespace {

class BarePlane final : public DataPlane {
 public:
  explicit BarePlane(const PlaneSetup& setup)
      : link_(setup.links[0]),
        scheduler_(setup.scheduler),
        scoreboard_([this, &links = setup.links](const observe::Violation& violation) {
          unexplained_damage_ += links.blame(violation) ? 0 : 1;
        }) {
    const nvswitch::Topology& topology = setup.routes.topology();
    const link::LinkTiming narrowest(link_.setup().phy, link_.format(),
                                     link_.setup().link.min_lanes);
    const double slot_ps = link_.timing().slot_ps;
    for (int end = 0; end < link::kEnds; ++end) {
      const int gpu = topology.address({0, end}).node;
      link_.client(end)(endpoints_.emplace_back(
          fmt::format("gpu{}", gpu).c_str(), gpu,
          workload::TrafficSource(*setup.traffic, gpu, topology.peer({0, end}), slot_ps),
          workload::TrafficSink(*setup.traffic, slot_ps, narrowest.frame), scoreboard_,
          setup.mailbox));
    }
    if (has_work(kStart)) stalled_since_ = kStart;
    traffic_.emplace(std::array{&endpoints_[0], &endpoints_[1]},
                     link_.setup().link.virtual_channels, scoreboard_);
    if (setup.skips)
      skipper_.emplace(setup.links, scheduler_, &*traffic_, !setup.ledger.has_listener());
    clock(kStart);
  }

  // It is sampled when the watchdog asks, so that a frame costs nothing more.
  Instant stalled_since() override {
    const Instant now = scheduler_.now();
    const std::uint64_t delivered = scoreboard_.counts().delivered;
    const bool has_moved = std::exchange(delivered_before_, delivered) != delivered;
    stalled_since_ = !has_work(now) ? kNever : has_moved ? now : std::min(stalled_since_, now);
    return stalled_since_;
  }

  const observe::LatencyHistogram& latency() override { return settled().latency(); }
  const observe::LatencyHistogram& response() override { return settled().response(); }
  std::vector<PacketId> oldest_waiting() override { return scoreboard_.oldest_waiting(); }
  std::uint64_t flits_delivered() override { return scoreboard_.counts().intact; }

  Outcome finish() override {
    scoreboard_.audit(link_.packets_held(), scheduler_.now());
    return {.counts = scoreboard_.counts(),
            .unexplained_damage = unexplained_damage_,
            .frames_skipped = skipper_ ? skipper_->frames_skipped() : 0};
  }

 private:
  void clock(Instant due) {
    scheduler_.at(due, [this] {
      Instant next = scheduler_.now();
      do {
        next = skipper_ && skipper_->before_tick(next) > 0 ? link_.due() : link_.tick(next);
      } while (scheduler_.run_ahead_to(next));
      clock(next);
    });
  }

  const observe::Scoreboard& settled() {
    if (traffic_) traffic_->settle();
    return scoreboard_;
  }

  bool has_work(Instant now) const {
    const observe::TrafficCounts& counts = scoreboard_.counts();
    return endpoints_[0].has_backlog(now) || endpoints_[1].has_backlog(now) ||
           (counts.delivered < counts.sent && !link_.packets_held().empty());
  }

  Link& link_;
  Scheduler& scheduler_;
  observe::Scoreboard scoreboard_;
  std::deque<Endpoint> endpoints_;
  std::optional<SteadyTraffic> traffic_;
  std::optional<Skipper> skipper_;
  std::uint64_t unexplained_damage_ = 0;
  std::uint64_t delivered_before_ = 0;
  Instant stalled_since_ = kNever;
};

}  // namespace

std::unique_ptr<DataPlane> make_bare_plane(const PlaneSetup& setup) {
  return std::make_unique<BarePlane>(setup);
}

}  // namespace faultline::models
