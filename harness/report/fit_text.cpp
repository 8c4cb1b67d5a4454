#include <fmt/format.h>

#include <numeric>

#include "harness/dumps/port_counts.h"
#include "harness/report/figure_views.h"
#include "harness/report/fit_report.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

using analysis::FecHistogram;

Table bin_table(const FittedPort& fitted) {
  const FecHistogram& histogram = fitted.port.histogram;
  // Large counts keep their digits, to be compared with those observed.
  const auto shown = [](double count) {
    return count < 1000 ? plain(count, count < 10 ? 2 : 3) : fmt::format("{:.0f}", count);
  };
  Table table({"bad symbols", "observed", "fitted"});
  for (std::size_t at = 0; at < histogram.bins.size(); ++at) {
    table.add_row({bin_label(histogram.bins[at]), std::to_string(histogram.bins[at].count),
                   shown(fitted.fit.fitted[at])});
  }
  table.add_row({"uncorrectable",
                 histogram.uncorrectable ? std::to_string(*histogram.uncorrectable) : "-",
                 shown(fitted.fit.shares.back() * histogram.codewords())});
  return table;
}

std::string describe_goodness(const analysis::ChannelFit& fit) {
  if (!fit.p_value)
    return fmt::format("deviance {:.3g}, with too few bins to test the fit", fit.deviance);
  return fmt::format("deviance {:.3g} on {} of freedom, p {}", fit.deviance,
                     counted(fit.degrees_of_freedom, "degree"),
                     *fit.p_value < 1e-12 ? "< 1e-12" : fmt::format("= {:.2g}", *fit.p_value));
}

bool misses_counts(const analysis::ChannelFit& fit) { return fit.p_value.value_or(1) < 0.01; }

std::string misfit_warning(const FittedPort& fitted) {
  if (!misses_counts(fitted.fit)) return "";
  return fmt::format(
      "the fit of {} misses its counts by more than chance, so the channel is only an "
      "approximation{}.",
      printable(fitted.port.name),
      fitted.fit.why_no_prediction.empty() ? ", and the prediction's interval is widened" : "");
}

std::string describe_prediction(const analysis::ChannelFit& fit) {
  const auto [value, low, high] = fit.codeword_error_ratio.estimate;
  if (fit.why_no_prediction.empty())
    return fmt::format("{:.1e} of the codewords (95%: {:.1e} to {:.1e})", value, low, high);
  return "no prediction, since " + fit.why_no_prediction;
}

void add_prediction(const FittedPort& fitted, Table& table) {
  const analysis::ChannelFit& fit = fitted.fit;
  table.add_row({"uncorrectable", describe_prediction(fit)});
  if (fit.why_no_prediction.empty()) {
    for (const auto& [sources, deviance, ratio, is_plausible] : fit.alternatives) {
      if (!is_plausible) continue;
      table.add_row({"", fmt::format("{:.1e} with {}, at a deviance of {:.3g}", ratio,
                                     counted(sources, "burst source"), deviance)});
    }
  } else if (fit.codeword_error_ratio.estimate.high < 1) {
    table.add_row(
        {"", "the counts alone say " + figure_text(fit.codeword_error_ratio, Notation::kRatio)});
  }
  if (fitted.other_fit)
    table.add_row(
        {"if " + code_name(fitted.port.other->code), describe_prediction(*fitted.other_fit)});
}

std::string describe_code(const PortHistogram& port) {
  if (port.code_basis == CodeBasis::kAssumed)
    return "The code is assumed, as in the preset nvlink5.\n";
  if (!port.other) return "";
  return fmt::format("The dump does not name the code, and it may be {} instead.\n",
                     code_name(port.other->code));
}

