#pragma once

#include "harness/commands/commands.h"
#include "harness/commands/outputs.h"
#include "harness/pictures/close_up.h"
#include "harness/report/run_report.h"
#include "harness/traces/counter_log.h"
#include "harness/traces/perfetto_trace.h"
#include "harness/traces/signal_recorder.h"
#include "harness/traces/story.h"
#include "runner/simulation.h"

namespace faultline::harness {

// What the flags of `run` ask to see of one run. It has only the parts that are asked for.
class Observers {
 public:
  static void plan(const RunOptions& flags, std::size_t scenarios, Outputs& outputs);

  // The scenario must outlive it.
  Observers(const RunOptions& flags, const runner::Scenario& scenario);
  Observers(const Observers&) = delete;
  Observers& operator=(const Observers&) = delete;

  runner::Extensions extensions();
  void write(const RunReport& report, const Outputs& outputs);

 private:
  const RunOptions& flags_;
  TraceFilter filter_;
  std::optional<SignalRecorder> recorder_;
  std::optional<PerfettoTrace> trace_;
  std::optional<Story> story_;
  std::optional<CloseUp> close_up_;  // Of the same fault.
  std::optional<CounterLog> counters_;
};

}  // namespace faultline::harness
