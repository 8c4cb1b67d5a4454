// The part of a link's attribution that puts the decoder's work down to its causes.

#include <algorithm>
#include <utility>

#include "observe/link_attribution.h"

namespace faultline::observe {

// A failed codeword belongs to the causes that were enough alone.
void LinkAttribution::find_causes(const Arrival& arrival) {
  const auto& codewords = arrival.damage.codewords;
  const auto& hits = arrival.damage.hits;
  const auto cause_of = [&](const link::FrameDamage::Hit& hit) -> const Cause& {
    return arrival.frame.errors.groups[hit.group].cause;
  };
  for (const link::CodewordDamage& codeword : codewords) {
    codewords_[codeword.index].causes.clear();
    codewords_[codeword.index].bystanders.clear();
  }
  for (const link::FrameDamage::Hit& hit : hits) codewords_[hit.codeword].causes.add(cause_of(hit));
  for (const link::CodewordDamage& codeword : codewords) {
    auto& [causes, bystanders] = codewords_[codeword.index];
    if (codeword.fate == link::CodewordFate::kCorrected || causes.begin() + 1 == causes.end())
      continue;
    Blame blame;
    for (const link::FrameDamage::Hit& hit : hits) {
      if (hit.codeword == codeword.index) blame.add(cause_of(hit), hit.symbols);
    }
    bystanders = std::exchange(causes, blame.decisive(format_.correctable()));
    for (const Cause& cause : causes) bystanders.remove(cause.fault);
    bystanders.remove(kBackground);
  }
}

CauseSet LinkAttribution::failed_codeword_causes(const link::FrameDamage& damage, int first,
                                                 int end) const {
  CauseSet causes;
  for (const link::CodewordDamage& codeword : damage.codewords) {
    if (codeword.fate != link::CodewordFate::kCorrected && codeword.index >= first &&
        codeword.index < end)
      causes.add(codewords_[codeword.index].causes);
  }
  return causes;
}

void LinkAttribution::note_bad_blocks(int sender, const Arrival& arrival) {
  for (const int block : arrival.reception.bad_blocks) {
    if (!config_.bad_blocks) break;
    // A flit's CRC condemns its last block, whichever of its codewords was hit.
    const int end = (block + 1) * format_.interleave;
    const int first =
        block * format_.interleave / format_.group_codewords * format_.group_codewords;
    Ring<CauseSet>& latest = bad_blocks_[sender];
    if (std::ssize(latest) == config_.bad_blocks->limit) latest.pop();
    latest.push() = failed_codeword_causes(arrival.damage, first, end);
  }
}

void LinkAttribution::corrected(const End& by, const link::Corrections& corrections) {
  for (const link::Corrections::OfCause& own : corrections.causes) {
    const CauseSet causes(own.cause);
    charge_bits(own.cause, own.bit_errors);
    ledger_.note_repeats(own.cause, {EventKind::kCorrected, own.last_at, name_of(by.end)},
                         own.codewords);
    ledger_.recover(causes, own.last_at);
    ledger_.charge(causes, &FaultCost::codewords_corrected, own.codewords);
  }
}

void LinkAttribution::charge_bits(const Cause& cause, std::uint64_t bits) {
  ledger_.charge(CauseSet(cause), &FaultCost::bit_errors, bits);
  recent_.errors.add(cause, static_cast<double>(bits));
}

void LinkAttribution::inspect_inner_words(int sender, const Arrival& arrival) {
  const std::string_view place = name_of(link::far_end(sender));
  for (std::size_t group = 0; group < arrival.damage.inner.size(); ++group) {
    const auto& [bits, corrected, failed] = arrival.damage.inner[group];
    const Cause& cause = arrival.frame.errors.groups[group].cause;
    charge_bits(cause, bits);
    CauseSet causes(cause);
    if (failed > 0) ledger_.note(causes, {EventKind::kInnerFailed, arrival.at, place, failed});
    if (corrected > 0)
      restore(causes, Mechanism::kInnerCorrection,
              {EventKind::kInnerCorrected, arrival.at, place, corrected});
  }
}

void LinkAttribution::inspect_codewords(int sender, const Arrival& arrival) {
  for (const link::FrameDamage::Hit& hit : arrival.damage.hits) {
    if (!format_.has_inner) charge_bits(arrival.frame.errors.groups[hit.group].cause, hit.bits);
  }
  const std::string_view place = name_of(link::far_end(sender));
  const Instant at = arrival.at;
  for (const link::CodewordDamage& codeword : arrival.damage.codewords) {
    auto& [causes, bystanders] = codewords_[codeword.index];
    if (!bystanders.empty() && config_.arq.kind->replays)
      restore(bystanders, Mechanism::kBystander, {EventKind::kOvershadowed, at, place});
    if (codeword.fate == link::CodewordFate::kCorrected) {
      ledger_.note(causes, {EventKind::kCorrected, at, place, codeword.bad_symbols});
      ledger_.act(causes, Mechanism::kCorrection);
      ledger_.recover(causes, at);
      ledger_.charge(causes, &FaultCost::codewords_corrected);
    } else if (codeword.fate != link::CodewordFate::kUnprotected) {
      const bool flagged = codeword.fate == link::CodewordFate::kUncorrectable;
      ledger_.note(causes, {flagged ? EventKind::kUncorrectable : EventKind::kMiscorrected, at,
                            place, codeword.bad_symbols});
      ledger_.charge(causes, &FaultCost::codewords_failed);
    }
  }
}

}  // namespace faultline::observe
