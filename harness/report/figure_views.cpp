#include "harness/report/figure_views.h"

#include <fmt/core.h>

#include <cmath>

#include "harness/input/quantity.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

using analysis::Basis;

// Figures beyond these are true of the model, and say nothing more of a real link.
constexpr double kSmallestShown = 1e-40;
constexpr double kLongestShown = 1e9 * 365.25 * 86400;

std::string number_text(double value, Notation notation, int digits, Rounding rounding) {
  return notation == Notation::kRatio   ? scientific(value, digits, rounding)
         : notation == Notation::kPlain ? plain(value, digits, rounding)
                                        : time_in_words(value, digits, rounding);
}

std::string sampled_text(const Estimate& estimate, Notation notation, int most_digits) {
  const auto [value, low, high] = estimate;
  const double half_width = std::max(high - value, value - low);
  const double spread = half_width / value;
  const std::string number = number_text(
      value, notation, digits_known(value, half_width, most_digits), Rounding::kNearest);
  if (spread < 0.0095)
    return fmt::format("{} \u00b1{:.1f}%", number, std::ceil(1000 * spread) / 10);
  return spread < 0.995 ? fmt::format("{} \u00b1{:.0f}%", number, 100 * spread)
                        : fmt::format("{} x{:.2g}", number, 1 + spread);
}

}  // namespace

Json json_of(const analysis::Figure& figure) {
  if (!figure.is_known()) return {};
  Json json = json_of(figure.estimate);
  json["basis"] = name(figure.basis);
  json["assumes"] = Json::array();
  for (const analysis::AssumptionInfo& assumption : analysis::assumptions()) {
    if ((figure.assumes & assumption.flag) != 0) json["assumes"].push_back(assumption.name);
  }
  return json;
}

Json json_of(const analysis::LinkFigures& figures) {
  Json json;
  for (const analysis::FigureField& field : analysis::figure_fields())
    json[std::string(field.name)] = json_of(figures.*field.member);
  return json;
}

Json assumptions_json() {
  Json json;
  for (const analysis::AssumptionInfo& assumption : analysis::assumptions())
    json[std::string(assumption.name)] = assumption.meaning;
  return json;
}

std::string figure_text(const analysis::Figure& figure, Notation notation) {
  if (!figure.is_known()) return "-";
  const auto [value, low, high] = figure.estimate;
  if (value == 0) return "0";
  if (notation == Notation::kSeconds && (low > kLongestShown || value == analysis::kLongest))
    return ">" + time_in_words(kLongestShown, 1);
  if (notation == Notation::kRatio && high < kSmallestShown && figure.basis != Basis::kSampled)
    return "<" + scientific(kSmallestShown, 1);
  // Rates and latencies differ in their last digits, and ratios and times by decades.
  const int digits = notation == Notation::kPlain ? 4 : 3;
  switch (figure.basis) {
    case Basis::kSampled:
      return sampled_text(figure.estimate, notation, digits);
    case Basis::kUpperBound:
      return "<" + number_text(value, notation, digits - 1, Rounding::kUp);
    case Basis::kLowerBound:
      return ">" + number_text(value, notation, digits - 1, Rounding::kDown);
    case Basis::kApproximate:
      return "~" + number_text(value, notation, digits - 1, Rounding::kNearest);
    default:
      return number_text(value, notation, digits, Rounding::kNearest);
  }
}

std::string csv_row(const std::vector<std::string>& cells) {
  std::string row;
  for (const std::string& given : cells) {
    std::string cell = printable(given);
    // A spreadsheet would run it as a formula.
    if (cell.find_first_of("=+-@") == 0 && !parse_number(cell)) cell.insert(0, "'");
    if (cell.find_first_of(",\"") != std::string::npos) {
      for (std::size_t at = 0; (at = cell.find('"', at)) != std::string::npos; at += 2)
        cell.insert(at, "\"");
      cell = '"' + cell + '"';
    }
    row += (&given == &cells.front() ? "" : ",") + cell;
  }
  return row + "\n";
}

}  // namespace faultline::harness
