// Cases that are built to reach coverage points which random ones have missed.

#include <fmt/core.h>

#include "harness/chaos/draws.h"
#include "link/link_timing.h"

namespace faultline::harness {
namespace {

using verify::Aim;

// Longer runs than this are left to a scenario of their own.
constexpr std::int64_t kMostAimedSlots = 100'000;

std::vector<std::string> link_settings(Aim aim, Dice& dice) {
  switch (aim) {
    case Aim::kFullBuffer:
      return {fmt::format("link.arq.buffer_flits={}", dice.pick({2, 7})),
              "link.arq.sequence_bits=4", "link.credit_flits=64"};
    case Aim::kWrap:
      return {fmt::format("link.arq.buffer_flits={}", dice.pick({7, 16, 32})),
              "link.arq.sequence_bits=6", "link.credit_flits=64"};
    case Aim::kSilence:
      return {"link.arq.max_retries=2", "link.arq.stall_timeout=3us"};
    case Aim::kCrc:
      return {"link.discard_uncorrectable=false"};
    case Aim::kFewCredits:
      return {"link.credit_flits=2"};
    case Aim::kShortLimit:
      return {"phy.delay=300ns", "phy.channel={ber: 0}", "link.arq.buffer_flits=255",
              "link.credit_flits=512",
              fmt::format("link.arq.timeout_flits={}", dice.between(2, 11))};
    case Aim::kStorm:
      // With a short wire an answer can overtake the copies of a NAK.
      return {dice.pick({"phy.delay=1ns", "phy.delay=150ns"}), "link.credit_flits=256"};
    default:
      return {};
  }
}

}  // namespace

void aim_settings(Aim aim, const std::vector<Varied>& varied, const link::Protocol* protocol,
                  Dice& dice, std::vector<Override>& settings) {
  std::vector<std::string> wanted;
  if (std::ranges::count(varied, Varied::kLink) > 0) wanted = link_settings(aim, dice);
  // These would let it discard flits by design.
  if (aim == Aim::kSilence && protocol != nullptr && protocol->modes.front()->flushes) wanted = {};
  if (std::ranges::count(varied, Varied::kWorkload) > 0) {
    std::erase_if(settings, [](const Override& old) {
      return old.path.starts_with("workload") || old.path == "fidelity";
    });
    wanted.emplace_back("workload.pattern=uniform");
  }
  for (const std::string& assignment : wanted) {
    const Override setting = drawn_setting(assignment);
    std::erase_if(settings, [&](const Override& old) { return old.path == setting.path; });
    settings.push_back(setting);
  }
}

std::vector<Node> aimed_faults(Aim aim, const runner::Scenario& scenario, Dice& dice) {
  const TimeScales scales(scenario);
  const link::LinkTiming timing(scenario.phy, {scenario.phy, scenario.link.flit_bytes},
                                scenario.phy.lanes);
  const link::ArqConfig& arq = scenario.link.arq;
  std::vector<Node> faults;
  const auto add = [&](const std::string& keys) {
    faults.push_back(
        drawn_setting(fmt::format("fault={{id: f{}, {}}}", faults.size() + 1, keys)).value);
  };
  const auto add_storm = [&](Duration span, int bursts) {
    const LaneBit bits = scenario.phy.lane_rate.bits_in(timing.frame * dice.pick({1, 1, 2, 9}));
    for (const char* direction : {"tx", "rx"})
      add(fmt::format(
          "kind: burst, direction: {}, bits: {}, repeat: {{mean_interval: {}, until: {}}}",
          direction, bits, exact_text(std::max(span / bursts, 4 * timing.frame)),
          exact_text(span)));
    // The run lasts until after its last fault.
    add(fmt::format("kind: symbol_errors, at: {}", exact_text(span)));
  };
  const Duration storm = std::min(30 * scales.replay, kMostAimedSlots * scales.slot);
  if (aim == Aim::kShortLimit) {
    // It starts needless replays. Those do no harm as long as nothing else is lost.
    add(fmt::format("kind: drop, at: {}", dice.time(scales.slot, timing.round_trip)));
  } else if (aim == Aim::kWrap) {
    const auto numbers = static_cast<std::int64_t>(arq.space().size());
    const std::int64_t slots = 3 * numbers * (1 + timing.round_trip_flits / arq.buffer_flits);
    const Duration span = std::min(slots, kMostAimedSlots) * scales.slot;
    add_storm(span, static_cast<int>(span / scales.replay / 2 + 1));
  } else if (aim == Aim::kSilence) {
    const Duration wait = std::min(arq.stall_timeout, (arq.max_retries + 2) * scales.replay);
    add(fmt::format("kind: drop, what: ack, direction: both, count: {}",
                    std::min(dice.pick({scales.replay, 2 * wait}) / scales.slot, kMostAimedSlots)));
    add_storm(storm / 10, 2);
  } else {
    add_storm(storm, dice.pick({20, 100}));
  }
  if (aim == Aim::kOutage || aim == Aim::kFullBuffer)
    add(fmt::format("kind: link_down, when: {{event: replay}}, duration: {}",
                    dice.time(scales.replay, scales.recovery)));
  return faults;
}

}  // namespace faultline::harness
