#include "analysis/campaign/summary.h"

#include <cmath>
#include <functional>
#include <numeric>

#include "core/statistics.h"

namespace faultline::campaign {
namespace {

constexpr double kHourS = 3600;
// Below this, a loss is what rounding has left of none.
constexpr double kRoundingShare = 1e-13;

class Summary {
 public:
  using Read = std::function<std::optional<double>(const PolicyTrial&)>;

  Summary(std::span<const Trial> trials, std::size_t policy) : trials_(trials), policy_(policy) {}

  Figure& add(const std::string& group, std::string_view name, double scale, const Read& read,
              bool has_a_sign = false) {
    Figure& figure = figures.emplace_back(Figure{group, std::string(name)});
    std::vector<double> values;
    for (const Trial& trial : trials_) {
      const std::optional<double> value = read(trial.policies[policy_]);
      if (!value) return figure;
      values.push_back(*value * scale);
    }
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    figure.value = mean;
    if (values.size() < 2) return figure;
    const double half = batch_half_width(values);
    figure.interval = {has_a_sign ? mean - half : std::max(mean - half, std::min(mean, 0.0)),
                       mean + half};
    return figure;
  }

  Figure& add(std::string_view name, double scale, double Outcome::* field) {
    return add("", name, scale, [=](const PolicyTrial& trial) { return trial.outcome.*field; });
  }

  std::vector<Figure> figures;

 private:
  std::span<const Trial> trials_;
  std::size_t policy_;
};

double without_rounding(double lost, double of) {
  return std::abs(lost) <= kRoundingShare * of ? 0 : lost;
}

Figure time_between(const Figure& count, double hours) {
  Figure between{"", "mean_hours_between_interruptions"};
  if (*count.value > 0) between.value = hours / *count.value;
  if (count.interval)
    between.interval = {hours / count.interval->high, hours / count.interval->low};
  return between;
}

void add_monitoring(const Config& config, Summary& summary) {
  for (const auto& [name, field] : {std::pair{"alerts", &Upkeep::alerts},
                                    {"false_alarms", &Upkeep::false_alarms},
                                    {"failures_avoided", &Upkeep::failures_avoided},
                                    {"failures_missed", &Upkeep::failures_missed}}) {
    summary.add(kMonitorGroup, name, 1,
                [&, of = field](const PolicyTrial& trial) { return trial.upkeep.*of; });
  }
  const double seconds = Seconds(config.duration).count();
  const auto net = [&](const PolicyTrial& trial) {
    return without_rounding(trial.outcome.kept_s - trial.kept_unwatched_s, seconds);
  };
  const auto wasted = [&](const PolicyTrial& trial) {
    return without_rounding(trial.outcome.lost_s[config.false_alarm_cause], seconds);
  };
  const double gpu_hours = config.stack.job.gpus() / kHourS;
  summary.add(
      kMonitorGroup, "gpu_hours_saved", gpu_hours,
      [&](const PolicyTrial& trial) { return net(trial) + wasted(trial); }, true);
  summary.add(kMonitorGroup, "gpu_hours_wasted", gpu_hours, wasted);
  summary.add(kMonitorGroup, "gpu_hours_net", gpu_hours, net, true);
  summary.add(kWithoutGroup, "monitor", 1 / seconds,
              [](const PolicyTrial& trial) { return trial.kept_unwatched_s; });
}

}  // namespace

std::vector<Figure> summarise(const Config& config, std::span<const Trial> trials,
                              std::size_t policy) {
  const double seconds = Seconds(config.duration).count();
  Summary summary(trials, policy);
  summary.add("goodput", 1 / seconds, &Outcome::kept_s);
  summary.add("mfu", trials.front().healthy_mfu / seconds, &Outcome::kept_s);
  summary.add("", "throughput_loss", 1, [&](const PolicyTrial& trial) {
    const Outcome& outcome = trial.outcome;
    const double lost = without_rounding(outcome.shortfall_s, seconds);
    return lost == 0 ? 0 : lost / outcome.running_s;
  });
  summary.add("restart_fraction", 1 / seconds, &Outcome::restart_s);
  summary.add("rework_fraction", 1 / seconds, &Outcome::rework_s);
  summary.add("checkpoint_fraction", 1 / seconds, &Outcome::checkpoint_s);
  Figure& interruptions = summary.add("interruptions", 1, &Outcome::interruptions);
  // That none was seen does not show that there can be none.
  if (interruptions.value == 0 && !config.sources.empty())
    interruptions.interval = {0, poisson_estimate(0).high / static_cast<double>(trials.size())};
  summary.figures.push_back(time_between(interruptions, seconds / kHourS));
  summary.add("restarts", 1, &Outcome::restarts);
  summary.add("rollbacks", 1, &Outcome::rollbacks);
  summary.add("failed_fraction", 1 / seconds / config.gpus(), &Outcome::failed_gpu_s);
  if (config.crew) {
    summary.add("", "repair_wait_hours", 1 / kHourS, [](const PolicyTrial& trial) {
      return trial.upkeep.waiting_s / std::max(trial.upkeep.repairs, 1.0);
    });
  }

  for (std::size_t layer = 0; layer < kLayerNames.size(); ++layer) {
    summary.add(kAbsorbedGroup, kLayerNames[layer], 1,
                [&](const PolicyTrial& trial) { return trial.outcome.absorbed[layer]; });
  }
  for (std::size_t cause = 0; cause < config.causes.size(); ++cause) {
    summary.add(kLostGroup, config.causes[cause], config.stack.job.gpus() / kHourS,
                [&](const PolicyTrial& trial) {
                  return without_rounding(trial.outcome.lost_s[cause], seconds);
                });
  }
  // GPUs beyond the job's are paid for, and even one that stands in only fills another's place.
  std::string spares = "spares";
  while (std::ranges::count(config.causes, spares) > 0) spares += "_";
  summary.add(kLostGroup, spares, (config.gpus() - config.stack.job.gpus()) / kHourS,
              [&](const PolicyTrial& /*trial*/) { return seconds; });
  if (config.monitor) add_monitoring(config, summary);
  for (std::size_t off = 0; config.switches_layers_off && off < kSwitchableLayers.size(); ++off) {
    summary.add(kWithoutGroup, name(kSwitchableLayers[off]), 1 / seconds,
                [&](const PolicyTrial& trial) { return trial.kept_without_s[off]; });
  }
  return summary.figures;
}

}  // namespace faultline::campaign
