#include "harness/pictures/close_up.h"

#include <set>

namespace faultline::harness {
namespace {

constexpr std::size_t kMostBlocksMapped = 3;
constexpr std::size_t kReplaysRemembered = 16;
// Four digits of a longer time could not tell the arrows apart.
constexpr Duration kLongestLeadIn = std::chrono::microseconds{5};

}  // namespace

std::string_view name(link::CodewordFate fate) {
  constexpr std::array kFates{"corrected", "uncorrectable", "miscorrected", "unprotected"};
  return kFates.at(static_cast<std::size_t>(fate));
}

std::vector<LaneBit> wrong_bits(const link::Frame& frame, const phy::LaneErrors::Group& group) {
  std::vector<LaneBit> bits;
  if (group.tosses) {
    group.tosses->list(frame.first_bit, frame.first_bit + frame.map->lane_bits(), bits);
  } else {
    std::ranges::copy(frame.errors.of(group), std::back_inserter(bits));
  }
  for (LaneBit& bit : bits) bit -= frame.first_bit;
  return bits;
}

CloseUp::CloseUp(const runner::Scenario& scenario, FaultId fault)
    : scenario_(scenario), fault_(fault) {
  follows_every_frame_ = false;
  if (fault == kBackground) return;
  for (const nvswitch::LinkEnd port :
       runner::ports_hit(scenario.topology, scenario.faults[static_cast<std::size_t>(fault) - 1]))
    links_.push_back(port.link);
}

bool CloseUp::watches(int link) const {
  return fault_ == kBackground || std::ranges::binary_search(links_, link);
}

std::string CloseUp::describe_origin() const {
  return (counts_from_block_ ? "the first block shown was sent, at " : "the fault struck, at ") +
         describe(origin_ - kStart);
}

std::optional<Cause> CloseUp::find_own_cause(const link::Frame& frame) const {
  for (const link::Withheld& withheld : frame.withheld) {
    if (withheld.cause.fault == fault_) return withheld.cause;
  }
  for (const phy::LaneErrors::Group& group : frame.errors.groups) {
    if (group.cause.fault == fault_) return group.cause;
  }
  return std::nullopt;
}

// Noise lands in most codewords that a fault wrecks, and that is not its loss.
bool CloseUp::has_caused_loss(const Arrival& arrival) const {
  const auto is_own = [&](const auto& damage) { return damage.cause.fault == fault_; };
  const std::vector<phy::LaneErrors::Group>& groups = arrival.frame.errors.groups;
  if (std::ranges::any_of(arrival.frame.withheld, is_own)) return true;
  if (fault_ == kBackground && !std::ranges::all_of(groups, is_own)) return false;
  return std::ranges::any_of(arrival.damage.codewords, [&](const link::CodewordDamage& codeword) {
    return codeword.fate != link::CodewordFate::kCorrected;
  });
}

void CloseUp::map_errors(const End& to, const Arrival& arrival) {
  if (errors_ && (errors_->blocks.size() == kMostBlocksMapped || errors_->port.link != to.link ||
                  errors_->port.end != to.end))
    return;
  const phy::PhyConfig& phy = scenario_.designs().phy_of(to.link);
  const link::FrameFormat format(phy, scenario_.link.flit_bytes);
  const link::Frame& frame = arrival.frame;
  std::set<int> symbols;
  for (const phy::LaneErrors::Group& group : frame.errors.groups) {
    if (group.cause.fault != fault_) continue;
    for (const LaneBit bit : wrong_bits(frame, group))
      symbols.insert(frame.map->in_codewords(group.lane, bit).symbol);
  }
  symbols.erase(phy::LaneMap::kPadding);
  if (symbols.empty()) return;
  if (!errors_)
    errors_ = {{to.link, to.end}, phy.bit_mux > 1 ? "FEC lane" : "lane", format.correctable()};
  ErrorMap::Block& block = errors_->blocks.emplace_back(ErrorMap::Block{
      arrival.at,
      phy.bit_mux > 1 ? phy::first_lanes(frame.map->width() * phy.bit_mux) : frame.map->lanes(),
      frame.map->rows(),
      {},
      arrival.damage.codewords});
  std::ranges::sort(block.codewords, {}, &link::CodewordDamage::index);
  for (const int symbol : symbols) {
    const auto [lane, row] = frame.map->place_of(symbol);
    block.hits.push_back(
        {lane, row, symbol / format.codeword_symbols, symbol % format.codeword_symbols});
  }
}

void CloseUp::start_ladder(int link, const link::LinkTiming& timing, Instant now) {
  errors_.reset();
  link_ = link;
  recorder_.emplace(timing, scenario_.link);
  for (int end = 0; end < link::kEnds; ++end) {
    for (const link::PortAction& replay : replays_[{link, end}]) {
      const auto flits = static_cast<std::int64_t>(replay.end - replay.first);
      if (now - replay.at <= timing.round_trip + timing.frame * flits)
        recorder_->note_replay(end, replay);
    }
  }
}

void CloseUp::received(const End& to, const Arrival& arrival) {
  if (recorder_ && !is_drawing(to.link)) return;
  if (const std::optional<Cause> cause = find_own_cause(arrival.frame)) {
    const bool starts_ladder = !recorder_ && has_caused_loss(arrival);
    if (starts_ladder || (!recorder_ && !errors_)) {
      const phy::PhyConfig& phy = scenario_.designs().phy_of(to.link);
      const link::LinkTiming timing(phy, {phy, scenario_.link.flit_bytes},
                                    arrival.frame.map->lanes());
      const Instant sent = frame_start(timing, link::far_end(to.end), arrival.at);
      counts_from_block_ = fault_ == kBackground || sent - cause->started > kLongestLeadIn;
      origin_ = counts_from_block_ ? sent : cause->started;
      if (starts_ladder) start_ladder(to.link, timing, arrival.at);
    }
    map_errors(to, arrival);
  }
  if (!recorder_) return;
  recorder_->add(to, arrival, expected_before_);
  follows_every_frame_ = !recorder_->is_done();
}

void CloseUp::acted(const End& by, const link::PortAction& action) {
  if (is_drawing(by.link)) recorder_->add(by.end, action);
  if (recorder_ || action.kind != EventKind::kReplay) return;
  std::deque<link::PortAction>& latest = replays_[{by.link, by.end}];
  latest.push_back(action);
  if (latest.size() > kReplaysRemembered) latest.pop_front();
}

void CloseUp::retraining_started(const End& by, Instant at) {
  if (!is_drawing(by.link)) return;
  recorder_->end_with_retraining(by.end, at);
  follows_every_frame_ = false;
}

std::optional<Ladder> CloseUp::ladder() const {
  if (!recorder_) return std::nullopt;
  Ladder ladder = recorder_->ladder();
  return ladder.arrows.empty() ? std::nullopt : std::optional(std::move(ladder));
}

}  // namespace faultline::harness
