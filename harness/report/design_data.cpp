// A design search as JSON, as CSV and as a scenario.

#include <fmt/format.h>
#include <cmath>

#include "harness/input/yaml.h"
#include "harness/report/design_report.h"
#include "harness/report/figure_views.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

Json candidate_json(const ScoredCandidate& scored) {
  const Candidate& candidate = scored.candidate;
  Json json{
      {"code", scored.code},
      {"interleave", candidate.interleave},
      {"precoding", candidate.precoding},
      {"crc", candidate.crc},
      {"mode", candidate.mode},
      {"buffer_round_trips", candidate.buffer_round_trips},
      {"timeout_round_trips",
       candidate.timeout_round_trips > 0 ? Json(candidate.timeout_round_trips) : Json()},
      {"buffer_flits", scored.buffer_flits > 0 ? Json(scored.buffer_flits) : Json()},
      {"timeout_ns", scored.buffer_flits > 0 ? Json(to_nanoseconds(scored.timeout)) : Json()}};
  const auto add_scores = [&](std::span<const analysis::Criterion> criteria) {
    for (const analysis::Criterion& criterion : criteria) {
      const double value = scored.score ? (*scored.score).*criterion.achieved : INFINITY;
      json[std::string(criterion.name)] = std::isfinite(value) ? Json(value) : Json();
    }
  };
  constexpr std::size_t kEarlyColumns = 6;
  add_scores(analysis::criteria().first(kEarlyColumns));
  json["worst_raw_ber"] = scored.margin ? Json(scored.margin->worst_raw_ber) : Json();
  json["margin"] = scored.margin ? Json(scored.margin->factor()) : Json();
  json["passes"] = scored.shortcomings.empty();
  json["reasons"] = scored.shortcomings;
  // Last, so that the other columns of the CSV keep their places.
  add_scores(analysis::criteria().subspan(kEarlyColumns));
  json["inner"] = scored.inner;
  json["bit_mux"] = scored.bit_mux;
  return json;
}

Json recommendation_json(const DesignResult& result) {
  if (!result.recommendation) return {};
  const auto& [candidate, scenario, sender, figures, confirmation] = *result.recommendation;
  const ScoredCandidate& scored = result.candidates[candidate];
  Json json = candidate_json(scored);
  json["raw_ber"] = scored.margin->raw_ber;
  json["margin_limited_by"] = scored.margin->limited_by;
  json["sender"] = fmt::format("gpu{}", sender);
  json["predicted"] = json_of(figures);
  json["simulated_ns"] = to_nanoseconds(confirmation.duration);
  json["simulated"] = json_of(confirmation.measured.figures);
  json["rare_event"] = json_of(confirmation.drawn.figures);
  json["scenario"] = json_of(scenario);
  return json;
}

}  // namespace

std::string design_json(const DesignResult& result, const DesignPlan& plan) {
  Json json = json_header();
  json["passed"] = result.recommendation.has_value();
  json["complete"] = result.is_complete;
  json["recommendation"] = recommendation_json(result);
  json["pareto_front"] = json["candidates"] = Json::array();
  for (const std::size_t index : result.front)
    json["pareto_front"].push_back(candidate_json(result.candidates[index]));
  for (const ScoredCandidate& scored : result.candidates)
    json["candidates"].push_back(candidate_json(scored));
  json["assumptions"] = assumptions_json();
  json["scenario"] = json_of(plan.scenario());
  return dump(json);
}

std::string design_csv(const DesignResult& result) {
  std::string text;
  for (const ScoredCandidate& scored : result.candidates) {
    Json fields = candidate_json(scored);
    fields["reasons"] = fmt::format("{}", fmt::join(scored.shortcomings, "; "));
    std::vector<std::string> titles;
    std::vector<std::string> cells;
    for (const auto& [title, value] : fields.items()) {
      titles.push_back(title);
      cells.push_back(value.is_string() ? value.get<std::string>()
                      : value.is_null() ? ""
                                        : value.dump());
    }
    if (text.empty()) text = csv_row(titles);
    text += csv_row(cells);
  }
  return text;
}

std::string design_scenario(const DesignResult& result) {
  const analysis::Margin& margin = *result.candidates[result.recommendation->candidate].margin;
  return fmt::format(
      "# Recommended by `faultline design`. It meets its targets up to a raw BER of {}.\n{}",
      scientific(margin.worst_raw_ber, 3, Rounding::kDown),
      to_yaml(result.recommendation->scenario));
}

}  // namespace faultline::harness
