#include "harness/chaos/chaos_plan.h"

#include <fmt/format.h>

#include "harness/input/yaml.h"
#include "harness/keys/conform.h"
#include "harness/keys/section.h"
#include "harness/scenario/expect_section.h"
#include "harness/scenario/scenario_keys.h"
#include "runner/invariants.h"

namespace faultline::harness {
namespace {

using namespace keys;
using runner::Invariant;

template <typename Enum, typename Names>
Node list_of(const std::vector<Enum>& items, const Names& names) {
  Node list{.shape = Node::Shape::kList};
  for (const Enum item : items)
    list.children.push_back(Node::scalar(std::string(names[static_cast<std::size_t>(item)])));
  return list;
}

// When the faults are likely to be over. Those that wait for an event may come one after another.
Duration span_of(const std::vector<Node>& faults, Duration recovery) {
  const auto time_at = [](const Node* map, const char* key) {
    const Node* value = map != nullptr ? map->find(key) : nullptr;
    return value != nullptr ? parse_duration(value->text).value() : Duration{};
  };
  Duration last{};
  Duration chain{};
  for (const Node& fault : faults) {
    const Node* repeat = fault.find("repeat");
    const Duration length = time_at(&fault, "duration") +
                            3 * (time_at(repeat, "every") + time_at(repeat, "mean_interval"));
    if (fault.find("when") != nullptr) {
      chain += time_at(fault.find("when"), "delay") + length;
    } else {
      last = std::max(last, time_at(&fault, "at") + length);
    }
  }
  return std::min(last + chain + recovery, kLongestRun / 4);
}

bool may_need_time(const ChaosVerdict& verdict) {
  if (verdict.broken == Invariant::kLedger)
    return !std::ranges::all_of(verdict.faults, is_absorbed, &observe::FaultRecord::absorbed_by);
  return verdict.broken
             ? verdict.broken == Invariant::kProgress || verdict.broken == Invariant::kCredits
             : !verdict.was_calm;
}

// Its ports would give up before any answer could come, and train for ever.
bool is_too_impatient(const runner::Scenario& scenario) {
  const link::ArqConfig& arq = scenario.link.arq;
  // So would a published protocol with a setting that it warns of.
  if (scenario.link.protocol != nullptr && !arq.has_closed_form()) return true;
  const TimeScales scales(scenario);
  return (arq.max_retries + 1.0) * arq.timeout < scales.replay - arq.timeout;
}

}  // namespace

Key chaos_keys() {
  return map({
                 list(choice({kVariedNames.begin(), kVariedNames.end()}))
                     .called("vary",
                             "Whose keys are drawn, unless the scenario gives them. `link` covers "
                             "`phy`")
                     .unless_given("the blocks that the scenario lacks, but not `topology`"),
                 count(1, 32).called("faults", "The most in one run").by_default("6"),
                 boolean()
                     .called("steer", "Aims some runs at coverage points that none has reached")
                     .unless_given("true"),
                 invariant_keys()
                     .called("invariants", "What each run is held to")
                     .unless_given("all, but `headroom` only if `link` is not varied"),
             })
      .called("chaos", "What `faultline chaos` searches");
}

ChaosPlan::ChaosPlan(Node merged, const std::string& device) : base_(std::move(merged)) {
  if (!device.empty()) device_.emplace(device);
  if (base_.find("chaos") == nullptr) base_.add("chaos", Node::map(base_.place));
  for (const char* block : {"faults", "answers", "expect"}) {
    if (Node* unused = base_.find(block))
      conform(*unused, *scenario_keys().find_member(block), block);
  }
  for (const char* own : {"duration", "stop_at", "faults", "answers", "expect", "sweep", "design",
                          "campaign", "verify"}) {
    if (const Node* node = base_.find(own); node != nullptr && node->place.origin > Origin::kPreset)
      warnings_.push_back(
          fmt::format("{}: warning: `chaos` leaves {} aside", node->place.describe(), own));
    base_.erase(own);
  }
  conform(base_, scenario_keys(), "");
  block_ = *base_.find("chaos");
  base_.erase("chaos");
  if (const Node* seed = base_.find("seed")) seed_ = parse_count(seed->text).value();
  if (const Node* link = base_.find("link"); link != nullptr && link->find("protocol") != nullptr) {
    for (const link::Protocol* protocol : link::protocols()) {
      if (protocol->name == link->find("protocol")->text) protocol_ = protocol;
    }
  }
  read_block();
  add_warnings(resolve(with_settings(draw(0))).scenario);
}

void ChaosPlan::add_warnings(const runner::Scenario& typical) {
  constexpr double kMostSlotsUnremarked = 3e7;
  constexpr double kRecoveriesInARun = 6;
  const bool is_flow = typical.fidelity == link::Fidelity::kFlow;
  const std::string lead = base_.place.describe() + ": warning: ";
  if (std::ranges::count(invariants_, Invariant::kHeadroom) > 0 &&
      ((is_flow && (base_.find("fidelity") != nullptr || !varies(Varied::kWorkload))) ||
       (typical.collective && !varies(Varied::kWorkload))))
    warnings_.push_back(lead +
                        "headroom is not judged for a collective, or at flow fidelity; use traffic "
                        "at flit fidelity to size timers and buffers");
  const TimeScales scales(typical);
  const double slots =
      kRecoveriesInARun * 2 * typical.topology.links() * (Seconds(scales.recovery) / scales.slot);
  if (!is_flow && slots > kMostSlotsUnremarked)
    warnings_.push_back(
        fmt::format("{}a run has about {:.0e} flit slots, so it takes ten seconds or more; use "
                    "fewer GPUs, or shorten link.retrain_time and fabric.reaction_time",
                    lead, slots));
}

void ChaosPlan::read_block() {
  Section section(block_, *scenario_keys().find_member("chaos"), "chaos");
  most_faults_ = section.get<int>("faults");
  steers_ = section.find<bool>("steer").value_or(true);
  for (std::size_t at = 0; at < kVariedNames.size(); ++at) {
    const auto part = static_cast<Varied>(at);
    const bool is_given = base_.find(kVariedNames[at]) != nullptr ||
                          (part == Varied::kLink && base_.find("phy") != nullptr);
    if (section.has("vary")
            ? std::ranges::count(section.raw("vary").children, kVariedNames[at], &Node::text) > 0
            : !is_given && part != Varied::kTopology)
      varied_.push_back(part);
  }

  const Node* topology = base_.find("topology");
  const Node* kind = topology != nullptr ? topology->find("kind") : nullptr;
  if (kind != nullptr ? kind->text != "point_to_point" : varies(Varied::kTopology))
    wiring_ = kind != nullptr && kind->text == "two_level" ? Wiring::kTwoLevels : Wiring::kOneLevel;
  if (section.has("invariants")) {
    invariants_ = read_invariants(section);
  } else {
    invariants_ = {Invariant::kDelivery, Invariant::kCredits, Invariant::kBuffers,
                   Invariant::kProgress, Invariant::kLedger};
    if (!varies(Varied::kLink)) invariants_.insert(invariants_.end() - 1, Invariant::kHeadroom);
  }
  for (const char* key : {"vary", "invariants"}) block_.erase(key);
  block_.add("vary", list_of(varied_, kVariedNames));
  block_.add("invariants", list_of(invariants_, runner::kInvariantNames));
}

Node ChaosPlan::scenario() const {
  Node shown = base_;
  shown.add("chaos", block_);
  return shown;
}

std::string ChaosPlan::pack() const {
  return (device_ ? device_->path() : "") + '\0' + to_yaml(scenario());
}

ChaosPlan ChaosPlan::unpack(const std::string& packed) {
  const std::size_t end = packed.find('\0');
  return ChaosPlan(parse_yaml(packed.substr(end + 1), {"the search", Origin::kFile}),
                   packed.substr(0, end));
}

Node ChaosPlan::with_settings(const ChaosCase& drawn) const {
  Node scenario = Node::map(base_.place);
  apply_overrides(scenario, drawn.settings, scenario_keys());
  overlay(scenario, base_, scenario_keys());
  scenario.erase("seed");
  scenario.add("seed", Node::scalar(std::to_string(drawn.seed)));
  return scenario;
}

ChaosCase ChaosPlan::draw(std::uint64_t number, verify::Aim aim) const {
  constexpr int kMostAttempts = 1000;
  Dice dice({seed_, "chaos", number});
  for (int attempt = 1;; ++attempt) {
    ChaosCase drawn{static_cast<std::uint64_t>(dice.between(1, 999'999'999))};
    drawn.settings = draw_settings(varied_, wiring_, protocol_, dice);
    // The scenario may leave no valid case with that aim.
    const bool is_aimed = aim != verify::Aim::kAny && attempt < kMostAttempts / 10;
    if (is_aimed) aim_settings(aim, varied_, protocol_, dice, drawn.settings);
    try {
      const runner::Scenario scenario = resolve(with_settings(drawn)).scenario;
      if (device_) device_->check(scenario);
      const bool may_be_impatient = is_aimed && aim == verify::Aim::kShortLimit &&
                                    !scenario.phy.common && scenario.phy.lane_ber(0, 0) == 0;
      if (varies(Varied::kLink) && !may_be_impatient && is_too_impatient(scenario) &&
          attempt < kMostAttempts)
        continue;
      drawn.faults =
          is_aimed ? aimed_faults(aim, scenario, dice) : draw_faults(scenario, most_faults_, dice);
      if (std::ssize(drawn.faults) > most_faults_) drawn.faults.resize(most_faults_);
      return drawn;
    } catch (const InputError&) {
      if (attempt < kMostAttempts) continue;
      resolve(base_);  // The mistake is likely to be the scenario's own.
      throw;
    }
  }
}

// Slow progress and late faults look like none and like endless ones, until the run is longer.
ChaosVerdict ChaosPlan::judge(const ChaosCase& drawn, const std::function<bool()>& goes_on,
                              Duration longest) const {
  constexpr int kMostExtensions = 3;
  constexpr int kExtension = 4;
  Node scenario = with_settings(drawn);
  const TimeScales scales(resolve(scenario).scenario);
  if (!drawn.faults.empty())
    scenario.add("faults", {.shape = Node::Shape::kList})
        .children.assign(drawn.faults.begin(), drawn.faults.end());
  scenario.add("expect", Node::map())
      .add("invariants", list_of(invariants_, runner::kInvariantNames));
  const Duration first = 2 * (span_of(drawn.faults, scales.recovery) + scales.recovery);
  if (first > longest) return {};
  Duration duration = first;
  for (int extensions = 0;; ++extensions, duration *= kExtension) {
    ChaosVerdict verdict = run(scenario, duration, goes_on);
    verdict.first_duration = first;
    if (verdict.violation || !may_need_time(verdict) || extensions == kMostExtensions ||
        duration > kLongestRun / kExtension)
      return verdict;
  }
}

ChaosVerdict ChaosPlan::run(Node scenario, Duration duration,
                            const std::function<bool()>& goes_on) const {
  scenario.add("duration", Node::scalar(exact_text(duration)));
  sort_keys(scenario, scenario_keys());
  const runner::Scenario resolved = resolve(scenario).scenario;
  if (device_) device_->check(resolved);
  ChaosVerdict verdict{.scenario = std::move(scenario)};
  try {
    runner::Extensions extensions = make_extensions();
    extensions.keeps_coverage = true;
    if (device_) extensions.device = device_->open();
    runner::Simulation simulation(resolved, extensions);
    for (; !simulation.is_over(); simulation.run_slice()) {
      if (goes_on && !goes_on()) return {};
    }
    runner::RunResult result = simulation.finish();
    verdict.faults = std::move(result.faults);
    verdict.coverage = result.coverage.value();
    if (result.violation) {
      verdict.detail = verdict.violation.emplace(*result.violation).describe();
      return verdict;
    }
    for (std::size_t at = 0; at < result.invariants.size(); ++at) {
      const runner::Check& check = result.invariants[at];
      if (check.name == runner::Invariants::kCalmCheck) verdict.was_calm = false;
      if (check.passed || verdict.broken || at >= invariants_.size()) continue;
      verdict.broken = invariants_[at];
      verdict.detail = check.detail;
    }
  } catch (const std::exception& error) {
    verdict.has_crashed = true;
    verdict.detail = error.what();
  }
  return verdict;
}

}  // namespace faultline::harness
