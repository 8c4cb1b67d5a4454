// A root α^j is also a root of a polynomial over GF(2) of degree 10, so a word can be cut down to
// about ten symbols with the same syndrome by a shift register that only XORs. XOR does not care
// what a lane holds, and so two lanes of 16 bits carry the symbols of three words.

#include "phy/codes/ethernet_batch.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phy/codes/ethernet_batch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faultline::phy::HWY_NAMESPACE {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

constexpr bool kHasBatches = true;
constexpr int kBits = EthernetBatch::kSymbolBits;
constexpr int kRoots = EthernetBatch::kRoots;
constexpr int kOrder = (1 << kBits) - 1;
constexpr int kLanes = 16;
constexpr int kBlock = 8;
constexpr int kMostDegree = 13;  // The shift register must stay in 16 vector registers.

// The compiler's own vectors, since their width must be the same on every processor.
using Lanes = Symbol __attribute__((vector_size(2 * kLanes), may_alias));
using Block = Symbol __attribute__((vector_size(2 * kBlock), aligned(2), may_alias));
using Pairs = std::uint32_t __attribute__((vector_size(2 * kLanes)));
using Quads = std::uint64_t __attribute__((vector_size(2 * kLanes)));

struct AllWords {
  void operator^=(const AllWords& other) {
    first ^= other.first;
    second ^= other.second;
    third ^= other.third;
  }

  Lanes first, second, third;
};

constexpr std::array<Symbol, kOrder> kPowers = [] {
  std::array<Symbol, kOrder> powers{1};
  for (int at = 1; at < kOrder; ++at)
    powers[at] = powers[at - 1] << 1 ^ (powers[at - 1] >> (kBits - 1)) * EthernetBatch::kPolynomial;
  return powers;
}();

// Of the polynomials over GF(2) with this root and a constant term, the one with the fewest terms.
consteval unsigned taps_for(int root) {
  unsigned best = UINT16_MAX;
  unsigned taps = 1;
  Symbol value = 1;
  for (unsigned step = 1; step < 1U << kMostDegree; ++step) {
    const int degree = std::countr_zero(step) + 1;
    taps ^= 1U << degree;
    value ^= kPowers[root * degree % kOrder];
    if (value == 0 && std::pair(std::popcount(taps), taps) < std::pair(std::popcount(best), best))
      best = taps;
  }
  return best;
}

HWY_INLINE void transpose_blocks(Lanes* rows) {
  Pairs pairs[kBlock];
  Quads quads[kBlock];
  HWY_UNROLL(4)
  for (int at = 0; at < kBlock; at += 2) {
    pairs[at] = reinterpret_cast<Pairs>(__builtin_shufflevector(
        rows[at], rows[at + 1], 0, 16, 1, 17, 2, 18, 3, 19, 8, 24, 9, 25, 10, 26, 11, 27));
    pairs[at + 1] = reinterpret_cast<Pairs>(__builtin_shufflevector(
        rows[at], rows[at + 1], 4, 20, 5, 21, 6, 22, 7, 23, 12, 28, 13, 29, 14, 30, 15, 31));
  }
  HWY_UNROLL(4)
  for (int at = 0; at < kBlock / 2; ++at) {
    const Pairs& one = pairs[at / 2 * 4 + at % 2];
    const Pairs& other = pairs[at / 2 * 4 + at % 2 + 2];
    quads[2 * at] =
        reinterpret_cast<Quads>(__builtin_shufflevector(one, other, 0, 8, 1, 9, 4, 12, 5, 13));
    quads[2 * at + 1] =
        reinterpret_cast<Quads>(__builtin_shufflevector(one, other, 2, 10, 3, 11, 6, 14, 7, 15));
  }
  HWY_UNROLL(4)
  for (int at = 0; at < kBlock / 2; ++at) {
    rows[2 * at] =
        reinterpret_cast<Lanes>(__builtin_shufflevector(quads[at], quads[at + 4], 0, 4, 2, 6));
    rows[2 * at + 1] =
        reinterpret_cast<Lanes>(__builtin_shufflevector(quads[at], quads[at + 4], 1, 5, 3, 7));
  }
}

// Eight symbols of one word, and the same eight of the word eight later.
HWY_INLINE Lanes load_blocks(const Symbol* symbols, std::size_t word_stride) {
  const hwy::HWY_NAMESPACE::FixedTag<Symbol, kLanes> tag;
  const hwy::HWY_NAMESPACE::FixedTag<Symbol, kBlock> half;
  return reinterpret_cast<Lanes>(
      Combine(tag, LoadU(half, symbols + kBlock * word_stride), LoadU(half, symbols)).raw);
}

