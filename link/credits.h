#pragma once

// Credit flow control. Both ends exchange running totals, never increments, so the next message
// makes good any that was lost.

#include <array>
#include <cstdint>
#include <vector>

#include "core/ring.h"
#include "link/link_config.h"
#include "link/port_report.h"
#include "link/snapshot.h"
#include "link/state_exchange.h"

namespace faultline::link {

// The sending side: which channels may send.
class CreditAccount {
 public:
  explicit CreditAccount(const LinkConfig& config);

  ChannelMask open_channels() const { return open_; }
  int channels() const { return std::popcount(all_); }
  bool all_open() const { return open_ == all_; }
  // After a retraining. `fill` is what the peer's buffers hold.
  void restart_totals(std::span<const Packet> unacknowledged, std::span<const int> fill);

  void spend(int channel) {
    ++sent_[channel];
    update(channel);
  }

  void set_limit(int channel, std::uint16_t limit) {
    if ((all_ >> channel & 1) == 0) return;
    limit_[channel] =
        static_cast<std::uint16_t>(sent_[channel] + ((limit - sent_[channel]) & mask_));
    update(channel);
  }

  std::uint16_t sent(int channel) const { return sent_[channel]; }
  std::uint16_t limit(int channel) const { return limit_[channel]; }

  // An idle flit tells one channel's total, so that flits lost for good give their credits back.
  void announce_total(Packet& idle) {
    const int channel = announced_.next(all_);
    idle.id = {{0, 0, static_cast<std::uint8_t>(channel)}, sent_[channel]};
    idle.payload.reset();
  }

  void snapshot(Snapshot& state);

 private:
  void update(int channel) {
    // More than the whole buffer can only come from a corrupt message.
    const auto left = static_cast<std::uint16_t>(limit_[channel] - sent_[channel]);
    const ChannelMask bit = 1U << channel;
    open_ = left > 0 && left <= capacity_ ? open_ | bit : open_ & ~bit;
  }

  int capacity_;
  int mask_;  // Of a total on the wire.
  ChannelMask all_;
  ChannelMask open_;
  std::array<std::uint16_t, kMaxChannels> sent_{};
  std::array<std::uint16_t, kMaxChannels> limit_{};
  ChannelRotation announced_;
};

// The receiving side: a bounded queue for each channel, and the credits that draining them frees.
class ReceiveBuffers {
 public:
  ReceiveBuffers(const LinkConfig& config, PortReport& report);

  void push(const Packet& packet);
  bool empty() const { return occupied_ == 0; }

  // Offers the heads of the queues in turn, until every queue is empty or has been refused. Returns
  // whether all are empty.
  template <typename Offer>
  bool drain(Offer offer) {
    for (ChannelMask waiting = occupied_; waiting != 0;) {
      const ChannelRotation before = drained_;
      const int channel = drained_.next(waiting);
      const ChannelMask bit = 1U << channel;
      Ring<Packet>& queue = queues_[channel];
      if (offer(queue.front())) {
        queue.pop();
        to_advertise_ |= bit;
        if (queue.empty()) occupied_ &= ~bit;
        waiting &= occupied_;
      } else {
        drained_ = before;
        waiting &= ~bit;
      }
    }
    return occupied_ == 0;
  }

  bool has_news(Instant now) const { return to_advertise_ != 0 || now >= next_refresh_; }
  void add_credit(LinkHeader& header, Instant now) {
    if (now >= next_refresh_) [[unlikely]] {
      to_advertise_ = all_;
      next_refresh_ = later(now, refresh_);
    }
    if (to_advertise_ == 0) return;
    const int channel = advertised_.next(to_advertise_);
    to_advertise_ &= ~(1U << channel);
    header.has_credit = true;
    header.credit_channel = static_cast<std::uint8_t>(channel);
    header.credit_limit = limit(channel) & mask_;
  }

  // Nothing more is on its way: the channel has received `total` flits, or they are lost for good.
  void reconcile(int channel, std::uint16_t total) {
    if ((all_ >> channel & 1) == 0 || received_[channel] == total) return;
    received_[channel] = total;
    to_advertise_ |= 1U << channel;
  }

  std::uint16_t limit(int channel) const {
    return static_cast<std::uint16_t>(received_[channel] + capacity_ - queues_[channel].size());
  }

  std::vector<Packet> contents() const;
  // After a retraining.
  void restart_totals() { received_ = {}; }
  // Of empty buffers. Whether they have credits to tell of can decide what a flit has room for.
  void exchange(StateExchange& state) {
    state(to_advertise_);
    if (state.is_loading()) restart_totals();
  }
  void snapshot(Snapshot& state);
  int fill(int channel) const { return static_cast<int>(queues_[channel].size()); }

 private:
  std::size_t capacity_;
  std::uint16_t mask_;
  ChannelMask all_;
  Duration refresh_;
  PortReport& report_;

  std::vector<Ring<Packet>> queues_;
  std::array<std::uint16_t, kMaxChannels> received_{};
  ChannelMask occupied_ = 0;
  ChannelMask to_advertise_ = 0;
  ChannelRotation drained_;
  ChannelRotation advertised_;
  Instant next_refresh_;
};

}  // namespace faultline::link
