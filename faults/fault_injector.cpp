#include "faults/fault_injector.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace faultline::faults {
namespace {

// Takes the thing out of the flit, if it is there.
bool strip(Drop::What what, link::LinkHeader& header) {
  switch (what) {
    case Drop::What::kAck:
      if (header.has_ack) header.ack = 0;
      return std::exchange(header.has_ack, false);
    case Drop::What::kNak:
      header.nak = 0;
      header.is_selective = false;
      return std::exchange(header.has_nak, false);
    case Drop::What::kCredit:
      header.credit_limit = header.credit_channel = 0;
      return std::exchange(header.has_credit, false);
    case Drop::What::kFlit:
      if (header.kind != link::FlitKind::kData) return false;
      header = {};
      return true;
  }
  return false;
}

}  // namespace

FaultInjector::FaultInjector(const phy::PhyConfig& phy, const link::FrameFormat& format,
                             LinkNoise noise, std::array<std::string, link::kEnds> port_names,
                             observe::Ledger& ledger, std::uint64_t seed, Instant run_end)
    : clock_{phy.lane_rate, phy.encode_latency()},
      format_(format),
      noise_(std::move(noise)),
      port_names_(std::move(port_names)),
      ledger_(ledger),
      seed_(seed),
      run_end_(run_end),
      schedule_(seed, run_end) {}

void FaultInjector::add(const Fault& fault, FaultId id) {
  faults_.push_back({fault, id});
  schedule_.add(fault.id, fault.timing);
  refresh_next_bit();
}

void FaultInjector::on_event(EventKind kind, Instant at) {
  schedule_.on_event(kind, at);
  refresh_next_bit();
}

void FaultInjector::refresh_next_bit() {
  next_bit_ = schedule_.next() == kNever ? kNoBit : clock_.bit_at(schedule_.next());
}

bool FaultInjector::settled_since(Instant since) const {
  return schedule_.next() == kNever && last_change_ <= since;
}

void FaultInjector::start_due_in_training(LaneBit first, LaneBit tested_from, LaneBit end) {
  unheard_until_ = tested_from;
  training_until_ = end;
  start_due(first, end);
}

void FaultInjector::finish(LaneBit next_bit, Instant now, bool is_link_down) {
  start_due(next_bit, clock_.bit_at(now) + 1);
  // Those that wait for its next block have hit nothing, and no recovery of theirs is under way.
  if (is_link_down) return;
  for (const std::vector<Injection>& waiting : waiting_) {
    for (const Injection& injection : waiting) {
      if (injection.drops_left == 0 && !ledger_.was_seen(injection.cause.fault))
        ledger_.act(CauseSet(injection.cause), Mechanism::kRunEnded);
    }
  }
}

void FaultInjector::start_all_due(LaneBit first, LaneBit end) {
  for (; next_bit_ < end; refresh_next_bit()) {
    const FaultSchedule::Occurrence due = schedule_.pop();
    const auto& [fault, id] = faults_[due.fault];
    const Cause cause{id, due.at};
    if (!fault.part) ledger_.begin(cause, port_names_[fault.end]);
    last_change_ = std::max(last_change_, due.at);
    for (int sender = 0; sender < link::kEnds; ++sender) {
      if (fault.hits(sender))
        start({due.fault, due.index, cause, sender, std::max(next_bit_, first)});
    }
  }
}

void FaultInjector::start(const Injection& injection) {
  const FaultEffect& effect = faults_[injection.fault].fault.effect;
  const auto* burst = std::get_if<Burst>(&effect);
  if (burst != nullptr && !burst->offset_bits) {
    add_burst(injection, *burst, injection.first_bit);
  } else if (const auto* extra = std::get_if<ExtraErrors>(&effect)) {
    // A ramp with no duration of its own spans the rest of the run.
    const bool to_run_end = extra->ramp_to && extra->duration == kForever;
    const Duration duration = to_run_end ? run_end_ - injection.cause.started : extra->duration;
    const phy::ErrorSpan span{injection.first_bit, end_bit(injection, duration), extra->ber,
                              extra->ramp_to.value_or(extra->ber)};
    add_span(injection, extra->lane, span);
    std::erase_if(lasting_, [&](const LastingErrors& old) { return old.span.end <= span.first; });
    lasting_.push_back({injection, extra->lane, span});
  } else if (const auto* dead = std::get_if<DeadLanes>(&effect)) {
    add_span(injection, dead->lane, {injection.first_bit, end_bit(injection, dead->duration), 0.5});
    if (!dead->lane)
      dead_until_ = std::max(dead_until_, later(injection.cause.started, dead->duration));
  } else {
    wait_for_frame(injection);
  }
}

// Occurrences that find no frame to hit, as during an outage, merge into one.
void FaultInjector::wait_for_frame(Injection injection) {
  constexpr std::ptrdiff_t kMostInAFrame = 64;
  std::vector<Injection>& waiting = waiting_[injection.sender];
  const std::ptrdiff_t most = injection.first_bit < training_until_ ? 1 : kMostInAFrame;
  if (std::ranges::count(waiting, injection.fault, &Injection::fault) >= most) return;
  if (const auto* drop = std::get_if<Drop>(&faults_[injection.fault].fault.effect))
    injection.drops_left = drop->count;
  waiting.push_back(injection);
}

