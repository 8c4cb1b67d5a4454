#include "phy/channels/lane_noise.h"

#include <algorithm>

namespace faultline::phy {

void LaneErrors::append(const LaneErrors& others, LaneBit from, LaneBit to) {
  for (const Group& group : others.groups) {
    const std::span<const LaneBit> all = others.of(group);
    const std::span<const LaneBit> part(std::ranges::lower_bound(all, from),
                                        std::ranges::lower_bound(all, to));
    if (part.empty()) continue;
    groups.push_back({group.lane, group.cause, bits.size(), part.size(), group.origin});
    bits.insert(bits.end(), part.begin(), part.end());
  }
}

LaneNoise::LaneNoise(const Channel& background, bool precoding, std::uint64_t seed,
                     std::string_view name) {
  add(background, precoding, seed, name, ErrorOrigin::kChannel);
}

void LaneNoise::add(const Channel& channel, bool precoding, std::uint64_t seed,
                    std::string_view name, ErrorOrigin origin) {
  for (std::size_t index = 0; index < channel.size(); ++index) {
    const auto* recorded = std::get_if<RecordedErrors>(&channel[index]);
    add(recorded != nullptr
            ? recorded->recording->replay(recorded->lane)
            : make_chain_source(make_chain(channel[index], precoding), {seed, name, index}),
        Cause{}, origin);
  }
}

void LaneNoise::add(std::unique_ptr<ErrorSource> source, const Cause& cause, ErrorOrigin origin) {
  sources_.push_back({std::move(source), cause, origin});
  quiet_until_ = 0;
  if (copy_) *copy_ = 0;
}

LaneBit LaneNoise::next_fault_error() const {
  LaneBit next = kNoBit;
  for (const Entry& entry : sources_) {
    if (entry.cause.fault != kBackground) next = std::min(next, entry.quiet_until);
  }
  return next;
}

std::optional<LaneNoise> LaneNoise::copy() const {
  LaneNoise same;
  for (const Entry& entry : sources_) {
    same.sources_.push_back({entry.source->copy(), entry.cause, entry.origin, entry.quiet_until});
    if (!same.sources_.back().source) return std::nullopt;
  }
  same.quiet_until_ = quiet_until_;
  same.copy_ = copy_;
  return same;
}

void LaneNoise::collect_sources(LaneBit from, LaneBit to, int lane, LaneErrors& errors,
                                bool is_brief) {
  quiet_until_ = kNoBit;
  for (Entry& entry : sources_) {
    const auto tosses =
        is_brief && entry.quiet_until < to ? entry.source->tosses(from, to) : std::nullopt;
    if (tosses) {
      errors.groups.push_back({lane, entry.cause, errors.bits.size(), 0, entry.origin, tosses});
      entry.quiet_until = to;
    } else if (entry.quiet_until < to) {
      const std::size_t first = errors.bits.size();
      entry.quiet_until = entry.source->collect(from, to, errors.bits);
      if (errors.bits.size() > first) {
        errors.groups.push_back(
            {lane, entry.cause, first, errors.bits.size() - first, entry.origin});
      }
    }
    quiet_until_ = std::min(quiet_until_, entry.quiet_until);
  }
  std::erase_if(sources_, [](const Entry& entry) { return entry.quiet_until == kNoBit; });
}

}  // namespace faultline::phy
