#include "link/stepped_port.h"

namespace faultline::link {
namespace {

FlitFormat bench_format(const LinkConfig& config, bool leaves_credits_above) {
  FlitFormat format = config.flit_format();
  if (leaves_credits_above) {
    format.data.front().first = format.label.front().first_bit / 8;
    format.label.clear();
  }
  return format;
}

}  // namespace

SteppedPort::SteppedPort(const phy::PhyConfig& phy, const LinkConfig& config)
    : config_(config),
      leaves_credits_above_(std::ranges::count(config.flit_format().label, Field::kHasCredit,
                                               &FieldPlace::field) > 0),
      codec_(bench_format(config, leaves_credits_above_)),
      format_(phy, config.flit_bytes),
      rate_(phy.lane_rate),
      frame_bits_(phy::lane_bits_of(format_, phy.lanes)),
      port_(make_port(config, 1)) {
  port_->set_timing({phy, format_, phy.lanes});
}

Instant SteppedPort::now() const {
  return kStart + rate_.time_of(slots_ / format_.flits * frame_bits_);
}

bool SteppedPort::take(ChannelMask open, Instant /*now*/, Packet& packet) {
  if (to_send_.empty() || (open & 1) == 0) return false;
  packet = {{{}, packets_++ & kPacketSequenceMask},
            std::make_shared<const std::vector<std::uint8_t>>(to_send_.begin(), to_send_.end())};
  to_send_ = {};
  return true;
}

bool SteppedPort::offer(const Packet& packet, Instant /*now*/) {
  if (to_fill_.empty()) return false;
  if (packet.payload) {
    std::ranges::copy(*packet.payload, to_fill_.begin());
  } else {
    write_filler(packet.id, to_fill_);
  }
  to_fill_ = {};
  return true;
}

bool SteppedPort::send(std::span<const std::uint8_t> payload, std::span<std::uint8_t> flit) {
  to_send_ = payload;
  Slot slot;
  port_->transmit({&slot, 1}, now(), *this);
  ++slots_;
  codec_.pack(slot.flit, flit);
  return std::exchange(to_send_, {}).size() != payload.size();
}

void SteppedPort::receive(std::span<const std::uint8_t> bytes, bool is_flagged) {
  if (leaves_credits_above_ && port_->channel(0).fill == config_.credit_flits)
    throw std::invalid_argument("the receive buffer is full; take what it has delivered first");
  Flit flit;
  codec_.unpack(bytes, flit);
  if (leaves_credits_above_) {
    flit.link.has_credit = true;
    flit.link.credit_limit =
        static_cast<std::uint16_t>(port_->channel(0).sent + config_.credit_flits);
  }
  const bool is_sound = codec_.passes_crc(bytes) && !(is_flagged && config_.discard_uncorrectable);
  port_->receive({{is_sound ? &flit : nullptr}}, now(), *this);
}

bool SteppedPort::deliver(std::span<std::uint8_t> payload) {
  to_fill_ = payload;
  port_->deliver(now(), *this);
  return std::exchange(to_fill_, {}).empty();
}

}  // namespace faultline::link
