#include <fmt/core.h>

#include <cmath>

#include "analysis/crc_strength.h"
#include "harness/commands/commands.h"
#include "harness/commands/outputs.h"
#include "harness/input/quantity.h"
#include "harness/report/json.h"
#include "harness/scenario/flit_section.h"

namespace faultline::harness {

ExitStatus crc_command(const CrcOptions& options, const std::string& json_path) {
  constexpr int kHeaviest = 6;
  constexpr double kMostSteps = 3e7;
  Outputs outputs;
  outputs.plan("--json", json_path);
  const Place flag("--polynomial " + options.polynomial, Origin::kOverride);
  const std::optional<std::uint64_t> polynomial = parse_count(options.polynomial);
  if (!polynomial) throw InputError(flag, "it must be a whole number, such as 0x04c11db7");
  link::CrcSpec crc{options.width, *polynomial};
  if (const auto problem = find_polynomial_problem(crc)) throw InputError(flag, *problem);

  const int bits = options.data_bits + crc.width;
  const analysis::CrcDistance distance = analysis::crc_distance(crc, bits);
  const std::vector<double> counts = analysis::passing_patterns(crc, bits, kHeaviest, kMostSteps);
  Json json = json_header();
  json["width"] = crc.width;
  json["polynomial"] = fmt::format("{:#x}", crc.polynomial);
  json["data_bits"] = options.data_bits;
  json["distance"] = distance.bits;
  json["distance_basis"] = distance.is_exact ? "exact" : "lower_bound";
  json["detects_odd_weights"] = analysis::checks_parity(crc);
  Table table({"wrong bits", "patterns that pass", "share of all such patterns"});
  for (int weight = 1; weight < std::ssize(counts) && weight <= bits; ++weight) {
    const double share = counts[weight] * std::exp(-log_choose(bits, weight));
    json["weights"].push_back(
        {{"bits", weight}, {"patterns", std::llround(counts[weight])}, {"share", share}});
    table.add_row({std::to_string(weight), fmt::format("{:.0f}", counts[weight]),
                   fmt::format("{:.3g}", share)});
  }
  Summary summary;
  summary.lead(fmt::format("Over {} data bits it takes {}{} wrong bits to pass this CRC.",
                           options.data_bits, distance.is_exact ? "" : "at least ", distance.bits));
  summary.table(table);
  summary.paragraph(
      fmt::format("Of heavier patterns, about {:.3g} pass.", std::ldexp(1.0, -crc.width)));
  outputs.show(summary);
  if (!json_path.empty()) write_output(json_path, dump(json));
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
