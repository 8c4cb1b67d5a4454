#include <fmt/core.h>

#include <cmath>

#include "harness/report/campaign_report.h"
#include "harness/report/text_table.h"

namespace faultline::harness {
namespace {

struct MainFigure {
  const char* name;
  const char* title;
  bool is_share;
};

constexpr std::array kMainFigures{
    MainFigure{"goodput", "goodput", true},
    MainFigure{"mfu", "MFU", true},
    MainFigure{"throughput_loss", "throughput loss", true},
    MainFigure{"restart_fraction", "time restarting", true},
    MainFigure{"rework_fraction", "work redone", true},
    MainFigure{"checkpoint_fraction", "time saving", true},
    MainFigure{"interruptions", "interruptions", false},
    MainFigure{"mean_hours_between_interruptions", "hours between", false},
};

std::string mean_text(const campaign::Figure& figure, bool is_share) {
  if (!figure.value)
    return figure.interval && figure.interval->low < INFINITY
               ? fmt::format(">{:.3g}", figure.interval->low)
               : "-";
  const double value = *figure.value;
  const double half = figure.interval ? figure.interval->high - value : 0;
  if (is_share)
    return fmt::format("{:.2f}%", 100 * value) +
           (half >= 5e-5 ? fmt::format(" \u00b1{:.2f}", 100 * half) : "");
  const std::string text = std::abs(value) >= 100 && std::abs(value) < 1e7
                               ? fmt::format("{:.0f}", value)
                               : fmt::format("{:.3g}", value);
  if (value == 0 || half < 0.005 * std::abs(value)) return text;
  return text + (half < value ? fmt::format(" \u00b1{:.0f}%", 100 * half / value)
                              : fmt::format(" ({:.2g} to {:.2g})", figure.interval->low,
                                            figure.interval->high));
}

std::string describe_cluster(const CampaignPoint& point) {
  const auto of = [&](const char* name) { return point.of_cluster(name); };
  std::string text = fmt::format(
      "{} GPUs in {} domains, as {} replicas of {} x {}, for {:.4g} days; seeds: {}\n"
      "With no faults a step takes {:.4g} s, at an MFU of {:.2f}%. On average {} of the GPUs are "
      "failed.\n",
      of("gpus"), of("domains"), of("dp"), of("pp"), of("tp"), of("days"), of("seeds"),
      of("healthy_step_s"), 100 * of("healthy_mfu"),
      mean_text(point.policies.front().figure("failed_fraction"), true));
  if (of("worst_link_share") < 0.999 || of("dead_links") > 0) {
    text += fmt::format(
        "The worst link in service keeps {:.1f}% of its rate, and sets the pace. Links too noisy "
        "to train: {:.3g}.\n",
        100 * of("worst_link_share"), of("dead_links"));
  }
  return text;
}

std::string single_campaign_text(const CampaignPoint& point) {
  TextTable table;
  const auto add_row = [&](std::string title, const auto& cell_of) {
    std::vector<std::string> cells{std::move(title)};
    for (const CampaignPoint::Policy& policy : point.policies) cells.push_back(cell_of(policy));
    table.add_row(std::move(cells));
  };
  add_row("", [](const auto& policy) { return policy.name; });
  for (const MainFigure& row : kMainFigures)
    add_row(row.title,
            [&](const auto& policy) { return mean_text(policy.figure(row.name), row.is_share); });
  if (std::ranges::count(point.policies.front().figures, "repair_wait_hours",
                         &campaign::Figure::name) > 0)
    add_row("hours a repair waits", [](const auto& policy) {
      return mean_text(policy.figure("repair_wait_hours"), false);
    });
  const std::map<std::string, std::string> titles{{campaign::kAbsorbedGroup, "faults absorbed by"},
                                                  {campaign::kLostGroup, "GPU-hours lost to"},
                                                  {campaign::kMonitorGroup, "the monitor"},
                                                  {campaign::kWithoutGroup, "goodput without"}};
  const std::vector<campaign::Figure>& figures = point.policies.front().figures;
  std::string group;
  for (std::size_t at = 0; at < figures.size(); ++at) {
    const auto is_zero = [&](const auto& policy) { return policy.figures[at].value == 0; };
    const bool is_share = figures[at].group == campaign::kWithoutGroup;
    if (figures[at].group.empty() || (!is_share && figures[at].group != campaign::kMonitorGroup &&
                                      std::ranges::all_of(point.policies, is_zero)))
      continue;
    if (std::exchange(group, figures[at].group) != figures[at].group) {
      table.add_row({""});
      table.add_row({titles.at(group)});
    }
    const bool is_bound =
        group == campaign::kAbsorbedGroup && figures[at].name == name(Layer::kEscaped);
    add_row("  " + printable(figures[at].name) + (is_bound ? ", at most" : ""),
            [&](const auto& policy) { return mean_text(policy.figures[at], is_share); });
  }
  return describe_cluster(point) + "\n" + table.render();
}

std::string swept_campaign_text(const SweepPlan& sweep, const CampaignPoints& points) {
  TextTable table;
  std::vector<std::string> cells{"point", "policy"};
  for (const MainFigure& column : kMainFigures) cells.emplace_back(column.title);
  table.add_row(cells);
  std::map<std::string, std::pair<double, std::size_t>> best;
  for (const auto& [number, point] : points) {
    for (const CampaignPoint::Policy& policy : point.policies) {
      cells = {&policy == &point.policies.front() ? sweep.describe(number) : "", policy.name};
      for (const MainFigure& column : kMainFigures)
        cells.push_back(mean_text(policy.figure(column.name), column.is_share));
      table.add_row(cells);
      const double goodput = policy.figure("goodput").value.value();
      auto& leader = best.try_emplace(policy.name, goodput, number).first->second;
      if (goodput > leader.first) leader = {goodput, number};
    }
  }
  std::string text = "\n" + table.render() + "\n";
  for (const auto& [policy, leader] : best)
    text += fmt::format("{} has its best goodput at {}\n", policy, sweep.describe(leader.second));
  return text;
}

}  // namespace

std::string campaign_text(const CampaignPlan& plan, const CampaignPoints& points,
                          const std::string& title) {
  if (points.empty()) return "";
  return printable(title) + "\n" +
         (plan.sweep() != nullptr ? swept_campaign_text(*plan.sweep(), points)
                                  : single_campaign_text(points.begin()->second)) +
         "\n\u00b1 is the 95% interval over seeds. Throughput loss is while running, so it leaves "
         "out "
         "restarts and checkpoints.\n";
}

}  // namespace faultline::harness
