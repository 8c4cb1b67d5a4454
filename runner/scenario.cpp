#include "runner/scenario.h"

#include <algorithm>
#include <cmath>
#include <set>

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

flow::Background Scenario::flow_background() const { return flow::Background(designs()); }

// A collective's duration is only a limit.
std::optional<std::string> Scenario::why_no_flows() const {
  if (link.arq.kind->replays && switches.queueing == nvswitch::Queueing::kFifo)
    return "the blocking of FIFO queues shows only flit by flit";
  const auto is_behind_inner = [&](nvswitch::LinkEnd port) {
    return (designs().is_trunk(port.link) ? trunk->phy : phy).inner.has_value();
  };
  const auto has_unknown_odds = [&](const faults::Fault& fault) {
    return (std::holds_alternative<faults::ExtraErrors>(fault.effect) ||
            (fault.timing.repeat && fault.timing.repeat->times > faults::kAlwaysFollowed)) &&
           std::ranges::any_of(ports_hit(topology, fault), is_behind_inner);
  };
  if (std::ranges::any_of(faults, has_unknown_odds))
    return fmt::format(
        "the odds of a `ber` fault, or of one that may come over {} times, are not known behind an "
        "inner code",
        faults::kAlwaysFollowed);
  return flow::Background::find_obstacle(designs(), collective ? Duration{} : duration);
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

std::vector<nvswitch::LinkEnd> ports_hit(const nvswitch::Topology& topology,
                                         const faults::Fault& fault) {
  if (!fault.part) return {{fault.link}};
  const auto* service = std::get_if<faults::Service>(&fault.effect);
  if (service != nullptr && !service->pull) return {};
  std::vector<nvswitch::LinkEnd> ports;
  for (const int link : links_of(topology, *fault.part)) ports.push_back({link});
  return ports;
}

std::vector<int> links_of(const nvswitch::Topology& topology, const faults::Part& part) {
  std::set<int> links(part.links.begin(), part.links.end());
  for (const int node : part.nodes) {
    for (const nvswitch::LinkEnd port : topology.ports(node)) links.insert(port.link);
  }
  return {links.begin(), links.end()};
}

// Trunks are the slowest links.
Duration default_watchdog(const Scenario& scenario) {
  const link::LinkConfig& config = scenario.trunk ? scenario.trunk->link : scenario.link;
  const phy::PhyConfig& phy = scenario.trunk ? scenario.trunk->phy : scenario.phy;
  const auto narrowest =
      link::LinkTiming::at_worst(phy, {phy, config.flit_bytes}, config.min_lanes);
  const double retries = (config.arq.max_retries + 1.0) * to_seconds(config.arq.timeout);
  const double training = (config.retrain_attempts + 1.0) * to_seconds(config.retrain_time);
  const double waits = to_seconds(narrowest.round_trip) + to_seconds(config.credit_refresh) +
                       narrowest.slot_ps / 1e12 / scenario.traffic.drain;
  const double milliseconds =
      std::min(2 * (retries + training + waits), to_seconds(kLongestRun)) * 1e3;
  return std::chrono::milliseconds{std::llround(std::ceil(milliseconds))};
}

}  // namespace faultline::runner
