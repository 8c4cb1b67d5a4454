#include "harness/commands/observers.h"
#include "harness/commands/outputs.h"

#include <fmt/core.h>

#include "harness/pictures/close_up_views.h"
#include "harness/text/wrapping.h"
#include "runner/vcd.h"

namespace faultline::harness {
namespace {

void warn_of_cut(const char* what, const std::optional<Instant>& at) {
  if (!at) return;
  warn(fmt::format(
      "warning: {} end at {}, where they reach their limit; narrow them with --window or --ports",
      what, describe(*at - kStart)));
}

}  // namespace

void Observers::plan(const RunOptions& flags, std::size_t scenarios, Outputs& outputs) {
  bool is_tracing = false;
  for (const auto& [flag, path] : {std::pair{"--vcd", flags.vcd},
                                   {"--trace", flags.trace},
                                   {"--counters", flags.counters},
                                   {"--prometheus", flags.prometheus}}) {
    outputs.plan(flag, path);
    is_tracing = is_tracing || !path.empty();
    if (!path.empty() && scenarios > 1)
      throw InputError({flag, Origin::kOverride}, "it holds one run; give one scenario");
  }
  if (flags.explain && scenarios > 1)
    throw InputError({"--explain", Origin::kOverride}, "it tells of one run; give one scenario");
  if (!is_tracing && (!flags.window.empty() || !flags.ports.empty())) {
    throw InputError({flags.window.empty() ? "--ports" : "--window", Origin::kOverride},
                     "it narrows --vcd, --trace, --counters and --prometheus; add one of those");
  }
}

Observers::Observers(const RunOptions& flags, const runner::Scenario& scenario)
    : flags_(flags), filter_(flags.window, flags.ports, scenario.topology, scenario.duration) {
  if (!flags.vcd.empty() || !flags.trace.empty()) recorder_.emplace(scenario, filter_);
  if (!flags.trace.empty()) trace_.emplace(scenario, filter_);
  if (flags.explain) close_up_.emplace(scenario, story_.emplace(scenario, *flags.explain).fault());
  if (flags.reads_counters())
    counters_.emplace(scenario.topology, filter_, !flags.counters.empty());
}

runner::Extensions Observers::extensions() {
  runner::Extensions extensions;
  if (recorder_) extensions.observers.push_back(&*recorder_);
  if (story_) extensions.observers.insert(extensions.observers.end(), {&*story_, &*close_up_});
  if (trace_ || story_) {
    extensions.on_event = [this](const Cause& cause, const Event& event) {
      if (trace_) trace_->note(cause, event);
      if (story_) story_->note(cause, event);
    };
  }
  if (counters_) extensions.on_sample = std::bind_front(&CounterLog::add, &*counters_);
  return extensions;
}

void Observers::write(const RunReport& report, const Outputs& outputs) {
  if (story_) {
    Summary summary = story_->tell(report.result);
    add_drawings(*close_up_, report.input.scenario.topology, line_width(), summary);
    outputs.show("\n");
    outputs.show(summary);
  }
  if (counters_) {
    if (!flags_.counters.empty()) write_output(flags_.counters, counters_->csv());
    if (!flags_.prometheus.empty())
      write_output(flags_.prometheus, counters_->prometheus(report.title()));
    warn_of_cut("the counters", counters_->cut_at());
  }
  if (!recorder_) return;
  const Waveform waveform = recorder_->finish(report.result);
  warn_of_cut("the signals", recorder_->cut_at());
  if (!flags_.vcd.empty()) write_output(flags_.vcd, runner::to_vcd(waveform));
  if (!trace_) return;
  write_output(flags_.trace, trace_->finish(report.result, waveform));
  if (trace_->events_omitted() > 0) {
    warn(fmt::format(
        "warning: the trace leaves out {} repeated events; narrow it with --window or --ports",
        trace_->events_omitted()));
  }
}

}  // namespace faultline::harness
