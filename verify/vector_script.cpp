#include "verify/vector_script.h"

#include <fmt/core.h>

#include <map>

#include "core/random.h"

namespace faultline::verify {
namespace {

class VectorScript {
 public:
  VectorScript(VectorLink& link, const phy::PhyConfig& phy, const link::ArqConfig& arq,
               std::uint64_t seed, const std::function<void(const VectorBlock&)>& record)
      : link_(link), format_(link.format()), phy_(phy), arq_(arq), seed_(seed), record_(record) {}

  void play_codeword_corners() {
    const int t = format_.correctable();
    const int last = format_.codewords - 1;
    corner("clean", {});
    corner("first_symbol", errors_at(0, {0}));
    corner("last_symbol", errors_at(last, {format_.codeword_symbols - 1}));
    if (t > 0) {
      const std::vector<int> sent = sent_symbols(0);
      corner("t_errors", random_errors(0, t));
      corner("t_errors_at_the_start", errors_at(0, {sent.begin(), sent.begin() + t}));
      corner("t_errors_at_the_end", errors_at(0, {sent.end() - t, sent.end()}));
      corner("t_errors_in_every_codeword", errors_everywhere(t));
    }
    corner("t_plus_1_errors", random_errors(last, t + 1));
    if (phy_.fec) {
      corner("miscorrection", miscorrection());
    } else {
      cases.push_back({"miscorrection", 0, "there is no FEC"});
    }
    settle();
  }

  // A long loss gives a long replay. That one loses a block early on, so that the next NAK finds it
  // still running.
  void play_replay_in_replay() {
    if (!arq_.kind->replays) {
      cases.push_back({"replay_during_a_replay", 0, "the link has no replay"});
      return;
    }
    std::optional<std::size_t> second_replay;
    link_.port(0).report().acted = [&](const link::PortAction& action) {
      if (action.kind == EventKind::kReplay && is_replaying_) second_replay = blocks_;
    };
    for (std::size_t lost = 0; lost < 3 * link_.flight_blocks() + 2 && !is_replaying_; ++lost)
      step(errors_everywhere(format_.correctable() + 2));
    for (int left = kMostWaitingBlocks; left > 0 && !is_replaying_; --left) step({});
    if (is_replaying_) cases.push_back({"replay", blocks_ - 1});
    step(errors_everywhere(format_.correctable() + 2));
    settle();
    link_.port(0).report().acted = [](const link::PortAction& /*action*/) {};
    cases.push_back(
        {"replay_during_a_replay", second_replay.value_or(0),
         second_replay ? "" : "with these settings a replay ends before the next starts"});
  }

  void play_channel(std::size_t blocks) {
    if (blocks == 0) return;
    cases.push_back({"channel", blocks_});
    std::vector<phy::LaneNoise> lanes;
    lanes.reserve(phy_.lanes);
    for (int lane = 0; lane < phy_.lanes; ++lane)
      lanes.push_back(phy_.make_noise(0, lane, seed_, fmt::format("lane{}", lane), "vectors"));
    const LaneBit bits = link_.map().lane_bits();
    for (LaneBit first = 0; first < static_cast<LaneBit>(blocks) * bits; first += bits) {
      record(link_.step([&](link::Frame& frame) {
        for (int lane = 0; lane < phy_.lanes; ++lane)
          lanes[lane].collect(first, first + bits, lane, frame.errors);
        for (LaneBit& bit : frame.errors.bits) bit += frame.first_bit - first;
      }));
    }
    settle();
  }

  void play_wrap() {
    constexpr link::FlitNumber kMostRecordedFlits = 1024;
    const link::FlitNumber wrap = arq_.space().size();
    const link::FlitNumber margin = 2 * static_cast<link::FlitNumber>(format_.flits);
    const auto next = [&] { return link_.port(0).window().next; };
    if (next() + kMostRecordedFlits + margin < wrap) {
      while (next() + margin < wrap) link_.skip();
    }
    while (next() <= wrap) step({});
    settle();
    cases.push_back({"sequence_wrap", wrap_block_.value()});
  }

  std::vector<VectorCase> cases;

 private:
  static constexpr int kMostWaitingBlocks = 4000;
  // By symbol of the block.
  using Errors = std::map<int, phy::Symbol>;

