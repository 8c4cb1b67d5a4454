#include <fmt/format.h>

#include <ranges>

#include "harness/input/quantity.h"
#include "harness/report/run_report.h"
#include "harness/report/segment_views.h"
#include "harness/report/workload_text.h"
#include "link/protocol.h"

namespace faultline::harness {
namespace {

std::string time_or_dash(const std::optional<Duration>& time) {
  return time ? describe(*time) : "-";
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// The most telling items: a retraining's thousands of bad codewords would bury its outage.
std::string describe_cost(const observe::FaultRecord& fault, bool is_fabric) {
  const observe::FaultCost& cost = fault.cost;
  std::vector<std::string> items;
  if (cost.flits_damaged > 0) items.push_back(counted(cost.flits_damaged, "flit") + " damaged");
  if (cost.job_time > Duration{}) items.push_back(describe(cost.job_time) + " of the job");
  if (fault.absorbed_by() >= Layer::kFabric && is_fabric) {
    if (cost.retrainings > 0) items.push_back(counted(cost.retrainings, "link outage"));
    return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
  }
  if (cost.retrainings > 0) items.push_back(describe(cost.outage) + " outage");
  if (cost.lanes_lost > 0) items.push_back(counted(cost.lanes_lost, "lane") + " lost");
  if (cost.flits_replayed > 0) items.push_back(counted(cost.flits_replayed, "flit") + " replayed");
  if (items.empty() && cost.codewords_failed > 0)
    items.push_back(counted(cost.codewords_failed, "codeword") + " lost");
  if (items.empty() && cost.codewords_corrected > 0)
    items.push_back(counted(cost.codewords_corrected, "codeword") + " corrected");
  return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
}

std::string describe_codes(const phy::PhyConfig& phy) {
  std::string text =
      phy.fec ? fmt::format("{} x {}", phy.fec->code->name(), phy.fec->interleave) : "no FEC";
  if (phy.inner)
    text += fmt::format(" over {} ({})", phy.inner->code->title(),
                        phy.inner->is_soft ? "soft" : "hard");
  return phy.bit_mux > 1 ? fmt::format("{}, {}:1 bit mux", text, phy.bit_mux) : text;
}

std::string describe_trunks(const runner::Scenario& scenario) {
  if (!scenario.trunk) return "";
  const nvswitch::Enclosures& parts = scenario.topology.enclosures();
  const phy::PhyConfig& phy = scenario.trunk->phy;
  return fmt::format("{} racks; {} trunks of {}, each {} x {}, {}\n", parts.racks.size(),
                     parts.trunks.size(), counted(parts.trunks.front().size(), "link"), phy.lanes,
                     exact_text(phy.lane_rate), describe_codes(phy));
}

std::string describe_setup(const RunReport& report) {
  const runner::Scenario& scenario = report.input.scenario;
  const link::FrameFormat format(scenario.phy, scenario.link.flit_bytes);
  const Node& link_keys = *report.input.keys.find("link");
  return fmt::format(
      "{} x {}, {}, {}{}-byte flits, {}, ARQ {}; {} at {} fidelity, seed {}\n{}",
      scenario.phy.lanes, exact_text(scenario.phy.lane_rate), describe_codes(scenario.phy),
      scenario.link.protocol != nullptr
          ? fmt::format("modelled on {}, ", scenario.link.protocol->title)
          : "",
      format.shortened > 0 && format.flits == 1
          ? static_cast<int>(format.symbols()) - format.shortened
          : format.flit_bytes,
      scenario.link.crc.width > 0 ? fmt::format("{}-bit CRC", scenario.link.crc.width) : "no CRC",
      link_keys.find("arq")->find("mode")->text,
      describe(scenario.collective ? report.result.simulated : scenario.duration),
      report.input.keys.find("fidelity")->text, scenario.seed, describe_trunks(scenario));
}

std::string fault_table(const runner::RunResult& result) {
  const bool has_noise = result.background.absorbed_by() != Layer::kMasked;
  if (result.faults.empty() && !has_noise) return "No faults, and no background errors.\n";
  TextTable table;
  table.add_row({"fault", "at", "absorbed by", "via", "detected after", "recovered after", "cost"});
  const auto add = [&](const observe::FaultRecord& fault) {
    std::string at = fault.started ? describe(*fault.started - kStart) : "-";
    const bool was_sampled =
        std::ranges::count(fault.events, EventKind::kSampled, &observe::ChainEvent::kind) > 0;
    if (fault.occurrences > 1)
      at += fmt::format(" (x{}{})", fault.occurrences, was_sampled ? "+" : "");
    table.add_row({fault.id, at, std::string(name(fault.absorbed_by())),
                   std::string(name(fault.via)), time_or_dash(fault.detected_after),
                   time_or_dash(fault.recovered_after),
                   describe_cost(fault, result.ports.size() > link::kEnds) +
                       (was_sampled ? " (sampled)" : "")});
  };
  for (const observe::FaultRecord& fault : result.faults) add(fault);
  if (has_noise) add(result.background);
  return table.render();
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

void add_alerts(const RunReport& report, TextTable& table) {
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

std::string traffic_table(const RunReport& report) {
  const runner::RunResult& result = report.result;
  const runner::Totals& totals = result.totals;
  TextTable table;
  add_workload_rows(result, table);
  add_alerts(report, table);
  table.add_row({result.job || result.collective ? "traffic" : "goodput",
                 fmt::format("{:.4g} GB/s, in {:.2f}% of the flit slots",
                             totals.goodput_gbytes_per_s, 100 * totals.utilization)});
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
           totals.flits_delivered, totals.flits_replayed,
           totals.flits_resent > 0 ? fmt::format(", {} sent again end to end", totals.flits_resent)
                                   : "",
           totals.flits_lost, totals.flits_duplicated, totals.flits_reordered,
           totals.flits_corrupted)});
  if (totals.codewords > 0) {
    table.add_row(
        {"codewords", fmt::format("{} received, {} corrected, {} uncorrectable, {} miscorrected",
                                  totals.codewords, totals.codewords_corrected,
                                  totals.codewords_uncorrectable, totals.codewords_miscorrected)});
  }
  if (result.ports.size() > link::kEnds)
    table.add_row({"links", describe_links(result, report.input.scenario)});
  return table.render();
}

std::string describe_ratio(const Estimate& ratio) {
  return ratio.value > 0 ? fmt::format("{:.2e}", ratio.value) : fmt::format("< {:.1e}", ratio.high);
}

std::string describe_histogram(const std::vector<std::uint64_t>& bins) {
  std::string text;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin] > 0) text += fmt::format("{}:{} ", bin, bins[bin]);
  }
  return text.empty() ? "-" : text;
}