void add_port(const FittedPort& fitted, Summary& summary) {
  const PortHistogram& port = fitted.port;
  const FecHistogram& histogram = port.histogram;
  Table table;
  std::string title = "channel";
  for (const std::string& source : source_lines(fitted.fit.channel))
    table.add_row({std::exchange(title, ""), source});
  table.add_row({"goodness", describe_goodness(fitted.fit)});
  add_prediction(fitted, table);
  if (const std::uint64_t bits = histogram.uncorrected_bits.value_or(0); bits > 0) {
    table.add_row({"after the FEC", fmt::format("{} wrong bits were counted, a BER of {:.1e}", bits,
                                                static_cast<double>(bits) / histogram.bits())});
  }
  const auto& line = fitted.fit.sonic_line;
  table.add_row({"SONiC's line",
                 line ? fmt::format("{:.1e} of the codewords, and a frame loss ratio of {:.1e}",
                                    line->codeword_error_ratio, line->frame_loss_ratio)
                      : "needs over ten codewords in each of two bins"});
  if (find_worst_lane(port.lanes)) table.add_row({"lanes", worst_lane_text(port.lanes)});
  summary.paragraph(fmt::format(
      "{}: {} codewords{} of {}, taken to have an interleave of {}{}\n{}", printable(port.name),
      count_in_words(histogram.codewords()), port.is_difference ? " between two dumps," : "",
      code_name(histogram.code), histogram.interleave,
      histogram.bit_mux > 1 ? fmt::format(" and a {}:1 bit mux", histogram.bit_mux) : "",
      describe_code(port)));
  summary.table(bin_table(fitted));
  summary.table(table);
}

void add_lanes(const std::string& title, const PortLanes& port, Summary& summary) {
  std::vector<std::string> heading{"lane"};
  std::size_t lanes = 0;
  for (const auto& [counter, counts] : port.lanes) {
    heading.push_back(counter);
    lanes = std::max(lanes, counts.size());
  }
  Table table(heading);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    std::vector<std::string> row{std::to_string(lane)};
    for (const auto& [counter, counts] : port.lanes)
      row.push_back(lane < counts.size() ? std::to_string(counts[lane]) : "-");
    table.add_row(row);
  }
  summary.paragraph(fmt::format("{}: {}", printable(title), worst_lane_text(port.lanes)));
  summary.table(table);
  summary.paragraph(fmt::format("A fit needs {}.", port.needs));
}

void add_ranking(const Fleet& fleet, Summary& summary) {
  const auto with_file = [&](const std::string& file, Cells row) {
    if (fleet.has_many_files) row.insert(row.begin() + 1, file);
    return row;
  };
  Table table(
      with_file("file", {"rank", "port", "code", "raw BER", "top bin", "risk", "rests on"}));
  bool has_doubt = false;
  for (const FittedPort* fitted : fleet.ranked()) {
    const FecHistogram& histogram = fitted->port.histogram;
    has_doubt = has_doubt || fitted->other_fit;
    table.add_row(with_file(
        fitted->file, {std::to_string(fitted->rank), printable(fitted->port.name),
                       code_name(histogram.code) + (fitted->other_fit ? "?" : ""),
                       fmt::format("{:.1e}", phy::bit_error_ratio(fitted->fit.channel, false)),
                       bin_label(histogram.top_bin()), fmt::format("{:.1e}", fitted->fit.risk),
                       std::string(name(fitted->fit.risk_basis))}));
  }
  summary.table(table);
  summary.paragraph(
      std::string("Risk is the uncorrectable share of the best fit, or the counted share if that "
                  "is higher. An extrapolation has too little behind it to be a prediction, and "
                  "serves only to rank.") +
      (has_doubt ? " A ? marks a code that the dump does not name; give --code." : ""));
}

