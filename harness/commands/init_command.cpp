#include <fmt/core.h>

#include <filesystem>

#include "harness/commands/commands.h"
#include "harness/commands/outputs.h"

namespace faultline::harness {

ExitStatus init_command(const std::string& path) {
  constexpr std::string_view kStarter =
#include "starter.inc"
      ;
  Outputs outputs;
  outputs.plan("init", path);
  if (std::error_code unused; path != "-" && std::filesystem::is_regular_file(path, unused))
    throw InputError({path, Origin::kFile}, "this file exists already; name another");
  write_output(path, kStarter);
  outputs.remark(
      fmt::format("Wrote {}. Read it, and then give it to `faultline run`.", printable(path)));
  return ExitStatus::kPassed;
}

}  // namespace faultline::harness
