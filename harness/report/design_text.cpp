// A design search for people: the choice first, and then what it was chosen over.

#include <fmt/format.h>

#include <algorithm>

#include "harness/report/conditions.h"
#include "harness/report/design_reasons.h"
#include "harness/report/design_report.h"
#include "harness/report/field_words.h"
#include "harness/report/figure_views.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

using analysis::LinkFigures;

Cells operator+(Cells cells, const Cells& more) {
  cells.insert(cells.end(), more.begin(), more.end());
  return cells;
}

const Cells kSettingTitles{"code", "interleave", "precoding", "CRC", "ARQ", "buffer", "timeout"};

Cells settings(const ScoredCandidate& scored) {
  const Candidate& candidate = scored.candidate;
  const bool is_sized = scored.buffer_flits > 0;
  return {family_of(scored),
          std::to_string(candidate.interleave),
          candidate.precoding ? "on" : "off",
          candidate.crc,
          candidate.mode,
          is_sized ? fmt::format("{} flits", scored.buffer_flits) : "-",
          is_sized ? describe(scored.timeout) : "-"};
}

std::string describe_design(const ScoredCandidate& scored) {
  const Cells parts = settings(scored);
  return printable(fmt::format("{} x {}, precoding {}, {}, {} with {} and a timeout of {}",
                               parts[0], parts[1], parts[2], parts[3], parts[4], parts[5],
                               parts[6]));
}

std::string binding_text(const analysis::Margin& margin, const analysis::Targets& targets) {
  const analysis::Criterion* criterion = criterion_in(margin.limited_by);
  if (criterion == nullptr) return printable(margin.limited_by);
  return fmt::format("{} of {}{}", words_for(criterion->name).title,
                     limit_text(*criterion, targets), printable(corner_in(margin.limited_by)));
}

std::string fit_scope(const DesignPlan& plan) {
  return plan.links() == 1 ? "" : fmt::format(" of all {} links", plan.links());
}

void add_choice(const DesignResult& result, const DesignPlan& plan, Summary& summary) {
  constexpr std::array kPreferred{"the lowest latency", "the highest goodput",
                                  "the smallest buffer", "the most margin"};
  const ScoredCandidate& choice = result.candidates[result.recommendation->candidate];
  const bool has_corners = plan.corners() > 1;
  summary.lead(fmt::format(
      "Recommended: {}. It has {} of the designs on the Pareto front, and meets every target up to "
      "{} times the {}.",
      describe_design(choice), kPreferred.at(static_cast<std::size_t>(plan.preference())),
      margin_text(*choice.margin), has_corners ? "BER of its tightest corner" : "channel's BER"));
  summary.start_part("choice");
  Table facts;
  facts.add_row(
      {"margin", fmt::format("it passes up to a raw BER of {}, and {} has {}",
                             scientific(choice.margin->worst_raw_ber, 3, Rounding::kDown),
                             has_corners ? plan.corner_name(choice.tightest_corner) : "the channel",
                             scientific(choice.margin->raw_ber, 3))});
  facts.add_row({"what binds", binding_text(*choice.margin, plan.targets())});
  if (const ScoredCandidate* second = find_runner_up(result, plan)) {
    facts.add_row({"runner-up", describe_design(*second)});
    facts.add_row({"why second", why_second(*second, choice, plan.preference())});
  } else {
    facts.add_row({"runner-up", "none, since no other design passes"});
  }
  summary.table(facts);
  Table targets({"figure", "target", "the choice"});
  for (const analysis::Criterion& criterion : analysis::criteria()) {
    if (!(plan.targets().*criterion.target)) continue;
    targets.add_row({words_for(criterion.name).title +
                         (criterion.name == "undetected_fit" ? fit_scope(plan) : ""),
                     limit_text(criterion, plan.targets()),
                     achieved_text(criterion, *choice.score)});
  }
  summary.table(targets);
}

void add_families(const DesignResult& result, const DesignPlan& plan, Summary& summary) {
  const ScoredCandidate* choice =
      result.recommendation ? &result.candidates[result.recommendation->candidate] : nullptr;
  Table table({"code", "its closest design", "why it lost"});
  for (const ScoredCandidate* best : best_of_each_family(result, plan)) {
    if (best == choice) continue;
    const Cells parts = settings(*best);
    table.add_row({parts[0], fmt::format("x {}, precoding {}, {}", parts[1], parts[2], parts[3]),
                   !best->shortcomings.empty() ? why_rejected(*best, plan.targets())
                   : choice != nullptr ? "passes; " + why_second(*best, *choice, plan.preference())
                                       : "passes by prediction, but was not checked"});
  }
  summary.start_part("families");
  summary.table(table);
}

// The rows are numbered, so that a split table need not repeat their settings.
Table front_table(const DesignResult& result) {
  Table table(Cells{""} + kSettingTitles +
              Cells{"margin", "goodput", "latency", "buffer memory", "replay prob.", "undetected"});
  for (const std::size_t index : result.front) {
    const ScoredCandidate& scored = result.candidates[index];
    Cells row = Cells{std::to_string(table.rows().size() + 1)} + settings(scored);
    row.push_back(margin_text(*scored.margin) + "x");
    for (const char* name : {"goodput_gbytes_per_s", "latency_ns", "buffer_bytes",
                             "replay_probability", "undetected_fit"})
      row.push_back(achieved_text(*criterion_in(name), *scored.score));
    table.add_row(row);
  }
  return table;
}