  std::vector<int> sent_symbols(int codeword) const {
    std::vector<int> symbols;
    for (int symbol = 0; symbol < format_.codeword_symbols; ++symbol) {
      if (format_.is_sent(codeword * format_.codeword_symbols + symbol)) symbols.push_back(symbol);
    }
    return symbols;
  }

  Errors errors_at(int codeword, const std::vector<int>& symbols) {
    Errors errors;
    for (const int symbol : symbols)
      errors[codeword * format_.codeword_symbols + symbol] =
          static_cast<phy::Symbol>(1 + random_.below((1U << format_.symbol_bits) - 1));
    return errors;
  }

  Errors random_errors(int codeword, int count) {
    std::vector<int> symbols = sent_symbols(codeword);
    while (std::ssize(symbols) > count) {
      std::swap(symbols[random_.below(symbols.size())], symbols.back());
      symbols.pop_back();
    }
    return errors_at(codeword, symbols);
  }

  Errors errors_everywhere(int count) {
    Errors errors;
    for (int codeword = 0; codeword < format_.codewords; ++codeword)
      errors.merge(random_errors(codeword, count));
    return errors;
  }

  // All but t symbols of another codeword, which the decoder then completes.
  Errors miscorrection() const {
    std::vector<phy::Symbol> word(format_.codeword_symbols);
    word[0] = 1;
    phy_.fec->code->clone()->encode(word);
    Errors errors;
    for (int symbol = 0; symbol < format_.codeword_symbols; ++symbol) {
      if (word[symbol] != 0) errors[symbol] = word[symbol];
    }
    errors.erase(std::prev(errors.end(), format_.correctable()), errors.end());
    return errors;
  }

  void corner(const char* name, const Errors& errors) {
    cases.push_back({name, blocks_});
    step(errors);
  }

  void step(const Errors& errors) {
    record(link_.step([&](link::Frame& frame) {
      for (const auto& [symbol, value] : errors) {
        for (int bit = 0; bit < format_.symbol_bits; ++bit) {
          if ((value >> (format_.symbol_bits - 1 - bit) & 1) == 0) continue;
          const auto [lane, offset] = link_.map().place_of(symbol, bit);
          frame.errors.groups.push_back({lane, {}, frame.errors.bits.size(), 1});
          frame.errors.bits.push_back(frame.first_bit + offset);
        }
      }
    }));
  }

  void record(const VectorBlock& block) {
    const link::FlitNumber next = link_.port(0).window().next;
    for (const link::Slot& slot : block.slots) {
      if (slot.flit.link.kind != link::FlitKind::kData) continue;
      is_replaying_ = slot.number + 1 < first_new_ && first_new_ == next;
      if (slot.number == arq_.space().size() && !wrap_block_) wrap_block_ = blocks_;
    }
    if (arq_.kind->reorders) is_replaying_ = link_.port(0).counters().flits_replayed > replayed_;
    replayed_ = link_.port(0).counters().flits_replayed;
    first_new_ = next;
    record_(block);
    ++blocks_;
  }

  // Until all that has been sent is acknowledged.
  void settle() {
    const link::FlitNumber sent = link_.port(0).window().next;
    for (int left = kMostWaitingBlocks; left > 0 && link_.port(0).window().oldest < sent; --left)
      step({});
    is_replaying_ = false;
  }

  VectorLink& link_;
  const link::FrameFormat& format_;
  const phy::PhyConfig& phy_;
  const link::ArqConfig& arq_;
  std::uint64_t seed_;
  const std::function<void(const VectorBlock&)>& record_;
  RandomStream random_{seed_, "vectors"};
  std::size_t blocks_ = 0;
  link::FlitNumber first_new_ = 0;
  std::uint64_t replayed_ = 0;
  bool is_replaying_ = false;  // The last block has left a replay unfinished.
  std::optional<std::size_t> wrap_block_;
};

}  // namespace

std::vector<VectorCase> play_vectors(VectorLink& link, const phy::PhyConfig& phy,
                                     const link::ArqConfig& arq, std::uint64_t seed,
                                     std::size_t channel_blocks,
                                     const std::function<void(const VectorBlock&)>& record) {
  VectorScript script(link, phy, arq, seed, record);
  script.play_codeword_corners();
  script.play_replay_in_replay();
  script.play_channel(channel_blocks);
  script.play_wrap();
  return script.cases;
}

}  // namespace faultline::verify
