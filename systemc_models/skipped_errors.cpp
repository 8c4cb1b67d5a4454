#include "systemc_models/skipped_errors.h"

#include "systemc_models/fec_decoder.h"

namespace faultline::models {

using link::far_end;

void SkippedErrors::begin() {
  const modules::FecDecoder::State& decoder = link_.decoder(far_end(sender_));
  accepted_ = {link_.next_bit(), static_cast<std::uint32_t>(decoder.in_flight.size())};
  frames_arrived_ = decoder.frames;
  in_flight_.clear();
  for (std::size_t at = 0; at < decoder.in_flight.size(); ++at)
    in_flight_.append(decoder.in_flight[at].frame->errors, 0, kNoBit);
}

Instant SkippedErrors::arrival(LaneBit end_bit) const {
  return kStart + link_.setup().phy.lane_rate.time_of(end_bit) + link_.timing().pipeline[sender_];
}

// The rounding of times changes it by one at most.
std::uint32_t SkippedErrors::in_flight_at(LaneBit next_bit) const {
  const Instant last_tick = kStart + link_.setup().phy.lane_rate.time_of(next_bit - frame_bits());
  std::uint32_t frames = accepted_.in_flight + 1;
  while (arrival(next_bit - (frames - 1) * frame_bits()) <= last_tick) --frames;
  return frames;
}

LaneBit SkippedErrors::first_news() const {
  const CauseSet& known = link_.decoder(far_end(sender_)).corrected_causes;
  LaneBit first = kNoBit;
  for (const phy::LaneErrors::Group& group : errors_.groups) {
    if (counter_ == nullptr || std::ranges::count(known, group.cause) == 0)
      first = std::min(first, errors_.bits[group.first]);
  }
  return first;
}

std::uint32_t SkippedErrors::draw(std::uint32_t frames) {
  const phy::LaneMap& map = link_.lane_map();
  const LaneBit next_bit = accepted_.next_bit;
  const LaneBit end_bit = next_bit + frames * frame_bits();
  const auto frames_before = [&](LaneBit bit) {
    return static_cast<std::uint32_t>(std::max<LaneBit>(bit - next_bit, 0) / frame_bits());
  };
  errors_ = in_flight_;
  for (int lane = 0; lane < map.width(); ++lane) {
    phy::LaneNoise& noise = link_.noise(sender_, map.lanes()[lane]);
    if (noise.quiet_until() >= end_bit) continue;
    std::optional<phy::LaneNoise> before = counter_ != nullptr ? noise.copy() : std::nullopt;
    if (!before) return frames_before(noise.quiet_until());
    lanes_before_.emplace_back(map.lanes()[lane], std::move(*before));
    noise.collect(next_bit, end_bit, lane, errors_);
  }
  if (const LaneBit news = first_news(); news != kNoBit) return frames_before(news);

  drawn_ = {end_bit, in_flight_at(end_bit)};
  if (counter_ == nullptr) return frames;
  const LaneBit first_bit = next_bit - accepted_.in_flight * frame_bits();
  const std::uint32_t all = accepted_.in_flight + frames;
  const std::uint32_t good =
      counter_->count(errors_, {map, first_bit, all}, all - drawn_.in_flight, corrections_);
  for (link::Corrections::OfCause& own : corrections_.causes)
    own.last_at = arrival(first_bit + (own.last_frame + 1) * frame_bits());
  return frames_before(first_bit + good * frame_bits());
}

void SkippedErrors::accept() {
  corrections_.first_number = frames_arrived_;
  if (!corrections_.codewords.empty()) link_.count_corrections(far_end(sender_), corrections_);
  frames_arrived_ += (drawn_.next_bit - accepted_.next_bit) / frame_bits() + accepted_.in_flight -
                     drawn_.in_flight;
  accepted_ = drawn_;
  in_flight_.clear();
  in_flight_.append(errors_, accepted_.next_bit - accepted_.in_flight * frame_bits(), kNoBit);
  lanes_before_.clear();
}

void SkippedErrors::rewind() {
  for (auto& [lane, noise] : lanes_before_) link_.noise(sender_, lane) = std::move(noise);
  lanes_before_.clear();
}

void SkippedErrors::end() {
  auto& frames = link_.decoder(far_end(sender_)).in_flight;
  for (std::size_t at = 0; at < frames.size(); ++at) {
    link::Frame& frame = *frames[at].frame;
    frame.errors.clear();
    frame.errors.sender = sender_;
    frame.errors.append(in_flight_, frame.first_bit, frame.first_bit + frame_bits());
  }
}

}  // namespace faultline::models
