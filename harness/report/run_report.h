#pragma once

#include <span>
#include <string>

#include "harness/report/json.h"
#include "harness/scenario/resolve.h"
#include "runner/run_result.h"

namespace faultline::harness {

struct RunReport {
  std::string file;
  ResolvedScenario input;
  runner::RunResult result;
  double wall_seconds = 0;  // Only JUnit shows it, so that the JSON repeats byte for byte.

  // What a reader must know before quoting the result.
  std::vector<std::string> notes() const;

  const std::string& title() const {
    return input.scenario.name.empty() ? file : input.scenario.name;
  }
};

// Views of the same results.
std::string to_text(const RunReport& report);
// One run is the whole document, and several go under `runs`.
std::string to_json(std::span<const RunReport> reports);
Json json_of(const observe::FaultRecord& fault);
Json json_of(const verify::RuleViolation& violation);
// The flits that led up to it.
std::string flits_text(const verify::RuleViolation& violation);
Json run_json(const RunReport& report);
std::string to_html(std::span<const RunReport> reports);
std::string to_junit(std::span<const RunReport> reports);

}  // namespace faultline::harness
