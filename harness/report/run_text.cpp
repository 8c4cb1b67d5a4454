#include <fmt/format.h>

#include <ranges>

#include "harness/report/conditions.h"
#include "harness/report/fault_table.h"
#include "harness/report/run_report.h"
#include "harness/report/segment_views.h"
#include "harness/report/workload_text.h"
#include "harness/text/numbers_in_words.h"
#include "link/protocol.h"

namespace faultline::harness {
namespace {

std::string describe_trunks(const runner::Scenario& scenario) {
  if (!scenario.trunk) return "";
  const nvswitch::Enclosures& parts = scenario.topology.enclosures();
  const phy::PhyConfig& phy = scenario.trunk->phy;
  return fmt::format("{} racks; {} trunks of {}, each {}, {}\n", parts.racks.size(),
                     parts.trunks.size(), counted(parts.trunks.front().size(), "link"),
                     describe_lanes(phy), describe_codes(phy));
}

std::string describe_run(const RunReport& report) {
  const runner::Scenario& scenario = report.input.scenario;
  return fmt::format("{}{}: {} at {} fidelity, seed {}\n", printable(report.title()),
                     scenario.name.empty() ? "" : " (" + printable(report.file) + ")",
                     describe(scenario.collective ? report.result.simulated : scenario.duration),
                     report.input.keys.find("fidelity")->text, scenario.seed);
}

std::string describe_setup(const RunReport& report) {
  const runner::Scenario& scenario = report.input.scenario;
  const link::FrameFormat format(scenario.phy, scenario.link.flit_bytes);
  return fmt::format("{}, {}, {}{}-byte flits, {}, {}\n{}", describe_lanes(scenario.phy),
                     describe_codes(scenario.phy),
                     scenario.link.protocol != nullptr
                         ? fmt::format("modelled on {}, ", scenario.link.protocol->title)
                         : "",
                     format.shortened > 0 && format.flits == 1
                         ? static_cast<int>(format.symbols()) - format.shortened
                         : format.flit_bytes,
                     describe_crc(scenario.link.crc), describe_arq(report.input),
                     describe_trunks(scenario));
}

std::string describe_links(const runner::RunResult& result, const runner::Scenario& scenario) {
  const std::vector<nvswitch::LinkEnd> ends = scenario.topology.all_ports();
  const auto lanes_of = [&](const observe::PortResult& port) {
    const int link = ends[&port - result.ports.data()].link;
    return (scenario.designs().is_trunk(link) ? scenario.trunk->phy : scenario.phy).lanes;
  };
  const auto count = [&](auto holds) {
    return std::ranges::count_if(result.ports, holds) / link::kEnds;
  };
  return fmt::format(
      "{} up, {} of them narrowed; {} down or retraining; {}",
      count([](const auto& port) { return port.lanes > 0; }),
      count([&](const auto& port) { return port.lanes > 0 && port.lanes < lanes_of(port); }),
      count([](const auto& port) { return port.lanes == 0; }),
      counted(result.totals.retrainings, "retraining"));
}

void add_alerts(const RunReport& report, Table& table) {
  constexpr std::size_t kMostShown = 3;
  const runner::RunResult& result = report.result;
  for (const auto& [at, port, rule, value] : result.alerts | std::views::take(kMostShown)) {
    table.add_row({"alert", fmt::format("{} at {} after {}, with a value of {:.3g}",
                                        report.input.scenario.monitor->rules[rule].name,
                                        result.ports[port].name, describe(at - kStart), value)});
  }
  if (result.totals.health_alerts > kMostShown)
    table.add_row({"", fmt::format("and {} more", result.totals.health_alerts - kMostShown)});
}

Table traffic_table(const RunReport& report) {
  const runner::RunResult& result = report.result;
  const runner::Totals& totals = result.totals;
  Table table;
  add_workload_rows(result, table);
  add_alerts(report, table);
  table.add_row({result.job || result.collective ? "traffic" : "goodput",
                 fmt::format("{} GB/s, in {:.2f}% of the flit slots",
                             plain(totals.goodput_gbytes_per_s, 4), 100 * totals.utilization)});
  for (const auto& [title, times] :
       {std::pair{"response", &result.response}, {"latency", &result.latency}}) {
    if (const auto& one = *times)
      table.add_row(
          {title, fmt::format("p50 {}, p99 {}, p99.9 {}, max {}", describe(one->p50),
                              describe(one->p99), describe(one->p999), describe(one->max))});
  }
  // Those in flight are no news.
  const double in_flight = 2.0 * static_cast<double>(result.ports[0].round_trip_flits) *
                           report.input.scenario.sending_links();
  if (result.response &&
      static_cast<double>(result.flits_waiting) >
          std::max(in_flight, 0.01 * static_cast<double>(totals.flits_delivered)))
    table.add_row({"backlog", fmt::format("{} flits still wait, and are in neither of those",
                                          result.flits_waiting)});
  table.add_row(
      {"flits",
       fmt::format(
           "{} delivered, {} replayed{}, {} lost, {} duplicated, {} reordered, {} corrupted",
           count_in_words(totals.flits_delivered), count_in_words(totals.flits_replayed),
           totals.flits_resent > 0 ? fmt::format(", {} sent again end to end", totals.flits_resent)
                                   : "",
           totals.flits_lost, totals.flits_duplicated, totals.flits_reordered,
           totals.flits_corrupted)});
  if (totals.codewords > 0) {
    table.add_row(
        {"codewords",
         fmt::format("{} received, {} corrected, {} uncorrectable, {} miscorrected",
                     count_in_words(totals.codewords), count_in_words(totals.codewords_corrected),
                     count_in_words(totals.codewords_uncorrectable),
                     totals.codewords_miscorrected)});
  }
  if (result.ports.size() > link::kEnds)
    table.add_row({"links", describe_links(result, report.input.scenario)});
  return table;
}

std::string describe_ratio(const Estimate& ratio) {
  return ratio.value > 0
             ? scientific(ratio.value,
                          std::max(digits_known(ratio.value, (ratio.high - ratio.low) / 2, 3), 2))
             : "<" + scientific(ratio.high, 2, Rounding::kUp);
}

std::string describe_histogram(const std::vector<std::uint64_t>& bins) {
  Cells counts;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin] > 0) counts.push_back(fmt::format("{}:{}", bin, count_in_words(bins[bin])));
  }
  return counts.empty() ? "-" : fmt::format("{}", fmt::join(counts, " "));
}

