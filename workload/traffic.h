#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/packet.h"
#include "core/time.h"
#include "link/snapshot.h"
#include "workload/offer_clock.h"

namespace faultline::workload {

enum class TrafficPattern {
  kStream,       // gpu0 to gpu1.
  kUniform,      // Every GPU to all the others.
  kPermutation,  // Every GPU to one other, drawn from the seed.
  kIncast,       // Every other GPU to gpu0.
};

// Rates are shares of a healthy link's flit slots.
struct TrafficConfig {
  TrafficPattern pattern = TrafficPattern::kStream;
  double load = 1;
  std::uint64_t flits = UINT64_MAX;  // For each sender.
  double drain = 1;
  int packet_flits = 1;
  std::vector<Instant> offers;  // Of the first flits, in order. Only on a bare link.

  bool sends(int gpu) const {
    return pattern == TrafficPattern::kStream ? gpu == 0
                                              : pattern != TrafficPattern::kIncast || gpu != 0;
  }
  // The flits of one sender, which has had so many slots by then.
  double offered_by(Instant now, double slots) const;
  // For each GPU.
  std::vector<std::vector<int>> destinations(int gpus, std::uint64_t seed) const;
};

// When a source with this spacing offers a packet. A link takes a frame's packets at its start, and
// so may be ahead of that.
inline Instant offered_at(std::uint64_t packet, double spacing_ps, Instant now) {
  const double due_ps = static_cast<double>(packet) * spacing_ps;
  return due_ps < static_cast<double>((now - kStart).count())
             ? kStart + Duration{static_cast<std::int64_t>(due_ps)}
             : now;
}

// Evenly spaced packets over the virtual channels in turn. What the link cannot take waits.
class TrafficSource {
 public:
  TrafficSource(const TrafficConfig& config, int gpu, int destination, double slot_ps);

  Flow flow(int channel) const {
    return {source_, destination_, static_cast<std::uint8_t>(channel)};
  }
  bool has_backlog(Instant now) const { return sent_ < limit_ && now >= next_ready_; }

  bool take(ChannelMask open, Instant now, Packet& packet) {
    if (!has_backlog(now)) return false;
    const int channel = rotation_.next(open);
    packet.id = {flow(channel), sequences_[channel]++ & kPacketSequenceMask};
    packet.payload.reset();
    ++sent_;
    if (is_paced_) pace();
    return true;
  }

  Instant last_offered_at(Instant now) const {
    if (sent_ <= offers_.size()) return offers_[sent_ - 1];
    return std::max(std::min(clock_.due(sent_ - 1), now), last_offer_);
  }
  // For a packet on channel 0 that comes from elsewhere.
  void number(Packet& packet) { packet.id.sequence = sequences_[0]++ & kPacketSequenceMask; }

  // For skipping.
  std::uint64_t sent() const { return sent_; }
  std::uint64_t limit() const { return limit_; }
  const OfferClock& clock() const { return clock_; }
  const std::array<std::uint32_t, kMaxChannels>& sequences() const { return sequences_; }
  // Narrows the shifts of its phase to those with which has_backlog() gives the same answer.
  void narrow_to_same_answer(Instant now, PhaseRange& shifts) const;
  void snapshot(link::Snapshot& state, std::uint64_t sent);

 private:
  void pace();

  std::uint16_t source_;
  std::uint16_t destination_;
  std::uint64_t limit_;
  bool is_spaced_;  // At full load there is always a packet.
  OfferClock clock_;
  std::vector<Instant> offers_;
  Instant last_offer_;
  bool is_paced_;
  std::uint64_t sent_ = 0;
  Instant next_ready_ = kStart;
  ChannelRotation rotation_;
  std::array<std::uint32_t, kMaxChannels> sequences_{};
};

// Consumes packets no faster than `drain`, which is what makes credits run out.
class TrafficSink {
 public:
  // The sink is asked at least once a `polling_interval`, and may catch up that much.
  TrafficSink(const TrafficConfig& config, double slot_ps, Duration polling_interval);

  bool try_consume(Instant now) { return spacing_ == Duration{} || try_consume_paced(now); }
  void snapshot(link::Snapshot& state) { state.timer(next_free_, polling_interval_); }

 private:
  bool try_consume_paced(Instant now);

  Duration spacing_;
  Duration polling_interval_;
  Instant next_free_ = kStart;
};

}  // namespace faultline::workload
