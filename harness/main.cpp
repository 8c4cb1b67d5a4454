#include <fmt/core.h>

#include <csignal>

#include "harness/command_line/command_line.h"
#include "harness/commands/outputs.h"

int main(int argc, char** argv) {
  using faultline::harness::ExitStatus;
  // A reader that leaves early is then an error to report, and no reason to lose the output files.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return static_cast<int>(faultline::harness::CommandLine().run(argc, argv));
  } catch (const faultline::harness::InputError& error) {
    faultline::harness::report_error(error.what());
    return static_cast<int>(ExitStatus::kBadInput);
  } catch (const std::exception& error) {
    faultline::harness::report_error(fmt::format("faultline: {}", error.what()));
    return static_cast<int>(ExitStatus::kOther);
  }
}
