#include <fmt/format.h>

#include <ranges>

#include "harness/commands/commands.h"
#include "harness/commands/outputs.h"
#include "harness/input/spelling.h"
#include "harness/report/json.h"
#include "harness/scenario/document.h"
#include "harness/scenario/presets.h"
#include "harness/text/wrapping.h"

namespace faultline::harness {
namespace {

// The text is still the same preset. A comment that does not fit beside its key goes above it.
std::string with_comments_wrapped(std::string_view yaml) {
  const int width = line_width();
  std::string text;
  for (const auto part : std::views::split(yaml.substr(0, yaml.size() - 1), '\n')) {
    const std::string_view line(part.begin(), part.end());
    const std::size_t mark = line.find("# ");
    if (columns_of(line) <= width) {
      text += fmt::format("{}\n", line);
      continue;
    }
    const std::size_t indent = line.find_first_not_of(' ');
    if (mark != std::string_view::npos) {
      for (const std::string& words :
           wrap(line.substr(mark + 2), width - static_cast<int>(indent) - 2))
        text += std::string(indent, ' ') + "# " + words + "\n";
    }
    const std::string_view keys = line.substr(0, mark);
    if (mark != indent)
      text += wrap_lines(keys.substr(0, keys.find_last_not_of(' ') + 1), width, 4);
  }
  return text;
}

}  // namespace

ExitStatus presets_command(const std::string& name, const std::string& json) {
  Outputs outputs;
  outputs.plan("--json", json);
  const Preset* chosen = find_preset(name);
  if (!name.empty() && chosen == nullptr) {
    throw InputError({"presets", Origin::kOverride},
                     quote(name) + " is no preset; " + suggest(name, preset_names()));
  }
  Table table;
  Json listed = json_header();
  for (const Preset& preset : chosen != nullptr ? std::span(chosen, 1) : presets()) {
    const std::string description =
        Document::from_text(preset.yaml, "").root.find("description")->text;
    table.add_row({std::string(preset.name), description});
    listed["presets"].push_back(
        {{"name", preset.name}, {"description", description}, {"yaml", preset.yaml}});
  }
  if (chosen != nullptr) {
    outputs.show(with_comments_wrapped(chosen->yaml));
  } else {
    Summary summary;
    summary.table(table);
    summary.paragraph("`faultline presets NAME` shows each value with its source.");
    outputs.show(summary);
  }
  if (!json.empty()) write_output(json, dump(listed));
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
