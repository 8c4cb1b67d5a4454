// A fabric in which every flit moves.

#include <algorithm>

#include "switch/ack_paths.h"
#include "switch/suspect_flows.h"
#include "systemc_models/crossbar.h"
#include "systemc_models/data_plane.h"
#include "systemc_models/delay_line.h"
#include "systemc_models/gpu.h"
#include "systemc_models/skipper.h"
#include "workload/flit_network.h"
#include "workload/flit_traffic.h"

namespace faultline::models {
namespace {

using link::kEnds;
using link::LinkState;

class FlitPlane final : public DataPlane {
 public:
  explicit FlitPlane(const PlaneSetup& setup)
      : setup_(setup),
        topology_(setup.routes.topology()),
        links_(setup.links),
        groups_(topology_.gpus()),
        senders_(topology_.gpus(), links_[0].setup().link.virtual_channels,
                 setup.rates.rates().window_flits),
        receivers_(topology_.gpus(), links_[0].setup().link.virtual_channels,
                   setup.rates.rates().window_flits),
        acks_(setup.routes, setup.rates.rates().hop_latency),
        suspects_(topology_),
        scoreboard_([this](const observe::Violation& violation) {
          unexplained_damage_ += links_.blame(violation) ? 0 : 1;
        }),
        network_(setup.routes, setup.rates, setup.scheduler, groups_,
                 [this](const std::vector<bool>& gpus) { clear(gpus); }),
        order_(links_[0].setup().seed, "order of ports"),
        is_given_up_(links_.size()) {
    const LinkSetup& link = links_[0].setup();

    const double slot_ps = links_[0].timing().slot_ps;
    if (setup.traffic)
      workload_ =
          &traffic_.emplace(*setup.traffic, setup.routes, slot_ps, link.seed, setup.mailbox);
    const workload::TrafficSink sink(
        setup.traffic.value_or(workload::TrafficConfig{}), slot_ps,
        link::LinkTiming(link.phy, links_[0].format(), link.link.min_lanes).frame);
    for (int node = 0; node < topology_.nodes(); ++node) {
      const std::string name = topology_.node_name(node);
      if (topology_.is_gpu(node)) {
        bind(node,
             gpus_.emplace_back(
                 name.c_str(), node,
                 GpuContext{setup.routes, senders_, receivers_, *workload_, scoreboard_}, sink));
      } else {
        bind(node, switches_.emplace_back(name.c_str(),
                                          SwitchSetup{link, node, setup.routes, groups_,
                                                      links_[links_.size() - 1].format().flits}));
      }
    }
    frame_bits_ = links_[0].lane_map().lane_bits();
    lines_.reserve(links_.size());
    for (const auto& one : links_) lines_.emplace_back(*one);
    for (int one = 0; one < links_.size(); ++one) {
      const auto [node, port] = topology_.address({one, 0});
      const std::size_t row = topology_.has_spines() && topology_.is_gpu(node) ? port + 1 : 0;
      on_the_beat_.resize(std::max(on_the_beat_.size(), row + 1));
      on_the_beat_[row].push_back(one);
    }
    setup.scheduler.at(kStart, [this] { beat(); });
  }

  workload::Network* network(std::size_t index) override { return &network_.network(index); }
  const observe::LatencyHistogram& latency() override { return scoreboard_.latency(); }
  const observe::LatencyHistogram& response() override { return scoreboard_.response(); }
  std::vector<PacketId> oldest_waiting() override { return scoreboard_.oldest_waiting(); }
  std::uint64_t flits_delivered() override {
    return scoreboard_.counts().delivered + network_.group_flits();
  }

  void wake(int link) override { lines_[link].wake(); }
  void faults_changed(int link) override { lines_[link].faults_changed(); }

  void switch_died(int node, const Cause& /*cause*/) override {
    topology_.is_gpu(node) ? gpus_[node].lose_everything()
                           : switches_[node - topology_.gpus()].state().lose_everything();
  }
  bool is_empty(int node) override {
    const auto has_flits = [&](nvswitch::LinkEnd port) {
      wake(port.link);
      const auto [peer, far_port] = topology_.address(port.far());
      return !links_[port.link].is_drained() ||
             (!topology_.is_gpu(peer) &&
              switches_[peer - topology_.gpus()].state().backlog(far_port) > 0);
    };
    return switches_[node - topology_.gpus()].state().is_empty() &&
           std::ranges::none_of(topology_.ports(node), has_flits);
  }
  void switch_started(int node) override {
    for (const nvswitch::LinkEnd port : topology_.ports(node)) suspects_.add_link(port.link);
  }