// A fabric has too many to list.
void add_ports(const RunReport& report, Summary& summary) {
  if (report.result.ports.size() > link::kEnds) return;
  const link::ArqConfig& arq = report.input.scenario.link.arq;
  Table table(
      {"port", "state", "lanes", "replay peak", "raw BER", "effective BER", "FEC histogram"});
  for (const observe::PortResult& port : report.result.ports) {
    table.add_row({port.name, std::string(name(port.state)), std::to_string(port.lanes),
                   !arq.kind->replays || report.input.scenario.fidelity == link::Fidelity::kFlow
                       ? "-"
                       : fmt::format("{} of {}", port.counters.peak_replay_flits, arq.buffer_flits),
                   describe_ratio(port.raw_ber), describe_ratio(port.effective_ber),
                   describe_histogram(port.fec_histogram)});
  }
  Table own({"counter", report.result.ports[0].name, report.result.ports[1].name});
  for (std::size_t at = 0;
       at < arq.kind->counters.size() && report.input.scenario.fidelity != link::Fidelity::kFlow;
       ++at) {
    const std::array counts{report.result.ports[0].counters.own[at],
                            report.result.ports[1].counters.own[at]};
    if (counts[0] + counts[1] == 0) continue;
    own.add_row({std::string(arq.kind->counters[at]), std::to_string(counts[0]),
                 std::to_string(counts[1])});
  }
  summary.table(table);
  summary.table(own);
}

std::string verdict(const runner::RunResult& result) {
  std::string text;
  if (result.ending == runner::Ending::kWatchdog)
    text += "The watchdog ended the run: " + result.stuck_at + ".\n";
  for (const runner::Check& check : result.checks) {
    if (!check.passed)
      text += printable(fmt::format("FAILED {}: {}", check.name, check.detail)) + "\n";
  }
  if (result.violation) text += flits_text(*result.violation);
  if (!result.passed()) return text;
  return text + (result.checks.empty()
                     ? "PASSED\n"
                     : fmt::format("PASSED {}\n", counted(result.checks.size(), "expectation")));
}

}  // namespace

std::string flits_text(const verify::RuleViolation& violation) {
  std::string text;
  for (const std::string& flit : violation.flits) text += flit + "\n";
  return text;
}

Summary summary_of(const RunReport& report) {
  Summary summary;
  summary.lead(answer_of(report.result));
  summary.start_part("setup");
  summary.paragraph(describe_run(report) + describe_fabric(report) + describe_setup(report));
  summary.start_part("faults");
  summary.table(fault_table(report.result));
  if (std::ranges::any_of(report.result.faults, [](const observe::FaultRecord& fault) {
        return fault.learned_after > fault.detected_after;
      }))
    summary.paragraph(
        "The first layer to see a fault detects it. The layer that absorbs it may learn of it "
        "later.");
  for (const std::string& note : report.notes()) summary.paragraph(note);
  summary.start_part("workload");
  summary.table(traffic_table(report));
  summary.table(comparison_table(report.result));
  summary.start_part("ports");
  summary.table(segments_table(report.input.scenario));
  add_ports(report, summary);
  summary.start_part("verdict");
  summary.paragraph(verdict(report.result));
  return summary;
}

}  // namespace faultline::harness
