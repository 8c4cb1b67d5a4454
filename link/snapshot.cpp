#include "link/snapshot.h"

#include <algorithm>

namespace faultline::link {

Snapshot::Snapshot(const LinkConfig& config, RefreshTimer refresh, Duration frame)
    : space_(config.arq.space()),
      credit_mask_((1U << config.credit_bits) - 1),
      refresh_(refresh),
      frame_(frame) {}

void Snapshot::start_saving(Setting& setting) {
  setting_ = &setting;
  is_loading_ = false;
  is_at_rest_ = true;
  has_payload_ = false;
  saved_.clear();
  setting.counters.clear();
  setting.constants.clear();
  setting.next_alarm = kNever;
}

void Snapshot::start_loading(Setting& setting, std::string_view state) {
  setting_ = &setting;
  is_loading_ = is_at_rest_ = true;
  unread_ = state;
  counters_read_ = 0;
}

// Seven bits a byte with the sign lowest, since nearly all values are small and states are many.
std::uint64_t Snapshot::exchange(std::uint64_t value) {
  if (!is_loading_) {
    std::uint64_t left = value << 1 ^ -(value >> 63);
    for (; left >= 0x80; left >>= 7) saved_.push_back(static_cast<char>(left | 0x80));
    saved_.push_back(static_cast<char>(left));
    return value;
  }
  std::uint64_t read = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(unread_.front());
    unread_.remove_prefix(1);
    read |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return read >> 1 ^ -(read & 1);
  }
}

void Snapshot::counter(std::uint64_t& count) {
  if (is_loading_) {
    count = setting_->counters[counters_read_++];
  } else {
    setting_->counters.push_back(count);
  }
}

void Snapshot::sequence(Sequence& sequence, const Origin& of) {
  const FlitNumber size = space_.size();
  const FlitNumber behind = exchange(is_loading_ ? 0 : size - space_.distance(of.flit, sequence));
  if (is_loading_) sequence = space_.wrap(of.flit + size - behind);
}

void Snapshot::packet(Packet& packet, const Origin& of) {
  if (is_loading_) packet.payload.reset();
  has_payload_ = has_payload_ || packet.payload;
  Flow& flow = packet.id.flow;
  (*this)(flow.source, flow.destination, flow.channel);
  wrapping(packet.id.sequence, of.packets[flow.channel], kPacketSequenceMask);
}

void Snapshot::instant(Instant& at) {
  const auto ahead = static_cast<Duration::rep>(exchange((at - now()).count()));
  if (is_loading_) at = now() + Duration{ahead};
}

void Snapshot::timer(Instant& at, Duration past) {
  bool is_set = at != kNever;
  (*this)(is_set);
  // The next tick takes in frames that have arrived since the last one, each at its own time.
  Instant due = std::max(at, now() - frame_ - past);
  if (is_set) instant(due);
  if (is_loading_) at = is_set ? due : kNever;
}

void Snapshot::alarm(Instant at) {
  bool has_rung = at <= now();
  (*this)(has_rung);
  constant((at - kStart).count());
  constant(has_rung ? 1 : 0);
  if (!has_rung) setting_->next_alarm = std::min(setting_->next_alarm, at);
}

void Snapshot::metronome(Instant& next, Duration interval) const {
  const Instant last_frame = now() - frame_;
  if (!is_loading_ || next > last_frame) return;
  const Duration period = std::max((interval + frame_ - kShortestTime) / frame_ * frame_, frame_);
  const Duration since_first = (last_frame - next) / frame_ * frame_;
  next = later(last_frame - since_first % period, interval);
}

}  // namespace faultline::link