  // The rates serve only to put a job's lost time down to its causes.
  void link_state_changed(int index) override {
    const Link& link = links_[index];
    acks_.set_link_up(index, link.state() == LinkState::kUp, setup_.scheduler.now());
    for (int end = 0; end < kEnds; ++end)
      setup_.rates.set_capacity({index, end}, link.state() == LinkState::kUp ? link.rate() : 0);
    setup_.speed_changed(link.attribution().outage().latest_causes());
    if (link.state() == LinkState::kUp && is_given_up_[index] && setup_.routes.rate(index) > 0) {
      take_back(index);
      setup_.scheduler.after({}, [this, index] {
        suspects_.add_link(index);
        resend(true);
      });
    }
  }

  void give_up_on(int link) override {
    links_[link].hand_over();
    acks_.give_up_on(link);
    suspects_.add_link(link);
    set_discarding(link, true);
  }
  void take_back(int link) override { set_discarding(link, false); }

  void routes_changed(bool resends) override {
    resend(resends);
    if (resends) suspects_.clear();
  }
  void rates_changed() override { network_.nics_changed(); }

  Instant stalled_since() override {
    return traffic_ ? traffic_stalled_since_ : network(0)->last_progress();
  }

  Outcome finish() override {
    scoreboard_.audit(senders_.packets_kept(), setup_.scheduler.now());
    Outcome outcome{scoreboard_.counts(), senders_.packets_resent()};
    observe::TrafficCounts& counts = outcome.counts;
    for (std::uint64_t* count : {&counts.sent, &counts.delivered, &counts.intact})
      *count += network_.group_flits();
    if (counts.corrupted == 0 && network_.wrong_cells() > 0) {
      counts.corrupted = network_.wrong_cells();
      blame_wrong_results();
    }
    outcome.unexplained_damage = unexplained_damage_;
    outcome.frames_skipped =
        lines_.front().frames_slept() + (skipper_ ? skipper_->frames_skipped() : 0);
    return outcome;
  }

 private:
  template <typename Module>
  void bind(int node, Module& module) {
    for (const nvswitch::LinkEnd end : topology_.ports(node))
      links_[end.link].client(end.end)(module.ports[topology_.address(end).port]);
  }

  void resend(bool has_losses) {
    senders_.reroute(setup_.routes,
                     [&](const Flow& flow) { return has_losses && suspects_.has(flow); });
    workload_->routes_changed();
  }

  // Links at full width share one beat with the crossbars. One that retrains keeps its own time.
  void beat() {
    const Instant now = setup_.scheduler.now();
    const bool is_quiet = setup_.skips && has_no_work();
    if (setup_.skips && skip_idle_time(now, is_quiet)) return;
    const Instant next = time_of_beat(++beats_);
    for (std::size_t row = on_the_beat_.size(); row > 2; --row)
      std::swap(on_the_beat_[row - 1], on_the_beat_[1 + order_.below(row - 1)]);
    for (std::vector<int>& row : on_the_beat_) {
      std::erase_if(row, [&](int link) {
        const Instant due = lines_[link].tick(now, setup_.skips && !is_quiet);
        if (due != next) links_.clock(link, due, setup_.scheduler);
        return due != next;
      });
    }
    for (modules::Crossbar& one : switches_) one.send(now);
    move_acks(now);
    const observe::TrafficCounts& counts = scoreboard_.counts();
    if (counts.delivered >= counts.sent) {
      traffic_stalled_since_ = kNever;
    } else if (counts.delivered > delivered_at_last_beat_ || traffic_stalled_since_ == kNever) {
      traffic_stalled_since_ = now;
    }
    delivered_at_last_beat_ = counts.delivered;
    setup_.scheduler.at(next, [this] { beat(); });
  }

  Instant time_of_beat(LaneBit beat) const {
    return kStart + links_[0].setup().phy.lane_rate.time_of(beat * frame_bits_);
  }

  bool has_no_work() const {
    const auto is_empty = [](const modules::Crossbar& one) { return one.state().is_empty(); };
    // The skipper takes all links to be alike, which trunks are not.
    return !topology_.has_spines() && acks_.is_empty() && !receivers_.owes_acks() &&
           workload_->is_idle() && std::ssize(on_the_beat_.front()) == links_.size() &&
           !senders_.has_resends() && std::ranges::all_of(switches_, is_empty) &&
           std::ranges::all_of(gpus_, &Gpu::is_empty) &&
           std::ranges::none_of(lines_, &DelayLine::carries_flits);
  }

