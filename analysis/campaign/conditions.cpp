#include "analysis/campaign/conditions.h"

#include <algorithm>

namespace faultline::campaign {

Conditions::Conditions(const Config& cluster, const Stack& layers, DomainModel& domain,
                       QualityTable& table, const Background& noise, const History& history)
    : config(cluster),
      stack(layers),
      model(domain),
      qualities(table),
      background(noise),
      outages(history.outages),
      channel_slowdown(domain.pace().slowdown_at(noise.sum.share, noise.trunk_share)) {
  using enum Change::Kind;
  std::ranges::copy(*noise.outages, std::back_inserter(outages));
  std::ranges::copy(outages_from_noise(config, stack, history, table), std::back_inserter(outages));
  for (std::uint32_t at = 0; at < outages.size(); ++at) {
    const Outage& outage = outages[at];
    if (outage.from >= config.duration) continue;
    if (outage.from >= LongDuration{}) changes.push_back({outage.from, kBegins, at});
    if (outage.to < config.duration) changes.push_back({outage.to, kEnds, at});
  }
  for (const LongDuration at : history.checkpoints) changes.push_back({at, kCheckpoint, 0});
  std::ranges::sort(changes);
}

// The channel's slowdown has the worst link of the racks in it already.
double Conditions::slowdown_by(const Outage& noise) const {
  const bool is_trunk = config.is_trunk(noise.part.number);
  const double usual = is_trunk ? background.trunk_share : background.sum.share;
  const double share = share_over_time(qualities.of(noise.grade, is_trunk), stack);
  if (share >= usual) return 1;
  return model.pace().slowdown_by_one_link(share, is_trunk) /
         model.pace().slowdown_by_one_link(usual, is_trunk);
}

}  // namespace faultline::campaign
