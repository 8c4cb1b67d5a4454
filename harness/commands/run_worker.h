#pragma once

// Runs the files of one `run` side by side. SystemC has one kernel in a process, so each is run in
// another process, and comes back as what the outputs show of it.

#include "harness/commands/commands.h"
#include "harness/report/junit.h"
#include "harness/report/run_report.h"
#include "runner/simulation.h"
#include "sweep/worker_pool.h"

namespace faultline::harness {

// What the flags ask of every file.
struct RunRequest {
  RunRequest(const ScenarioOptions& options, const RunOptions& flags);
  explicit RunRequest(const Json& packed);
  Json pack() const;

  bool wants_json;
  bool wants_page;
  bool wants_coverage;
  bool skips;
  std::string device;
  int line_width;
};

struct RunViews {
  static RunViews unpack(const Json& packed);
  Json pack() const;

  std::string text;
  JunitCase junit;
  bool passed = false;
  // Null or none unless they are asked for.
  Json json;
  Json page;
  std::optional<verify::Coverage> coverage;
};

// In this process. It stops early when the program is interrupted.
RunViews run_here(RunReport& report, const RunRequest& request, runner::Extensions extensions,
                  const std::function<void(double done)>& show_progress);

// Gives `take` the views of each, in order.
void run_side_by_side(std::span<RunReport> reports, const RunRequest& request, int cores,
                      const std::function<void(RunViews)>& take);

std::unique_ptr<sweep::Worker> make_run_worker(const std::string& packed);

}  // namespace faultline::harness
