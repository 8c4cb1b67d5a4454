#include "flow/port_counts.h"

#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <numeric>

#include "systemc_models/link.h"

namespace faultline::flow {
namespace {

std::uint64_t draw_count(double mean, RandomStream& random) {
  constexpr double kNearlyNormal = 1e6;
  if (mean < 1e-15) return 0;
  if (mean < kNearlyNormal) return boost::random::poisson_distribution<std::int64_t>(mean)(random);
  return std::llround(boost::random::normal_distribution<>(mean, std::sqrt(mean))(random));
}

// A failure costs a replay when it hits data.
std::uint64_t draw_replays(std::uint64_t failed, double load, RandomStream& random) {
  return load >= 1 ? failed
                   : std::min(draw_count(static_cast<double>(failed) * load, random), failed);
}

Estimate pooled(const Estimate& seen, double share_seen, const Estimate& expected, double extra) {
  const Estimate one = seen * share_seen;
  const Estimate other = expected * (1 - share_seen);
  return {one.value + other.value + extra, one.low + other.low + extra,
          one.high + other.high + extra};
}

std::uint64_t flits_in_a_replay(const models::Link& link, std::int64_t round_trip_flits) {
  const link::ArqConfig& arq = link.setup().link.arq;
  const bool goes_back =
      arq.kind->closed_form->resends == link::ArqClosedForm::Resends::kAllFromTheLoss;
  return goes_back
             ? std::min<std::int64_t>(round_trip_flits + link.format().flits, arq.widest_window())
             : 1;
}

}  // namespace

PortCounts::PortCounts(const models::Fabric& links, const Background& background,
                       observe::Ledger& ledger)
    : links_(links), background_(background), ledger_(&ledger) {
  for (const auto& link : links) {
    const models::LinkSetup& setup = link->setup();
    for (int sender = 0; sender < link::kEnds; ++sender) {
      ways_.push_back({{setup.seed, setup.port_names[link::far_end(sender)] + "/counts"},
                       std::vector<std::uint64_t>(link->format().correctable() + 1)});
    }
  }
}

PortCounts PortCounts::detached() const {
  PortCounts copy = *this;
  copy.ledger_ = nullptr;
  return copy;
}

void PortCounts::advance(int index, const SleepingLink& sleeper, std::span<const double> flits,
                         Instant now) {
  models::Link& link = sleeper.link();
  const link::FrameFormat& format = link.format();
  for (int sender = 0; sender < link::kEnds; ++sender) {
    const std::size_t at = nvswitch::LinkEnd{index, sender}.index();
    Direction& way = ways_[at];
    const std::uint64_t frames = sleeper.frames_asleep(now);
    const auto fresh = static_cast<double>(frames - std::exchange(way.frames, frames));
    const double carried = flits[at] - std::exchange(way.flits, flits[at]);
    if (fresh == 0) continue;
    const double load = carried / (fresh * format.flits);
    const analysis::ErrorRates& rates = background_.rates(index, sender);
    faults::ExpectedErrors from_faults = sleeper.expected_errors(sender, now);
    // A codeword that a fault has hit is drawn with that fault.
    const double hit =
        std::reduce(from_faults.codewords.begin(), from_faults.codewords.end()) -
        std::reduce(way.from_faults.codewords.begin(), way.from_faults.codewords.end());
    const double codewords = fresh * format.codewords;
    const std::uint64_t bits =
        draw_count(rates.raw_ber.estimate.value * codewords * format.codeword_symbols *
                       format.symbol_bits * format.sent_share(),
                   way.random);
    const std::uint64_t bits_before = way.bit_errors;
    const std::uint64_t failed_before = way.failed;
    way.bit_errors += bits;
    if (ledger_ != nullptr) {
      ledger_->charge(CauseSet(Cause{}), &observe::FaultCost::bit_errors, bits);
      if (format.has_inner && bits > 0)
        ledger_->act(CauseSet(Cause{}), Mechanism::kInnerCorrection);
      link.attribution().recent().errors.add(Cause{}, static_cast<double>(bits));
    }
    draw_noise(rates, std::max(codewords - hit, 0.0), load, link, way);
    if (!from_faults.sources.empty())
      draw_fault_errors(rates, from_faults, link, link::far_end(sender), load, way);
    way.from_faults = std::move(from_faults);
    const std::uint64_t wrong = way.bit_errors - bits_before;
    way.bits_corrected +=
        wrong - std::min(wrong, (way.failed - failed_before) * way.histogram.size());
  }
}

void PortCounts::draw_noise(const analysis::ErrorRates& rates, double codewords, double load,
                            models::Link& link, Direction& way) {
  const std::uint64_t failed = draw_count(rates.codeword.estimate.value * codewords, way.random);
  std::uint64_t corrected = 0;
  for (std::size_t bin = 1; bin < way.histogram.size(); ++bin) {
    const std::uint64_t count = draw_count(rates.histogram[bin] * codewords, way.random);
    way.histogram[bin] += count;
    corrected += count;
  }
  const std::uint64_t replays = draw_replays(failed, load, way.random);
  way.failed += failed;
  way.replays += replays;
  if (ledger_ == nullptr) return;
  const CauseSet noise{Cause{}};
  if (corrected > 0) ledger_->act(noise, Mechanism::kCorrection);
  ledger_->charge(noise, &observe::FaultCost::codewords_corrected, corrected);
  if (failed == 0) return;
  ledger_->act(noise, replays > 0 ? Mechanism::kNak : Mechanism::kDiscard);
  ledger_->charge(noise, &observe::FaultCost::codewords_failed, failed);
  ledger_->charge(noise, &observe::FaultCost::flits_replayed,
                  replays * flits_in_a_replay(link, link.timing().round_trip_flits));
  link.attribution().recent().failures.add(Cause{}, static_cast<double>(failed));
}

void PortCounts::draw_fault_errors(const analysis::ErrorRates& rates,
                                   const faults::ExpectedErrors& from_faults, models::Link& link,
                                   int receiver, double load, Direction& way) {
  const std::size_t beyond = way.histogram.size();
  way.from_faults.codewords.resize(beyond + 1);
  std::vector<double> expected(beyond + 1);
  for (std::size_t own = 1; own <= beyond; ++own) {
    const double codewords = from_faults.codewords[own] - way.from_faults.codewords[own];
    expected[beyond] += codewords * rates.codeword.estimate.value;
    for (std::size_t noise = 0; noise < beyond; ++noise)
      expected[std::min(own + noise, beyond)] += codewords * rates.histogram[noise];
  }
  for (std::size_t bin = 1; bin < beyond; ++bin)
    way.histogram[bin] += draw_count(expected[bin], way.random);
  // Whether a fault gets past the FEC is for a window to find, and the counts must not gainsay it.
  const bool has_failed = link.counts().at(receiver).failures.codewords.total() > 0;
  const std::uint64_t failed = has_failed ? draw_count(expected[beyond], way.random) : 0;
  way.failed += failed;
  way.extra_failed += failed;
  way.replays += draw_replays(failed, load, way.random);
  for (const auto& [fault, source] : from_faults.sources) {
    const double mean = source.bit_errors - way.from_faults.sources[fault].bit_errors;
    if (mean <= 0) continue;
    way.bit_errors += draw_count(mean, way.random);
    way.extra_bit_errors += mean;
    if (ledger_ == nullptr) continue;
    link.attribution().recent().errors.add(source.cause, mean);
    if (failed > 0)
      link.attribution().recent().failures.add(source.cause, static_cast<double>(failed));
  }
}

void PortCounts::add_to(nvswitch::LinkEnd receiver, observe::PortResult& port,
                        observe::PortResult& peer) const {
  const Direction& way = ways_[receiver.far().index()];
  peer.counters.flits_sent = port.counters.flits_accepted = std::llround(way.flits);
  if (way.frames == 0) return;
  const models::Link& link = links_[receiver.link];
  const link::FrameFormat& format = link.format();
  const analysis::ErrorRates& rates = background_.rates(receiver.link, receiver.far().end);
  const auto frames = static_cast<double>(port.frames + way.frames);
  const double share_seen = static_cast<double>(port.frames) / frames;
  const double bits = frames * static_cast<double>(format.symbols()) * format.symbol_bits;
  // A codeword that fails has had little more than t wrong bits.
  const std::uint64_t failed_bits = way.histogram.size();
  port.raw_ber =
      pooled(port.raw_ber, share_seen, rates.raw_ber.estimate, way.extra_bit_errors / bits);
  port.effective_ber = pooled(port.effective_ber, share_seen, rates.post_fec_ber.estimate,
                              static_cast<double>(way.extra_failed * failed_bits) / bits);
  port.frames += way.frames;
  port.bit_errors += way.bit_errors;
  port.counters.flits_discarded += way.failed;
  port.counters.naks_sent += way.replays;
  port.crc_errors += link.setup().link.crc.width > 0 ? way.failed : 0;
  peer.counters.replays += way.replays;
  peer.counters.flits_replayed += way.replays * flits_in_a_replay(link, port.round_trip_flits);
  if (!link.setup().phy.fec) return;
  const std::uint64_t corrected = std::reduce(way.histogram.begin(), way.histogram.end());
  const std::uint64_t all = std::max(way.frames * format.codewords, corrected + way.failed);
  std::ranges::transform(port.fec_histogram, way.histogram, port.fec_histogram.begin(),
                         std::plus{});
  port.fec_histogram[0] += all - corrected - way.failed;
  port.codewords += all;
  port.bits_corrected += way.bits_corrected;
  port.codewords_uncorrectable += way.failed;
}

}  // namespace faultline::flow
