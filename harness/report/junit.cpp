#include "harness/report/junit.h"

#include <fmt/core.h>

#include "harness/input/input_error.h"
#include "harness/input/pattern.h"

namespace faultline::harness {
namespace {

std::string escape(std::string_view text) {
  std::string escaped;
  // XML has no way to write these two.
  static const Pattern kNoCharacter(R"([\x{fffe}\x{ffff}])");
  for (const char letter : kNoCharacter.replace_all(printable(text), "\ufffd")) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

}  // namespace

std::string junit_xml(std::span<const JunitCase> cases) {
  std::string body;
  int failures = 0;
  int errors = 0;
  double seconds = 0;
  for (const JunitCase& one : cases) {
    body += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n",
                        escape(one.file), escape(one.name), one.seconds);
    seconds += one.seconds;
    if (!one.complaint.empty()) {
      ++(one.is_error ? errors : failures);
      body += fmt::format("      <{0} message=\"{1}\">{1}</{0}>\n",
                          one.is_error ? "error" : "failure", escape(one.complaint));
    }
    body += "    </testcase>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite "
      "name=\"faultline\" {0}>\n{1}  </testsuite>\n</testsuites>\n",
      fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", cases.size(), failures,
                  errors, seconds),
      body);
}

}  // namespace faultline::harness
