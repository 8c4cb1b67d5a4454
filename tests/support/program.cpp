#include "tests/support/program.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>

#include "core/ensure.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {

namespace fs = std::filesystem;

Workspace::Workspace() {
  std::string pattern = (fs::temp_directory_path() / "faultline-XXXXXX").string();
  ensure(mkdtemp(pattern.data()) != nullptr, "there is a temporary folder");
  root_ = pattern;
  fs::create_directory(root_ / "work");
}

Workspace::~Workspace() {
  std::error_code unused;
  fs::remove_all(root_, unused);
}

Workspace::Outcome Workspace::shell(const std::string& command) const {
  std::ofstream(root_ / "script") << command;
  const std::string line = fmt::format(
      "cd '{}/work' && COLUMNS=100 PATH='{}':\"$PATH\" bash ../script >../out 2>../err </dev/null",
      root_.string(), fs::path(FAULTLINE_PROGRAM).parent_path().string());
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_file(root_ / "out"), read_file(root_ / "err")};
}

void Workspace::write(const std::string& name, const std::string& text) const {
  fs::create_directories((root_ / "work" / name).parent_path());
  std::ofstream(root_ / "work" / name) << text;
}

std::string Workspace::read(const std::string& name) const {
  return read_file(root_ / "work" / name);
}

}  // namespace faultline::testing
