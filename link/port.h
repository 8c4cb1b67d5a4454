#pragma once

#include <array>
#include <span>

#include "link/frame.h"
#include "link/link_timing.h"
#include "link/port_report.h"
#include "link/replay_buffer.h"
#include "link/snapshot.h"

namespace faultline::link {

// One virtual channel of a port. The totals wrap.
struct ChannelState {
  std::uint16_t sent = 0;
  std::uint16_t limit = 0;    // How many the peer has allowed it to have sent.
  std::uint16_t offered = 0;  // The same that it allows its peer.
  int fill = 0;               // Of its receive buffer.

  int credits() const { return static_cast<std::uint16_t>(limit - sent); }
};

// The link layer of one end of a link. It knows only its own wire and its own timers, so anything
// that can fill a slot and take a frame may stand in for the model's.
class Port {
 public:
  virtual ~Port() = default;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;

  // Fills one frame's slots.
  virtual void transmit(std::span<Slot> slots, Instant now, PacketClient& client) = 0;
  // Takes a frame off the wire, and offers the client what has become deliverable.
  virtual void receive(const Reception& reception, Instant now, PacketClient& client) = 0;
  // Offers again what the client has refused.
  virtual void deliver(Instant now, PacketClient& client) = 0;
  bool has_undelivered() const { return has_undelivered_; }
  // For frames that are taken to have arrived sound.
  virtual void skip_frames(std::uint64_t frames) = 0;
  // For skipping: its state, and a flit of its own that is in flight. Without them it never skips.
  virtual void snapshot(Snapshot& state) { state.require(false); }
  virtual void snapshot_sent(Slot& /*slot*/, Snapshot& /*state*/) const {}

  bool wants_retraining() const { return wants_retraining_; }
  // At the start, and whenever the link's width changes.
  virtual void set_timing(const LinkTiming& timing) = 0;
  // Each end tells the other this during a retraining, and goes on from what it was told.
  virtual ResumeState resume_state() const = 0;
  virtual void resume(const ResumeState& peer, Instant now) = 0;
  // For a port that is down: forgets its unacknowledged flits. The peer may have some of them.
  virtual void abandon() = 0;

  // What its status registers would show.
  virtual Window window() const = 0;
  virtual ChannelState channel(int index) const = 0;
  // In its replay buffer, and then in its receive buffers.
  virtual std::vector<Packet> packets_held() const = 0;
  std::uint64_t receive_fill() const;
  bool is_owed_credits() const;
  bool has_credits() const;

  PortReport& report() { return report_; }
  const PortCounters& counters() const { return report_.counters; }

 protected:
  explicit Port(const LinkConfig& config)
      : channels_(config.virtual_channels), credit_flits_(config.credit_flits) {}

  PortReport report_;
  // These are asked in every frame, so they are no calls.
  bool wants_retraining_ = false;
  bool has_undelivered_ = false;

 private:
  int channels_;
  int credit_flits_;
};

// Gives the port that stands in for the model's.
using PortReplacer = std::function<std::unique_ptr<Port>(std::unique_ptr<Port> model)>;

// The model's own port: the scenario's ARQ, with credits and the rules that start a retraining.
std::unique_ptr<Port> make_port(const LinkConfig& config, int blocks_per_frame,
                                const ReplayBufferFactory& make_buffer = make_replay_buffer);

}  // namespace faultline::link
