#include "harness/report/chaos_report.h"

#include <fmt/format.h>

#include "harness/input/yaml.h"
#include "harness/report/json.h"
#include "harness/report/run_report.h"
#include "harness/report/text_table.h"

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

std::string chaos_text(const ChaosPlan& plan, const ChaosTally& tally, const std::string& title) {
  TextTable table;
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
      {"coverage", fmt::format("{}, with {} runs aimed", coverage.summary(), tally.runs_aimed)});
  // A device that fails ends its runs early, so what it has missed says little.
  const bool shows_holes = !plan.device() || tally.failures.empty();
  return fmt::format("{}: {}\n{}{}", printable(title),
                     tally.failures.empty() ? "no violation" : "FAILED", table.render(),
                     shows_holes ? coverage.holes() : "");
}

std::string chaos_text(const ChaosPlan& plan, const SavedFailure& saved) {
  const auto& [smallest, verdict] = saved.failure;
  std::string text =
      fmt::format("\nrun {} breaks {}{}\n", saved.run,
                  verdict.violation ? "" : verdict.check() + ": ", printable(verdict.detail));
  if (verdict.violation) text += flits_text(*verdict.violation) + "Its case:\n";
  for (const Override& setting : smallest.settings)
    text += fmt::format("  {}: {}\n", setting.path, to_inline_yaml(setting.value));
  for (const Node& fault : smallest.faults) text += fmt::format("  - {}\n", to_inline_yaml(fault));
  return text + fmt::format("It needs {} of the {} faults drawn. To see it: faultline run {}{}\n",
                            smallest.faults.size(), saved.faults_drawn, printable(saved.file),
                            plan.device() ? " --device " + printable(plan.device()->path()) : "");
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
