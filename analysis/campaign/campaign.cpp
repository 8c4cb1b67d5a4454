#include "analysis/campaign/campaign.h"

namespace faultline::campaign {
namespace {

using workload::Policy;

Stack stack_without(const Config& config, Layer layer) {
  Stack stack = config.stack;
  const auto take_out = [&](phy::PhyConfig& phy, link::LinkConfig& link) {
    if (layer == Layer::kArq) link.arq.kind = &link::no_arq();
    if (layer != Layer::kFec || !phy.fec) return;
    phy.fec.reset();
    phy.bit_mux = 1;
    phy.inner.reset();
    link.lane_ber_limit = link::default_lane_ber_limit(phy, link.flit_bytes);
  };
  take_out(stack.link.phy, stack.link.link);
  if (stack.trunk) take_out(stack.trunk->phy, stack.trunk->link);
  if (layer == Layer::kLink) stack.retrains = false;
  if (layer == Layer::kFabric) stack.fabric.reroute = false;
  if (layer == Layer::kCheckpoint) stack.job.checkpoint_interval = kForever;
  return stack;
}

void count_noise(const LinkQuality& links, Seconds duration, Outcome& outcome) {
  outcome.absorbed_by(Layer::kFec) += links.corrections_per_s * duration.count();
  outcome.absorbed_by(Layer::kArq) += links.replays_per_flit * outcome.flits_on_a_link;
  outcome.absorbed_by(Layer::kLink) += links.retrainings_per_s * duration.count();
  outcome.absorbed_by(Layer::kEscaped) += links.escapes_per_flit * outcome.flits_on_a_link;
}

}  // namespace

bool restarts_too_often(const Config& config, const Stack& stack) {
  constexpr double kMostRestarts = 1e7;
  return !stack.link.link.arq.kind->replays &&
         (!stack.job.is_training ||
          Seconds(config.duration) >
              kMostRestarts * (Seconds(stack.job.timeout) + Seconds(stack.job.restart_time)));
}

Campaign::Campaign(Config config) : config_(std::move(config)) {}

Campaign::Variant& Campaign::without(Layer layer) {
  if (const auto known = variants_.find(layer); known != variants_.end()) return known->second;
  const Stack stack = stack_without(config_, layer);
  // Routes take most of the time, and these two change none.
  const bool has_same_routes = layer == Layer::kArq || layer == Layer::kCheckpoint;
  return variants_
      .emplace(layer,
               Variant{stack, has_same_routes ? without(Layer::kMasked).model
                                              : std::make_shared<DomainModel>(config_, stack)})
      .first->second;
}

Outcome Campaign::follow(const Conditions& conditions, Policy policy, int trial) const {
  return config_.stack.job.is_training ? train(conditions, policy, healthy_sequences_per_s_, trial)
                                       : serve(conditions, policy, healthy_sequences_per_s_);
}

std::optional<std::vector<double>> Campaign::kept_with(Variant& variant, const History& history,
                                                       int trial) const {
  const Background noise(config_, variant.stack, history.grades, variant.qualities, trial);
  if (!noise.outages || restarts_too_often(config_, variant.stack)) return std::nullopt;
  const Conditions conditions(config_, variant.stack, *variant.model, variant.qualities, noise,
                              history);
  std::vector<double> kept;
  kept.reserve(config_.policies.size());
  for (const Policy policy : config_.policies)
    kept.push_back(follow(conditions, policy, trial).kept_s);
  return kept;
}

void Campaign::add_counterfactuals(const Conditions& conditions, const History& history, int number,
                                   Trial& trial) {
  for (std::size_t off = 0; config_.switches_layers_off && off < kSwitchableLayers.size(); ++off) {
    const auto kept = kSwitchableLayers[off] == Layer::kTp
                          ? std::vector(config_.policies.size(),
                                        follow(conditions, Policy::kRestart, number).kept_s)
                          : kept_with(without(kSwitchableLayers[off]), history, number);
    for (std::size_t at = 0; kept && at < kept->size(); ++at)
      trial.policies[at].kept_without_s[off] = (*kept)[at];
  }
}

Trial Campaign::run(int number) {
  const workload::JobConfig& job = config_.stack.job;
  Variant& whole = without(Layer::kMasked);
  DomainPace& pace = whole.model->pace();
  const double trunk_share = whole.stack.trunk ? whole.qualities.of(kFlawless, true).share : 1;
  Trial trial{
      .healthy_step_s =
          pace.healthy_step(pace.slowdown_at(whole.qualities.of(kFlawless).share, trunk_share))
              .count()};
  healthy_sequences_per_s_ = 1.0 * job.dp * job.batch / trial.healthy_step_s;
  trial.healthy_mfu =
      healthy_sequences_per_s_ * sequence_flops(job) / (config_.gpus() * job.peak_flops());

  const std::vector<Arrival> arrivals = draw_arrivals(config_, number);
  const std::vector<Grade> grades = draw_grades(config_, number);
  std::optional<Alarms> alarms;
  if (config_.monitor)
    alarms.emplace(*config_.monitor, whole.qualities,
                   pace.rhythm().flits_on_a_link / link::kEnds / trial.healthy_step_s);
  const History history =
      live_through(config_, arrivals, grades, alarms ? &*alarms : nullptr, number);
  const Background background(config_, whole.stack, history.grades, whole.qualities, number);
  const Conditions conditions(config_, whole.stack, *whole.model, whole.qualities, background,
                              history);
  trial.worst_link_share = background.sum.share;
  trial.dead_links = static_cast<double>(background.outages->size());
  const LinkQuality mean_noise = background.mean_over(config_, conditions.outages);
  for (const Policy policy : config_.policies) {
    trial.policies.push_back({follow(conditions, policy, number), history.upkeep});
    count_noise(mean_noise, config_.duration, trial.policies.back().outcome);
  }
  add_counterfactuals(conditions, history, number, trial);
  if (!config_.monitor) return trial;
  const std::vector<double> unwatched =
      kept_with(whole, live_through(config_, arrivals, grades, nullptr, number), number).value();
  for (std::size_t at = 0; at < unwatched.size(); ++at)
    trial.policies[at].kept_unwatched_s = unwatched[at];
  return trial;
}

}  // namespace faultline::campaign
