#pragma once

#include <string>

#include "harness/report/json.h"

namespace faultline::harness {

// One file that needs no network: the command's JSON result, what the page needs beside it, and the
// scripts of page/<command>/ that draw them.
std::string html_report(std::string_view command, std::string_view title, std::string_view result,
                        const Json& view);

// Whether D3 was there when the program was built.
bool has_charts();

}  // namespace faultline::harness
