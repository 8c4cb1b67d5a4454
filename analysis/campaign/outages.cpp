#include "analysis/campaign/outages.h"

#include <algorithm>

#include "core/cancellation.h"
#include "core/random.h"

namespace faultline::campaign {
namespace {

// Long enough for the broken parts to have come and gone, and so to forget the healthy start.
Seconds warm_up(const FailureSource& source) {
  return 3 * (source.longest_repair + source.every * (source.times - 1));
}

void add_arrivals(const Config& config, const FailureSource& source, int trial,
                  std::vector<Arrival>& arrivals) {
  RandomStream random(config.seed, "failures." + config.causes[source.cause], trial);
  const double parts = config.parts(source.kind);
  if (source.per_second == 0) return;
  const auto gap = [&] { return Seconds(random.exponential() / (source.per_second * parts)); };
  for (Seconds at = gap() - warm_up(source); at < config.duration + source.drift; at += gap()) {
    stop_if_cancelled();
    const auto from = std::chrono::floor<LongDuration>(at);
    const PartId part{source.kind,
                      static_cast<int>(random.below(static_cast<std::uint64_t>(parts)))};
    const LongDuration extra{
        random.below((source.longest_repair - source.shortest_repair).count() + 1)};
    for (int time = 0; time < source.times; ++time) {
      const LongDuration start = from + time * source.every;
      arrivals.push_back(
          {{start, start + source.shortest_repair + extra, part, source.cause}, &source});
    }
  }
}

}  // namespace

std::vector<Arrival> draw_arrivals(const Config& config, int trial) {
  std::vector<Arrival> arrivals;
  arrivals.reserve(config.trace.size());
  for (const Outage& outage : config.trace) arrivals.push_back({outage, nullptr});
  for (const FailureSource& source : config.sources) add_arrivals(config, source, trial, arrivals);
  std::ranges::sort(arrivals, {},
                    [](const Arrival& one) { return std::pair(one.begins(), one.outage); });
  return arrivals;
}

double expected_outages(const Config& config, bool of_gpus) {
  const auto counts = [&](Part kind) {
    return (kind == Part::kGpu || kind == Part::kNode || kind == Part::kNic) == of_gpus;
  };
  double outages = 0;
  for (const Outage& outage : config.trace) outages += counts(outage.part.kind) ? 1 : 0;
  for (const FailureSource& source : config.sources) {
    if (!counts(source.kind)) continue;
    outages += source.times * source.per_second * config.parts(source.kind) *
               Seconds(warm_up(source) + config.duration + source.drift).count();
  }
  return outages;
}

// For each second in service, a GPU spends the sum of rate × repair time out of it.
void hold_failed_fraction(std::vector<FailureSource>& sources, double fraction) {
  double odds = 0;
  for (const FailureSource& source : sources)
    odds += source.kind == Part::kGpu ? source.per_second * source.mean_repair_s() : 0;
  for (FailureSource& source : sources) {
    if (source.kind == Part::kGpu) source.per_second *= fraction / (1 - fraction) / odds;
  }
}

}  // namespace faultline::campaign
