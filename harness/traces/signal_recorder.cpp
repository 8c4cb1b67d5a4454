#include "harness/traces/signal_recorder.h"

#include <fmt/core.h>

#include <algorithm>

namespace faultline::harness {
namespace {

// 64 MB, and a file of about as much.
constexpr std::size_t kMostChanges = 4'000'000;

enum Signal : std::uint8_t {
  kState,
  kLanes,
  kTxData,
  kTxReplay,
  kTxSequence,
  kTxAck,
  kTxAckSequence,
  kTxNak,
  kTxNakSequence,
  kRxExpected,
  kRxDiscard,
  kFecOutcome,
  kFecBadSymbols,
  kReplayFill,
  kReceiveFill,
  kCredits,  // One for each channel.
};

// A VCD has no way to quote a name.
std::string identifier(std::string_view text) {
  std::string name(text.substr(0, 64));
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 'z' || std::isalnum(c) == 0; }, '_');
  return name;
}

}  // namespace

SignalRecorder::SignalRecorder(const runner::Scenario& scenario, const TraceFilter& filter)
    : scenario_(scenario),
      filter_(filter),
      signals_(port_signals(0)),
      next_new_(filter.is_kept.size()) {
  for (std::size_t port = 0; port < filter.is_kept.size(); ++port) {
    for (const Waveform::Signal& signal : port_signals(nvswitch::LinkEnd::at(port).link))
      initial_.push_back(signal.initial);
  }
  values_ = initial_;
}

std::vector<Waveform::Signal> SignalRecorder::port_signals(int link) const {
  const nvswitch::LinkDesigns links = scenario_.designs();
  const int sequence = std::max(scenario_.link.arq.sequence_bits,
                                scenario_.trunk ? scenario_.trunk->link.arq.sequence_bits : 0);
  std::vector<Waveform::Signal> signals{
      {"", "state", 2},
      {"", "lanes", 8, static_cast<std::uint32_t>(links.phy_of(link).lanes)},
      {"", "tx_data", 1},
      {"", "tx_replay", 1},
      {"", "tx_seq", sequence},
      {"", "tx_ack", 1},
      {"", "tx_ack_seq", sequence},
      {"", "tx_nak", 1},
      {"", "tx_nak_seq", sequence},
      {"", "rx_expected_seq", sequence},
      {"", "rx_discard", 1},
      {"", "fec_outcome", 2},
      {"", "fec_bad_symbols", 16},
      {"", "replay_fill", 16},
      {"", "receive_fill", 20}};
  for (int channel = 0; channel < scenario_.link.virtual_channels; ++channel) {
    signals.push_back({"", fmt::format("credits_vc{}", channel), 16,
                       static_cast<std::uint32_t>(links.config_of(link).credit_flits)});
  }
  return signals;
}

void SignalRecorder::set(nvswitch::LinkEnd port, std::uint32_t signal, std::uint64_t value,
                         Instant at) {
  const auto index = static_cast<std::uint32_t>(port.index() * signals_.size() + signal);
  const auto masked = static_cast<std::uint32_t>(value & ((1U << signals_[signal].bits) - 1));
  if (!filter_.keeps(port) || std::exchange(values_[index], masked) == masked) return;
  if (at < filter_.from) initial_[index] = masked;
  if (!filter_.holds(at)) return;
  if (changes_.size() < kMostChanges) {
    changes_.push_back({at, index, masked});
  } else {
    cut_at_ = std::min(cut_at_.value_or(at), at);
  }
}

void SignalRecorder::set_buffers(const End& side, Instant at) {
  const nvswitch::LinkEnd end{side.link, side.end};
  set(end, kReplayFill, side.port.window().outstanding(), at);
  set(end, kReceiveFill, side.port.receive_fill(), at);

  for (int channel = 0; channel < scenario_.link.virtual_channels; ++channel)
    set(end, kCredits + channel, side.port.channel(channel).credits(), at);
}

