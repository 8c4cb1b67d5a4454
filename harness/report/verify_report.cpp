#include "harness/report/verify_report.h"

#include <fmt/format.h>

#include "harness/input/yaml.h"
#include "harness/report/json.h"
#include "harness/report/text_table.h"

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

std::string VerifyReport::text() const {
  std::string text = fmt::format("{}: {}\n", printable(title),
                                 result.is_proof()       ? "passed"
                                 : result.counterexample ? "FAILED"
                                                         : "NOT PROVEN");
  if (const auto& found = result.counterexample) {
    TextTable slots;
    slots.add_row({"  new flits in slots", slots_of(found->offers)});
    slots.add_row({"  lost from gpu0", slots_of(found->losses[0])});
    slots.add_row({"  lost from gpu1", slots_of(found->losses[1])});
    text += fmt::format("After {} states, {} fails: {}.\n{}{}\n", result.states,
                        name(found->broken), found->detail, slots.render(),
                        is_reproduced ? "A run of that scenario fails too."
                                      : "A run of that scenario does not fail.");
  } else if (result.is_complete) {
    text += fmt::format(
        "In all {} states, under any losses both ways, every flit is delivered once and in order,\n"
        "nothing deadlocks, and deliveries go on once the losses stop.\n",
        result.states);
  } else {
    text += shortfall_of(result) + "\nRaise verify.max_states, or lower the sizes under verify.\n";
  }
  TextTable table;
  table.add_row({"reduced", "from", "to"});
  for (const auto& [what, from, to] : plan.reductions()) table.add_row({what, from, to});
  return fmt::format("{}\n{}Left out: {}.\n", text, table.render(), fmt::join(kLeftOut, ", "));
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
