#pragma once

#include <cmath>
#include <deque>
#include <vector>

#include "core/scheduler.h"
#include "switch/suspect_flows.h"
#include "workload/rate_model.h"

namespace faultline::workload {

// What the GPUs of a fabric send, as rates.
class FlowWorkload {
 public:
  virtual ~FlowWorkload() = default;

  // The rate model may have changed. Time up to now passed at the old rates.
  virtual void rates_changed() = 0;
  // They send again all that has no ACK.
  virtual void resend(const nvswitch::SuspectFlows& flows) = 0;
  virtual bool uses(nvswitch::LinkEnd way) const = 0;

  struct Carried {
    double delivered = 0;
    std::vector<double> by_way;  // By LinkEnd::index().
  };
  // In flits, up to now. Looking changes nothing, not even the rounding.
  virtual Carried carried() const = 0;
  virtual double delivered() const = 0;
};

class FlowTraffic final : public FlowWorkload {
 public:
  FlowTraffic(const TrafficConfig& config, const nvswitch::Topology& topology,
              const RateModel& rates, const Scheduler& scheduler, std::uint64_t seed);

  void rates_changed() override;
  void resend(const nvswitch::SuspectFlows& flows) override;
  bool uses(nvswitch::LinkEnd way) const override { return is_used_[way.index()]; }
  Carried carried() const override;
  double delivered() const override;

 private:
  struct Senders {
    std::vector<int> gpus;
    nvswitch::LinkLoads loads;  // If each sends one flit.
  };

  double room_since_update(int gpu) const;
  double sent_since_update(int gpu) const;
  void note_queues();
  void settle();

  TrafficConfig config_;
  const nvswitch::Topology& topology_;
  const RateModel& rates_;
  const Scheduler& scheduler_;
  std::uint64_t seed_;
  std::optional<std::uint64_t> version_;  // Of the rate model, for the next three.
  nvswitch::FairShares most_per_s_;
  std::vector<Senders> senders_;
  std::vector<bool> is_used_;  // By way.
  std::vector<double> sent_;
  std::vector<double> queued_;   // By GPU: its flits that wait in the fabric, when it moves.
  std::vector<double> repeats_;  // Those that it has yet to send a second time.
  Instant updated_at_ = kStart;
  Carried carried_;
};

// Runs programs as rates. A program moves evenly, so a slow link slows all of its stages alike.
class FlowNetwork final : public Network, public FlowWorkload {
 public:
  FlowNetwork(const nvswitch::Topology& topology, const RateModel& rates, Scheduler& scheduler);

  void start(const Program& program, Listener listener) override;
  void abort() override;
  double progress() override;
  Instant last_progress() override;
  std::optional<double> seconds_of(const Program& program) const override;

  void rates_changed() override;
  void resend(const nvswitch::SuspectFlows& flows) override;
  bool uses(nvswitch::LinkEnd way) const override {
    return !timing_.loads.empty() && timing_.loads[way.index()] > 0;
  }
  Carried carried() const override;
  double delivered() const override;

 private:
  bool is_stalled() const { return stalls_at_ || std::isinf(timing_.seconds); }
  double step_until_now() const;
  void advance();
  void settle();
  void take_back(double at_least);
  void retime();
  void set_alarm();

  const RateModel& rates_;
  Scheduler& scheduler_;
  Alarm alarm_;
  bool has_spines_;
  Listener listener_;
  const Program* program_ = nullptr;
  bool is_running_ = false;
  std::uint64_t timed_version_ = 0;
  RateModel::Timing timing_;
  Duration lead_in_{};  // In which a lone collective sends nothing, and so cannot be held up.
  double progress_ = 0;
  std::optional<double> stalls_at_;  // The progress that it cannot pass, while a link stands still.
  double stalled_at_ = 0;
  double queued_ = 0;     // The share of a lone collective that waits in the fabric, when it moves.
  double uncounted_ = 0;  // Runs of the program at this timing that `carried_` lacks.
  Instant updated_at_ = kStart;
  Instant moved_at_ = kStart;
  Carried carried_;
};

// Programs that start and stop on their own, each on its own GPUs.
class FlowNetworks final : public FlowWorkload {
 public:
  FlowNetworks(const nvswitch::Topology& topology, const RateModel& rates, Scheduler& scheduler)
      : topology_(topology), rates_(rates), scheduler_(scheduler) {}

  Network& network(std::size_t index);

  void rates_changed() override;
  void resend(const nvswitch::SuspectFlows& flows) override;
  bool uses(nvswitch::LinkEnd way) const override;
  Carried carried() const override;
  double delivered() const override;

 private:
  const nvswitch::Topology& topology_;
  const RateModel& rates_;
  Scheduler& scheduler_;
  std::deque<FlowNetwork> networks_;
};

}  // namespace faultline::workload
