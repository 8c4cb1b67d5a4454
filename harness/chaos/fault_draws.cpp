#include <fmt/core.h>

#include <bit>

#include "harness/chaos/draws.h"
#include "link/link_timing.h"
#include "workload/job/step_model.h"
#include "workload/rate_model.h"

namespace faultline::harness {
namespace {

int lanes_needed(const runner::Scenario& scenario) {
  const int least = scenario.link.min_lanes;
  if (!scenario.link.halves_width) return least;
  return std::min(static_cast<int>(std::bit_ceil<unsigned>(least)), scenario.phy.lanes);
}

// That every link has.
int physical_lanes(const runner::Scenario& scenario) {
  return std::min(scenario.phy.physical_lanes(),
                  scenario.trunk ? scenario.trunk->phy.physical_lanes() : INT32_MAX);
}

class FaultDraws {
 public:
  FaultDraws(const runner::Scenario& scenario, Dice& dice)
      : scenario_(scenario),
        topology_(scenario.topology),
        scales_(scenario),
        dice_(dice),
        lanes_to_spare_(physical_lanes(scenario) - lanes_needed(scenario)),
        favourite_link_(dice.between(0, topology_.links() - 1)) {}

  Node draw(int number) {
    fault_ = Node::map();
    set("id", fmt::format("f{}", number));
    start(number);
    lasts_ = true;
    if (topology_.links() > 1 && dice_.chance(0.3)) {
      topology_.has_spines() && dice_.chance(0.7) ? fail_part() : fail_node();
    } else {
      const int link =
          dice_.chance(0.6) ? favourite_link_ : dice_.between(0, topology_.links() - 1);
      set("target", topology_.port_name({link, dice_.between(0, 1)}));
      if (dice_.chance(topology_.links() > 1 ? 0.55 : 0.3)) {
        kill_lanes();
      } else {
        corrupt(link);
      }
    }
    if (!lasts_ || !dice_.chance(0.15)) return fault_;
    Node& repeat = fault_.add("repeat", Node::map());
    const char* spacing = dice_.pick({"every", "mean_interval"});
    repeat.add(spacing, Node::scalar(dice_.time(scales_.slot, scales_.recovery / 2)));
    repeat.add("times", Node::scalar(std::to_string(dice_.between(2, 4))));
    return fault_;
  }

 private:
  template <typename Value>
  void set(const char* key, const Value& value) {
    fault_.add(key, Node::scalar(fmt::format("{}", value)));
  }

  void start(int number) {
    if (number == 1 || dice_.chance(0.35)) {
      set("at", dice_.time(number == 1 ? Duration{} : scales_.slot,
                           number == 1 ? 2 * scales_.replay : scales_.recovery));
      return;
    }
    std::vector<const char*> events{"nak",        "replay",    "timeout", "retraining",
                                    "retraining", "link_down", "link_up"};
    if (scenario_.fabric.reroute) events.insert(events.end(), 2, "rerouted");
    if (!scenario_.has_traffic()) events.push_back("halfway");
    if (scenario_.job) events.insert(events.end(), 3, "reconfiguring");
    Node& when = fault_.add("when", Node::map());
    when.add("event", Node::scalar(events[dice_.between(0, static_cast<int>(events.size()) - 1)]));
    if (dice_.chance(0.2)) when.add("occurrence", Node::scalar("2"));
    if (dice_.chance(0.6))
      when.add("delay", Node::scalar(dice_.time(
                            {}, dice_.pick({scales_.replay, scenario_.link.retrain_time}))));
  }

  // From less than a flit to more than any layer waits.
  void set_duration() {
    set("duration", dice_.time(dice_.pick({scales_.slot, scales_.replay}), scales_.recovery));
  }

  int any_lane() { return dice_.between(0, physical_lanes(scenario_) - 1); }

  void fail_node() {
    const bool has_switch = topology_.nodes() > topology_.gpus();
    // A collective has nobody to start it again.
    if (!scenario_.collective && dice_.chance(!has_switch ? 1 : scenario_.job ? 0.6 : 0.15)) {
      set("kind", "gpu_down");
      set("target", topology_.node_name(dice_.between(0, topology_.gpus() - 1)));
    } else if (has_switch) {
      set("kind", dice_.pick({"switch_down", "switch_drain"}));
      set("target", topology_.node_name(dice_.between(topology_.gpus(), topology_.nodes() - 1)));
    } else {
      set("kind", "link_down");
    }
    set_duration();
  }

  void fail_part() {
    const nvswitch::Enclosures& parts = topology_.enclosures();
    const auto hit = [&](const char* kind, const char* stem, const auto& all) {
      set("kind", kind);
      set("target", fmt::format("{}{}", stem, dice_.between(0, static_cast<int>(all.size()) - 1)));
    };
    const int choice = dice_.between(0, scenario_.collective ? 3 : 5);
    if (choice <= 1) hit("trunk_down", "trunk", parts.trunks);
    if (choice == 2) hit("tray_down", "tray", parts.trays);
    if (choice == 3) hit("tray_swap", "tray", parts.trays);
    if (choice == 3) set("drain_time", dice_.time(scales_.slot, scales_.recovery / 2));
    if (choice == 4) hit("node_down", "node", parts.nodes);
    if (choice == 5) hit("rack_down", "rack", parts.racks);
    set_duration();
  }

