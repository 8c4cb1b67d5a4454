#include <fmt/core.h>

#include "harness/commands/commands.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/outputs.h"
#include "harness/scenario/document.h"

namespace faultline::harness {

ExitStatus serve_command(const ScenarioOptions& options, const ServerOptions& flags) {
  const Node merged = Document::from_file(options.files.front()).merged(options.overrides());
  ResolvedScenario input = flags.tunnels.empty() ? resolve(merged) : resolve_to_carry(merged);
  for (const std::string& warning : input.warnings) warn(warning);
  catch_interrupts();
  serve(
      std::move(input), flags, [](const std::string& line) { print(line + "\n"); },
      was_interrupted);
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