Table rejected_table(const DesignResult& result, const DesignPlan& plan) {
  Table table({"rejected", "why"});
  for (const ScoredCandidate& scored : result.candidates) {
    if (!scored.shortcomings.empty())
      table.add_row({describe_design(scored), why_rejected(scored, plan.targets())});
  }
  return table;
}

std::string_view undetected_remark(const analysis::Figure& drawn) {
  if (!drawn.is_known())
    return "rare_event cannot serve this link, so the FIT rests on its bound alone.";
  if (drawn.basis == analysis::Basis::kSampled) return "rare_event counted the undetected errors.";
  return (drawn.assumes & analysis::kRandomResidue) != 0
             ? "rare_event saw no undetected error, so their bound assumes that failures look "
               "random."
             : "rare_event saw no undetected error.";
}

void add_checks(const Recommendation& chosen, const DesignPlan& plan, Summary& summary) {
  Table table({fmt::format("from gpu{}", chosen.sender), "predicted", "rare_event",
               "simulated for " + describe(chosen.confirmation.duration)});
  const auto add = [&](const std::string& title, analysis::Figure LinkFigures::* figure,
                       Notation notation) {
    table.add_row({title, figure_text(chosen.figures.*figure, notation),
                   figure_text(chosen.confirmation.drawn.figures.*figure, notation),
                   figure_text(chosen.confirmation.measured.figures.*figure, notation)});
  };
  add("goodput, GB/s", &LinkFigures::goodput_gbytes_per_s, Notation::kPlain);
  add("mean latency, ns", &LinkFigures::latency_ns, Notation::kPlain);
  add("replay probability", &LinkFigures::replay_probability, Notation::kRatio);
  if (plan.links() > 1) add("FIT of one link", &LinkFigures::link_fit, Notation::kRatio);
  add("FIT" + fit_scope(plan), &LinkFigures::topology_fit, Notation::kRatio);
  summary.start_part("checks");
  summary.heading("The choice, checked with the real decoder and CRC:");
  summary.table(table);
  summary.paragraph(fmt::format("Neither check contradicts a target. {}",
                                undetected_remark(chosen.confirmation.drawn.figures.topology_fit)));
}

// Only a design that was on the front has a margin.
std::string first_contradiction(const DesignResult& result) {
  const auto tried = std::ranges::find_if(result.candidates, [](const ScoredCandidate& scored) {
    return scored.margin && !scored.shortcomings.empty();
  });
  return tried == result.candidates.end() ? "" : tried->shortcomings.front();
}

}  // namespace

Summary design_summary(const DesignResult& result, const DesignPlan& plan, bool lists_all) {
  const auto passing = std::ranges::count_if(
      result.candidates, [](const ScoredCandidate& scored) { return scored.shortcomings.empty(); });
  const bool gave_up = result.is_complete && !result.recommendation && passing > 0;
  Summary summary;
  if (result.recommendation) {
    add_choice(result, plan, summary);
  } else if (gave_up) {
    summary.lead(
        fmt::format("FAILED: the checks contradicted each of the best designs, such as: {}.",
                    first_contradiction(result)));
  } else {
    summary.lead(result.is_complete ? "FAILED: nothing meets the targets."
                                    : "The search was interrupted, so it recommends nothing.");
  }
  // What was scored by then says little of the rest.
  if (!result.is_complete) return summary;
  summary.start_part("families");
  summary.paragraph(fmt::format("{} of {} candidates meet the targets{}.", passing,
                                result.candidates.size(), gave_up ? " by prediction alone" : ""));
  add_families(result, plan, summary);
  if (lists_all) summary.table(rejected_table(result, plan));
  if (!result.recommendation) return summary;
  summary.start_part("front");
  summary.heading(fmt::format(
      "The Pareto front, each figure at its unfavourable bound. Undetected errors are those{}:",
      plan.links() == 1 ? " of the one link" : fit_scope(plan)));
  summary.table(front_table(result));
  add_checks(*result.recommendation, plan, summary);
  return summary;
}

Json design_view(const DesignResult& result, const DesignPlan& plan) {
  Cells conditions;
  // A candidate that has no score may not resolve.
  const auto scored = std::ranges::find_if(
      result.candidates, [](const ScoredCandidate& one) { return one.score.has_value(); });
  if (scored != result.candidates.end())
    conditions = medium_conditions(plan.resolve_candidate(scored->candidate));
  if (plan.corners() > 1)
    conditions.push_back(fmt::format("the worst of {} corners", plan.corners()));
  conditions.push_back("FIT of " + counted(plan.links(), "link"));
  return {{"summary", design_summary(result, plan, false).json()},
          {"links", plan.links()},
          {"conditions", fmt::format("{}", fmt::join(conditions, ", "))}};
}

}  // namespace faultline::harness
