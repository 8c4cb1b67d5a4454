// What each layer is worth to a campaign.

#include <fmt/core.h>

#include "harness/report/campaign_report.h"

namespace faultline::harness {
namespace {

struct LayerOff {
  std::string_view layer;
  std::string_view what_changes;
  std::string_view why_goodput_rises;
};

constexpr std::array kLayersOff{
    LayerOff{name(Layer::kFec), "Links send no parity, and every bit error costs a replay.",
             "on a channel this clean the parity costs more bandwidth than the replays do. It can "
             "even pass 100%, since the healthy job sends parity"},
    LayerOff{name(Layer::kArq), "Each lost flit hangs a collective, and the job restarts.",
             "so few flits are lost that replaying them buys nothing"},
    LayerOff{name(Layer::kLink), "Links do not retrain, and have no spare lanes or narrow widths.",
             "a narrowed link that stays in service sets the pace of the whole job"},
    LayerOff{name(Layer::kFabric), "Nothing is rerouted, so the job loses the GPU of a dead link.",
             "a domain that runs on with fewer links sets the pace of the whole job"},
    LayerOff{name(Layer::kTp), "The job uses the policy restart.",
             "a policy may cost more than a plain restart does"},
    LayerOff{name(Layer::kCheckpoint), "Nothing is saved, so a rollback goes back to the start.",
             "a policy that seldom rolls back pays more for its checkpoints than they save"},
    LayerOff{"monitor", "No rule warns of an ageing link, so each stays until it fails.",
             "false alarms may cost more than the failures that the true ones avoid"},
};

// Less than the last digit that is shown.
constexpr double kNoDifference = 5e-5;

}  // namespace

// Each variant meets the same failures as the baseline, so their difference is known better than
// either.
void add_layers(const CampaignPoint& point, Summary& summary) {
  Cells titles{"goodput"};
  Cells baseline{"with every layer"};
  for (const CampaignPoint::Policy& policy : point.policies) {
    titles.push_back(policy.name);
    baseline.push_back(mean_text(policy.figure("goodput"), true));
  }
  Table table(titles);
  table.add_row(baseline);
  Table reasons;
  for (const auto& [layer, what_changes, why_goodput_rises] : kLayersOff) {
    const std::vector<campaign::Figure>& figures = point.policies.front().figures;
    const auto found = std::ranges::find_if(figures, [&](const campaign::Figure& figure) {
      return figure.group == campaign::kWithoutGroup && figure.name == layer;
    });
    if (found == figures.end()) continue;
    Cells row{fmt::format("without {}", layer)};
    bool rises = false;
    bool differs = false;
    for (const CampaignPoint::Policy& policy : point.policies) {
      const std::optional<double>& without = policy.figures[found - figures.begin()].value;
      const double gain = without.value_or(0) - policy.figure("goodput").value.value();
      const bool is_same = without && std::abs(gain) < kNoDifference;
      row.push_back(
          !without  ? "-"
          : is_same ? "the same"
                    : fmt::format("{:+.{}f} points", 100 * gain, std::abs(gain) < 0.00095 ? 2 : 1));
      rises = rises || (without && gain >= kNoDifference);
      differs = differs || !is_same;
    }
    table.add_row(row);
    reasons.add_row(
        {row.front(),
         fmt::format("{}{}", what_changes,
                     rises     ? fmt::format(" Goodput can rise, because {}.", why_goodput_rises)
                     : differs ? ""
                               : " Here that makes no measurable difference.")});
  }
  if (reasons.rows().empty()) return;
  summary.heading("What each layer is worth, as the change in goodput when it is switched off:");
  summary.table(table);
  summary.table(reasons);
}

}  // namespace faultline::harness
