#include <fmt/core.h>

#include <csignal>

#include "harness/command_line/command_line.h"

int main(int argc, char** argv) {
  using faultline::harness::ExitStatus;
  // A reader that leaves early is then an error to report, and no reason to lose the output files.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return static_cast<int>(faultline::harness::CommandLine().run(argc, argv));
  } catch (const faultline::harness::InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return static_cast<int>(ExitStatus::kBadInput);
  } catch (const std::exception& error) {
    fmt::print(stderr, "faultline: {}\n", error.what());
    return static_cast<int>(ExitStatus::kOther);
  }
}
