#pragma once

#include <functional>
#include <memory>

#include "link/link_observer.h"
#include "link/replay_buffer.h"
#include "phy/channels/error_source.h"
#include "runner/run_result.h"
#include "runner/scenario.h"
#include "workload/mailbox.h"

namespace faultline::runner {

class Bench;
class Invariants;
class PortChecks;
class Sampling;

// The parts of a run that a program can supply.
struct Extensions {
  link::ReplayBufferFactory make_replay_buffer = link::make_replay_buffer;
  // They are asked before the scenario's rules and its policy.
  std::vector<std::shared_ptr<workload::Hook>> hooks;

  // It is gpu0.link0, and is held to the rules. The run ends when it breaks one.
  verify::Device device;
  link::PortReplacer replace_first_port;

  phy::NoiseFactory make_noise;  // Not at flow fidelity.
  workload::Mailbox* mailbox = nullptr;
  // Its modules join the current SystemC context, and only run_until() moves them. The host
  // says when the run ends, so `duration` bounds only the faults.
  bool is_hosted = false;

  // Without that, a link at flow fidelity that no fault of the scenario can reach is not built.
  bool takes_more_faults = true;
  // At flit fidelity: steady stretches are looked up, and not run again. No result depends on it.
  bool skips = true;

  // These only watch. Without the links' own observers, faults get no layer and codewords no
  // counts.
  bool observes_links = true;
  std::vector<link::LinkObserver*> observers;
  observe::Ledger::Listener on_event;
  // Each sample of the scenario's monitor, with the ports in the order of the results.
  using SampleListener =
      std::function<void(Instant at, const std::vector<nvswitch::PortHealth>& ports)>;
  SampleListener on_sample;
  bool keeps_timeline = false;
  bool keeps_coverage = false;
};

// One scenario, elaborated on a SystemC kernel of its own. A process has one at a time.
class Simulation {
 public:
  explicit Simulation(Scenario scenario, const Extensions& extensions = {});
  ~Simulation();

  Instant now() const;
  bool is_over() const;
  // From 0 to 1.
  double progress() const;

  // Results do not depend on where a run pauses.
  void run_until(Instant goal);
  // Goes on for a few milliseconds of work, and no further than `goal`.
  void run_slice(Instant goal = kNever);
  // For a hook: the slice in which it was called ends at this instant.
  void end_slice();

  struct Deliveries {
    std::uint64_t flits = 0;  // Intact ones, so far.
    double latency_sum_ns = 0;
  };
  Deliveries deliveries() const;

  // The ports' counters and the ledger so far. Looking changes nothing.
  std::vector<nvswitch::PortHealth> health();
  std::vector<observe::FaultRecord> faults();
  // As if the scenario's `stop_at` were now.
  void end_now() { end_ = std::min(end_, now()); }

  // It can touch only bits that have not been sent yet.
  void add_fault(const faults::Fault& fault);

  // Ends the run. Before is_over(), the result is marked as interrupted. A job's goodput takes a
  // second run, so only run() gives it.
  RunResult finish();

 private:
  Instant next_stop() const;
  void catch_up();

  Scenario scenario_;
  Instant end_;
  std::size_t faults_added_ = 0;
  std::unique_ptr<Invariants> invariants_;  // Null unless some are expected.
  std::unique_ptr<PortChecks> port_checks_;
  std::unique_ptr<Bench> bench_;
  std::unique_ptr<Sampling> sampling_;
};

// Called between slices with the share of the run that is done. False interrupts the run.
using ProgressCallback = std::function<bool(double done)>;

RunResult run(const Scenario& scenario, const ProgressCallback& progress = {},
              const Extensions& extensions = {});
// The runs that give a finished job its goodput and its comparisons.
void complete(const Scenario& scenario, const ProgressCallback& progress, RunResult& result);

}  // namespace faultline::runner
