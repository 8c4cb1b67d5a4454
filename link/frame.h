#pragma once

#include <memory>
#include <vector>

#include "core/bit_rate.h"
#include "core/cause.h"
#include "link/training_set.h"
#include "phy/channels/lane_noise.h"
#include "phy/inner/inner_stage.h"
#include "phy/lane_map.h"

namespace faultline::link {

// A header from which a `drop` fault took something.
struct Withheld {
  int slot;
  LinkHeader before;
  LinkHeader after;
  Cause cause;
};

// One frame on its way from a port to its peer.
struct Frame {
  const phy::LaneMap* map = nullptr;
  LaneBit first_bit = 0;
  std::vector<Slot> slots;  // As sent. At bit fidelity only observers read them after encoding.
  phy::LaneErrors errors;
  std::vector<Withheld> withheld;
  // At bit fidelity only.
  std::vector<phy::Symbol> codewords;  // As sent, for telling a miscorrection from a correction.
  std::vector<phy::Symbol> wire;
  // In place of flits, while the link retrains.
  std::unique_ptr<TrainingSet> training;
};

using FramePtr = std::unique_ptr<Frame>;

// All that a receiver knows of a frame.
struct Reception {
  std::vector<const Flit*> flits;  // Null where a check failed.
  std::vector<int> bad_blocks;     // In rising order.

  // Each null flit as it left the decoder, if LinkConfig::shows_damaged_flits.
  struct Damaged {
    std::vector<std::uint8_t> bytes;
    bool is_flagged;  // The decoder gave up on it, and that counts.
  };
  std::vector<Damaged> damaged;
};

enum class CodewordFate { kCorrected, kUncorrectable, kMiscorrected, kUnprotected };

struct CodewordDamage {
  int index = 0;
  CodewordFate fate = CodewordFate::kCorrected;
  int bad_symbols = 0;
  int bit_errors = 0;
  int residual_bit_errors = 0;  // In its data symbols, after the decoder.
};

// What really happened to a frame. Only observers are shown it.
struct FrameDamage {
  // What one of the frame's groups of errors did to one codeword.
  struct Hit {
    std::size_t group;
    int codeword;
    int symbols = 0;
    int bits = 0;
  };

  std::vector<CodewordDamage> codewords;
  std::vector<Hit> hits;  // In the order of the groups.
  // With an inner code, those two are what it left. This is what it was given, by group.
  std::vector<phy::InnerOutcome> inner;
  int bit_errors_before_inner = 0;
};

}  // namespace faultline::link
