#include <fmt/core.h>

#include <filesystem>

#include "harness/commands/commands.h"
#include "harness/commands/outputs.h"
#include "harness/report/vector_files.h"
#include "harness/scenario/document.h"
#include "harness/scenario/resolve.h"

namespace faultline::harness {
namespace {

constexpr std::size_t kMostVectorMebibytes = 512;
constexpr int kSymbolsOnTheBus = 16;

ResolvedScenario read_for_vectors(const ScenarioOptions& options) {
  const Node merged = Document::from_file(options.files.front()).merged(options.overrides());
  ResolvedScenario resolved = resolve(merged);
  if (resolved.scenario.phy.inner)
    throw InputError(merged.find("phy")->find("inner")->place,
                     "`vectors` has no files for an inner code's words; add --set phy.inner=none "
                     "for those of the outer code");
  for (const char* key : {"faults", "workload", "expect"}) {
    if (const Node* node = merged.find(key);
        node != nullptr && node->place.origin > Origin::kPreset)
      resolved.warnings.push_back(
          fmt::format("{}: warning: `vectors` leaves {} aside", node->place.describe(), key));
  }
  resolved.scenario.phy = resolved.scenario.phy.for_link(0);
  return resolved;
}

}  // namespace

ExitStatus vectors_command(const ScenarioOptions& options, const VectorsOptions& flags) {
  const auto [scenario, keys, warnings] = read_for_vectors(options);
  for (const std::string& warning : warnings) warn(warning);
  const std::filesystem::path folder(flags.folder);
  const Place flag("--out " + flags.folder, Origin::kOverride);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError(flag, "cannot make that folder: " + error.message());

  verify::VectorLink link(scenario.phy, scenario.link);
  const int bus_bits = flags.bus_bits.value_or(kSymbolsOnTheBus * link.format().symbol_bits);
  VectorFiles files(scenario, link, bus_bits);
  const std::vector<verify::VectorCase> cases = verify::play_vectors(
      link, scenario.phy, scenario.link.arq, scenario.seed, flags.blocks,
      [&](const verify::VectorBlock& block) {
        files.add(block);
        if (files.bytes() >> 20 >= kMostVectorMebibytes)
          throw InputError(flag, fmt::format("the files would pass the limit of {} MiB; lower "
                                             "--blocks, or shorten the link",
                                             kMostVectorMebibytes));
      });
  Json manifest = files.manifest(cases);
  manifest["scenario"] = json_of(keys);

  Outputs outputs;
  options.plan_data(outputs);
  outputs.plan("--out", folder / "manifest.json");
  for (const VectorFiles::File& file : files.files()) outputs.plan("--out", folder / file.name);
  for (const VectorFiles::File& file : files.files()) write_output(folder / file.name, file.text);
  write_output(folder / "manifest.json", dump(manifest));
  if (!options.json.empty()) write_output(options.json, dump(manifest));
  Table table({"case", "block"});
  for (const auto& [name, block, why_missing] : cases)
    table.add_row({name, why_missing.empty() ? std::to_string(block) : "none: " + why_missing});
  Summary summary;
  summary.lead(fmt::format("It wrote {} blocks, in {} files of {}-bit words. {} describes them.",
                           files.blocks(), files.files().size(), bus_bits,
                           printable((folder / "manifest.json").string())));
  summary.table(table);
  outputs.show(summary);
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
