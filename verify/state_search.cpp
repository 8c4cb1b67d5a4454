#include "verify/state_search.h"

#include <fmt/core.h>

#include <deque>
#include <memory_resource>
#include <unordered_map>

#include "verify/slotted_link.h"

namespace faultline::verify {
namespace {

class StateSearch {
 public:
  StateSearch(const link::LinkConfig& config, const link::LinkTiming& timing,
              const SearchSizes& sizes)
      : link_(config, timing, sizes.flight_slots), sizes_(sizes) {}

  SearchResult run(const std::function<bool(std::uint64_t)>& goes_on) {
    try {
      explore(goes_on);
    } catch (const std::range_error& error) {
      result_.stopped_by = error.what();
    }
    result_.states = states_.size();
    for (const int calm : {kQuiet, kBusy}) {
      if (result_.is_complete && !result_.counterexample) find_stall(calm);
    }
    return result_;
  }

 private:
  using Index = std::uint32_t;
  // The two choices that lose nothing: with a packet on offer, and with none.
  static constexpr int kBusy = 0;
  static constexpr int kQuiet = 1;

  struct State {
    std::string_view bytes;
    Index parent;
    std::uint8_t choice;  // That led here.
    bool took_packet;
    // By those two choices.
    std::array<bool, 2> is_live{};
    std::array<bool, 2> sends_data{};
    std::array<Index, 2> next{};
  };

  void explore(const std::function<bool(std::uint64_t)>& goes_on) {
    constexpr Index kStatesBetweenReports = 1 << 12;
    add(0, 0, false);
    for (Index at = 0, level_end = 1; at < states_.size(); ++at) {
      if (at == level_end) {
        ++result_.depth_slots;
        level_end = static_cast<Index>(states_.size());
      }
      if (states_.size() > sizes_.most_states) {
        result_.stopped_by =
            fmt::format("it ran out of its budget of {} states", sizes_.most_states);
      } else if (at % kStatesBetweenReports == 0 && goes_on && !goes_on(states_.size())) {
        result_.stopped_by = "it was interrupted";
      }
      if (!result_.stopped_by.empty() || !expand(at)) return;
    }
    result_.is_complete = true;
  }

  Index add(Index parent, int choice, bool took_packet) {
    const std::string_view bytes = link_.save();
    if (const auto known = index_.find(bytes); known != index_.end()) return known->second;
    auto* kept = static_cast<char*>(arena_.allocate(bytes.size(), 1));
    std::ranges::copy(bytes, kept);
    states_.push_back(
        {{kept, bytes.size()}, parent, static_cast<std::uint8_t>(choice), took_packet});
    return index_[states_.back().bytes] = static_cast<Index>(states_.size() - 1);
  }

  // False once a packet is delivered out of turn.
  bool expand(Index at) {
    State& state = states_[at];
    for (int number = 0; number < Choice::kCount; ++number) {
      const Choice choice = Choice::numbered(number);
      link_.load(state.bytes);
      const SlottedLink::Outcome outcome = link_.step(choice);
      if (outcome.misdelivered_by != 0) {
        note_misdelivery(at, number, outcome);
        return false;
      }
      const Index next = add(at, number, outcome.took_packet);
      if (number <= kQuiet) {
        state.next[number] = next;
        state.sends_data[number] = outcome.sent_data;
        state.is_live[number] = choice.offers ? outcome.deliveries > 0 : !link_.has_undelivered();
      } else if (choice.offers && !outcome.took_packet) {
        ++number;  // Without the offer it would go the same way.
      }
    }
    return true;
  }

  void note_misdelivery(Index at, int choice, const SlottedLink::Outcome& outcome) {
    Counterexample found = trace_to(at);
    append(found, choice, outcome.took_packet);
    const std::int64_t off = outcome.misdelivered_by;
    found.broken = Property::kDelivery;
    found.detail =
        fmt::format("in slot {} the receiver {}", found.slots - 1,
                    off < 0 ? fmt::format("delivers again a flit from {} back", -off)
                            : fmt::format("delivers a flit with {} missing before it", off));
    result_.counterexample = std::move(found);
  }

  // With no more losses each state has one successor, so every run ends in a cycle. A cycle with no
  // live state in it is a stall.
  void find_stall(int calm) {
    constexpr Index kUnseen = UINT32_MAX;
    std::vector<Index> walk_of(states_.size(), kUnseen);
    for (Index start = 0; start < states_.size(); ++start) {
      Index at = start;
      for (; walk_of[at] == kUnseen; at = states_[at].next[calm]) walk_of[at] = start;
      if (walk_of[at] != start) continue;
      bool is_live = false;
      bool sends_data = false;
      const Index entry = at;
      do {
        is_live = is_live || states_[at].is_live[calm];
        sends_data = sends_data || states_[at].sends_data[calm];
        at = states_[at].next[calm];
      } while (at != entry);
      if (is_live) continue;
      Counterexample found = trace_to(start);
      found.broken = sends_data ? Property::kProgress : Property::kDeadlock;
      found.keeps_offering = calm == kBusy;
      found.detail = fmt::format("nothing is lost from slot {} on, and yet {}", found.slots,
                                 sends_data ? "the sender repeats itself for ever with no delivery"
                                            : "both ports wait for ever with flits undelivered");
      result_.counterexample = std::move(found);
      return;
    }
  }

  Counterexample trace_to(Index last) const {
    std::vector<Index> path;
    for (Index at = last; at != 0; at = states_[at].parent) path.push_back(at);
    Counterexample trace{};
    for (; !path.empty(); path.pop_back())
      append(trace, states_[path.back()].choice, states_[path.back()].took_packet);
    return trace;
  }

  void append(Counterexample& trace, int choice, bool took_packet) const {
    if (took_packet) trace.offers.push_back(trace.slots);
    for (int end = 0; end < link::kEnds; ++end) {
      if (Choice::numbered(choice).loses[end])
        trace.losses[end].push_back(trace.slots - sizes_.flight_slots);
    }
    ++trace.slots;
  }

  SlottedLink link_;
  SearchSizes sizes_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::string_view, Index> index_{&arena_};
  std::deque<State> states_;  // In the order found, which is also the queue.
  SearchResult result_;
};

}  // namespace

SearchResult search_states(const link::LinkConfig& config, const link::LinkTiming& timing,
                           const SearchSizes& sizes,
                           const std::function<bool(std::uint64_t)>& goes_on) {
  return StateSearch(config, timing, sizes).run(goes_on);
}

}  // namespace faultline::verify
