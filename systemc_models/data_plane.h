#pragma once

#include "observe/scoreboard.h"
#include "systemc_models/fabric.h"
#include "workload/mailbox.h"
#include "workload/rate_model.h"

namespace faultline::models {

struct PlaneSetup {
  const nvswitch::Routes& routes;
  Fabric& links;
  Scheduler& scheduler;
  observe::Ledger& ledger;
  workload::RateModel& rates;
  // Without it, the plane runs the programs that its network() is given.
  std::optional<workload::TrafficConfig> traffic;
  // The rate model has been told of a link's new speed.
  std::function<void(const CauseSet& causes)> speed_changed;
  workload::Mailbox* mailbox = nullptr;
  bool skips = false;  // What is steady. That changes no result.
};

// What moves a fabric's data: flit by flit, or as rates. It clocks the links.
class DataPlane {
 public:
  virtual ~DataPlane() = default;

  // Null where it can only carry traffic. Each runs programs on GPUs that the others leave alone.
  virtual workload::Network* network(std::size_t /*index*/) { return nullptr; }

  // From the test bench. It wakes a link before it looks at its ports.
  virtual void wake(int /*link*/) {}
  virtual void faults_changed(int /*link*/) {}
  // Of a switch, or of a GPU that forwards.
  virtual void switch_died(int /*node*/, const Cause& /*cause*/) {}
  virtual void switch_started(int /*node*/) {}
  // Whether a switch, its links and the queues before them hold no flit, as their counters tell.
  virtual bool is_empty(int /*node*/) { return true; }

  // From the control plane.
  virtual void link_state_changed(int /*link*/) {}
  // What waits for the link is dropped, until it is taken back.
  virtual void give_up_on(int /*link*/) {}
  virtual void take_back(int /*link*/) {}
  // With `resends`, flits may have been lost.
  virtual void routes_changed(bool /*resends*/) {}
  virtual void rates_changed() {}

  // The watchdog asks it: since when work has waited with nothing arriving. kNever when none waits.
  virtual Instant stalled_since() = 0;
  virtual const observe::LatencyHistogram& latency() = 0;
  virtual const observe::LatencyHistogram& response() { return latency(); }
  virtual std::vector<PacketId> oldest_waiting() { return {}; }
  virtual std::uint64_t flits_delivered() = 0;

  using LinkResult = std::array<observe::PortResult, link::kEnds>;
  // Adds what the ports did not count themselves. That may take draws, which a preview does not
  // keep.
  virtual void complete(std::span<LinkResult> /*links*/, bool /*is_preview*/) {}

  struct Outcome {
    observe::TrafficCounts counts;
    std::uint64_t resent = 0;
    std::uint64_t unexplained_damage = 0;
    std::uint64_t frames_skipped = 0;
  };
  // Before the links finish, and after.
  virtual void prepare_to_finish() {}
  virtual Outcome finish() = 0;
};

// GPUs with an end-to-end transport, and switches.
std::unique_ptr<DataPlane> make_flit_plane(const PlaneSetup& setup);
// Traffic straight into the two ports of a single link, so that what the link loses stays lost.
std::unique_ptr<DataPlane> make_bare_plane(const PlaneSetup& setup);

}  // namespace faultline::models