  bool has_another_way(int link) const {
    nvswitch::Routes routes(topology_);
    std::vector<nvswitch::LinkView> views(topology_.links());
    views[link].rate = 0;
    routes.update(views);
    std::vector<int> gpus;
    for (int gpu = 0; gpu < topology_.gpus(); ++gpu) {
      if (!std::ranges::all_of(gpus, [&](int other) { return routes.reaches(gpu, other); }))
        return false;
      gpus.push_back(gpu);
    }
    const bool adds_in_switch =
        scenario_.collective
            ? scenario_.collective->algorithm == workload::Algorithm::kInSwitch
            : scenario_.job && scenario_.job->algorithm == workload::Algorithm::kInSwitch;
    return !adds_in_switch || !routes.planes(gpus).empty();
  }

  void kill_lanes() {
    const bool is_lane = dice_.chance(0.5);
    set("kind", is_lane ? "lane_down" : "link_down");
    if (is_lane) set("lane", any_lane());
    const bool can_last =
        is_lane ? lanes_to_spare_ > 0
                : scenario_.fabric.reroute && !has_lost_a_link_ &&
                      has_another_way(topology_.find_port(fault_.find("target")->text)->link);
    lasts_ = !can_last || !dice_.chance(0.25);
    if (lasts_) {
      set_duration();
    } else if (is_lane) {
      --lanes_to_spare_;
    } else {
      has_lost_a_link_ = true;
    }
  }

  void corrupt(int number) {
    const link::FrameFormat format(scenario_.designs().phy_of(number), scenario_.link.flit_bytes);
    if (dice_.chance(0.3)) set("direction", dice_.pick({"rx", "both"}));
    const std::string_view kind =
        dice_.pick({"burst", "burst", "drop", "drop", "symbol_errors", "ber"});
    set("kind", kind);
    if (kind == "burst") {
      set("lane", dice_.chance(0.3) ? "all" : std::to_string(any_lane()));
      const auto longest = static_cast<double>(scenario_.phy.lane_rate.bits_in(3 * scales_.replay));
      set("bits", std::llround(dice_.spread(30, std::max(longest, 30.0))));
      if (dice_.chance(0.3)) set("density", dice_.pick({0.02, 0.5}));
    } else if (kind == "drop") {
      set("what", dice_.pick({"flit", "ack", "nak", "credit"}));
      set("count", std::llround(dice_.spread(1, 60)));
    } else if (kind == "symbol_errors") {
      set("count", std::min(format.correctable() + dice_.between(0, 3), format.codeword_symbols));
    } else {
      set("ber", fmt::format("{:.2g}",
                             std::min(scenario_.link.lane_ber_limit * dice_.spread(0.3, 10), 0.5)));
      set_duration();
    }
  }

  const runner::Scenario& scenario_;
  const nvswitch::Topology& topology_;
  TimeScales scales_;
  Dice& dice_;
  int lanes_to_spare_;
  int favourite_link_;  // Faults are likelier to meet if many share it.
  bool has_lost_a_link_ = false;
  Node fault_;
  bool lasts_ = true;  // For a limited time.
};

Seconds step_time_of(const runner::Scenario& scenario) {
  const workload::Tuner tuner(nvswitch::Routes(scenario.topology), scenario.link_rates(),
                              scenario.collectives);
  if (!scenario.job) return Seconds(tuner.seconds(tuner.tuned(*scenario.collective)));
  const workload::StepModel model(*scenario.job, tuner);
  return Seconds(tuner.rates().time(model.step(full_layout(*scenario.job))).seconds);
}

}  // namespace

TimeScales::TimeScales(const runner::Scenario& scenario) {
  // Trunks are the slowest links.
  const link::LinkConfig& link = scenario.trunk ? scenario.trunk->link : scenario.link;
  const phy::PhyConfig& phy = scenario.trunk ? scenario.trunk->phy : scenario.phy;
  const link::FrameFormat format(phy, link.flit_bytes);
  slot = Duration{std::llround(link::LinkTiming(phy, format, phy.lanes).slot_ps)};
  replay = link.arq.timeout + link::LinkTiming::at_worst(phy, format, link.min_lanes).round_trip;
  Seconds all = 3 * Seconds(replay) + link.credit_refresh +
                (link.retrain_attempts + 1) * Seconds(link.retrain_time);
  if (!link.bad_blocks && link.arq.stall_timeout != kForever) all += link.arq.stall_timeout;
  if (scenario.topology.links() > 1) all += 2 * Seconds(scenario.fabric.reaction_time);
  if (!scenario.has_traffic()) all += step_time_of(scenario);
  if (const auto& job = scenario.job)
    all += Seconds(job->timeout) + job->restart_time + job->checkpoint_load_time;
  // A run is made of many of these, and must stay within its limit.
  recovery =
      std::chrono::ceil<std::chrono::nanoseconds>(std::min<Seconds>(all, std::chrono::hours{1}));
  replay = std::min(replay, recovery);
}

std::vector<Node> draw_faults(const runner::Scenario& scenario, int most, Dice& dice) {
  FaultDraws draws(scenario, dice);
  std::vector<Node> faults(dice.between(1, most));
  for (int number = 0; Node & fault : faults) fault = draws.draw(++number);
  return faults;
}

}  // namespace faultline::harness
