#include <fmt/core.h>

#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/outputs.h"
#include "harness/dumps/error_trace.h"
#include "harness/dumps/port_counts.h"
#include "harness/html/html_report.h"
#include "harness/input/spelling.h"
#include "harness/report/fit_report.h"
#include "harness/report/trace_report.h"

namespace faultline::harness {
namespace {

PortFacts facts_of(const FitOptions& options) {
  PortFacts facts{.interleave = options.interleave, .bit_mux = options.bit_mux};
  if (options.code.empty()) return facts;
  facts.code = read_code({.code = options.code});
  if (const auto reason = why_no_fit(*facts.code))
    throw InputError({"--code " + options.code, Origin::kOverride}, *reason);
  return facts;
}

void select_port(Fleet& fleet, const FitOptions& options) {
  std::vector<std::string> names;
  const auto is_another = [&](const auto& one) {
    names.push_back(one.port.name);
    return !options.port.empty() && fold(one.port.name) != fold(options.port);
  };
  std::erase_if(fleet.ports, is_another);
  std::erase_if(fleet.unfitted, is_another);
  if (!names.empty() && fleet.ports.empty() && fleet.unfitted.empty()) {
    throw InputError(
        {"--port " + options.port, Origin::kOverride},
        "the dump has no histogram of that port; " + printable(suggest(options.port, names)));
  }
  if (fleet.ports.size() > 1 && !options.preset.empty()) {
    throw InputError(
        {"--write " + options.preset, Origin::kOverride},
        "a preset holds one channel; " +
            (fleet.has_many_files ? "give the dump of one port"
                                  : "add --port with " + printable(list_alternatives(names))));
  }
}

void write_preset(const std::string& path, const FittedPort& port) {
  write_output(path, fit_preset(port));
  if (port.fit.why_no_prediction.empty()) return;
  warn(fmt::format(
      "warning: the fit gives no prediction, so error rates that you work out from {} rest "
      "on a tail that was not measured",
      printable(path)));
}

Json fit_view(const Fleet& fleet) {
  Summary summary = fit_summary(fleet, true);
  summary.start_part("warnings");
  for (const std::string& warning : fleet.warnings) summary.paragraph(warning);
  for (const Fleet::Refused& file : fleet.refused) summary.warning(file.error);
  return {{"summary", summary.json()},
          {"conditions", "Fitted by maximum likelihood to the port's FEC histogram"}};
}

ExitStatus fit_trace(const ScenarioOptions& common, const FitOptions& options,
                     const std::string& path) {
  const Place file(path, Origin::kFile);
  if (common.files.size() > 1)
    throw InputError(file, "it is a trace of error positions; fit it alone");
  if (!common.html.empty() || !options.code.empty() || options.interleave || options.bit_mux > 1 ||
      !options.port.empty())
    throw InputError(
        file, "it is a trace of error positions, which takes only --json, --csv and --write");
  const std::shared_ptr<const ErrorTrace> trace = ErrorTrace::open(path, file);
  Outputs outputs;
  common.plan_data(outputs);
  outputs.plan("--write", options.preset);
  const analysis::TraceFit fit(*trace, trace->lanes());
  outputs.show(trace_summary(fit));
  if (const std::string warning = trace_warning(fit); !warning.empty())
    warn(fmt::format("warning: {}", warning));
  if (!common.json.empty()) write_output(common.json, trace_json(fit));
  if (!common.csv.empty()) write_output(common.csv, trace_csv(fit));
  if (!options.preset.empty()) write_output(options.preset, trace_preset(fit));
  return ExitStatus::kPassed;
}

}  // namespace

ExitStatus fit_command(const ScenarioOptions& common, const FitOptions& options) {
  if (const auto trace = std::ranges::find_if(common.files, ErrorTrace::has_heading);
      trace != common.files.end())
    return fit_trace(common, options, *trace);
  Fleet fleet(common.files, options.is_fleet, facts_of(options));
  Outputs outputs;
  common.plan_data(outputs);
  outputs.plan("--write", options.preset);
  select_port(fleet, options);
  for (const FittedPort& fitted : fleet.ports)
    fleet.warnings.insert(fleet.warnings.end(), fitted.port.warnings.begin(),
                          fitted.port.warnings.end());
  for (const std::string& warning : fleet.warnings) warn(warning);
  const bool has_nothing = fleet.ports.empty();

  catch_interrupts();
  ProgressBar bar("fit");
  fleet.fit(common.cores(), [&](double done) {
    bar.show(done);
    return !was_interrupted();
  });
  bar.clear();
  outputs.show(fit_summary(fleet, false));
  if (!common.json.empty()) write_output(common.json, fit_json(fleet));
  if (!common.csv.empty()) write_output(common.csv, fit_csv(fleet));
  if (!common.html.empty()) {
    write_output(common.html,
                 html_report("fit",
                             fleet.has_many_files ? fmt::format("{} dumps", common.files.size())
                                                  : common.files.back(),
                             fit_json(fleet), fit_view(fleet)));
  }
  if (!options.preset.empty() && !fleet.ports.empty())
    write_preset(options.preset, fleet.ports.front());
  for (const Fleet::Refused& file : fleet.refused) report_error(file.error);
  if (has_nothing && !fleet.unfitted.empty()) {
    const PortLanes& port = fleet.unfitted.front().port;
    throw InputError(port.place, fmt::format("there is no FEC histogram, only counts for each lane "
                                             "({}); a fit needs {}",
                                             worst_lane_text(port.lanes), port.needs));
  }
  const ExitStatus status = conclude(bar, fleet.is_complete, true);
  return fleet.is_complete && !fleet.refused.empty() ? ExitStatus::kBadInput : status;
}

}  // namespace faultline::harness
