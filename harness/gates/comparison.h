#pragma once

#include "harness/report/json.h"

namespace faultline::harness {

// Two results of one command, figure by figure.
struct Comparison {
  struct Change {
    std::string path;
    Json before;
    Json after;  // Null if the new result lacks it.
  };

  std::size_t figures = 0;
  std::vector<Change> worse;
  std::vector<Change> better;
};

// The command that wrote it.
std::string_view command_of(const Json& result);

// A change counts once the two intervals lie apart and it exceeds this share of the old value.
Comparison compare_results(const Json& before, const Json& after, double tolerance);

}  // namespace faultline::harness
