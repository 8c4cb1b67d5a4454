#include "link/arq.h"
#include "link/port.h"

namespace faultline::link {
namespace {

class ModelPort final : public Port {
 public:
  ModelPort(const LinkConfig& config, int blocks_per_frame, const ReplayBufferFactory& make_buffer)
      : Port(config),
        config_(config),
        blocks_per_frame_(blocks_per_frame),
        credits_(config),
        buffers_(config, report_),
        arq_(config.arq.kind->make({config.arq, credits_, buffers_, report_, make_buffer})) {}

  void transmit(std::span<Slot> slots, Instant now, PacketClient& client) override {
    arq_->transmit(slots, now, client);
    wants_retraining_ = wants_retraining_ || arq_->wants_retraining();
  }

  void receive(const Reception& reception, Instant now, PacketClient& client) override {
    const std::size_t discarded = arq_->receive(reception.flits, now);
    wants_retraining_ = wants_retraining_ || arq_->wants_retraining();
    report_.counters.flits_discarded += discarded;
    for (const int block : reception.bad_blocks) count_bad_block(blocks_received_ + block, now);
    blocks_received_ += blocks_per_frame_;
    if (discarded == reception.flits.size()) [[unlikely]] {
      check_credit_timer(now);
    } else {
      unreadable_since_.reset();
    }
    if (!buffers_.empty()) deliver(now, client);
  }

  void deliver(Instant now, PacketClient& client) override {
    has_undelivered_ =
        !buffers_.drain([&](const Packet& packet) { return client.offer(packet, now); });
  }

  void skip_frames(std::uint64_t frames) override {
    blocks_received_ += frames * blocks_per_frame_;
    unreadable_since_.reset();
  }

  void snapshot(Snapshot& state) override {
    state.require(!unreadable_since_);
    state(has_undelivered_);
    credits_.snapshot(state);
    buffers_.snapshot(state);
    arq_->snapshot(state);
    // The peaks stay as they are, since a stretch is skipped only after it has once been run.
    PortCounters& counters = report_.counters;
    state.counters(blocks_received_, counters.flits_sent, counters.flits_accepted,
                   counters.flits_refused, counters.acks_sent, counters.slots_buffer_full,
                   counters.slots_without_credit);
    for (std::uint64_t& own : counters.own) state.counters(own);
    state.constant(counters.flits_replayed + counters.naks_sent);
  }

  void snapshot_sent(Slot& slot, Snapshot& state) const override {
    arq_->snapshot_sent(slot, state);
  }

  void set_timing(const LinkTiming& timing) override { arq_->set_timing(timing); }

  ResumeState resume_state() const override {
    ResumeState state{window()};
    for (int index = 0; index < config_.virtual_channels; ++index)
      state.fill[index] = buffers_.fill(index);
    return state;
  }

  // The credit totals start again, from the flits that are still to come.
  void resume(const ResumeState& peer, Instant now) override {
    recent_bad_blocks_.clear();
    unreadable_since_.reset();
    wants_retraining_ = has_reached_block_limit_ = false;
    arq_->resume(peer.window, now);
    buffers_.restart_totals();
    credits_.restart_totals(arq_->unacknowledged(), peer.fill);
  }

  void abandon() override { arq_->abandon(); }

  Window window() const override { return arq_->window(); }

  ChannelState channel(int index) const override {
    if (index >= config_.virtual_channels) return {};
    return {credits_.sent(index), credits_.limit(index), buffers_.limit(index),
            buffers_.fill(index)};
  }

  std::vector<Packet> packets_held() const override {
    std::vector<Packet> packets = arq_->unacknowledged();
    for (const Packet& packet : buffers_.contents()) packets.push_back(packet);
    return packets;
  }

 private:
  // A port that is owed credits may have nothing outstanding, and so no replay timer running. It
  // waits as long as its retries would have taken.
  void check_credit_timer(Instant now) {
    if (!unreadable_since_) unreadable_since_ = now;
    const ArqConfig& arq = config_.arq;
    if (!arq.kind->replays || arq.kind->is_published || wants_retraining_ ||
        window().outstanding() > 0 ||
        now - *unreadable_since_ < (arq.max_retries + 1.0) * arq.timeout || !is_owed_credits())
      return;
    wants_retraining_ = true;
    report_.acted({EventKind::kCreditTimeout, now});
  }

  void count_bad_block(std::uint64_t block, Instant now) {
    if (!config_.bad_blocks || has_reached_block_limit_) return;
    recent_bad_blocks_.push() = block;
    while (recent_bad_blocks_.front() + config_.bad_blocks->window <= block)
      recent_bad_blocks_.pop();
    if (std::ssize(recent_bad_blocks_) < config_.bad_blocks->limit) return;
    wants_retraining_ = has_reached_block_limit_ = true;
    report_.acted({EventKind::kBadBlockLimit, now});
  }

  LinkConfig config_;
  int blocks_per_frame_;
  CreditAccount credits_;
  ReceiveBuffers buffers_;
  std::unique_ptr<Arq> arq_;

  std::uint64_t blocks_received_ = 0;
  Ring<std::uint64_t> recent_bad_blocks_;
  bool has_reached_block_limit_ = false;
  std::optional<Instant> unreadable_since_;  // No frame since then has held a sound flit.
};

}  // namespace

std::unique_ptr<Port> make_port(const LinkConfig& config, int blocks_per_frame,
                                const ReplayBufferFactory& make_buffer) {
  return std::make_unique<ModelPort>(config, blocks_per_frame, make_buffer);
}

}  // namespace faultline::link
