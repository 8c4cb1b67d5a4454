#include "verify/slotted_link.h"

namespace faultline::verify {
namespace {

void exchange_flit(link::StateExchange& state, link::Flit& flit) {
  link::LinkHeader& header = flit.link;
  state(header.kind, header.sequence, header.ack, header.nak);
  state.flags(header.has_ack, header.has_nak, header.pass, header.nak_pass, header.is_implied,
              header.follows_payload, header.is_selective, header.is_replay);
  state.flags(header.is_init, header.is_echo, header.has_total);
  if (header.kind == link::FlitKind::kData) {
    state.sent(flit.packet);
  } else {
    flit.packet.id = {};
  }
}

}  // namespace

// Its client numbers the packets from 0, as the ARQ numbers its flits.
struct SlottedLink::End final : PacketClient {
  explicit End(const link::LinkConfig& config)
      : credits(config),
        buffers(config, report),
        arq(config.arq.kind->make({config.arq, credits, buffers, report, make_buffer})) {}

  bool take(ChannelMask /*open*/, Instant /*now*/, Packet& packet) override {
    if (!std::exchange(has_offer, false)) return false;
    packet.id = {{}, static_cast<std::uint32_t>(taken++)};
    return true;
  }
  bool offer(const Packet& /*packet*/, Instant /*now*/) override { return true; }

  link::PortReport report;
  link::ReplayBufferFactory make_buffer = link::make_replay_buffer;
  link::CreditAccount credits;
  link::ReceiveBuffers buffers;
  std::unique_ptr<link::Arq> arq;
  Ring<link::Flit> wire;  // That leaves it.
  bool has_offer = false;
  link::FlitNumber taken = 0;
  link::FlitNumber delivered = 0;
};

SlottedLink::SlottedLink(const link::LinkConfig& config, const link::LinkTiming& timing,
                         int flight_slots)
    : config_(config), slot_(timing.frame), flight_slots_(flight_slots) {
  for (auto& end : ends_) {
    end = std::make_unique<End>(config_);
    end->arq->set_timing(timing);
  }
}

SlottedLink::~SlottedLink() = default;

SlottedLink::Outcome SlottedLink::step(const Choice& choice) {
  Outcome outcome;
  for (int sender = 0; sender < link::kEnds; ++sender) {
    Ring<link::Flit>& wire = ends_[sender]->wire;
    if (wire.size() < flight_slots_) continue;
    End& to = *ends_[link::far_end(sender)];
    const link::Flit* flit = choice.loses[sender] ? nullptr : &wire.front();
    to.arq->receive({&flit, 1}, now_);
    wire.pop();
    to.buffers.drain([&](const Packet& packet) {
      ++outcome.deliveries;
      const auto due = static_cast<std::int64_t>(to.delivered++);
      if (outcome.misdelivered_by == 0) outcome.misdelivered_by = packet.id.sequence - due;
      return true;
    });
  }
  const link::FlitNumber taken = ends_[0]->taken;
  ends_[0]->has_offer = choice.offers;
  for (auto& end : ends_) {
    link::Slot slot;
    end->arq->transmit({&slot, 1}, now_, *end);
    slot.flit.link.has_credit = false;
    outcome.sent_data = outcome.sent_data || slot.flit.link.kind == link::FlitKind::kData;
    end->wire.push() = std::move(slot.flit);
  }
  outcome.took_packet = ends_[0]->taken > taken;
  now_ += slot_;
  return outcome;
}

bool SlottedLink::has_undelivered() const { return ends_[1]->delivered < ends_[0]->taken; }

void SlottedLink::exchange(link::StateExchange& state,
                           const std::array<std::int64_t, link::kEnds>& origins) {
  for (int index = 0; index < link::kEnds; ++index) {
    End& end = *ends_[index];
    state.origin = {now_, slot_, origins[index], origins[link::far_end(index)]};
    end.arq->exchange(state);
    state.sent(end.taken);
    state.received(end.delivered);
    state.queue(end.wire, [&](link::Flit& flit) { exchange_flit(state, flit); });
  }
}

std::string_view SlottedLink::save() {
  const auto size = static_cast<std::int64_t>(config_.arq.space().size());
  std::array<std::int64_t, link::kEnds> origins{};
  for (int index = 0; index < link::kEnds; ++index) {
    const link::FlitNumber first =
        std::min(ends_[index]->arq->window().oldest, ends_[link::far_end(index)]->delivered);
    origins[index] = (static_cast<std::int64_t>(first) / size - 1) * size;
  }
  link::StateExchange state(link::StateExchange::Way::kSave, bytes_);
  exchange(state, origins);
  return {bytes_.data(), state.size()};
}

void SlottedLink::load(std::string_view saved) {
  std::ranges::copy(saved, bytes_.begin());
  link::StateExchange state(link::StateExchange::Way::kLoad, bytes_);
  now_ = kStart + slot_;
  exchange(state, {});
}

}  // namespace faultline::verify
