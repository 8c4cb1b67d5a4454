#pragma once

#include <string_view>

namespace faultline::harness {

// What cmake/embed.cmake builds in: a file of page/, the scripts of one of its folders joined in
// the order of their names, or "d3". Empty for any other name.
std::string_view page_file(std::string_view name);

}  // namespace faultline::harness