void FaultInjector::apply_all_waiting(int sender, const phy::LaneMap& map, link::Frame& frame) {
  const auto apply = [&](Injection& injection) {
    const FaultEffect& effect = faults_[injection.fault].fault.effect;
    if (injection.fails_codeword) {
      add_symbol_errors(injection, format_.correctable() + 1, map, frame.first_bit);
    } else if (const auto* symbols = std::get_if<SymbolErrors>(&effect)) {
      add_symbol_errors(injection, symbols->count, map, frame.first_bit);
    } else if (const auto* burst = std::get_if<Burst>(&effect)) {
      add_burst(injection, *burst, bits_later(frame.first_bit, *burst->offset_bits));
    } else if (const auto* pattern = std::get_if<BitPattern>(&effect)) {
      add_pattern(injection, *pattern, frame.first_bit);
    } else {
      drop(injection, std::get<Drop>(effect).what, frame);
    }
    return injection.drops_left == 0;
  };
  std::vector<Injection>& waiting = waiting_[sender];
  for (auto injection = waiting.begin(); injection != waiting.end();) {
    const bool is_due = injection->first_bit <= frame.first_bit;
    // A drop that is still looking for its flit gives way to its own next occurrence.
    const bool is_renewed = std::any_of(injection + 1, waiting.end(), [&](const Injection& later) {
      return later.fault == injection->fault && later.first_bit <= frame.first_bit;
    });
    injection =
        is_due && (apply(*injection) || is_renewed) ? waiting.erase(injection) : injection + 1;
  }
}

LaneBit FaultInjector::end_bit(const Injection& injection, Duration duration) const {
  return duration == kForever ? kNoBit
                              : bits_later(injection.first_bit, clock_.rate.bits_in(duration));
}

RandomStream FaultInjector::stream(const Injection& injection, int lane) const {
  const std::string& id = faults_[injection.fault].fault.id;
  return {seed_, fmt::format("fault/{}/{}/{}", id, injection.sender, lane), injection.index};
}

void FaultInjector::add_span(const Injection& injection, std::optional<int> lane,
                             const phy::ErrorSpan& span) {
  const std::vector<phy::LaneNoise*>& lanes = noise_[injection.sender];
  const auto make_source = std::holds_alternative<DeadLanes>(faults_[injection.fault].fault.effect)
                               ? phy::make_dead_source
                               : phy::make_span_source;
  for (int index = 0; index < std::ssize(lanes); ++index) {
    if (lane.value_or(index) != index || span.end <= unheard_until_) continue;
    lanes[index]->add(make_source(span, stream(injection, index)), injection.cause);
  }
  const Instant ends = clock_.time_of(span.end);
  if (ends >= run_end_) return;
  last_change_ = std::max(last_change_, ends);
  ends_.erase(ends_.begin(), ends_.lower_bound(injection.cause.started));
  if (!is_a_rate(injection.fault, injection.index)) ends_.insert(ends);
}

void FaultInjector::add_burst(const Injection& injection, const Burst& burst, LaneBit first) {
  add_span(injection, burst.lane, {first, bits_later(first, burst.bits), burst.density});
}

void FaultInjector::add_symbol_errors(const Injection& injection, int count,
                                      const phy::LaneMap& map, LaneBit first) {
  RandomStream random = stream(injection, 0);
  std::vector<int> symbols(format_.codeword_symbols);
  std::iota(symbols.begin(), symbols.end(), 0);
  BitPattern errors{std::vector<std::vector<LaneBit>>(noise_[injection.sender].size())};
  for (int chosen = 0; chosen < count; ++chosen) {
    std::swap(symbols[chosen], symbols[chosen + random.below(symbols.size() - chosen)]);
    const std::uint64_t value = 1 + random.below((1U << format_.symbol_bits) - 1);
    for (int bit = 0; bit < format_.symbol_bits; ++bit) {
      const auto [lane, offset] = map.place_of(symbols[chosen], bit);
      if ((value >> bit & 1) != 0) errors.lanes[map.lanes()[lane]].push_back(offset);
    }
  }
  add_pattern(injection, errors, first);
}

void FaultInjector::add_pattern(const Injection& injection, const BitPattern& pattern,
                                LaneBit first) {
  for (std::size_t lane = 0; lane < pattern.lanes.size(); ++lane) {
    std::vector<LaneBit> bits = pattern.lanes[lane];
    if (bits.empty()) continue;
    for (LaneBit& bit : bits) bit = bits_later(first, bit);
    noise_[injection.sender][lane]->add(phy::make_scripted_source(std::move(bits)),
                                        injection.cause);
  }
}

void FaultInjector::drop(Injection& injection, Drop::What what, link::Frame& frame) {
  for (int slot = 0; slot < std::ssize(frame.slots) && injection.drops_left > 0; ++slot) {
    link::Flit& flit = frame.slots[slot].flit;
    const link::LinkHeader before = flit.link;
    if (!strip(what, flit.link)) continue;
    frame.withheld.push_back({slot, before, flit.link, injection.cause});
    --injection.drops_left;
    ++drops_;
    last_change_ = std::max(last_change_, clock_.time_of(frame.first_bit));
  }
}

}  // namespace faultline::faults