// A fabric has too many to list.
std::string port_table(const RunReport& report) {
  if (report.result.ports.size() > link::kEnds) return "";
  const link::ArqConfig& arq = report.input.scenario.link.arq;
  TextTable table;
  table.add_row(
      {"port", "state", "lanes", "replay peak", "raw BER", "effective BER", "FEC histogram"});
  for (const observe::PortResult& port : report.result.ports) {
    table.add_row({port.name, std::string(name(port.state)), std::to_string(port.lanes),
                   !arq.kind->replays || report.input.scenario.fidelity == link::Fidelity::kFlow
                       ? "-"
                       : fmt::format("{} of {}", port.counters.peak_replay_flits, arq.buffer_flits),
                   describe_ratio(port.raw_ber), describe_ratio(port.effective_ber),
                   describe_histogram(port.fec_histogram)});
  }
  TextTable own;
  own.add_row({"counter", report.result.ports[0].name, report.result.ports[1].name});
  bool has_counts = false;
  for (std::size_t at = 0;
       at < arq.kind->counters.size() && report.input.scenario.fidelity != link::Fidelity::kFlow;
       ++at) {
    const std::array counts{report.result.ports[0].counters.own[at],
                            report.result.ports[1].counters.own[at]};
    if (counts[0] + counts[1] == 0) continue;
    has_counts = true;
    own.add_row({std::string(arq.kind->counters[at]), std::to_string(counts[0]),
                 std::to_string(counts[1])});
  }
  return table.render() + "\n" + (has_counts ? own.render() + "\n" : "");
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

std::string to_text(const RunReport& report) {
  const bool is_named = !report.input.scenario.name.empty();
  std::string faults = fault_table(report.result);
  for (const std::string& note : report.notes()) faults += note + "\n";
  return fmt::format("{}{}\n{}{}\n{}\n{}\n{}{}{}", printable(report.title()),
                     is_named ? " (" + printable(report.file) + ")" : "", describe_fabric(report),
                     describe_setup(report), faults, traffic_table(report),
                     segments_text(report.input.scenario) + comparison_table(report.result),
                     port_table(report), verdict(report.result));
}

}  // namespace faultline::harness
