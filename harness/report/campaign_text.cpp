#include <fmt/format.h>

#include <cmath>

#include "harness/report/campaign_report.h"
#include "harness/report/field_words.h"
#include "harness/report/swept_keys.h"
#include "harness/text/numbers_in_words.h"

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
    MainFigure{"checkpoint_fraction", "time checkpointing", true},
    MainFigure{"interruptions", "interruptions", false},
    MainFigure{"mean_hours_between_interruptions", "hours between them", false},
};

std::string describe_duration(const CampaignPoint& point) {
  const double days = point.of_cluster("days");
  return days > 1 ? fmt::format("{:.4g} days", days) : fmt::format("{:.4g} h", 24 * days);
}

std::string describe_size(const CampaignPoint& point) {
  const auto of = [&](const char* name) { return point.of_cluster(name); };
  return fmt::format("{} GPUs in {} domains, as {} replicas of {} x {}, for {}; seeds: {}",
                     of("gpus"), of("domains"), of("dp"), of("pp"), of("tp"),
                     describe_duration(point), of("seeds"));
}

std::string describe_cluster(const CampaignPoint& point) {
  const auto of = [&](const char* name) { return point.of_cluster(name); };
  std::string text = fmt::format(
      "{}\nWith no faults a step takes {:.4g} s, at an MFU of {:.2f}%. On average {} of the GPUs "
      "are "
      "failed.\n",
      describe_size(point), of("healthy_step_s"), 100 * of("healthy_mfu"),
      mean_text(point.policies.front().figure("failed_fraction"), true));
  if (of("worst_link_share") < 0.999 || of("dead_links") > 0) {
    text += fmt::format(
        "The worst link in service keeps {:.1f}% of its rate, and sets the pace. Links too noisy "
        "to train: {:.3g}.\n",
        100 * of("worst_link_share"), of("dead_links"));
  }
  return text;
}

double goodput_of(const CampaignPoint::Policy& policy) {
  return policy.figure("goodput").value.value();
}

std::string goodput_text(const CampaignPoint::Policy& policy) {
  return mean_text(policy.figure("goodput"), true);
}

// A column for each policy.
Table group_table(const CampaignPoint& point, const std::string& group, const std::string& title) {
  Cells titles{title};
  for (const CampaignPoint::Policy& policy : point.policies) titles.push_back(policy.name);
  Table table(titles);
  const std::vector<campaign::Figure>& figures = point.policies.front().figures;
  const auto add_row = [&](std::size_t at, const std::string& label, bool is_share) {
    Cells row{label};
    for (const CampaignPoint::Policy& policy : point.policies)
      row.push_back(mean_text(policy.figures[at], is_share));
    table.add_row(row);
  };
  const auto add_named = [&](const char* name, const char* label, bool is_share) {
    const auto found = std::ranges::find(figures, name, &campaign::Figure::name);
    if (found != figures.end()) add_row(found - figures.begin(), label, is_share);
  };
  if (group.empty()) {
    for (const auto& [name, label, is_share] : kMainFigures) add_named(name, label, is_share);
    add_named("repair_wait_hours", "hours a repair waits", false);
    return table;
  }
  for (std::size_t at = 0; at < figures.size(); ++at) {
    const auto is_zero = [&](const auto& policy) { return policy.figures[at].value == 0; };
    if (figures[at].group != group ||
        (group != campaign::kMonitorGroup && std::ranges::all_of(point.policies, is_zero)))
      continue;
    const bool is_bound =
        group == campaign::kAbsorbedGroup && figures[at].name == name(Layer::kEscaped);
    // The names of the causes are the user's.
    const std::string label =
        group == campaign::kMonitorGroup ? words_for(figures[at].name).title : figures[at].name;
    add_row(at, label + (is_bound ? ", at most" : ""), false);
  }
  return table;
}

std::string policies_answer(const CampaignPoint& point) {
  const auto [worst, best] = std::ranges::minmax_element(point.policies, {}, goodput_of);
  const std::string start =
      fmt::format("Over {} on {} GPUs,", describe_duration(point), point.of_cluster("gpus"));
  Cells leaders;
  for (const CampaignPoint::Policy& policy : point.policies) {
    if (goodput_text(policy) == goodput_text(*best)) leaders.push_back(policy.name);
  }
  if (leaders.size() == point.policies.size())
    return fmt::format("{} {} keeps a goodput of {}.", start,
                       leaders.size() == 1 ? "the policy " + best->name : "every policy",
                       goodput_text(*best));
  return fmt::format("{} {} the most goodput, {}, and {} the least, {}.", start,
                     fmt::format(fmt::runtime(leaders.size() == 1 ? "the policy {} keeps"
                                                                  : "the policies {} keep"),
                                 listed(leaders)),
                     goodput_text(*best), worst->name, goodput_text(*worst));
}

void add_single(const CampaignPoint& point, Summary& summary) {
  summary.start_part("figures");
  summary.table(group_table(point, "", ""));
  summary.table(group_table(point, campaign::kAbsorbedGroup, "faults absorbed by"));
  summary.table(group_table(point, campaign::kLostGroup, "GPU-hours lost to"));
  summary.table(group_table(point, campaign::kMonitorGroup, "the monitor"));
  summary.start_part("layers");
  add_layers(point, summary);
}

