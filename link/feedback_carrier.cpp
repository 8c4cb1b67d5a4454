#include "link/feedback_carrier.h"

#include <utility>

namespace faultline::link {
namespace {

// So that a receiver that has lost count soon has it again.
constexpr int kMostImpliedInARow = 3;

}  // namespace

FeedbackCarrier::FeedbackCarrier(const ArqConfig& config)
    : config_(config), space_(config.space()) {}

void FeedbackCarrier::restart() { *this = FeedbackCarrier(config_); }

void FeedbackCarrier::exchange(StateExchange& state) {
  state(ack_, credit_wait_, implied_in_a_row_, sending_);
  if (config_.implies_numbers) state(receiving_);
  state.queue(naks_, [&](Nak& nak) { state(nak.sequence, nak.pass); });
}

void FeedbackCarrier::snapshot(Snapshot& state) {
  const auto sequence = [&](std::optional<Sequence>& number, const Snapshot::Origin& of) {
    bool is_known = number.has_value();
    state(is_known);
    number = is_known ? std::optional(number.value_or(0)) : std::nullopt;
    if (number) state.sequence(*number, of);
  };
  state.require(naks_.empty());
  state(credit_wait_, implied_in_a_row_);
  sequence(ack_, state.received());
  sequence(sending_, state.sent());
  sequence(receiving_, state.received());
}

void FeedbackCarrier::hold(LinkHeader& header) {
  if (std::exchange(header.has_ack, false)) ack_ = std::exchange(header.ack, 0);
  if (!std::exchange(header.has_nak, false)) return;
  naks_.push() = {std::exchange(header.nak, 0), std::exchange(header.nak_pass, false)};
  // The NAK goes first, and an older ACK behind it could pass for a new one.
  if (config_.kind->nak_acknowledges) ack_.reset();
}

void FeedbackCarrier::put_ack(LinkHeader& header) {
  header.has_ack = ack_.has_value();
  header.ack = std::exchange(ack_, std::nullopt).value_or(0);
}

bool FeedbackCarrier::put_nak(LinkHeader& header) {
  if (naks_.empty()) return false;
  header.has_nak = true;
  header.nak = naks_.front().sequence;
  header.nak_pass = naks_.front().pass;
  naks_.pop();
  return true;
}

bool FeedbackCarrier::send_control(Slot& slot, ReceiveBuffers& buffers, Instant now) {
  if (!config_.has_control_flits) return false;
  if (!has_feedback() && (!buffers.has_news(now) || credit_wait_++ < config_.ack_every))
    return false;
  credit_wait_ = 0;
  slot = {{{.kind = FlitKind::kControl}}};
  put_nak(slot.flit.link);
  put_ack(slot.flit.link);
  buffers.add_credit(slot.flit.link, now);
  return true;
}

void FeedbackCarrier::rearrange(Slot& slot, ReceiveBuffers& buffers, Instant now) {
  LinkHeader& header = slot.flit.link;
  const bool is_data = header.kind == FlitKind::kData;
  if (config_.has_control_flits && is_data) {
    hold(header);
    return;
  }
  buffers.add_credit(header, now);
  if (config_.has_control_flits) return;

  hold(header);
  header.is_implied =
      has_feedback() && sending_ == header.sequence && implied_in_a_row_ < kMostImpliedInARow;
  sending_ = is_data ? space_.after(header.sequence) : header.sequence;
  implied_in_a_row_ = header.is_implied ? implied_in_a_row_ + 1 : 0;
  if (!header.is_implied) return;
  header.sequence = 0;
  if (!put_nak(header)) put_ack(header);
}

const Flit* FeedbackCarrier::numbered(const Flit& flit) {
  if (flit.link.kind == FlitKind::kControl) return nullptr;
  numbered_ = flit;
  Sequence& sequence = numbered_.link.sequence;
  if (flit.link.is_implied) {
    if (!receiving_) return nullptr;
    sequence = *receiving_;
  }
  receiving_ = flit.link.kind == FlitKind::kData ? space_.after(sequence) : sequence;
  return &numbered_;
}

}  // namespace faultline::link
