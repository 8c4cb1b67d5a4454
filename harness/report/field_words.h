#pragma once

// What people call the keys of a scenario and the fields of a result.

#include <string>
#include <string_view>

namespace faultline::harness {

struct FieldWords {
  std::string title;
  std::string_view unit;  // Of its bare numbers. It may be empty.

  // "48 GB/s".
  std::string with_unit(const std::string& number) const {
    return unit.empty() ? number : number + " " + std::string(unit);
  }
};

// One that has no words of its own is spelt out from its name.
FieldWords words_for(std::string_view name);

}  // namespace faultline::harness
