// A sweep as JSON, as CSV and as JUnit.

#include <fmt/format.h>

#include <utility>

#include "harness/input/yaml.h"
#include "harness/report/figure_views.h"
#include "harness/report/segment_views.h"
#include "harness/report/sweep_report.h"
#include "runner/run_result.h"

namespace faultline::harness {
namespace {

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// The fields that only some methods have.
Json extras_json(const sweep::PointResult& result) {
  Json json = Json::object();
  if (result.codewords) json["codewords"] = *result.codewords;
  if (result.failures) json["failures"] = *result.failures;
  if (result.effective_sample_size) json["effective_sample_size"] = *result.effective_sample_size;
  if (const auto& observed = result.observed) {
    json["passed"] = observed->passed;
    json["peak_replay_flits"] = observed->peak_replay_flits;
    json["peak_receive_flits"] = observed->peak_receive_flits;
    json["flits_damaged"] = observed->flits_damaged;
    json["latency_p50_ns"] = or_null(observed->latency_p50_ns);
    json["latency_p99_ns"] = or_null(observed->latency_p99_ns);
    json["latency_max_ns"] = or_null(observed->latency_max_ns);
  }
  return json;
}

Json point_json(const SweepPlan& plan, std::size_t point, const sweep::PointResult& result) {
  Json json{{"params", json_of(plan.params(point))}};
  json.update(extras_json(result));
  if (!plan.requirements().empty()) json["unmet"] = unmet_at(plan, point, result);
  json.update(json_of(result.figures));
  json["frame_loss_ratio"] = json_of(plan.frame_loss_ratio(point, result));
  if (plan.has_segments()) json["segments"] = segments_json(plan.resolve_point(point).scenario);
  json["fec_histogram"] = result.histogram;
  for (std::size_t at = 0; at < runner::workload_fields().size(); ++at) {
    const runner::WorkloadField& field = runner::workload_fields()[at];
    const auto value = result.workload_figure(at);
    if (field.of == runner::WorkloadField::Of::kTraffic) {
      if (result.observed) json[field.name] = or_null(value);
    } else if (value) {
      json["workload"][field.name] = field.is_count ? Json(std::llround(*value)) : Json(*value);
    }
  }
  if (result.observed) {
    const link::LinkConfig link = plan.resolve_point(point).scenario.link;
    json["peak_replay_bytes"] = result.observed->peak_replay_flits * link.flit_bytes;
  }
  if (result.observed && !result.observed->faults.empty()) {
    const runner::Scenario scenario = plan.resolve_point(point).scenario;
    for (std::size_t fault = 0; fault < scenario.faults.size(); ++fault) {
      const Mechanism via = result.observed->faults.at(fault);
      json["faults"].push_back({{"id", scenario.faults[fault].id},
                                {"absorbed_by", name(layer_of(via))},
                                {"via", name(via)}});
    }
  }
  return json;
}

Json crossing_json(const Crossing& crossing) {
  const auto if_found = [&](const Json& value) { return crossing.at ? value : Json(); };
  return {{"figure", crossing.figure},
          {"target", crossing.target},
          {"params", json_of(crossing.params)},
          {"key", crossing.key},
          {"at", or_null(crossing.at)},
          {"between", if_found(crossing.between)},
          {"found_by", if_found(crossing.found_by)},
          {"basis", if_found(name(crossing.basis))}};
}

}  // namespace

// One point a line, each written by itself: a tree of them all would be ten times the size of its
// text.
std::string sweep_json(const SweepPlan& plan, const sweep::Sweep& sweep,
                       std::span<const Crossing> crossings) {
  Json json = json_header();
  json["passed"] = sweep_passed(plan, sweep);
  json["complete"] = sweep.is_done();
  json["method"] = name(plan.method());
  json["scenario"] = json_of(plan.scenario());
  json["assumptions"] = assumptions_json();
  json["crossings"] = Json::array();
  for (const Crossing& crossing : crossings) json["crossings"].push_back(crossing_json(crossing));
  std::string text = dump(json);
  text.replace(text.rfind("\n}"), std::string::npos, ",\n  \"points\": [");
  const char* separator = "\n    ";
  for (std::size_t point = 0; point < plan.points(); ++point) {
    const auto& result = sweep.states()[point].result;
    if (result)
      text += std::exchange(separator, ",\n    ") + point_json(plan, point, *result).dump();
  }
  text += "\n  ]\n}\n";
  return text;
}

std::string sweep_csv(const SweepPlan& plan, const sweep::Sweep& sweep) {
  const bool has_workload = std::ranges::any_of(sweep.states(), [](const auto& state) {
    return state.result && state.result->observed &&
           (state.result->workload_figure("steps") || state.result->workload_figure("time_ns"));
  });
  std::string text;
  for (std::size_t point = 0; point < plan.points(); ++point) {
    const auto& result = sweep.states()[point].result;
    if (!result) continue;
    std::vector<std::string> titles;
    std::vector<std::string> cells;
    const auto add = [&](std::string title, std::string cell) {
      titles.push_back(std::move(title));
      cells.push_back(std::move(cell));
    };
    for (const Node& param : plan.params(point).children) add(param.name, to_inline_yaml(param));
    const Json extras = extras_json(*result);
    for (const auto& [title, value] : extras.items())
      add(title, value.is_null() ? "" : value.dump());
    const auto add_figure = [&](std::string_view title, const analysis::Figure& figure) {
      const auto number = [&](double value) {
        return figure.is_known() ? fmt::format("{}", value) : "";
      };
      add(std::string(title), number(figure.estimate.value));
      add(fmt::format("{}_low", title), number(figure.estimate.low));
      add(fmt::format("{}_high", title), number(figure.estimate.high));
      add(fmt::format("{}_basis", title), figure.is_known() ? std::string(name(figure.basis)) : "");
    };
    for (const auto& [title, member] : analysis::figure_fields())
      add_figure(title, result->figures.*member);
    for (const runner::WorkloadField& field : runner::workload_fields()) {
      // Released columns keep their places.
      if (field.name == "parameters")
        add_figure("frame_loss_ratio", plan.frame_loss_ratio(point, *result));
      const bool is_of_traffic = field.of == runner::WorkloadField::Of::kTraffic;
      const auto value = result->workload_figure(field.name);
      if (is_of_traffic ? result->observed.has_value() : has_workload)
        add(fmt::format("{}{}", is_of_traffic ? "" : "workload.", field.name),
            value ? fmt::format("{}", *value) : "");
    }
    if (text.empty()) text = csv_row(titles);
    text += csv_row(cells);
  }
  return text;
}

std::vector<JunitCase> sweep_junit(const SweepPlan& plan, const sweep::Sweep& sweep,
                                   const std::string& file) {
  std::vector<JunitCase> cases;
  for (std::size_t point = 0; point < plan.points(); ++point) {
    const auto& result = sweep.states()[point].result;
    const std::string name = plan.describe(point);
    cases.push_back({file, name.empty() ? "the scenario" : name,
                     result ? fmt::format("{}", fmt::join(unmet_at(plan, point, *result), "; "))
                            : "interrupted",
                     !result});
  }
  return cases;
}

}  // namespace faultline::harness
