#include "phy/inner/inner_stage.h"

#include <algorithm>
#include <bit>

#include "phy/inner/soft_samples.h"

namespace faultline::phy {
namespace {

constexpr int kOuterSymbolBits = InnerConfig::kOuterSymbolBits;

void set_bit(InnerWord& word, int bit) {
  if (!word[bit]) word.flip(bit);
}

// A shortened word's parity follows its data at once.
int bit_in_word(const LaneMap& map, LaneBit offset) {
  const int bit = static_cast<int>(offset % InnerWord::kBits);
  const int data_bits = map.inner_data_bits(static_cast<int>(offset / InnerWord::kBits));
  return bit < data_bits ? bit : bit - data_bits + InnerWord::kDataBits;
}

}  // namespace

InnerStage::InnerStage(const PhyConfig& phy) : config_(phy.inner.value_or(InnerConfig{})) {
  for (const int sender : {0, 1}) {
    for (int lane = 0; config_.is_soft && lane < phy.physical_lanes(); ++lane)
      sigmas_[sender].push_back(plain_noise_sigma(phy.lane(sender, lane).channel).value_or(0));
  }
}

const LaneErrors& InnerStage::decode_pattern(const LaneErrors& errors, const LaneMap& map,
                                             LaneBit first_bit) {
  sort_into_words(errors, map, first_bit);
  for (auto& [place, damage] : damaged_) {
    decode_word(place, damage, map, errors.sender, first_bit);
    for (const std::size_t group : damage.groups)
      ++(damage.left.any() ? outcomes_[group].words_failed : outcomes_[group].words_corrected);
  }
  collect_left(errors, map, first_bit);
  return left_;
}

void InnerStage::sort_into_words(const LaneErrors& errors, const LaneMap& map, LaneBit first_bit) {
  damaged_.clear();
  outcomes_.assign(errors.groups.size(), {});
  raw_bit_errors_ = 0;
  for (std::size_t at = 0; at < errors.groups.size(); ++at) {
    const LaneErrors::Group& group = errors.groups[at];
    if (group.tosses) {
      outcomes_[at].bits = map.lane_bits() / 2;
      outcomes_[at].words_failed = map.inner_words();
      raw_bit_errors_ += outcomes_[at].bits;
    }
    auto word = damaged_.end();
    for (const LaneBit wrong : errors.of(group)) {
      const LaneBit offset = wrong - first_bit;
      const WordPlace place{group.lane, static_cast<int>(offset / InnerWord::kBits)};
      if (word == damaged_.end() || word->first != place) word = damaged_.try_emplace(place).first;
      Damage& damage = word->second;
      const int bit = bit_in_word(map, offset);
      if (map.in_codewords(group.lane, offset).symbol != LaneMap::kPadding) {
        ++outcomes_[at].bits;
        raw_bit_errors_ += damage.before[bit] || damage.behind[bit] ? 0 : 1;
      }
      if (group.origin == ErrorOrigin::kBehindInner) {
        set_bit(damage.behind, bit);
        continue;
      }
      set_bit(damage.before, bit);
      if (group.origin == ErrorOrigin::kChannel) set_bit(damage.by_slicer, bit);
      if (damage.groups.empty() || damage.groups.back() != at) damage.groups.push_back(at);
    }
  }
}

// A bit that a fault has flipped looks as sure as a right one.
void InnerStage::decode_word(const WordPlace& place, Damage& damage, const LaneMap& map, int sender,
                             LaneBit first_bit) const {
  const auto [lane, word] = place;
  const int data_bits = map.inner_data_bits(word);
  damage.left = damage.before;
  if (!config_.is_soft) {
    config_.code->decode_plainly(damage.left);
  } else if (damage.before.any()) {
    RandomStream random(scramble(damage.before.front) ^ damage.before.back, "soft samples",
                        static_cast<std::uint64_t>(first_bit + word) * map.width() + lane);
    damage.costs = draw_flip_costs(damage.by_slicer, sigmas_[sender][map.lanes()[lane]], random);
    constexpr float kCertain = 1e6;
    std::fill(damage.costs.begin() + data_bits, damage.costs.begin() + InnerWord::kDataBits,
              kCertain);
    config_.code->decode_softly(damage.left, damage.costs);
  }
  for (int bit = data_bits; bit < InnerWord::kBits; ++bit) {
    if (damage.left[bit]) damage.left.flip(bit);
  }
}

// The bits that the decoder itself gets wrong go to the word's last cause, since faults come after
// the channel.
void InnerStage::collect_left(const LaneErrors& errors, const LaneMap& map, LaneBit first_bit) {
  left_.clear();
  for (std::size_t at = 0; at < errors.groups.size(); ++at) {
    LaneErrors::Group& group = left_.groups.emplace_back(errors.groups[at]);
    group.first = left_.bits.size();
    auto hit = damaged_.end();
    for (const LaneBit wrong : errors.of(errors.groups[at])) {
      const LaneBit offset = wrong - first_bit;
      const WordPlace place{group.lane, static_cast<int>(offset / InnerWord::kBits)};
      if (hit == damaged_.end() || hit->first != place) hit = damaged_.find(place);
      const Damage& damage = hit->second;
      if (group.origin == ErrorOrigin::kBehindInner || damage.left[bit_in_word(map, offset)])
        left_.bits.push_back(wrong);
    }
    const std::ptrdiff_t kept = std::ssize(left_.bits);
    for (auto word = damaged_.lower_bound({group.lane, 0});
         outcomes_[at].words_failed > 0 && word != damaged_.end() &&
         word->first.first == group.lane;
         ++word) {
      const Damage& damage = word->second;
      if (!damage.left.any() || damage.groups.back() != at) continue;
      for (InnerWord added = {damage.left.front & ~damage.before.front,
                              damage.left.back & ~damage.before.back};
           added.any();) {
        const int bit =
            added.front != 0 ? std::countl_zero(added.front) : 64 + std::countl_zero(added.back);
        added.flip(bit);
        left_.bits.push_back(first_bit + LaneBit{word->first.second} * InnerWord::kBits + bit);
      }
    }
    group.count = left_.bits.size() - group.first;
    const auto first = left_.bits.begin();
    std::inplace_merge(first + static_cast<std::ptrdiff_t>(group.first), first + kept,
                       left_.bits.end());
  }
}

void InnerStage::decode_wire(const LaneMap& map, std::span<Symbol> wire) {
  __extension__ using Wide = unsigned __int128;
  const int in_a_lane = map.inner_words();
  const auto each_symbol = [&](int lane, int word, auto use) {
    Symbol* symbols = &wire[lane * map.rows() + word * InnerConfig::kOuterSymbols];
    for (int at = 0; at < map.inner_data_bits(word) / kOuterSymbolBits; ++at)
      use(symbols[at], InnerWord::kBits - kOuterSymbolBits * (at + 1));
  };
  words_.clear();
  for (int index = 0; index < map.width() * in_a_lane; ++index) {
    Wide bits = 0;
    each_symbol(index / in_a_lane, index % in_a_lane,
                [&](Symbol symbol, int shift) { bits |= Wide{symbol} << shift; });
    words_.push_back({static_cast<std::uint64_t>(bits >> 64), static_cast<std::uint64_t>(bits)});
  }
  config_.code->encode(words_);
  const auto word_at = [&](const WordPlace& place) -> InnerWord& {
    return words_[place.first * in_a_lane + place.second];
  };
  for (const auto& [place, damage] : damaged_) {
    word_at(place) = word_at(place) ^ damage.before;
    if (config_.is_soft) config_.code->decode_softly(word_at(place), damage.costs);
  }
  if (!config_.is_soft) config_.code->decode(words_);
  // Errors in a row do not cancel.
  for (const auto& [place, damage] : damaged_)
    word_at(place) = word_at(place) ^ InnerWord {
      damage.behind.front & ~damage.left.front, damage.behind.back & ~damage.left.back
    };
  for (int index = 0; index < std::ssize(words_); ++index) {
    const Wide bits = Wide{words_[index].front} << 64 | words_[index].back;
    each_symbol(index / in_a_lane, index % in_a_lane, [&](Symbol& symbol, int shift) {
      symbol = static_cast<Symbol>(bits >> shift) & ((1U << kOuterSymbolBits) - 1);
    });
  }
}

}  // namespace faultline::phy
