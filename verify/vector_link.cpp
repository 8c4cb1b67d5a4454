#include "verify/vector_link.h"

namespace faultline::verify {

bool VectorLink::End::take(ChannelMask open, Instant /*now*/, Packet& packet) {
  if (!sends || (open & 1) == 0) return false;
  packet = {{{0, 1, 0}, packets++ & kPacketSequenceMask}};
  return true;
}

VectorLink::VectorLink(const phy::PhyConfig& phy, const link::LinkConfig& config)
    : format_(phy, config.flit_bytes),
      map_(format_, phy::first_lanes(phy.lanes)),
      rate_(phy.lane_rate),
      codec_(std::make_shared<const link::FlitCodec>(config.flit_format())),
      fec_(phy.make_codec(config.flit_bytes)),
      encoder_(phy, codec_, config.flit_bytes),
      decoder_(phy, config, codec_, link::Fidelity::kBit) {
  const link::LinkTiming timing(phy, format_, phy.lanes);
  flight_blocks_ = (timing.round_trip_flits / format_.flits + 1) / 2;
  link::LinkConfig patient = config;
  if (!config.arq.kind->flushes) patient.arq.max_retries = INT32_MAX;
  for (End& end : ends_) {
    end.port = link::make_port(patient, format_.blocks());
    end.port->set_timing(timing);
  }
  ends_[0].sends = true;
}

std::array<std::vector<link::Slot>, link::kEnds> VectorLink::exchange_flits() {
  const Instant now = kStart + rate_.time_of(static_cast<LaneBit>(blocks_++) * map_.lane_bits());
  for (int sender = 0; sender < link::kEnds; ++sender) {
    auto& wire = ends_[sender].wire;
    if (wire.size() < flight_blocks_) continue;
    link::Reception reception;
    for (const auto& flit : wire.front()) reception.flits.push_back(flit ? &*flit : nullptr);
    End& to = ends_[link::far_end(sender)];
    to.port->receive(reception, now, to);
    wire.pop_front();
  }
  std::array<std::vector<link::Slot>, link::kEnds> sent;
  for (int index = 0; End & end : ends_) {
    std::vector<link::Slot>& slots = sent[index++];
    slots.resize(format_.flits);
    end.port->transmit(slots, now, end);
    end.wire.emplace_back();
    for (const link::Slot& slot : slots) end.wire.back().emplace_back(slot.flit);
  }
  return sent;
}

void VectorLink::skip() { exchange_flits(); }

std::vector<std::uint8_t> VectorLink::bytes_of(const std::vector<link::Slot>& slots) const {
  std::vector<std::uint8_t> bytes(slots.size() * format_.flit_bytes);
  for (std::size_t at = 0; at < slots.size(); ++at)
    codec_->pack(slots[at].flit, std::span(bytes).subspan(at * format_.flit_bytes));
  return bytes;
}

VectorBlock VectorLink::step(const Damager& damage) {
  VectorBlock block{blocks_};
  link::Frame frame{&map_, static_cast<LaneBit>(blocks_) * map_.lane_bits()};
  const auto sent = exchange_flits();
  block.slots = frame.slots = sent[0];
  block.flits = bytes_of(sent[0]);
  block.feedback = bytes_of(sent[1]);
  encoder_.encode(frame);
  block.codewords = frame.codewords;
  block.wire = frame.wire;
  damage(frame);
  decode(frame, block);
  return block;
}

// The link's decoder shows only flits, so the codewords are decoded here once more.
void VectorLink::decode(link::Frame& frame, VectorBlock& block) {
  decoder_.decode(frame);
  block.damage = decoder_.damage().codewords;
  for (std::size_t at = 0; const link::Flit* flit : decoder_.reception().flits) {
    block.is_usable.push_back(flit != nullptr);
    ends_[0].wire.back()[at++] = flit != nullptr ? std::optional(*flit) : std::nullopt;
  }
  block.damaged_wire = frame.wire;
  block.received.resize(format_.symbols());
  map_.gather(frame.wire, block.received);
  block.decoded = block.received;
  block.verdicts.resize(format_.codewords);
  fec_->decode(block.decoded, block.verdicts);
  const std::span decoded(block.decoded);
  const std::size_t length = format_.codeword_symbols;
  for (int index = 0; index < format_.codewords; ++index)
    format_.refuse_unsent(index, decoded.subspan(index * length, length), block.verdicts[index]);
  std::vector<std::uint8_t> bytes(format_.group_buffer_bytes());
  for (std::size_t first = 0; first < decoded.size(); first += format_.group_symbols()) {
    format_.to_bytes(decoded.subspan(first, format_.group_symbols()), bytes);
    std::copy_n(bytes.begin(), format_.group_flits * format_.flit_bytes,
                std::back_inserter(block.decoded_flits));
  }
}

}  // namespace faultline::verify