void SignalRecorder::sent(const End& side, const link::Frame& frame, Instant start, Instant done) {
  const nvswitch::LinkEnd end{side.link, side.end};
  set_buffers(side, start);
  for (std::int64_t index = 0; const auto& [flit, number] : frame.slots) {
    const Instant at = start + (done - start) * index++ / std::ssize(frame.slots);
    const link::LinkHeader& header = flit.link;
    const bool is_data = header.kind == link::FlitKind::kData;
    link::FlitNumber& next_new = next_new_[end.index()];
    set(end, kTxData, is_data ? 1 : 0, at);
    set(end, kTxReplay, is_data && number < next_new ? 1 : 0, at);
    next_new = std::max(next_new, number + (header.kind == link::FlitKind::kIdle ? 0 : 1));
    set(end, kTxSequence, header.sequence, at);
    set(end, kTxAck, header.has_ack ? 1 : 0, at);
    set(end, kTxNak, header.has_nak ? 1 : 0, at);
    if (header.has_ack) set(end, kTxAckSequence, header.ack, at);
    if (header.has_nak) set(end, kTxNakSequence, header.nak, at);
  }
}

void SignalRecorder::received(const End& side, const Arrival& arrival) {
  const nvswitch::LinkEnd end{side.link, side.end};
  int outcome = 0;
  int bad_symbols = 0;
  for (const link::CodewordDamage& codeword : arrival.damage.codewords) {
    if (codeword.fate != link::CodewordFate::kUnprotected)
      outcome = std::max(outcome, static_cast<int>(codeword.fate) + 1);
    bad_symbols = std::max(bad_symbols, codeword.bad_symbols);
  }
  set(end, kFecOutcome, outcome, arrival.at);
  set(end, kFecBadSymbols, bad_symbols, arrival.at);
  set(end, kRxDiscard, std::ranges::count(arrival.reception.flits, nullptr) > 0 ? 1 : 0,
      arrival.at);
  set(end, kRxExpected, side.port.window().expected, arrival.at);
  set_buffers(side, arrival.at);
}

void SignalRecorder::state_changed(int link, link::LinkState state, int lanes, Instant at) {
  for (int end = 0; end < link::kEnds; ++end) {
    set({link, end}, kState, static_cast<std::uint64_t>(state), at);
    set({link, end}, kLanes, state == link::LinkState::kUp ? lanes : 0, at);
  }
}

// Each is high from its first start until its recovery, or else its last event.
void SignalRecorder::add_faults(const runner::RunResult& result, Waveform& waveform) const {
  for (int number = 1; const observe::FaultRecord& fault : result.faults) {
    const auto signal = static_cast<std::uint32_t>(waveform.signals.size());
    waveform.signals.push_back(
        {"faults", fmt::format("f{}_{}", number++, identifier(fault.id)), 1});
    if (!fault.started) continue;
    const Instant end =
        fault.recovered_after
            ? *fault.started + *fault.recovered_after
            : std::ranges::max(fault.events, {}, &observe::ChainEvent::last_at).last_at;
    for (const auto& [at, value] : {std::pair{*fault.started, 1U}, {end, 0U}}) {
      if (at < waveform.from) {
        waveform.signals.back().initial = value;
      } else {
        waveform.changes.push_back({at, signal, value});
      }
    }
  }
}

Waveform SignalRecorder::finish(const runner::RunResult& result) {
  Waveform waveform{filter_.from,
                    std::min({filter_.to, cut_at_.value_or(kNever), kStart + result.simulated})};
  std::vector<bool> is_shown(filter_.is_kept.size());
  for (const Waveform::Change& change : changes_) is_shown[change.signal / signals_.size()] = true;
  if (changes_.empty()) is_shown = filter_.is_kept;
  std::vector<std::uint32_t> renumbered(values_.size());
  for (const nvswitch::LinkEnd port : scenario_.topology.all_ports()) {
    for (std::size_t at = 0; at < signals_.size() && is_shown[port.index()]; ++at) {
      const std::size_t index = port.index() * signals_.size() + at;
      renumbered[index] = static_cast<std::uint32_t>(waveform.signals.size());
      waveform.signals.push_back({scenario_.topology.port_name(port), signals_[at].name,
                                  signals_[at].bits, initial_[index]});
    }
  }
  waveform.changes = std::move(changes_);
  for (Waveform::Change& change : waveform.changes) change.signal = renumbered[change.signal];
  add_faults(result, waveform);
  std::erase_if(waveform.changes,
                [&](const Waveform::Change& change) { return change.at > waveform.to; });
  std::ranges::stable_sort(waveform.changes, {}, &Waveform::Change::at);
  return waveform;
}

}  // namespace faultline::harness
