#pragma once

#include <string>

#include "harness/design/design_search.h"
#include "harness/text/summary.h"

namespace faultline::harness {

// Without `lists_all`, each family of codes stands for its candidates.
Summary design_summary(const DesignResult& result, const DesignPlan& plan, bool lists_all);
// What the HTML report needs beside the result.
Json design_view(const DesignResult& result, const DesignPlan& plan);
std::string design_json(const DesignResult& result, const DesignPlan& plan);
std::string design_csv(const DesignResult& result);

// The recommendation as a file for `run`.
std::string design_scenario(const DesignResult& result);

}  // namespace faultline::harness
