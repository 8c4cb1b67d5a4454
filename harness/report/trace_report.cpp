#include "harness/report/trace_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/report/json.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

using analysis::TraceFit;

double recorded_ber(const TraceFit& fit, const TraceFit::Lane& lane) {
  return static_cast<double>(lane.errors) / static_cast<double>(fit.bits);
}

// Bursts are what comes at random, so their number says how well the BER is known.
std::string ber_text(const TraceFit& fit, const TraceFit::Lane& lane) {
  double bursts = 0;
  for (const auto& [length, count] : lane.bursts) bursts += static_cast<double>(count);
  const double ber = recorded_ber(fit, lane);
  return scientific(ber, digits_known(ber, 2 * ber / std::sqrt(bursts), 3));
}

std::string burst_lengths_text(const TraceFit::Lane& lane) {
  constexpr std::size_t kMostShown = 8;
  std::vector<std::string> parts;
  for (const auto& [length, count] : lane.bursts)
    parts.push_back(fmt::format("{}:{}", length, count));
  if (parts.size() > kMostShown) {
    parts.erase(parts.begin() + kMostShown - 1, parts.end() - 1);
    parts[kMostShown - 2] = "...";
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace

Summary trace_summary(const TraceFit& fit) {
  constexpr std::size_t kMostPairs = 10;
  Table lanes({"lane", "errors", "BER", "bursts, by their wrong PAM4 symbols in a row"});
  for (int number = 0; const TraceFit::Lane& lane : fit.lanes)
    lanes.add_row({std::to_string(number++), std::to_string(lane.errors), ber_text(fit, lane),
                   burst_lengths_text(lane)});
  const auto worst = std::ranges::max_element(fit.lanes, {}, &TraceFit::Lane::errors);
  Summary summary;
  summary.lead(fmt::format(
      "The worst lane is lane {}, with a BER of {}. The trace has {} bits on each lane, up to its "
      "last error.",
      worst - fit.lanes.begin(), ber_text(fit, *worst), fit.bits));
  summary.table(lanes);
  if (fit.pairs.empty()) return summary;
  std::vector<TraceFit::Pair> pairs = fit.pairs;
  std::ranges::stable_sort(pairs, std::greater{}, &TraceFit::Pair::correlation);
  pairs.resize(std::min(pairs.size(), kMostPairs));
  Table table({"lanes", "correlation", "both wrong", "if independent"});
  for (const TraceFit::Pair& pair : pairs)
    table.add_row({fmt::format("{} and {}", pair.one, pair.other),
                   fmt::format("{:.3f}", pair.correlation), std::to_string(pair.together),
                   fmt::format("{:.1f}", pair.expected)});
  summary.heading(
      fmt::format("The most correlated lanes, in windows of {} bits:", TraceFit::kWindowBits));
  summary.table(table);
  return summary;
}

std::string trace_json(const TraceFit& fit) {
  Json json = json_header();
  json["passed"] = json["complete"] = true;
  json["bits"] = fit.bits;
  json["window_bits"] = TraceFit::kWindowBits;
  for (int number = 0; const TraceFit::Lane& lane : fit.lanes) {
    Json bursts = Json::array();
    for (const auto& [length, count] : lane.bursts)
      bursts.push_back({{"symbols", length}, {"count", count}});
    json["lanes"].push_back({{"lane", number++},
                             {"errors", lane.errors},
                             {"ber", recorded_ber(fit, lane)},
                             {"bursts", bursts}});
  }
  json["lane_pairs"] = Json::array();
  for (const TraceFit::Pair& pair : fit.pairs)
    json["lane_pairs"].push_back({{"lanes", {pair.one, pair.other}},
                                  {"correlation", pair.correlation},
                                  {"together", pair.together},
                                  {"expected", pair.expected},
                                  {"significant", pair.is_significant}});
  return dump(json);
}

std::string trace_csv(const TraceFit& fit) {
  std::string text = "lane,symbols,count\n";
  for (std::size_t lane = 0; lane < fit.lanes.size(); ++lane) {
    for (const auto& [length, count] : fit.lanes[lane].bursts)
      text += fmt::format("{},{},{}\n", lane, length, count);
  }
  return text;
}

std::string trace_preset(const TraceFit& fit) {
  const std::string warning = trace_warning(fit);
  std::string text = fmt::format(
      "# Derived by `faultline fit` from a trace of {} bits. It has no burst that the trace "
      "lacks.\n"
      "{}version: 1\nphy:\n  lanes: {}\n  precoding: false\n  lane_overrides:\n",
      fit.bits, warning.empty() ? "" : "# Beware: " + warning + ".\n", fit.lanes.size());
  for (int lane = 0; lane < std::ssize(fit.lanes); ++lane) {
    const phy::BurstTable table = fit.channel(lane);
    text += fmt::format(
        "    - lane: {}\n      channel:\n        model: burst_table\n        ber: {:.4g}\n"
        "        lengths:\n",
        lane, table.ber);
    for (const auto& [symbols, weight] : table.lengths)
      text += fmt::format("          - {{symbols: {}, weight: {}}}\n", symbols, weight);
  }
  return text;
}

std::string trace_warning(const TraceFit& fit) {
  const auto pair = std::ranges::find_if(fit.pairs, &TraceFit::Pair::is_significant);
  if (pair == fit.pairs.end()) return "";
  return fmt::format(
      "lanes {} and {} fail together more often than chance allows, and the fitted channels are "
      "independent; add phy.common",
      pair->one, pair->other);
}

}  // namespace faultline::harness
