#pragma once

#include <span>
#include <string>

#include "harness/report/json.h"
#include "harness/report/junit.h"
#include "harness/scenario/resolve.h"
#include "harness/text/summary.h"
#include "runner/run_result.h"

namespace faultline::harness {

struct RunReport {
  std::string file;
  ResolvedScenario input;
  runner::RunResult result;

  // What a reader must know before quoting the result.
  std::vector<std::string> notes() const;

  const std::string& title() const {
    return input.scenario.name.empty() ? file : input.scenario.name;
  }
};

// Views of the same results.
Summary summary_of(const RunReport& report);
// Which layers absorbed the faults, and what the workload got, in a few sentences.
std::string answer_of(const runner::RunResult& result);
Json run_json(const RunReport& report);
// One run is the whole document, and several go under `runs`. Each is a file and its run_json().
std::string to_json(std::vector<std::pair<std::string, Json>> runs);
inline std::string to_json(const RunReport& report) { return dump(run_json(report)); }
Json json_of(const observe::FaultRecord& fault);
Json json_of(const verify::RuleViolation& violation);
// The flits that led up to it.
std::string flits_text(const verify::RuleViolation& violation);
// What the HTML report shows of one run.
Json page_of(const RunReport& report, Json view);
std::string runs_html(std::vector<Json> pages);
// Only JUnit shows the time taken, so that the JSON repeats byte for byte.
JunitCase junit_case(const RunReport& report, double wall_seconds);

}  // namespace faultline::harness