// A lane gets one word of the first or second sixteen, and above it half of one of the third.
template <int kPass>
HWY_NOINLINE void deal(const Symbol* words, std::size_t word_stride, std::size_t symbols,
                       Lanes* dealt) {
  for (std::size_t next = 0; next < symbols; next += kBlock) {
    const std::size_t at = std::min(next, symbols - kBlock);
    Lanes rows[kBlock];
    const Symbol* own = words + kPass * kLanes * word_stride + at;
    const Symbol* third = words + 2 * kLanes * word_stride + at;
    HWY_UNROLL(8)
    for (Lanes& row : rows) {
      row = load_blocks(own, word_stride) | load_blocks(third, word_stride) >> (kPass * 6) << kBits;
      own += word_stride;
      third += word_stride;
      asm("" : "+r"(own), "+r"(third));
    }
    transpose_blocks(rows);
    HWY_UNROLL(8)
    for (int row = 0; row < kBlock; ++row) dealt[at + row] = rows[row];
  }
}

// Gives this root and its doubles ten sums each. A syndrome is the sum of sum b times α^b.
template <int kRoot>
HWY_NOINLINE void reduce(const Lanes* dealt, std::size_t symbols, Lanes* sums) {
  constexpr unsigned kTaps = taps_for(kRoot);
  constexpr int kDegree = std::bit_width(kTaps) - 1;
  // The registers take turns to be the top one, so that none is ever moved.
  Lanes left[kDegree]{};
  const Lanes* end = dealt + symbols;
  for (const Lanes* next = end - (symbols + kDegree - 1) / kDegree * kDegree; next < end;
       next += kDegree) {
    HWY_UNROLL(16)
    for (int top = 0; top < kDegree; ++top) {
      HWY_UNROLL(16)
      for (int tap = 1; tap < kDegree; ++tap) {
        if ((kTaps >> tap & 1) != 0) left[(top + kDegree - tap) % kDegree] ^= left[top];
      }
      left[top] ^= next[top];
      asm("" : "+x"(left[top]));
    }
  }
  HWY_UNROLL(5)
  for (int doubles = 0; doubles < (kRoot == 0 ? 1 : 5); ++doubles) {
    const int root = kRoot << doubles;
    HWY_UNROLL(10)
    for (int bit = 0; bit < kBits; ++bit) {
      Lanes sum{};
      HWY_UNROLL(16)
      for (int at = 0; at < kDegree; ++at) {
        if ((kPowers[root * (kDegree - 1 - at) % kOrder] >> bit & 1) != 0) sum ^= left[at];
      }
      if (root < kRoots) sums[root * kBits + bit] = sum;
    }
  }
}

template <int... kOdd>
HWY_INLINE void reduce_all(const Lanes* dealt, std::size_t symbols, int roots, Lanes* sums,
                           std::integer_sequence<int, kOdd...> /*all*/) {
  reduce<0>(dealt, symbols, sums);
  ((2 * kOdd + 1 < roots ? reduce<2 * kOdd + 1>(dealt, symbols, sums) : void()), ...);
}

// The sum of term(b) times α^b. A lane has room for five doublings before it must be folded.
template <typename Term>
HWY_INLINE AllWords horner(Term term) {
  static_assert(EthernetBatch::kPolynomial == (1 << kBits | 1 << 3 | 1));
  const auto fold = [](Lanes sum)
                        HWY_ATTR { return (sum & kOrder) ^ sum >> kBits ^ sum >> kBits << 3; };
  AllWords sum{};
  HWY_UNROLL(10)
  for (int bit = kBits - 1; bit >= 0; --bit) {
    sum = {sum.first << 1, sum.second << 1, sum.third << 1};
    sum ^= term(bit);
    if (bit % 5 == 0) sum = {fold(sum.first), fold(sum.second), fold(sum.third)};
  }
  return sum;
}

void find_syndromes(const Symbol* words, const RsCode& code, std::size_t symbols,
                    EthernetBatch::Syndromes& found) {
  Lanes padded[kMostDegree + kOrder];
  Lanes sums[2][kRoots * kBits];
  std::fill_n(padded, kMostDegree, Lanes{});
  Lanes* dealt = padded + kMostDegree;
  for (int pass = 0; pass < 2; ++pass) {
    (pass == 0 ? deal<0> : deal<1>)(words, code.n, symbols, dealt);
    reduce_all(dealt, symbols, code.parity(), sums[pass],
               std::make_integer_sequence<int, kRoots / 2>{});
  }
  AllWords any{};
  found.by_root = {};
  for (int root = 0; root < code.parity(); ++root) {
    const AllWords syndrome = horner([&](int bit) HWY_ATTR {
      const Lanes one = sums[0][root * kBits + bit];
      const Lanes other = sums[1][root * kBits + bit];
      return AllWords{one & kOrder, other & kOrder, one >> kBits | other >> kBits << 6};
    });
    std::memcpy(&found.by_root[root * EthernetBatch::kWords], &syndrome, sizeof syndrome);
    any = {any.first | syndrome.first, any.second | syndrome.second, any.third | syndrome.third};
  }
  std::memcpy(found.any.data(), &any, sizeof any);
}