// Goodput is relative to each point's own healthy job, so the MFU may rank the points differently.
std::string points_answer(const SweepPlan& sweep, const CampaignPoints& points) {
  struct Leader {
    const CampaignPoint::Policy* policy;
    std::size_t point;
  };
  const auto leader_in = [&](const char* figure) {
    Leader best{&points.begin()->second.policies.front(), points.begin()->first};
    for (const auto& [number, point] : points) {
      for (const CampaignPoint::Policy& policy : point.policies) {
        if (policy.figure(figure).value > best.policy->figure(figure).value)
          best = {&policy, number};
      }
    }
    return best;
  };
  const auto sentence = [&](const char* figure, const char* title) {
    const auto [policy, point] = leader_in(figure);
    const campaign::Figure& best = policy->figure(figure);
    const auto is_near = [&, name = policy->name](const auto& other) {
      const auto same =
          std::ranges::find(other.second.policies, name, &CampaignPoint::Policy::name);
      return same != other.second.policies.end() && best.interval &&
             same->figure(figure).value >= best.interval->low;
    };
    const auto near = std::ranges::count_if(points, is_near) - 1;
    return fmt::format(
        "The best {} is {}, under the policy {} with {}{}.", title, mean_text(best, true),
        policy->name, describe_params(sweep.params(point)),
        near > 0 ? fmt::format(", though its interval also covers {}", counted(near, "other point"))
                 : "");
  };
  const bool do_agree = leader_in("goodput").point == leader_in("mfu").point;
  return sentence("goodput", "goodput") + (do_agree ? "" : " " + sentence("mfu", "MFU"));
}

void add_swept(const SweepPlan& sweep, const CampaignPoints& points, Summary& summary) {
  Cells titles = key_titles(sweep.params(0));
  titles.emplace_back("policy");
  const std::size_t keys = titles.size();
  for (const MainFigure& column : kMainFigures) titles.emplace_back(column.title);
  Table table(titles, keys);
  std::map<std::string, std::pair<double, std::size_t>> best;
  for (const auto& [number, point] : points) {
    for (const CampaignPoint::Policy& policy : point.policies) {
      Cells row = key_cells(sweep.params(number));
      row.push_back(policy.name);
      for (const MainFigure& column : kMainFigures)
        row.push_back(mean_text(policy.figure(column.name), column.is_share));
      table.add_row(row);
      auto& leader = best.try_emplace(policy.name, goodput_of(policy), number).first->second;
      if (goodput_of(policy) > leader.first) leader = {goodput_of(policy), number};
    }
  }
  summary.start_part("figures");
  summary.table(table);
  std::string text;
  for (const auto& [policy, leader] : best)
    text += fmt::format("{} has its best goodput with {}.\n", policy,
                        describe_params(sweep.params(leader.second)));
  if (best.size() > 1) summary.paragraph(text);
}

}  // namespace

std::string mean_text(const campaign::Figure& figure, bool is_share) {
  if (!figure.value)
    return figure.interval && figure.interval->low < INFINITY
               ? ">" + plain(figure.interval->low, 2, Rounding::kDown)
               : "-";
  const double value = *figure.value;
  const double half = figure.interval ? figure.interval->high - value : 0;
  if (is_share) {
    // The interval's first digit is the last of the share.
    const int decimals = half >= 0.0095 ? 0 : half >= 0.00095 ? 1 : 2;
    return fmt::format("{:.{}f}%", 100 * value, decimals) +
           (half >= 5e-5 ? fmt::format(" \u00b1{:.{}f}", 100 * half, decimals) : "");
  }
  constexpr double kFewestShown = 1e-9;
  if (value > 0 && value + half < kFewestShown) return "<" + scientific(kFewestShown, 1);
  std::string text = plain(value, digits_known(value, half, 3));
  if (value == 0 || half < 0.005 * std::abs(value)) return text;
  return text + (half < value ? fmt::format(" \u00b1{:.0f}%", 100 * half / value)
                              : fmt::format(" ({} to {})", plain(figure.interval->low, 2),
                                            plain(figure.interval->high, 2)));
}

Summary campaign_summary(const CampaignPlan& plan, const CampaignPoints& points,
                         const std::string& title) {
  Summary summary;
  if (points.empty()) {
    summary.lead("The campaign was interrupted before any seed was done.");
    return summary;
  }
  const CampaignPoint& first = points.begin()->second;
  summary.lead(
      (is_complete(plan, points) ? "" : "The campaign was interrupted, so it lacks some seeds. ") +
      (plan.sweep() != nullptr ? points_answer(*plan.sweep(), points) : policies_answer(first)));
  summary.start_part("setup");
  summary.paragraph(printable(title) + "\n" +
                    (plan.sweep() != nullptr ? "" : describe_cluster(first)));
  if (plan.sweep() != nullptr) {
    add_swept(*plan.sweep(), points, summary);
  } else {
    add_single(first, summary);
  }
  summary.start_part("legend");
  summary.paragraph(
      "\u00b1 is the 95% interval over seeds. Throughput loss is while running, so it leaves out "
      "restarts and checkpoints.");
  return summary;
}

Json campaign_view(const CampaignPlan& plan, const CampaignPoints& points, const Summary& summary) {
  const auto is_like_first = [&](const auto& one) {
    return describe_size(one.second) == describe_size(points.begin()->second);
  };
  const bool has_one_size = !points.empty() && std::ranges::all_of(points, is_like_first);
  return {{"summary", summary.json()},
          {"keys", plan.sweep() != nullptr ? keys_json(*plan.sweep()) : Json::array()},
          {"conditions", (has_one_size ? describe_size(points.begin()->second) + "; " : "") +
                             "means over seeds, with 95% intervals"}};
}

}  // namespace faultline::harness
