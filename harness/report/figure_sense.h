#pragma once

#include <optional>
#include <string_view>

namespace faultline::harness {

enum class Better { kLower, kHigher };

// By the name of a field in any result. Nothing for one that is neither good nor bad.
std::optional<Better> better_of(std::string_view field);

}  // namespace faultline::harness
