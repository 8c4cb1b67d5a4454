#pragma once

#include "core/waveform.h"
#include "harness/traces/trace_filter.h"
#include "link/link_observer.h"
#include "runner/run_result.h"
#include "runner/scenario.h"

namespace faultline::harness {

// The signals of the ports that a filter keeps.
class SignalRecorder final : public link::LinkObserver {
 public:
  SignalRecorder(const runner::Scenario& scenario, const TraceFilter& filter);

  bool watches(int link) const override {
    return filter_.keeps({link, 0}) || filter_.keeps({link, 1});
  }
  void sent(const End& side, const link::Frame& frame, Instant start, Instant done) override;
  void received(const End& side, const Arrival& arrival) override;
  void state_changed(int link, link::LinkState state, int lanes, Instant at) override;

  // Ports that slept through it all are left out, unless all did.
  Waveform finish(const runner::RunResult& result);
  // When it had no room for more.
  std::optional<Instant> cut_at() const { return cut_at_; }

 private:
  std::vector<Waveform::Signal> port_signals(int link) const;
  void set(nvswitch::LinkEnd port, std::uint32_t signal, std::uint64_t value, Instant at);
  void set_buffers(const End& side, Instant at);
  void add_faults(const runner::RunResult& result, Waveform& waveform) const;

  const runner::Scenario& scenario_;
  const TraceFilter& filter_;
  std::vector<Waveform::Signal> signals_;   // Of one port.
  std::vector<link::FlitNumber> next_new_;  // By LinkEnd::index().
  // By LinkEnd::index() and signal.
  std::vector<std::uint32_t> initial_;
  std::vector<std::uint32_t> values_;
  std::vector<Waveform::Change> changes_;
  std::optional<Instant> cut_at_;
};

}  // namespace faultline::harness