std::string fit_answer(const Fleet& fleet) {
  const std::string start =
      fleet.is_complete ? "" : "The fit was interrupted, so some ports are missing. ";
  if (fleet.ports.empty()) return start + "No port was fitted.";
  const FittedPort& worst = *fleet.ranked().front();
  const analysis::ChannelFit& fit = worst.fit;
  const std::string port =
      printable(worst.port.name + (fleet.has_many_files ? " in " + worst.file : ""));
  const std::string doubt =
      worst.other_fit
          ? fmt::format(" That holds for {}, and the dump may be of {} instead; give --code.",
                        code_name(worst.port.histogram.code), code_name(worst.port.other->code))
          : "";
  return start +
         (fleet.ports.size() > 1
              ? fmt::format("Of {} ports, {} is most at risk. It has", fleet.ports.size(), port)
              : port + " has") +
         fmt::format(" a raw BER of {:.1e}", phy::bit_error_ratio(fit.channel, false)) +
         (fit.why_no_prediction.empty()
              ? fmt::format(", and the fit predicts that {} are uncorrectable.",
                            describe_prediction(fit))
              : fmt::format(". There is {}.", describe_prediction(fit))) +
         doubt;
}

}  // namespace

std::string bin_label(const FecHistogram::Bin& bin) {
  return bin.first == bin.last ? std::to_string(bin.first)
                               : fmt::format("{}-{}", bin.first, bin.last);
}

std::optional<WorstLane> find_worst_lane(const std::vector<LaneCounts>& lanes) {
  std::optional<WorstLane> worst;
  for (const LaneCounts& counter : lanes) {
    const double sum = std::accumulate(counter.counts.begin(), counter.counts.end(), 0.0);
    if (sum == 0 || (worst && counter.counter != kUncorrectableBlocks)) continue;
    const auto most = std::ranges::max_element(counter.counts);
    worst = {&counter, static_cast<std::size_t>(most - counter.counts.begin()),
             static_cast<double>(*most) / sum};
  }
  return worst;
}

std::string worst_lane_text(const std::vector<LaneCounts>& lanes) {
  const auto worst = find_worst_lane(lanes);
  if (!worst) return "no lane has errors";
  return fmt::format("the worst is lane {}, with {:.0f}% of the {}", worst->lane,
                     100 * worst->share, worst->counter->counter);
}

Summary fit_summary(const Fleet& fleet, bool has_every_port) {
  Summary summary;
  summary.lead(fit_answer(fleet));
  summary.start_part("ranking");
  if (fleet.ports.size() > (fleet.has_many_files ? 0 : 1)) add_ranking(fleet, summary);
  summary.start_part("warnings");
  if (fleet.ports.size() == 1) summary.warning(misfit_warning(fleet.ports.front()));
  for (std::size_t at = 0; at < fleet.ports.size() && (has_every_port || !fleet.has_many_files);
       ++at) {
    summary.start_part(fmt::format("port:{}", at));
    add_port(fleet.ports[at], summary);
    if (fleet.ports.size() > 1) summary.warning(misfit_warning(fleet.ports[at]));
  }
  summary.start_part("lanes");
  for (const auto& [file, port] : fleet.unfitted)
    add_lanes((fleet.has_many_files ? file + ", " : "") + port.name, port, summary);
  return summary;
}

std::string fit_preset(const FittedPort& fitted) {
  const PortHistogram& port = fitted.port;
  const phy::RsCode& code = port.histogram.code;
  const std::string doubt = describe_code(port);
  return fmt::format(
      "# Derived by `faultline fit` from {:.4g} codewords of {}.\n"
      "{}"
      "# Uncorrectable: {}.\n"
      "# A histogram cannot show whether precoding would cure the bursts.\n"
      "version: 1\n"
      "phy:\n"
      "  fec: {{n: {}, k: {}, symbol_bits: {}, interleave: {}}}\n"
      "{}"
      "  precoding: false\n"
      "  channel:\n"
      "    model: mixture\n"
      "    sources:\n"
      "      - {}\n",
      port.histogram.codewords(), quote(port.name), doubt.empty() ? "" : "# " + doubt,
      describe_prediction(fitted.fit), code.n, code.k, code.symbol_bits, port.histogram.interleave,
      port.histogram.bit_mux > 1 ? fmt::format("  bit_mux: {}\n", port.histogram.bit_mux) : "",
      fmt::join(source_lines(fitted.fit.channel), "\n      - "));
}

}  // namespace faultline::harness
