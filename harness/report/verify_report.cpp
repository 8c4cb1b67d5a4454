#include "harness/report/verify_report.h"

#include <fmt/format.h>

#include "harness/input/yaml.h"
#include "harness/report/json.h"

namespace faultline::harness {
namespace {

constexpr std::array kLeftOut{"data in the other direction", "running out of credits", "retraining",
                              "damage that passes the CRC"};

std::string shortfall_of(const verify::SearchResult& result) {
  return fmt::format(
      "The search is not complete, since {}. No run of up to {} slots delivers a "
      "flit out of turn, and the other checks need a complete search.",
      result.stopped_by, result.depth_slots);
}

std::string slots_of(const std::vector<int>& slots) {
  return slots.empty() ? "none" : fmt::format("{}", fmt::join(slots, ", "));
}

}  // namespace

Summary VerifyReport::summary(bool was_interrupted) const {
  Summary summary;
  if (const auto& found = result.counterexample) {
    summary.lead(
        fmt::format("FAILED: after {} states, {} fails: {}. A run of the counterexample below {}.",
                    result.states, name(found->broken), found->detail,
                    is_reproduced ? "fails too" : "does not fail"));
    Table slots;
    slots.add_row({"new flits in slots", slots_of(found->offers)});
    slots.add_row({"lost from gpu0", slots_of(found->losses[0])});
    slots.add_row({"lost from gpu1", slots_of(found->losses[1])});
    summary.table(slots);
  } else if (result.is_complete) {
    summary.lead(fmt::format(
        "PASSED: in all {} states, under any losses both ways, every flit is delivered once and in "
        "order, nothing deadlocks, and deliveries go on once the losses stop.",
        result.states));
  } else {
    summary.lead(
        "NOT PROVEN. " + shortfall_of(result) +
        (was_interrupted ? "" : " Raise verify.max_states, or lower the sizes under verify."));
  }
  summary.paragraph(printable(title));
  Table table({"reduced", "from", "to"});
  for (const auto& [what, from, to] : plan.reductions()) table.add_row({what, from, to});
  summary.table(table);
  summary.paragraph(fmt::format("Left out: {}.", fmt::join(kLeftOut, ", ")));
  return summary;
}

std::string VerifyReport::json() const {
  const auto& found = result.counterexample;
  Json json = json_header();
  json.update(Json{{"passed", result.is_proof()},
                   {"complete", result.is_complete},
                   {"states", result.states},
                   {"depth_slots", result.depth_slots},
                   {"stopped_by", result.stopped_by.empty() ? Json() : Json(result.stopped_by)},
                   {"broken", found ? Json(name(found->broken)) : Json()},
                   {"detail", found ? Json(found->detail) : Json()},
                   {"counterexample", counterexample ? json_of(*counterexample) : Json()},
                   {"reproduced", found ? Json(is_reproduced) : Json()},
                   {"reduced", Json::array()},
                   {"left_out", kLeftOut},
                   {"scenario", json_of(plan.scenario())}});
  for (const auto& [what, from, to] : plan.reductions())
    json["reduced"].push_back({{"what", what}, {"from", from}, {"to", to}});
  return dump(json);
}

std::vector<JunitCase> VerifyReport::junit(const std::string& file) const {
  if (const auto& found = result.counterexample)
    return {{file, fmt::format("{}: {}", title, name(found->broken)), found->detail}};
  std::vector<JunitCase> cases;
  for (const std::string_view property : verify::kPropertyNames)
    cases.push_back({file, fmt::format("{}: {}", title, property),
                     result.is_complete ? "" : shortfall_of(result), true});
  return cases;
}

std::string VerifyReport::scenario() const {
  return fmt::format("# `faultline verify` found this: {}.\n{}", result.counterexample->detail,
                     to_yaml(*counterexample));
}

}  // namespace faultline::harness
