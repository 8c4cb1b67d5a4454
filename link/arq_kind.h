#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace faultline::link {

class Arq;
struct ArqContext;

// What a variant's replays cost, for the closed forms of `exact`, `design`, `flow` and campaigns.
struct ArqClosedForm {
  enum class Resends { kNothing, kAllFromTheLoss, kOnlyTheLoss };

  Resends resends = Resends::kNothing;
  bool waits_for_the_timer = false;  // No NAK tells of a loss.
  bool repeats_acks = false;
  int nak_copies = 1;
  bool naks_a_lost_replay = true;  // Otherwise that waits for the timer.
  bool numbers_idle_flits = true;  // Otherwise only later data shows a loss.
  int pause_every = 0;             // One slot in so many carries no data.
};

// All that the rest of the program may know of a variant.
struct ArqTraits {
  std::string_view name;
  // The most unacknowledged flits that sequence numbers of this width can tell apart.
  int (*widest_window)(int sequence_bits);
  int buffer_round_trips = 2;  // Its replay buffer, by default.
  bool replays = true;
  bool nak_acknowledges = false;  // A NAK also frees the flits before it.
  bool reorders = false;          // The receiver holds flits that come early.
  bool is_searched = false;       // `design` and chaos try it unasked.
  bool skips_zero = false;        // Its numbers run from 1.
  bool nak_names_last_good = false;
  bool is_published = false;  // It belongs to a Protocol.
  bool has_replay_timer = true;
  // While nothing is lost it fills every slot that it can, and its next slot acknowledges a frame.
  bool acks_at_once = false;
  bool paces_credits = false;  // A credit message takes the place of something else.
  bool flushes = false;        // At its limits it discards flits, in place of retraining.
  int fewest_bits = 1;         // Of sequence numbers with which it still works.
  std::string_view narrowed;   // What else shrinks when a published protocol's numbers do.
  std::span<const std::string_view> counters;  // The names of PortCounters::own.
  int counter_of_peer_errors = -1;             // The one that a sound peer never moves.
  // Without one, only a simulation gives the protocol's figures.
  std::optional<ArqClosedForm> closed_form;
};

struct ArqKind : ArqTraits {
  std::unique_ptr<Arq> (*make)(const ArqContext& context);
};

// The first is the default.
std::span<const ArqKind* const> arq_kinds();
// The one that never replays.
const ArqKind& no_arq();

// Each variant's file instantiates it, from link/arq/variant.h.
template <typename Variant>
const ArqKind& arq_kind();

}  // namespace faultline::link
