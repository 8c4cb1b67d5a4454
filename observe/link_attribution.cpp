#include "observe/link_attribution.h"

#include <algorithm>
#include <utility>

namespace faultline::observe {
namespace {

std::int64_t shown(link::FlitNumber number) { return static_cast<std::int64_t>(number); }

}  // namespace

CauseSet LinkAttribution::OpenLosses::causes(link::FlitNumber first, link::FlitNumber end) const {
  CauseSet found;
  for (auto at = flits.lower_bound(first); at != flits.end() && at->first < end; ++at) {
    found.add(at->second);
  }
  return found;
}

CauseSet LinkAttribution::OpenLosses::all_causes() const {
  CauseSet found = causes(0, UINT64_MAX);
  found.add(acks);
  for (const CauseSet& channel : credits) found.add(channel);
  return found;
}

LinkAttribution::LinkAttribution(const phy::PhyConfig& phy, const link::LinkConfig& config,
                                 std::array<Port, link::kEnds> ports, Ledger& ledger)
    : config_(config),
      format_(phy, config.flit_bytes),
      ports_(std::move(ports)),
      ledger_(ledger),
      damaged_(ledger),
      codewords_(format_.codewords),
      outage_(ledger, phy.lanes) {
  follows_every_frame_ = false;
}

void LinkAttribution::arriving(const End& to, const Arrival& arrival) {
  const int sender = link::far_end(to.end);
  const auto& [frame, reception, damage, number, at] = arrival;
  if (!damage.inner.empty()) inspect_inner_words(sender, arrival);
  if (damage.codewords.empty() && frame.withheld.empty() && !losses_[sender].open) return;
  find_causes(arrival);
  inspect_codewords(sender, arrival);
  if (after_unreadable_[sender] != number) unreadable_by_[sender].clear();
  if (std::ranges::count(reception.flits, nullptr) == format_.flits)
    after_unreadable_[sender] = number + 1;
  note_bad_blocks(sender, arrival);

  for (int index = 0; index < format_.flits; ++index) {
    const link::Slot& slot = frame.slots[index];
    for (const link::Withheld& withheld : frame.withheld) {
      if (withheld.slot != index) continue;
      if (withheld.after.kind == link::FlitKind::kBlank)
        note_failure(sender, number, CauseSet(withheld.cause));
      note_losses(sender, slot, withheld.before, withheld.after, CauseSet(withheld.cause));
    }
    const int first = index / format_.group_flits * format_.group_codewords;
    const CauseSet causes = failed_codeword_causes(damage, first, first + format_.group_codewords);
    const link::Flit* received = reception.flits[index];
    if (received == nullptr) note_failure(sender, number, causes);
    if (!causes.empty()) inspect_flit(sender, slot, received, causes, at);
    if (received != nullptr && received->link == slot.flit.link) {
      hear_feedback(sender, received->link, at);
    }
  }
}

void LinkAttribution::note_failure(int sender, std::uint64_t frame, const CauseSet& causes) {
  if (!config_.arq.reacts_to_bad_flits()) return;
  Failures& failures = last_failures_[sender];
  if (frame > std::exchange(failures.last_frame, frame) + 1) failures.causes.clear();
  failures.causes.add(causes);
}

void LinkAttribution::received(const End& to, const Arrival& arrival) {
  if (losses_[link::far_end(to.end)].open) close_recovered(link::far_end(to.end), arrival.at);
}

void LinkAttribution::inspect_flit(int sender, const link::Slot& slot, const link::Flit* received,
                                   const CauseSet& causes, Instant at) {
  const link::Flit& sent = slot.flit;
  const std::string_view place = name_of(link::far_end(sender));
  if (received == nullptr) {
    ledger_.note(causes, {EventKind::kDiscarded, at, place});
    for (const Cause& cause : causes) recent_.failures.add(cause, 1);
    unreadable_by_[sender].add(causes);
    note_losses(sender, slot, sent.link, {}, causes);
    if (config_.arq.kind->replays) {
      ledger_.act(causes, Mechanism::kDiscard);
      ledger_.recover(causes, at);
    } else if (sent.link.kind == link::FlitKind::kData) {
      give_up(sender, damaged_.notice_missing(), slot.number, at);
    }
    return;
  }
  if (is_intact(*received, sent)) return;
  ledger_.note(causes, {EventKind::kPassedCrc, at, place});
  if (received->link != sent.link || received->packet.id != sent.packet.id)
    damaged_.suspect(causes);
  note_losses(sender, slot, sent.link, received->link, causes);
  if (received->link.kind != link::FlitKind::kData) return;
  damaged_.add(received->packet.id, DamagedPackets::Fate::kAltered, causes);
  if (sent.link.kind == link::FlitKind::kData && received->packet.id != sent.packet.id) {
    damaged_.add(sent.packet.id, DamagedPackets::Fate::kAltered, causes);
  }
}

// Records whatever `sent` had that `arrived` lacks.
void LinkAttribution::note_losses(int sender, const link::Slot& slot, const link::LinkHeader& sent,
                                  const link::LinkHeader& arrived, const CauseSet& causes) {
  OpenLosses& losses = losses_[sender];
  OpenLosses& opposite = losses_[link::far_end(sender)];
  follows_every_frame_ = losses.open = opposite.open = true;
  const bool unread = arrived.kind == link::FlitKind::kBlank;
  if (sent.kind == link::FlitKind::kData &&
      (arrived.kind != sent.kind || arrived.sequence != sent.sequence)) {
    if (!config_.arq.kind->replays) {
      if (arrived.kind != link::FlitKind::kData) {
        damaged_.add(slot.flit.packet.id, DamagedPackets::Fate::kMissing, causes);
      }
    } else if (slot.number >= ports_[link::far_end(sender)].protocol->window().expected) {
      losses.flits[slot.number].add(causes);
    } else {
      opposite.acks.add(causes);  // A repeat, which would have drawn a new ACK.
      if (sent.is_replay) damaged_.suspect_of_damage(causes);
    }
  }
  if (sent.has_ack && (unread || !arrived.has_ack || arrived.ack != sent.ack))
    losses.acks.add(causes);
  // A periodic repeat of a total that the peer already has is no loss.
  const bool had_new_credit =
      sent.has_credit &&
      sent.credit_limit !=
          (ports_[link::far_end(sender)].protocol->channel(sent.credit_channel).limit &
           ((1 << config_.credit_bits) - 1));
  if (had_new_credit &&
      (unread || !arrived.has_credit || arrived.credit_limit != sent.credit_limit)) {
    losses.credits[sent.credit_channel].add(causes);
  }
  if (sent.has_nak && (unread || !arrived.has_nak || arrived.nak != sent.nak)) {
    const link::Window asked = ports_[link::far_end(sender)].protocol->window();
    const link::SequenceSpace space = config_.arq.space();
    const link::FlitNumber offset = space.distance(
        asked.oldest, config_.arq.kind->nak_names_last_good ? space.after(sent.nak) : sent.nak);
    if (offset < asked.outstanding()) opposite.flits[asked.oldest + offset].add(causes);
  }
}

void LinkAttribution::hear_feedback(int sender, const link::LinkHeader& header, Instant at) {
  OpenLosses& losses = losses_[sender];
  const std::string_view place = name_of(link::far_end(sender));
  if (header.has_ack || (header.has_nak && config_.arq.kind->nak_acknowledges)) {
    restore(losses.acks, Mechanism::kLaterAck, {EventKind::kAckRestored, at, place});
  }
  if (header.has_credit) {
    restore(losses.credits[header.credit_channel], Mechanism::kCreditUpdate,
            {EventKind::kCreditRestored, at, place, header.credit_channel});
  }
}

void LinkAttribution::restore(CauseSet& causes, Mechanism mechanism, const Event& event) {
  ledger_.note(causes, event);
  ledger_.act(causes, mechanism);
  ledger_.recover(causes, event.at);
  causes.clear();
}

void LinkAttribution::close_recovered(int sender, Instant at) {
  OpenLosses& losses = losses_[sender];
  const link::Port& port = *ports_[link::far_end(sender)].protocol;
  const Replay& replay = last_replay_[sender];
  while (!losses.flits.empty() && losses.flits.begin()->first < port.window().expected) {
    auto& [number, causes] = *losses.flits.begin();
    std::map<link::FlitNumber, CauseSet>& late = redelivered_[sender];
    late.erase(late.begin(), late.lower_bound(ports_[sender].protocol->window().oldest));
    late[number] = causes;
    // The replay may have started before this flit's damage had even arrived.
    const bool covered = number >= replay.first && number < replay.end;
    restore(causes, covered ? replay.trigger : Mechanism::kNothingInUse,
            {EventKind::kRedelivered, at, name_of(link::far_end(sender)), shown(number)});
    losses.flits.erase(losses.flits.begin());
  }
  if (port.window().outstanding() == 0) losses.acks.clear();  // Nobody is waiting for them.
  losses.open = !losses.flits.empty() || !losses.acks.empty() ||
                !std::ranges::all_of(losses.credits, &CauseSet::empty);
  follows_every_frame_ = losses_[0].open || losses_[1].open;
}

void LinkAttribution::give_up(int sender, const CauseSet& causes, link::FlitNumber number,
                              Instant at) {
  ledger_.note(causes, {EventKind::kGivenUp, at, name_of(link::far_end(sender)), shown(number)});
  ledger_.act(causes, Mechanism::kNoReplay);
}

void LinkAttribution::flushed(const End& to, const link::Frame& frame, Instant at) {
  const int sender = link::far_end(to.end);
  if (config_.arq.kind->replays) return;
  for (const link::Slot& slot : frame.slots) {
    if (slot.flit.link.kind != link::FlitKind::kData) continue;
    damaged_.add(slot.flit.packet.id, DamagedPackets::Fate::kKnownLost, outage_.causes());
    give_up(sender, outage_.causes(), slot.number, at);
  }
  for (const link::Withheld& withheld : frame.withheld) {
    if (withheld.after.kind != link::FlitKind::kBlank) continue;
    const link::Slot& slot = frame.slots[withheld.slot];
    damaged_.add(slot.flit.packet.id, DamagedPackets::Fate::kKnownLost, CauseSet(withheld.cause));
    give_up(sender, CauseSet(withheld.cause), slot.number, at);
  }
}

// Silence is also explained by the ACKs that were lost on the way back, and by one that is late
// because its flit was.
CauseSet LinkAttribution::explain(int sender, const link::PortAction& action,
                                  bool by_silence) const {
  CauseSet causes = losses_[sender].causes(action.first, action.end);
  if (by_silence) causes.add(losses_[link::far_end(sender)].acks);
  if (const auto late = redelivered_[sender].find(action.first);
      by_silence && late != redelivered_[sender].end())
    causes.add(late->second);
  if (causes.empty()) {
    causes = last_failures_[sender].causes;
    if (by_silence) causes.add(last_failures_[link::far_end(sender)].causes);
  }
  if (causes.empty()) causes = damaged_.suspects();
  // A timer that is too short needs no fault.
  return causes.empty() && by_silence ? CauseSet(Cause{}) : causes;
}

CauseSet LinkAttribution::note_flush(const End& by, const link::PortAction& action) {
  const bool is_in_outage = state_ != link::LinkState::kUp;
  const CauseSet causes = is_in_outage ? outage_.causes() : explain(by.end, action, true);
  const link::FlitNumber first =
      std::max(action.first, ports_[link::far_end(by.end)].protocol->window().expected);
  const std::vector<Packet> held = by.port.packets_held();
  for (link::FlitNumber number = first; number < action.end; ++number)
    damaged_.add(held[number - action.first].id, DamagedPackets::Fate::kFlushed, causes);
  OpenLosses& losses = losses_[by.end];
  const bool is_loss_certain = is_in_outage || !losses.causes(first, action.end).empty();
  ledger_.act(causes, is_loss_certain ? Mechanism::kNoReplay : Mechanism::kTimeout);
  ledger_.recover(causes, action.at);
  losses.flits.clear();
  return causes;
}

void LinkAttribution::acted(const End& by, const link::PortAction& action) {
  const int end = by.end;
  Event event{action.kind, action.at, name_of(end), shown(action.first)};
  CauseSet causes;
  switch (action.kind) {
    case EventKind::kNak:
      causes = explain(link::far_end(end), action, false);
      break;
    case EventKind::kTimeout:
      causes = explain(end, action, true);
      break;
    case EventKind::kReplay: {
      causes = explain(end, action, action.trigger == Mechanism::kTimeout);
      if (action.trigger == Mechanism::kReplay) causes.add(outage_.causes());
      ledger_.act(causes, action.trigger);
      ledger_.recover(causes, action.at);
      for (const Cause& cause : causes) recent_.failures.add(cause, 1);
      // A repeated NAK can arrive after its flit, and then costs a needless replay.
      const bool is_echo = causes.empty() && action.trigger == Mechanism::kNak;
      last_replay_[end] = {is_echo ? last_replay_[end].causes : causes, action.trigger,
                           action.first, action.end};
      break;
    }
    case EventKind::kGivenUp:
      give_up(link::far_end(end), damaged_.notice_missing(), action.first, action.at);
      break;
    case EventKind::kFlushed:
      causes = note_flush(by, action);
      break;
    case EventKind::kRetryLimit:
      causes = explain(end, action, true);
      outage_.add(causes);
      break;
    case EventKind::kBadBlockLimit: {
      const Ring<CauseSet>& blocks = bad_blocks_[link::far_end(end)];
      Blame blame;
      for (std::size_t at = 0; at < blocks.size(); ++at) {
        for (const Cause& cause : blocks[at]) blame.add(cause, 1);
      }
      // The count stops at the limit, so a cause with most of it was well on its way alone.
      causes = blame.decisive(0.75 * config_.bad_blocks->limit);
      event.number = config_.bad_blocks->limit;
      outage_.add(causes);
      break;
    }
    case EventKind::kCreditTimeout:
      causes = unreadable_by_[link::far_end(end)];
      outage_.add(causes);
      break;
    default:
      break;
  }
  ledger_.note(causes, event);
}

// Selective repeat can have several replays queued, each for a flit of its own.
void LinkAttribution::replayed(const End& by, link::FlitNumber number) {
  const int sender = by.end;
  const Replay& replay = last_replay_[sender];
  const bool latest = number >= replay.first && number < replay.end;
  const CauseSet own = latest ? CauseSet() : losses_[sender].causes(number, number + 1);
  ledger_.charge(own.empty() ? replay.causes : own, &FaultCost::flits_replayed);
}

void LinkAttribution::state_changed(int /*link*/, link::LinkState state, int /*lanes*/,
                                    Instant at) {
  state_ = state;
  if (state == link::LinkState::kUp) ports_resumed(at);
}

// The closing exchange of a retraining carries the ACKs and the credits.
void LinkAttribution::ports_resumed(Instant at) {
  give_up(0, damaged_.notice_missing(), ports_[0].protocol->window().oldest, at);
  for (int sender = 0; sender < link::kEnds; ++sender) {
    hear_feedback(sender, {.has_ack = true}, at);
    for (int channel = 0; channel < config_.virtual_channels; ++channel) {
      hear_feedback(sender,
                    {.has_credit = true, .credit_channel = static_cast<std::uint8_t>(channel)}, at);
    }
    close_recovered(sender, at);
    bad_blocks_[sender].clear();
    unreadable_by_[sender].clear();
  }
  outage_.close();
  damaged_.back_in_step();
}

void LinkAttribution::hand_over() {
  losses_ = {};
  outage_.hand_over();
}

CauseSet LinkAttribution::causes_of_delay(int sender) const {
  CauseSet causes = last_replay_[sender].causes;
  causes.add(losses_[link::far_end(sender)].all_causes());
  return causes;
}

// Damage still on the wire leaves a fault pending only if that is all it has done so far.
void LinkAttribution::frame_in_flight(const link::Frame& frame) {
  const auto leave_pending = [&](const Cause& cause) {
    if (cause.fault != kBackground && !ledger_.was_seen(cause.fault))
      ledger_.act(CauseSet(cause), Mechanism::kRunEnded);
  };
  for (const phy::LaneErrors::Group& group : frame.errors.groups) leave_pending(group.cause);
  for (const link::Withheld& withheld : frame.withheld) leave_pending(withheld.cause);
}

void LinkAttribution::finish(bool stuck, Instant at) {
  CauseSet open = damaged_.notice_missing();
  for (const OpenLosses& losses : losses_) open.add(losses.all_causes());
  // Noise is forever in the middle of some replay. That is news only if nothing ever got through.
  const bool any_accepted = ports_[0].protocol->counters().flits_accepted +
                                ports_[1].protocol->counters().flits_accepted >
                            0;
  if (!stuck && (any_accepted || losses_[0].flits.size() + losses_[1].flits.size() == 0))
    open.remove(kBackground);
  if (!outage_.is_handed_over()) open.add(outage_.causes());
  if (stuck && open.empty()) open = damaged_.suspects();
  ledger_.act(open, stuck ? Mechanism::kStuck : Mechanism::kRunEnded);
  outage_.finish(at);
}

}  // namespace faultline::observe
