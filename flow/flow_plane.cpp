#include "flow/flow_plane.h"

#include <cmath>
#include <deque>

#include "flow/link_window.h"
#include "flow/port_counts.h"
#include "workload/flow_workload.h"

namespace faultline::flow {
namespace {

class FlowPlane final : public models::DataPlane {
 public:
  FlowPlane(const models::PlaneSetup& setup, Background background)
      : setup_(setup),
        background_(std::move(background)),
        counts_(setup.links, background_, setup.ledger),
        network_(setup.routes.topology(), setup.rates, setup.scheduler) {
    for (int link = 0; link < std::ssize(setup.links); ++link) {
      const Noise noise = background_.noise(link);
      for (int end = 0; end < link::kEnds; ++end)
        setup.rates.set_capacity({link, end}, capacities_.emplace_back(noise.share[end]));
      windows_.emplace_back(setup.links[link], noise, setup.scheduler, setup.ledger,
                            listener_of(link));
    }
    if (setup.traffic) {
      workload_ = &traffic_.emplace(*setup.traffic, setup.routes.topology(), setup.rates,
                                    setup.scheduler, setup.links[0].setup().seed);
    }
  }

  workload::Network* network(std::size_t index) override { return &network_.network(index); }
  void faults_changed(int link) override { windows_[link].reconsider(); }
  void link_state_changed(int link) override { windows_[link].link_state_changed(); }
  void give_up_on(int link) override {
    windows_[link].hand_over();
    suspects_.add_link(link);
  }
  // What it held is missing until it is sent again, however soon its links are back.
  void switch_died(int node, const Cause& cause) override {
    for (const nvswitch::LinkEnd port : setup_.routes.topology().ports(node)) {
      if (!workload_->uses(port)) continue;
      awaiting_resend_.insert(port.index());
      setup_.rates.set_capacity(port, 0);
    }
    setup_.speed_changed(CauseSet(cause));
  }

  bool is_empty(int node) override {
    return std::ranges::none_of(setup_.routes.topology().ports(node),
                                [&](nvswitch::LinkEnd port) { return workload_->uses(port); });
  }
  void switch_started(int node) override {
    for (const nvswitch::LinkEnd port : setup_.routes.topology().ports(node))
      suspects_.add_link(port.link);
  }

  void routes_changed(bool resends) override {
    if (!resends) return;
    workload_->resend(suspects_);
    suspects_.clear();
    for (const std::size_t way : std::exchange(awaiting_resend_, {}))
      setup_.rates.set_capacity(nvswitch::LinkEnd::at(way), capacities_[way]);
  }
  void rates_changed() override { workload_->rates_changed(); }
  Instant stalled_since() override { return traffic_ ? kNever : network(0)->last_progress(); }
  const observe::LatencyHistogram& latency() override { return no_latency_; }
  std::uint64_t flits_delivered() override { return std::llround(workload_->delivered()); }

  void complete(std::span<LinkResult> links, bool is_preview) override {
    std::optional<PortCounts> copy;
    PortCounts& counts = is_preview ? copy.emplace(counts_.detached()) : counts_;
    const std::vector<double> flits = workload_->carried().by_way;
    for (int link = 0; link < std::ssize(links); ++link) {
      counts.advance(link, windows_[link].sleeper(), flits, setup_.scheduler.now());
      for (int end = 0; end < link::kEnds; ++end)
        counts.add_to({link, end}, links[link][end], links[link][link::far_end(end)]);
    }
  }

  void prepare_to_finish() override {
    for (LinkWindow& window : windows_) window.catch_up();
  }

  Outcome finish() override {
    Outcome outcome;
    observe::TrafficCounts& counts = outcome.counts;
    counts.sent = counts.delivered = counts.intact = flits_delivered();
    for (const LinkWindow& window : windows_) {
      counts.lost += window.counts().lost;
      counts.duplicated += window.counts().duplicated;
      counts.reordered += window.counts().reordered;
      counts.corrupted += window.counts().corrupted;
      outcome.unexplained_damage += window.unexplained_damage();
    }
    return outcome;
  }

 private:
  LinkWindow::Listener listener_of(int link) {
    return {[this, link](int sender) { return workload_->uses({link, sender}); },
            [this, link](int sender, double capacity, const CauseSet& causes) {
              const std::size_t way = nvswitch::LinkEnd{link, sender}.index();
              capacities_[way] = capacity;
              if (awaiting_resend_.contains(way)) return;
              const std::uint64_t before = setup_.rates.version();
              setup_.rates.set_capacity({link, sender}, capacity);
              if (setup_.rates.version() != before) setup_.speed_changed(causes);
            }};
  }

  models::PlaneSetup setup_;
  Background background_;
  PortCounts counts_;
  workload::FlowNetworks network_;
  std::optional<workload::FlowTraffic> traffic_;
  workload::FlowWorkload* workload_ = &network_;
  std::deque<LinkWindow> windows_;
  std::vector<double> capacities_;  // As measured, by LinkEnd::index().
  std::set<std::size_t> awaiting_resend_;
  nvswitch::SuspectFlows suspects_{setup_.routes.topology()};
  observe::LatencyHistogram no_latency_;
};

}  // namespace

std::unique_ptr<models::DataPlane> make_flow_plane(const models::PlaneSetup& setup,
                                                   Background background) {
  return std::make_unique<FlowPlane>(setup, std::move(background));
}

}  // namespace faultline::flow
