#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/cause.h"
#include "phy/channels/channel.h"
#include "phy/channels/error_source.h"

namespace faultline::phy {

// It matters only to an inner code.
enum class ErrorOrigin : std::uint8_t {
  kOther,
  kChannel,      // The lane's own, of which a soft decoder has samples.
  kBehindInner,  // A segment that the inner code does not cover.
};

// Wrong bits, grouped by the lane and the cause that they came from. Groups may overlap.
struct LaneErrors {
  struct Group {
    int lane;
    Cause cause;
    std::size_t first;
    std::size_t count;
    ErrorOrigin origin = ErrorOrigin::kOther;
    // In place of listed bits, for all that was asked for. Only LaneNoise::collect_briefly()
    // gives them.
    std::optional<CoinTosses> tosses;
  };

  std::vector<LaneBit> bits;
  std::vector<Group> groups;
  int sender = 0;  // The end that drives the lanes.

  bool empty() const { return groups.empty(); }
  std::span<const LaneBit> of(const Group& group) const {
    return std::span(bits).subspan(group.first, group.count);
  }
  void clear() {
    bits.clear();
    groups.clear();
  }
  // Adds those of the others that lie in [from, to).
  void append(const LaneErrors& others, LaneBit from, LaneBit to);
};

// Everything that damages one direction of one lane: its background channel and any faults.
class LaneNoise {
 public:
  // `name` keys the random streams.
  LaneNoise(const Channel& background, bool precoding, std::uint64_t seed, std::string_view name);

  void add(std::unique_ptr<ErrorSource> source, const Cause& cause,
           ErrorOrigin origin = ErrorOrigin::kOther);
  void add(const Channel& channel, bool precoding, std::uint64_t seed, std::string_view name,
           ErrorOrigin origin);

  // Appends the errors in [from, to), labelled with `lane`. Ranges only move forward.
  void collect(LaneBit from, LaneBit to, int lane, LaneErrors& errors) {
    if (quiet_until_ < to) collect_sources(from, to, lane, errors, false);
  }
  // The same errors, but those of a dead lane are not listed one by one.
  void collect_briefly(LaneBit from, LaneBit to, int lane, LaneErrors& errors) {
    if (quiet_until_ < to) collect_sources(from, to, lane, errors, true);
  }

  // There is no error before this bit.
  LaneBit quiet_until() const { return quiet_until_; }
  // For a copy of that, which a new source sets to 0.
  void reset_when_added_to(std::shared_ptr<LaneBit> copy) { copy_ = std::move(copy); }
  // As quiet_until(), leaving the background aside.
  LaneBit next_fault_error() const;
  // One that goes on in the same way, if every source can be copied.
  std::optional<LaneNoise> copy() const;

 private:
  LaneNoise() = default;

  struct Entry {
    std::unique_ptr<ErrorSource> source;
    Cause cause;
    ErrorOrigin origin;
    LaneBit quiet_until = 0;
  };

  void collect_sources(LaneBit from, LaneBit to, int lane, LaneErrors& errors, bool is_brief);

  std::vector<Entry> sources_;
  LaneBit quiet_until_ = kNoBit;
  std::shared_ptr<LaneBit> copy_;
};

}  // namespace faultline::phy