void find_parity(Symbol* words, const RsCode& code, const EthernetBatch::Picks* picks) {
  constexpr int kGroup = EthernetBatch::kGroup;
  EthernetBatch::Syndromes found;
  find_syndromes(words, code, code.k, found);
  AllWords tables[kRoots / kGroup][1 << kGroup];
  for (int root = 0; root < kRoots; ++root) {
    AllWords* table = tables[root / kGroup];
    AllWords syndrome;
    std::memcpy(&syndrome, &found.by_root[root * EthernetBatch::kWords], sizeof syndrome);
    table[0] = AllWords{};
    for (int at = 0, known = 1 << root % kGroup; at < known; ++at) {
      AllWords sum = syndrome;
      sum ^= table[at];
      table[known + at] = sum;
    }
  }
  AllWords parity[kRoots];
  for (int symbol = 0; symbol < code.parity(); ++symbol, picks += kBits) {
    parity[symbol] = horner([&](int bit) HWY_ATTR {
      AllWords sum{};
      HWY_UNROLL(6)
      for (int group = 0; group < kRoots / kGroup; ++group) sum ^= tables[group][picks[bit][group]];
      return sum;
    });
  }
  for (int next = 0; next < code.parity(); next += kBlock) {
    const int at = std::min(next, code.parity() - kBlock);
    Symbol* out = words + code.k + at;
    for (Lanes AllWords::* sixteen : {&AllWords::first, &AllWords::second, &AllWords::third}) {
      Lanes rows[kBlock];
      for (int row = 0; row < kBlock; ++row) rows[row] = parity[at + row].*sixteen;
      transpose_blocks(rows);
      for (const Lanes& row : rows) {
        *reinterpret_cast<Block*>(out) = __builtin_shufflevector(row, row, 0, 1, 2, 3, 4, 5, 6, 7);
        *reinterpret_cast<Block*>(out + kBlock * code.n) =
            __builtin_shufflevector(row, row, 8, 9, 10, 11, 12, 13, 14, 15);
        out += code.n;
      }
      out += kBlock * code.n;
    }
  }
}

#else

constexpr bool kHasBatches = false;
void find_syndromes(const Symbol*, const RsCode&, std::size_t, EthernetBatch::Syndromes&) {}
void find_parity(Symbol*, const RsCode&, const EthernetBatch::Picks*) {}

#endif

bool has_batches() { return kHasBatches; }

}  // namespace faultline::phy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faultline::phy {

HWY_EXPORT(has_batches);
HWY_EXPORT(find_syndromes);
HWY_EXPORT(find_parity);

// The parity takes the value of the shifted message at each root, and Lagrange's formula gives it.
EthernetBatch::EthernetBatch(const RsCode& code, const GaloisField& field,
                             const std::vector<Symbol>& generator)
    : code_(code) {
  constexpr int kShortest = 8;
  const int parity = code.parity();
  if (code.polynomial != kPolynomial || code.first_root != 0 || parity > kRoots ||
      std::min(parity, code.k) < kShortest)
    return;
  parity_picks_.resize(std::size_t{kSymbolBits} * parity);
  for (int root = 0; root < parity; ++root) {
    std::vector<Symbol> quotient;  // Of the generator by this root's factor.
    Symbol at_root = 0;
    for (int at = 0; at < parity; ++at) {
      quotient.push_back(generator[at] ^
                         (at > 0 ? field.multiply(quotient.back(), field.power(root)) : 0));
      at_root = field.multiply(at_root, field.power(root)) ^ quotient.back();
    }
    const Symbol scale = field.divide(field.power(std::int64_t{root} * parity), at_root);
    for (int at = 0; at < parity * kSymbolBits; ++at) {
      const int bit = field.multiply(quotient[at / kSymbolBits], scale) >> at % kSymbolBits & 1;
      parity_picks_[at][root / kGroup] |= bit << root % kGroup;
    }
  }
}

std::size_t EthernetBatch::words_served(std::size_t words) const {
  const bool serves =
      words >= kWords && !parity_picks_.empty() && HWY_DYNAMIC_DISPATCH(has_batches)();
  return serves ? words / kWords * kWords : 0;
}

EthernetBatch::Syndromes EthernetBatch::syndromes_of(const Symbol* words) const {
  Syndromes found;
  HWY_DYNAMIC_DISPATCH(find_syndromes)(words, code_, code_.n, found);
  return found;
}

void EthernetBatch::encode(Symbol* words) const {
  HWY_DYNAMIC_DISPATCH(find_parity)(words, code_, parity_picks_.data());
}

}  // namespace faultline::phy
#endif
