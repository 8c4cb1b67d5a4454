#include "verify/device_port.h"

#include "core/ensure.h"

namespace faultline::verify {
namespace {

class DevicePort final : public link::Port {
 public:
  DevicePort(const link::LinkConfig& config, std::unique_ptr<link::Port> model, Device device,
             DeviceChecker& checker)
      : Port(config),
        space_(config.arq.space()),
        codec_(config.flit_format()),
        model_(std::move(model)),
        device_(std::move(device)),
        checker_(checker) {
    model_->report().acted = [this](const link::PortAction& action) { report_.acted(action); };
    model_->report().replayed = [this](link::FlitNumber number) { report_.replayed(number); };
    in_.stall_timeout_ps = config.arq.stall_timeout.count();
    in_.buffer_flits = config.arq.buffer_flits;
    in_.replay_limit = config.arq.timeout_flits;
    step(in_.reset, kStart);
    follow_model();
  }

  void transmit(std::span<link::Slot> slots, Instant now, PacketClient& client) override {
    const link::FlitNumber first_new = model_->window().next;
    model_->transmit(slots, now, client);
    for (link::Slot& slot : slots) {
      in_.group_start = &slot == slots.data() ? 1 : 0;
      const bool is_new = slot.flit.link.kind == link::FlitKind::kData && slot.number >= first_new;
      // Payload that it must refuse is on offer too.
      in_.tx_valid = is_new || !checker_.rules().can_take_payload(in_) ? 1 : 0;
      if (is_new) offer(slot.flit.packet);
      if (step(in_.send, now)) put_on_the_wire(slot.flit);
    }
    follow_model();
  }

  void receive(const link::Reception& reception, Instant now, PacketClient& client) override {
    auto damaged = reception.damaged.begin();
    for (const link::Flit* flit : reception.flits) {
      in_.rx_error = flit == nullptr && damaged->is_flagged ? 1 : 0;
      if (flit != nullptr) {
        codec_.pack(*flit, in_.rx_flit);
      } else {
        std::ranges::copy(damaged++->bytes, in_.rx_flit);
      }
      step(in_.receive, now);
    }
    model_->receive(reception, now, client);
    follow_model();
  }

  void resume(const link::ResumeState& peer, Instant now) override {
    model_->resume(peer, now);
    in_.restart_acked = static_cast<std::uint16_t>(space_.before(window().oldest));
    in_.restart_received = static_cast<std::uint16_t>(space_.before(window().expected));
    step(in_.restart, now);
    follow_model();
  }

  void deliver(Instant now, PacketClient& client) override {
    model_->deliver(now, client);
    follow_model();
  }

  void skip_frames(std::uint64_t /*frames*/) override { ensure(false, "a device sees every flit"); }
  void set_timing(const link::LinkTiming& timing) override { model_->set_timing(timing); }
  link::ResumeState resume_state() const override { return model_->resume_state(); }
  // The device learns of it at its next restart.
  void abandon() override { model_->abandon(); }
  link::Window window() const override { return model_->window(); }
  link::ChannelState channel(int index) const override { return model_->channel(index); }
  std::vector<Packet> packets_held() const override { return model_->packets_held(); }

 private:
  // Returns whether the device has kept to the rules so far.
  bool step(std::uint8_t& strobe, Instant now) {
    if (checker_.violation()) return false;
    in_.now_ps = (now - kStart).count();
    strobe = 1;
    if (device_(in_, out_)) {
      checker_.check(in_, out_);
    } else {
      checker_.note_silence(in_);
    }
    strobe = 0;
    return !checker_.violation();
  }

  void offer(const Packet& packet) {
    std::array<std::uint8_t, FAULTLINE_UALINK_FLIT_BYTES> bytes;
    codec_.pack({{.kind = link::FlitKind::kData}, packet}, bytes);
    std::ranges::copy(payload_of(bytes.data()), in_.tx_payload);
  }

  // Credits belong to the layer above, so they are added to what the device sends.
  void put_on_the_wire(link::Flit& modelled) {
    link::Flit sent;
    codec_.unpack(out_.tx_flit, sent);
    sent.link.has_credit = modelled.link.has_credit;
    sent.link.credit_channel = modelled.link.credit_channel;
    sent.link.credit_limit = modelled.link.credit_limit;
    if (sent.link.kind != link::FlitKind::kData) sent.packet = modelled.packet;
    ensure(is_intact(sent, modelled), "the model's port keeps to the checker's rules");
    modelled = std::move(sent);
  }

  void follow_model() {
    report_.counters = model_->counters();
    wants_retraining_ = model_->wants_retraining();
    has_undelivered_ = model_->has_undelivered();
  }

  link::SequenceSpace space_;
  link::FlitCodec codec_;
  std::unique_ptr<link::Port> model_;
  Device device_;
  DeviceChecker& checker_;
  faultline_pins_in in_{};
  faultline_pins_out out_{};
};

}  // namespace

std::unique_ptr<link::Port> make_device_port(const link::LinkConfig& config,
                                             std::unique_ptr<link::Port> model, Device device,
                                             DeviceChecker& checker) {
  return std::make_unique<DevicePort>(config, std::move(model), std::move(device), checker);
}

}  // namespace faultline::verify
