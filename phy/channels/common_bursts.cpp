#include "phy/channels/common_bursts.h"

#include <algorithm>
#include <set>

namespace faultline::phy {
namespace {

// Time is cut into cells of one mean interval, each with a random stream of its own. So the lanes
// agree on the bursts, whatever stretches each of them skips.
class CommonSource final : public ErrorSource {
 public:
  CommonSource(const CommonBursts& bursts, int lane, std::uint64_t seed, std::string name)
      : bursts_(bursts),
        lane_(lane),
        delay_(bursts.delay_of(lane).value_or(0)),
        seed_(seed),
        name_(std::move(name)),
        phase_(static_cast<LaneBit>(RandomStream(seed, name_ + "/phase").below(bursts.every))) {}

  LaneBit collect(LaneBit from, LaneBit to, std::vector<LaneBit>& errors) override {
    cell_ = std::max(cell_, (from - delay_ - bursts_.bits) / bursts_.every);
    for (; start_of_cell() < to; ++cell_) draw_cell();
    const auto end = coming_.lower_bound(to);
    errors.insert(errors.end(), coming_.lower_bound(from), end);
    coming_.erase(coming_.begin(), end);
    return coming_.empty() ? start_of_cell() : std::min(*coming_.begin(), start_of_cell());
  }

  std::unique_ptr<ErrorSource> copy() const override {
    return std::make_unique<CommonSource>(*this);
  }

 private:
  LaneBit start_of_cell() const { return cell_ * bursts_.every + delay_; }

  void draw_cell() {
    RandomStream times(seed_, name_, cell_);
    RandomStream bits(times.next(), "bits", lane_);
    const auto add_burst = [&](LaneBit offset) {
      for (LaneBit bit = 0; bit < bursts_.bits; ++bit) {
        if (bits.uniform() < bursts_.density) coming_.insert(start_of_cell() + offset + bit);
      }
    };
    if (bursts_.is_periodic) {
      add_burst(phase_);
      return;
    }
    double share = 0;
    while ((share += times.exponential()) < 1)
      add_burst(static_cast<LaneBit>(share * static_cast<double>(bursts_.every)));
  }

  CommonBursts bursts_;
  int lane_;
  LaneBit delay_;
  std::uint64_t seed_;
  std::string name_;
  LaneBit phase_;
  LaneBit cell_ = 0;
  std::set<LaneBit> coming_;
};

}  // namespace

std::optional<LaneBit> CommonBursts::delay_of(int lane) const {
  if (lanes.empty()) return lane * skew;
  const auto found = std::ranges::find(lanes, lane);
  return found == lanes.end() ? std::nullopt : std::optional((found - lanes.begin()) * skew);
}

LaneBit CommonBursts::span(int lane_count) const {
  return bits + ((lanes.empty() ? lane_count : std::ssize(lanes)) - 1) * skew;
}

std::unique_ptr<ErrorSource> make_common_source(const CommonBursts& bursts, int lane,
                                                std::uint64_t seed, std::string name) {
  return std::make_unique<CommonSource>(bursts, lane, seed, std::move(name));
}

}  // namespace faultline::phy
