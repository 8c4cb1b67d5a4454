#include "runner/scenario.h"

#include <algorithm>
#include <cmath>

#include "flow/background.h"
#include "link/link_timing.h"
#include "workload/mailbox.h"

namespace faultline::runner {

bool Scenario::singles_out_links() const {
  return topology.links() > 1 && phy.for_link(-1).overrides.size() != phy.overrides.size();
}

std::optional<std::string> Scenario::why_no_messages() const {
  if (!has_traffic()) return "it needs a workload of kind traffic";
  if (fidelity == link::Fidelity::kFlow) return "it needs flit or bit fidelity";
  if (!traffic.offers.empty()) return "it cannot follow workload.offer_at";
  if (link.data_bytes() <= workload::Mailbox::kLabelBytes)
    return "it needs flits with over 16 bytes of payload";
  return std::nullopt;
}

std::vector<std::pair<int, int>> Scenario::pairs_in_use() const {
  std::vector<std::pair<int, int>> pairs;
  if (collective) {
    for (const workload::Transfer& stream : collective->streams_in_flits(1))
      pairs.emplace_back(stream.from, stream.to);
  } else if (!job && traffic.load > 0) {
    const auto destinations = traffic.destinations(topology.gpus(), seed);
    for (int from = 0; from < topology.gpus(); ++from) {
      for (const int to : destinations[from]) pairs.emplace_back(from, to);
    }
  }
  return pairs;
}

flow::Background Scenario::flow_background() const { return {phy, link, topology.links()}; }

// A collective's duration is only a limit.
std::optional<std::string> Scenario::why_no_flows() const {
  if (link.arq.kind->replays && switches.queueing == nvswitch::Queueing::kFifo)
    return "the blocking of FIFO queues shows only flit by flit";
  const auto is_sampled = [](const faults::Fault& fault) {
    return std::holds_alternative<faults::ExtraErrors>(fault.effect) ||
           (fault.timing.repeat && fault.timing.repeat->times > faults::kAlwaysFollowed);
  };
  if (phy.inner && std::ranges::any_of(faults, is_sampled))
    return fmt::format(
        "the odds of a `ber` fault, or of one that may come over {} times, are not known behind an "
        "inner code",
        faults::kAlwaysFollowed);
  return flow::Background::find_obstacle(phy, link, topology.links(),
                                         collective ? Duration{} : duration);
}

int Scenario::sending_links() const {
  std::size_t links = 0;
  for (int gpu = 0; gpu < topology.gpus(); ++gpu) {
    const bool sends = collective ? gpu < std::ssize(collective->gpus)
                       : job      ? gpu < job->gpus()
                                  : traffic.sends(gpu);
    links += sends ? topology.ports(gpu).size() : 0;
  }
  return static_cast<int>(links);
}

Duration default_watchdog(const Scenario& scenario) {
  const link::LinkConfig& config = scenario.link;
  const auto narrowest =
      link::LinkTiming::at_worst(scenario.phy, {scenario.phy, config.flit_bytes}, config.min_lanes);
  const double retries = (config.arq.max_retries + 1.0) * to_seconds(config.arq.timeout);
  const double training = (config.retrain_attempts + 1.0) * to_seconds(config.retrain_time);
  const double waits = to_seconds(narrowest.round_trip) + to_seconds(config.credit_refresh) +
                       narrowest.slot_ps / 1e12 / scenario.traffic.drain;
  const double milliseconds =
      std::min(2 * (retries + training + waits), to_seconds(kLongestRun)) * 1e3;
  return std::chrono::milliseconds{std::llround(std::ceil(milliseconds))};
}

}  // namespace faultline::runner
