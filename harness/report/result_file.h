#pragma once

#include "harness/report/json.h"

namespace faultline::harness {

// What --json or --coverage has written. Throws InputError for anything else.
Json read_result(const std::string& path);

}  // namespace faultline::harness
