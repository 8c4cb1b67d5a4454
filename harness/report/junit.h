#pragma once

#include <span>
#include <string>

namespace faultline::harness {

struct JunitCase {
  std::string file;
  std::string name;
  std::string complaint;  // Empty if it passed.
  bool is_error = false;  // It was cut short, so it did not fail either.
  double seconds = 0;
};

std::string junit_xml(std::span<const JunitCase> cases);

}  // namespace faultline::harness
