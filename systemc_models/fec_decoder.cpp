#include "systemc_models/fec_decoder.h"

#include "systemc_models/link_setup.h"

namespace faultline::modules {

using link::LinkObserver;

FecDecoder::FecDecoder(const sc_core::sc_module_name& name, const Settings& settings)
    : sc_module(name) {
  const models::LinkSetup& setup = *settings.setup();
  state_ = std::make_unique<State>(
      setup.phy.decode_latency(),
      link::FrameDecoder(setup.phy, setup.link, setup.tables->flits, setup.fidelity));
  state_->decoded.reception = &state_->decoder.reception();
}

FecDecoder::~FecDecoder() = default;

std::uint64_t FecDecoder::codewords_corrected() const { return state_->corrected; }
std::uint64_t FecDecoder::codewords_uncorrectable() const { return state_->uncorrectable; }

void FecDecoder::trace(sc_core::sc_trace_file* file) const {
  models::trace_value(file, *this, "corrected", state_->corrected);
  models::trace_value(file, *this, "uncorrectable", state_->uncorrectable);
}

void FecDecoder::put(Block& block, int /*lane*/, Instant at) {
  models::FrameBlock& sent = models::FrameBlock::of(block);
  sent.latest_lane = std::max(sent.latest_lane, at);
  if (--sent.lanes_under_way == 0) state_->take(sent, sent.latest_lane);
}

// Each frame is handed over with its own time.
void FecDecoder::receive(Instant now) {
  State& state = *state_;
  for (; !state.in_flight.empty() && state.in_flight.front().ready <= now; state.in_flight.pop()) {
    auto& [frame, ready] = state.in_flight.front();
    state.decoded.frame.swap(frame);
    DecodedInput& port = *out.operator->();
    if (link::Frame& next = *state.decoded.frame;
        state.is_of_no_interest(next) && port.is_in_service(ready)) {
      state.decoder.decode(next);
      ++state.frames;
      port.put(state.decoded, ready);
    } else {
      state.deliver(port, ready);
    }
    state.decoded.frame.swap(frame);
  }
}

LinkObserver::Arrival FecDecoder::State::decode(Instant at) {
  decoder.decode(*decoded.frame);
  const LinkObserver::Arrival arrival{*decoded.frame, decoder.reception(), decoder.damage(),
                                      frames++, at};
  count(arrival);
  return arrival;
}

void FecDecoder::State::count(const LinkObserver::Arrival& arrival) {
  bool is_damaged = !arrival.frame.withheld.empty();
  for (const link::CodewordDamage& codeword : arrival.damage.codewords) {
    is_damaged = is_damaged || codeword.fate != link::CodewordFate::kCorrected;
    if (codeword.fate != link::CodewordFate::kUnprotected)
      ++(codeword.fate == link::CodewordFate::kUncorrectable ? uncorrectable : corrected);
  }
  damaged_frames += is_damaged ? 1 : 0;
  if (is_damaged || !arrival.damage.inner.empty()) return;
  const auto cause_of = [&](const link::FrameDamage::Hit& hit) -> const Cause& {
    return arrival.frame.errors.groups[hit.group].cause;
  };
  const auto is_known = [&](const Cause& cause) {
    return std::ranges::count(corrected_causes, cause) > 0;
  };
  if (std::ranges::all_of(arrival.damage.hits, is_known, cause_of)) return;
  CauseSet causes;
  for (const link::FrameDamage::Hit& hit : arrival.damage.hits) causes.add(cause_of(hit));
  for (const Cause& cause : causes) corrected_causes.replace(cause);
}

void FecDecoder::State::deliver(DecodedInput& port, Instant at) {
  link::Frame& frame = *decoded.frame;
  if (frame.training) [[unlikely]] {
    if (observers != nullptr && !frame.training->errors.empty())
      observers->tell(&LinkObserver::pattern_arrived, *end, *frame.training);
    port.put(decoded, at);
    return;
  }
  if (!port.is_in_service(at)) [[unlikely]] {
    if (observers != nullptr) observers->tell(&LinkObserver::flushed, *end, frame, at);
    return;
  }
  const LinkObserver::Arrival arrival = decode(at);
  if (observers == nullptr) {
    port.put(decoded, at);
    return;
  }
  observers->tell(&LinkObserver::arriving, *end, arrival);
  port.put(decoded, at);
  observers->tell(&LinkObserver::received, *end, arrival);
}

}  // namespace faultline::modules
