#include "observe/ledger.h"

#include <algorithm>

namespace faultline::observe {
namespace {

constexpr int kMostPlaces = 3;

void append(FaultRecord& record, const Event& event, std::uint64_t count = 1) {
  // A dead switch has the same story at every port, and two of them tell it.
  int places = 0;
  for (ChainEvent& known : record.events) {
    // A link that comes up at another width is news, not a repeat.
    const bool same_width = event.kind != EventKind::kLinkUp || known.number == event.number;
    if (known.kind == event.kind && same_width &&
        (known.place == event.place || ++places == kMostPlaces)) {
      if (known.place != event.place) known.place = "elsewhere";
      known.last_at = std::max(known.last_at, event.at);
      known.count += count;
      return;
    }
  }
  if (record.events.size() == Ledger::kLongestChain) {
    record.events_omitted += count;
    return;
  }
  record.events.push_back({event.kind, std::string(event.place), event.at, event.at, event.number,
                           count, event.phrase});
}

void keep_worst(std::optional<Duration>& worst, Duration latest) {
  worst = std::max(worst.value_or(Duration{}), latest);
}

}  // namespace

void Ledger::Detection::note(const Cause& cause, Instant at) {
  if (last_start >= cause.started) return;
  last_start = cause.started;
  keep_worst(worst, at - cause.started);
}

FaultId Ledger::add_fault(std::string id) {
  entries_.emplace_back().record.id = std::move(id);
  return FaultId{static_cast<std::uint32_t>(entries_.size() - 1)};
}

void Ledger::begin(const Cause& cause, std::string_view place) {
  FaultRecord& record = entry(cause.fault).record;
  if (record.occurrences++ == 0) record.started = cause.started;
  entry(cause.fault).last_begun = cause.started;
  record.via = std::max(record.via, Mechanism::kNothingInUse);
  const Event event{EventKind::kInjected, cause.started, place};
  append(record, event);
  if (listener_) listener_(cause, event);
}

void Ledger::note(const CauseSet& causes, Event event) {
  for (const Phrase& own : phrases_) {
    if (own.kind == event.kind) event.phrase = own.text;
  }
  for (const Cause& cause : causes) {
    Entry& fault = entry(cause.fault);
    append(fault.record, event);
    if (listener_) listener_(cause, event);
    const std::span<const Layer> layers = layers_told_by(event.kind);
    if (!layers.empty()) fault.by_any_layer.note(cause, event.at);
    // What starts later within an occurrence, such as the pull of a drained tray, is no new one.
    const Cause occurrence{cause.fault, std::min(cause.started, fault.last_begun)};
    for (const Layer layer : layers)
      fault.by_layer[static_cast<std::size_t>(layer)].note(occurrence, event.at);
  }
}

void Ledger::note_repeats(const Cause& cause, const Event& event, std::uint64_t count) {
  append(entry(cause.fault).record, event, count);
}

void Ledger::act(const CauseSet& causes, Mechanism mechanism) {
  for (const Cause& cause : causes) {
    Mechanism& via = entry(cause.fault).record.via;
    via = std::max(via, mechanism);
  }
}

void Ledger::recover(const CauseSet& causes, Instant at) {
  for (const Cause& cause : causes) {
    keep_worst(entry(cause.fault).record.recovered_after, at - cause.started);
  }
}

void Ledger::charge(const CauseSet& causes, std::uint64_t FaultCost::* item, std::uint64_t amount) {
  for (const Cause& cause : causes) entry(cause.fault).record.cost.*item += amount;
}

void Ledger::charge_outage(const CauseSet& causes, Duration outage) {
  for (const Cause& cause : causes)
    entry(cause.fault).record.cost.outage =
        later(kStart + entry(cause.fault).record.cost.outage, outage) - kStart;
}

std::vector<FaultRecord> Ledger::records() const {
  std::vector<FaultRecord> records;
  for (const Entry& fault : entries_) {
    FaultRecord& record = records.emplace_back(fault.record);
    std::ranges::stable_sort(record.events, {}, &ChainEvent::first_at);
    const Layer layer = record.absorbed_by();
    record.detected_after = fault.by_any_layer.worst;
    record.learned_after = fault.by_layer[static_cast<std::size_t>(layer)].worst;
    // Overlapping faults can leave one with a little less than nothing.
    record.cost.job_time = std::max(record.cost.job_time, Duration{});
    if (layer == Layer::kMasked || !is_absorbed(layer)) record.recovered_after.reset();
  }
  // Noise is always there, so it has no start to measure from.
  FaultRecord& background = records.front();
  background.via = std::max(background.via, Mechanism::kNothingInUse);
  background.detected_after.reset();
  background.learned_after.reset();
  background.recovered_after.reset();
  return records;
}

}  // namespace faultline::observe
