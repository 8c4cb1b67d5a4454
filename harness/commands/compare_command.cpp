#include <fmt/core.h>

#include "harness/commands/commands.h"
#include "harness/commands/outputs.h"
#include "harness/gates/comparison.h"
#include "harness/input/quantity.h"
#include "harness/report/result_file.h"

namespace faultline::harness {
namespace {

double read_tolerance(const std::string& text) {
  const bool is_percent = text.ends_with('%');
  const std::optional<double> number = parse_number(text.substr(0, text.size() - is_percent));
  if (!number || *number < 0)
    throw InputError({"--tolerance " + text, Origin::kOverride},
                     "it must be a share of the old value, such as 0.05 or 5%");
  return is_percent ? *number / 100 : *number;
}

// Six digits, so that a small change shows. The JSON has those past the range.
std::string compared_number(double value) {
  if (value > 1e40) return ">1e+40";
  return value > 0 && value < 1e-40 ? "<1e-40" : fmt::format("{:.6g}", value);
}

std::string value_text(const Json& value) {
  return value.is_null()     ? "missing"
         : value.is_number() ? compared_number(value.get<double>())
         : value.is_string() ? printable(value.get<std::string>())
                             : printable(value.dump());
}

Summary comparison_summary(const Comparison& comparison) {
  constexpr std::size_t kMostShown = 40;
  Summary summary;
  summary.lead(fmt::format("{}: {} worse and {} better, of {} figures",
                           comparison.worse.empty() ? "PASSED" : "FAILED", comparison.worse.size(),
                           comparison.better.size(), comparison.figures));
  Table table({"", "old", "new", "figure"});
  for (const auto& [word, changes] :
       {std::pair{"worse", &comparison.worse}, {"better", &comparison.better}}) {
    for (const auto& [path, before, after] :
         std::span(*changes).first(std::min(changes->size(), kMostShown)))
      table.add_row({word, value_text(before), value_text(after), path});
    if (changes->size() > kMostShown)
      table.add_row({word, "", "", fmt::format("and {} more", changes->size() - kMostShown)});
  }
  summary.table(table);
  return summary;
}

std::string comparison_json(const Comparison& comparison) {
  Json json = json_header();
  json["passed"] = comparison.worse.empty();
  json["figures"] = comparison.figures;
  for (const auto& [word, changes] :
       {std::pair{"worse", &comparison.worse}, {"better", &comparison.better}}) {
    json[word] = Json::array();
    for (const auto& [path, before, after] : *changes)
      json[word].push_back({{"path", path}, {"old", before}, {"new", after}});
  }
  return dump(json);
}

}  // namespace

ExitStatus compare_command(const ScenarioOptions& options, const std::string& tolerance) {
  const double allowed = read_tolerance(tolerance);
  const Json before = read_result(options.files.at(0));
  const Json after = read_result(options.files.at(1));
  if (command_of(before) != command_of(after))
    throw InputError({options.files[1], Origin::kFile},
                     fmt::format("it is a result of {}, and the old one of {}; give two of a kind",
                                 command_of(after), command_of(before)));
  const Comparison comparison = compare_results(before, after, allowed);
  if (comparison.figures == 0)
    throw InputError({options.files[0], Origin::kFile}, "it holds no figure to compare");
  Outputs outputs;
  options.plan_data(outputs);
  outputs.show(comparison_summary(comparison));
  if (!options.json.empty()) write_output(options.json, comparison_json(comparison));
  return comparison.worse.empty() ? ExitStatus::kPassed : ExitStatus::kFailed;
}

}  // namespace faultline::harness
