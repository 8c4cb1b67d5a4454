#include "harness/report/chaos_report.h"

#include <fmt/format.h>

#include "harness/input/yaml.h"
#include "harness/report/json.h"
#include "harness/report/run_report.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

template <typename Counts>
Json counts_json(const Counts& counts) {
  Json json = Json::object();
  for (const auto& [kind, count] : counts) json[name(kind)] = count;
  return json;
}

// With zeros, so that the fields do not depend on what a search happened to reach.
Json moments_json(std::map<EventKind, std::uint64_t> counts) {
  using enum EventKind;
  for (const EventKind kind : {kNak, kTimeout, kReplay, kRetraining, kLinkDown, kLinkUp, kRerouted,
                               kHalfway, kReconfiguring})
    counts.try_emplace(kind, 0);
  return counts_json(counts);
}

std::string counts_text(const Json& counts) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : counts.items()) parts.push_back(name + " " + count.dump());
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

Json violations_json(const ChaosPlan& plan, const ChaosTally& tally) {
  Json json;
  for (const runner::Invariant invariant : plan.invariants()) json[name(invariant)] = 0;
  json["assertion"] = 0;
  for (const std::string_view rule : verify::kRuleNames) {
    if (plan.device()) json[rule] = 0;
  }
  for (const auto& [check, failures] : tally.failures) json[check] = failures.runs;
  return json;
}

}  // namespace

std::string SavedFailure::scenario() const {
  return fmt::format("# `faultline chaos` found this. {}: {}\n{}", failure.verdict.check(),
                     printable(failure.verdict.detail), to_yaml(failure.verdict.scenario));
}

CoverageReport coverage_of(const ChaosPlan& plan, const ChaosTally& tally) {
  CoverageReport coverage;
  coverage.add(plan.protocol(), plan.device().has_value(), tally.coverage, tally.runs);
  return coverage;
}

Summary chaos_summary(const ChaosPlan& plan, const ChaosTally& tally, const std::string& title,
                      bool is_complete) {
  Table table;
  table.add_row({"scenario", title});
  table.add_row({"runs", fmt::format("{} from seed {}", tally.runs, plan.seed())});
  table.add_row({"varied", to_inline_yaml(*plan.scenario().find("chaos")->find("vary"))});
  table.add_row({"faults ended as", counts_text(counts_json(tally.outcomes))});
  table.add_row({"struck on", counts_text(counts_json(tally.moments))});
  if (tally.runs_without_calm > 0)
    table.add_row({"progress not judged",
                   fmt::format("in {} runs, whose faults did not stop", tally.runs_without_calm)});
  Json violations = violations_json(plan, tally);
  for (const std::string_view rule : verify::kRuleNames) {
    if (!tally.failures.contains(std::string(rule))) violations.erase(std::string(rule));
  }
  table.add_row({"violations", counts_text(violations)});
  const CoverageReport coverage = coverage_of(plan, tally);
  table.add_row(
      {"coverage", fmt::format("{}, with {} runs aimed", coverage.headline(), tally.runs_aimed)});
  Cells broken;
  for (const auto& [check, failures] : tally.failures)
    broken.push_back(fmt::format("{} in {}", check, counted(failures.runs, "run")));
  Summary summary;
  summary.lead(broken.empty()
                   ? fmt::format("The search {}found no violation in {}.",
                                 is_complete ? "" : "was interrupted, and had ",
                                 counted(tally.runs, "run"))
                   : fmt::format("FAILED: of {} with random faults, some broke a check: {}.",
                                 counted(tally.runs, "run"), listed(broken)));
  summary.table(table);
  // A device that fails ends its runs early, so what it has missed says little.
  if (!plan.device() || broken.empty()) summary.table(coverage.holes());
  return summary;
}

Summary failure_summary(const ChaosPlan& plan, const SavedFailure& saved) {
  const auto& [smallest, verdict] = saved.failure;
  std::string text =
      fmt::format("run {} breaks {}{}\n", saved.run,
                  verdict.violation ? "" : verdict.check() + ": ", printable(verdict.detail));
  if (verdict.violation) text += flits_text(*verdict.violation) + "Its case:\n";
  for (const Override& setting : smallest.settings)
    text += fmt::format("  {}: {}\n", setting.path, to_inline_yaml(setting.value));
  for (const Node& fault : smallest.faults) text += fmt::format("  - {}\n", to_inline_yaml(fault));
  Summary summary;
  summary.paragraph(text);
  summary.heading(fmt::format("Of {} drawn, it needs {}. To see it:",
                              counted(saved.faults_drawn, "fault"), smallest.faults.size()));
  summary.verbatim(
      fmt::format("  faultline run {}{}", printable(saved.file),
                  plan.device() ? " \\\n    --device " + printable(plan.device()->path()) : ""));
  return summary;
}

std::vector<JunitCase> chaos_junit(const ChaosPlan& plan, const ChaosTally& tally,
                                   std::span<const SavedFailure> saved, bool is_complete,
                                   const std::string& file) {
  std::vector<JunitCase> cases;
  const Json violations = violations_json(plan, tally);
  for (const auto& [check, runs] : violations.items()) {
    JunitCase& one =
        cases.emplace_back(JunitCase{file, check, is_complete ? "" : "interrupted", runs == 0});
    if (runs == 0) continue;
    one.complaint = fmt::format("{} of {} runs fail", runs.dump(), tally.runs);
    for (const SavedFailure& example : saved) {
      if (example.failure.verdict.check() == check)
        one.complaint += fmt::format("; {}: {}", example.file, example.failure.verdict.detail);
    }
  }
  return cases;
}

std::string chaos_json(const ChaosPlan& plan, const ChaosTally& tally,
                       std::span<const SavedFailure> saved, bool is_complete) {
  Json json = json_header();
  json.update(Json{{"passed", is_complete && tally.failures.empty()},
                   {"complete", is_complete},
                   {"runs", tally.runs},
                   {"runs_aimed", tally.runs_aimed},
                   {"runs_without_calm", tally.runs_without_calm},
                   {"faults_absorbed", counts_json(tally.outcomes)},
                   {"faults_struck_on", moments_json(tally.moments)},
                   {"violations", violations_json(plan, tally)},
                   {"failures", Json::array()},
                   {"coverage", coverage_of(plan, tally).json()},
                   {"scenario", json_of(plan.scenario())}});
  for (const SavedFailure& one : saved) {
    json["failures"].push_back({{"run", one.run},
                                {"check", one.failure.verdict.check()},
                                {"detail", one.failure.verdict.detail},
                                {"faults_drawn", one.faults_drawn},
                                {"faults", one.failure.smallest.faults.size()},
                                {"file", one.file},
                                {"scenario", one.scenario()}});
    if (const auto& violation = one.failure.verdict.violation)
      json["failures"].back()["violation"] = json_of(*violation);
  }
  return dump(json);
}

}  // namespace faultline::harness
