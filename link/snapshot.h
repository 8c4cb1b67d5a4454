#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/packet.h"
#include "core/ring.h"
#include "core/time.h"
#include "link/link_config.h"

namespace faultline::link {

// How a snapshot treats the timer that makes a port repeat its credit totals.
enum class RefreshTimer {
  kState,    // It is compared like any other.
  kAlarm,    // It is so slow that a skip can stop for it.
  kIgnored,  // A repeat changes nothing while no message has been lost.
};

// The state of a link that runs without losses, with its numbers and times relative to an origin.
// Two equal snapshots are followed by the same behaviour, and that lets a link skip what it has
// done before. One list of members serves to save and to load.
class Snapshot {
 public:
  // How far one direction has got.
  struct Origin {
    FlitNumber flit = 0;
    std::array<std::uint32_t, kMaxChannels> packets{};
    std::array<std::uint16_t, kMaxChannels> credits{};
  };

  // All that a saved state leaves out.
  struct Setting {
    Instant now;
    std::array<Origin, kEnds> origins;
    std::vector<std::uint64_t> counters;
    std::vector<std::uint64_t> constants;
    Instant next_alarm = kNever;
  };

  // A frame must last whole picoseconds for the timer to be ignored.
  Snapshot(const LinkConfig& config, RefreshTimer refresh, Duration frame);

  // The setting has the time and the origins, and gets the rest.
  void start_saving(Setting& setting);
  void start_loading(Setting& setting, std::string_view state);
  bool is_loading() const { return is_loading_; }
  // Whether every requirement holds.
  bool is_at_rest() const { return is_at_rest_; }
  // Whether the state is of use, which it is not while a packet has a payload of its own.
  bool is_steady() const { return is_at_rest_ && !has_payload_; }
  const std::string& state() const { return saved_; }

  // What follows belongs to this end.
  void face(int end) { end_ = end; }
  Origin& sent() { return setting_->origins[end_]; }
  Origin& received() { return setting_->origins[far_end(end_)]; }
  Instant now() const { return setting_->now; }
  RefreshTimer refresh() const { return refresh_; }

  void require(bool condition) { is_at_rest_ = is_at_rest_ && (condition || is_loading_); }

  // Enumerations, and counts that do not grow.
  template <typename... Values>
  void operator()(Values&... values) {
    (relative(values, 0), ...);
  }
  template <typename... Flags>
  void flags(Flags&... flags) {
    unsigned packed = 0;
    ((packed = packed << 1 | (flags ? 1 : 0)), ...);
    (*this)(packed);
    int left = sizeof...(flags);
    ((flags = (packed >> --left & 1) != 0), ...);
  }
  // Counts that grow, and steer nothing.
  template <typename... Counts>
  void counters(Counts&... counts) {
    (counter(counts), ...);
  }
  // A stretch in which this changes is never repeated.
  void constant(std::uint64_t value) {
    if (!is_loading_) setting_->constants.push_back(value);
  }

  template <typename Number>
  void relative(Number& number, std::uint64_t origin) {
    const std::uint64_t offset = exchange(static_cast<std::uint64_t>(number) - origin);
    if (is_loading_) number = static_cast<Number>(origin + offset);
  }
  // For a number that wraps with this mask.
  template <typename Number>
  void wrapping(Number& number, std::uint64_t origin, std::uint64_t mask) {
    const std::uint64_t behind = exchange((origin - number) & mask);
    if (is_loading_) number = static_cast<Number>((origin - behind) & mask);
  }
  void credit_limit(std::uint16_t& limit, int channel) {
    wrapping(limit, received().credits[channel], credit_mask_);
  }
  void number(FlitNumber& number, const Origin& of) { relative(number, of.flit); }
  void sequence(Sequence& sequence, const Origin& of);
  void packet(Packet& packet, const Origin& of);

  template <typename T, typename Each>
  void queue(Ring<T>& items, Each each) {
    std::size_t size = items.size();
    (*this)(size);
    if (is_loading_) items.clear();
    for (std::size_t at = 0; at < size; ++at) each(is_loading_ ? items.push() : items[at]);
  }

  void instant(Instant& at);
  // All times more than `past` ago are alike.
  void timer(Instant& at, Duration past = {});
  // A slow timer, before which a skip must stop.
  void alarm(Instant at);
  // A timer that is no part of the state. The first frame after it sets it again.
  void metronome(Instant& next, Duration interval) const;

 private:
  std::uint64_t exchange(std::uint64_t value);
  void counter(std::uint64_t& count);

  SequenceSpace space_;
  std::uint64_t credit_mask_;
  RefreshTimer refresh_;
  Duration frame_;

  Setting* setting_ = nullptr;
  bool is_loading_ = false;
  bool is_at_rest_ = true;
  bool has_payload_ = false;
  int end_ = 0;
  std::string saved_;
  std::string_view unread_;
  std::size_t counters_read_ = 0;
};

}  // namespace faultline::link