  bool skip_idle_time(Instant now, bool is_quiet) {
    if (is_quiet) std::ranges::for_each(lines_, &DelayLine::wake);
    if (!is_quiet || !std::ranges::all_of(links_, &Link::is_drained)) {
      if (skipper_) skipper_->interrupt();
      return false;
    }
    if (!skipper_)
      skipper_.emplace(links_, setup_.scheduler, nullptr, !setup_.ledger.has_listener());
    const std::int64_t frames = skipper_->before_tick(now);
    if (frames == 0) return false;
    beats_ += frames;
    for (modules::Crossbar& one : switches_) one.state().count_frames(frames);
    skip_ack_times();
    setup_.scheduler.at(time_of_beat(beats_), [this] { beat(); });
    return true;
  }

  void skip_ack_times() {
    const BitRate& rate = links_[0].setup().phy.lane_rate;
    const auto first_beat_from = [&](Instant at) {
      const LaneBit beat =
          std::max<LaneBit>(rate.bits_in(at - kStart - kShortestTime), 1) / frame_bits_;
      return time_of_beat(beat) >= at ? beat : beat + 1;
    };
    // Where beats last whole picoseconds, the timer's period is a fixed number of them.
    const bool is_periodic = rate.phase_of(frame_bits_) == 0;
    const LaneBit period = std::max<LaneBit>(first_beat_from(kStart + ack_interval()), 1);
    for (LaneBit beat = 0; (beat = first_beat_from(next_acks_)) < beats_;) {
      if (is_periodic) beat += (beats_ - 1 - beat) / period * period;
      next_acks_ = time_of_beat(beat) + ack_interval();
    }
  }

  Duration ack_interval() const { return 2 * setup_.rates.rates().hop_latency; }

  // A destination sends its ACKs once in a link's round trip.
  void move_acks(Instant now) {
    acks_.advance(now, senders_);
    if (now < next_acks_) return;
    next_acks_ = now + ack_interval();
    receivers_.send_acks([&](const nvswitch::FlowAck& ack) { acks_.send(ack, now); });
  }

  void set_discarding(int link, bool discards) {
    is_given_up_[link] = discards;
    for (int end = 0; end < kEnds; ++end) {
      const auto [node, port] = topology_.address({link, end});
      topology_.is_gpu(node)
          ? gpus_[node].set_discarding(port, discards)
          : switches_[node - topology_.gpus()].state().set_discarding(port, discards);
    }
  }

  // Flits for a link that is down would fill the buffers that the next program needs.
  void clear(const std::vector<bool>& gpus) {
    for (const PacketId& next : senders_.abort(gpus)) receivers_.restart(next);
    scoreboard_.abandon(gpus);
    for (modules::Crossbar& one : switches_) one.state().drop_partial_sums(gpus);
    for (int link = 0; link < std::ssize(links_); ++link) {
      if (links_[link].state() == LinkState::kDown) set_discarding(link, true);
    }
  }

  void blame_wrong_results() {
    CauseSet causes;
    for (const auto& link : links_)
      causes.add(link->attribution().damaged_packets().causes_of_alterations());
    setup_.ledger.act(causes, Mechanism::kUndetected);
    setup_.ledger.charge(causes, &observe::FaultCost::flits_damaged, network_.wrong_cells());
    unexplained_damage_ += causes.empty() ? 1 : 0;
  }

  PlaneSetup setup_;
  const nvswitch::Topology& topology_;
  Fabric& links_;
  nvswitch::GroupTable groups_;
  nvswitch::TransportSenders senders_;
  nvswitch::TransportReceivers receivers_;
  nvswitch::AckPaths acks_;
  nvswitch::SuspectFlows suspects_;
  observe::Scoreboard scoreboard_;
  workload::FlitNetwork network_;
  std::optional<workload::FlitTraffic> traffic_;
  workload::FlitWorkload* workload_ = &network_;
  std::deque<Gpu> gpus_;
  std::deque<modules::Crossbar> switches_;
  std::vector<DelayLine> lines_;
  std::optional<Skipper> skipper_;  // Made when the fabric is first idle.

  LaneBit frame_bits_ = 0;
  LaneBit beats_ = 0;
  Instant next_acks_ = kStart;
  // With spines, a GPU's ports take turns at random to go first. Otherwise the same planes would
  // always get the most of a window that is nearly full, and crowd their trunks.
  std::vector<std::vector<int>> on_the_beat_;
  RandomStream order_;
  std::vector<bool> is_given_up_;
  std::uint64_t delivered_at_last_beat_ = 0;
  Instant traffic_stalled_since_ = kNever;
  std::uint64_t unexplained_damage_ = 0;
};

}  // namespace

std::unique_ptr<DataPlane> make_flit_plane(const PlaneSetup& setup) {
  return std::make_unique<FlitPlane>(setup);
}

}  // namespace faultline::models
