#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/cause.h"
#include "core/event.h"
#include "core/layer.h"

namespace faultline::observe {

// A link in a fault's chain. Repeats of one kind at one place are summed up in it.
struct ChainEvent {
  EventKind kind;
  std::string place;
  Instant first_at;
  Instant last_at;
  std::int64_t number;  // Of the first.
  std::uint64_t count;
  std::string_view phrase;
};

// Where faults share an action, each is charged all of it.
struct FaultCost {
  std::uint64_t bit_errors = 0;
  std::uint64_t codewords_corrected = 0;
  std::uint64_t codewords_failed = 0;
  std::uint64_t flits_replayed = 0;
  std::uint64_t flits_damaged = 0;
  std::uint64_t retrainings = 0;
  std::uint64_t lanes_lost = 0;
  Duration outage{};    // Summed over links.
  Duration job_time{};  // Work that the job did not get done, at its healthy speed.
};

struct FaultRecord {
  std::string id;
  Mechanism via = Mechanism::kNotFired;
  std::optional<Instant> started;
  std::uint64_t occurrences = 0;
  // Each from the start of its own occurrence, and the worst of all occurrences.
  std::optional<Duration> detected_after;
  std::optional<Duration> recovered_after;
  FaultCost cost;
  std::vector<ChainEvent> events;
  std::uint64_t events_omitted = 0;
  // The same as `detected_after`, for the layer that absorbed it.
  std::optional<Duration> learned_after;

  Layer absorbed_by() const { return layer_of(via); }
};

// What became of each fault. It is told which actions were seen for which causes, and knows
// nothing of a fault's kind. It observes and never steers.
class Ledger {
 public:
  static constexpr std::size_t kLongestChain = 96;
  static constexpr std::string_view kBackgroundId = "background";

  // Hears each event, repeats and all.
  using Listener = std::function<void(const Cause& cause, const Event& event)>;

  explicit Ledger(Listener listener = {}, std::span<const Phrase> phrases = {})
      : listener_(std::move(listener)), phrases_(phrases) {
    add_fault(std::string(kBackgroundId));
  }

  FaultId add_fault(std::string id);
  void begin(const Cause& cause, std::string_view place);

  void note(const CauseSet& causes, Event event);
  // Of an event that it has been told of before. This is the last, and the listener hears none.
  void note_repeats(const Cause& cause, const Event& event, std::uint64_t count);
  bool has_listener() const { return listener_ != nullptr; }
  void act(const CauseSet& causes, Mechanism mechanism);
  // Some of the damage was made good at this time.
  void recover(const CauseSet& causes, Instant at);

  void charge(const CauseSet& causes, std::uint64_t FaultCost::* item, std::uint64_t amount = 1);
  void charge_outage(const CauseSet& causes, Duration outage);
  void charge_job_time(FaultId fault, Duration lost) { entry(fault).record.cost.job_time += lost; }

  // Whether any layer has met this fault yet.
  bool was_seen(FaultId fault) const { return entry(fault).record.events.size() > 1; }

  bool has_recovered(FaultId fault) const {
    return entry(fault).record.recovered_after.has_value();
  }

  // The background first, then the faults as they were added.
  std::vector<FaultRecord> records() const;

 private:
  // The first news of each occurrence, and the slowest of those.
  struct Detection {
    void note(const Cause& cause, Instant at);

    std::optional<Instant> last_start;
    std::optional<Duration> worst;
  };

  struct Entry {
    FaultRecord record;
    Instant last_begun = kNever;
    Detection by_any_layer;
    std::array<Detection, kLayerNames.size()> by_layer;
  };

  Entry& entry(FaultId fault) { return entries_.at(static_cast<std::size_t>(fault)); }
  const Entry& entry(FaultId fault) const { return entries_.at(static_cast<std::size_t>(fault)); }

  Listener listener_;
  std::span<const Phrase> phrases_;
  std::vector<Entry> entries_;
};

}  // namespace faultline::observe
