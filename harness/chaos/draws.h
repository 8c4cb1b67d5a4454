#pragma once

#include <array>

#include "harness/chaos/dice.h"
#include "harness/keys/overlay.h"
#include "link/protocol.h"
#include "runner/scenario.h"
#include "verify/coverage.h"

namespace faultline::harness {

enum class Wiring { kOneLink, kOneLevel, kTwoLevels };

// `link` stands for `phy` too.
enum class Varied { kLink, kTopology, kSwitch, kFabric, kWorkload };
inline constexpr std::array<std::string_view, 5> kVariedNames{"link", "topology", "switch",
                                                              "fabric", "workload"};

// From key.path=value. It ranks as a preset's, so a protocol that lacks the key sets it aside.
Override drawn_setting(const std::string& assignment);

// Values that are tight or odd, and that the stack should still get right. Some sets are invalid.
std::vector<Override> draw_settings(const std::vector<Varied>& varied, Wiring wiring,
                                    const link::Protocol* protocol, Dice& dice);

// They overlap, and many wait for a recovery to begin. All end, unless there is enough to spare.
std::vector<Node> draw_faults(const runner::Scenario& scenario, int most, Dice& dice);

// Changes drawn settings, within the blocks that are varied, and gives faults to go with them.
void aim_settings(verify::Aim aim, const std::vector<Varied>& varied,
                  const link::Protocol* protocol, Dice& dice, std::vector<Override>& settings);
std::vector<Node> aimed_faults(verify::Aim aim, const runner::Scenario& scenario, Dice& dice);

// About how long the stack takes to answer.
struct TimeScales {
  explicit TimeScales(const runner::Scenario& scenario);

  Duration slot;
  Duration replay;    // A timeout, and the round trip after it.
  Duration recovery;  // From the end of a fault, through every layer.
};

}  // namespace faultline::harness
