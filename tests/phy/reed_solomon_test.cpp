#include "phy/codes/reed_solomon.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "tests/support/libfec_codec.h"
#include "tests/support/plain_codec.h"
#include "tests/support/words.h"

namespace faultline::testing {
namespace {

using phy::DecodeResult;
using phy::ReedSolomon;
using phy::RsCode;
using Word = std::vector<phy::Symbol>;

// The known answers are those of libfec with init_rs_int(10, 0x409, 0, 1, n - k, 1023 - n).
TEST(ReedSolomon, HasEthernetsGenerator) {
  EXPECT_EQ(ReedSolomon(RsCode{}).generator(),
            (Word{1,   575, 552, 187, 230, 552, 1,   108, 565, 282, 249, 593, 132, 94,  720, 495,
                  385, 942, 503, 883, 361, 788, 610, 193, 392, 127, 185, 158, 128, 834, 523}));
  EXPECT_EQ(ReedSolomon({528, 514}).generator(),
            (Word{1, 904, 6, 701, 32, 656, 925, 900, 614, 391, 592, 265, 945, 290, 432}));
}

TEST(ReedSolomon, GivesTheKnownParityOfADescendingMessage) {
  Word word(528);
  for (int at = 0; at < 514; ++at) word[at] = static_cast<phy::Symbol>(1023 - at);
  ReedSolomon({528, 514}).encode(word);
  EXPECT_EQ(Word(word.begin() + 514, word.end()),
            (Word{451, 952, 674, 140, 539, 287, 460, 438, 559, 883, 542, 885, 930, 191}));
}

class EveryCode : public ::testing::TestWithParam<RsCode> {
 protected:
  // Codewords with 0 to t + 3 errors in turn.
  std::pair<Word, Word> sent_and_received(std::size_t count) {
    Word sent = random_words(code_, count, random_);
    codec_.encode(sent);
    Word received = sent;
    for (std::size_t index = 0; index < count; ++index) {
      damage(code_, std::span(received).subspan(index * code_.n, code_.n), errors_in(index),
             random_);
    }
    return {sent, received};
  }
  int errors_in(std::size_t index) const {
    return std::min(static_cast<int>(index % (code_.correctable() + 4)), code_.n);
  }
  Word word_at(const Word& words, std::size_t index) const {
    const auto word = std::span(words).subspan(index * code_.n, code_.n);
    return {word.begin(), word.end()};
  }

  RsCode code_ = GetParam();
  ReedSolomon codec_{code_};
  RandomStream random_{1, "words"};
};

TEST_P(EveryCode, EqualsLibfec) {
  constexpr std::size_t kWords = 601;
  const auto [sent, received] = sent_and_received(kWords);
  Word decoded = received;
  std::vector<DecodeResult> results(kWords);
  codec_.decode(decoded, results);
  LibfecCodec libfec(code_);
  for (std::size_t index = 0; index < kWords; ++index) {
    const auto encoded_by_libfec = [&](const Word& word) {
      std::vector<unsigned> theirs(word.begin(), word.end());
      libfec.encode(theirs);
      return Word(theirs.begin(), theirs.end());
    };
    ASSERT_EQ(encoded_by_libfec(word_at(sent, index)), word_at(sent, index));
    const Word damaged = word_at(received, index);
    std::vector<unsigned> theirs(damaged.begin(), damaged.end());
    const int claimed = libfec.decode(theirs);
    const Word repaired(theirs.begin(), theirs.end());
    // libfec also claims success for errors in the part that shortening removed, and past t.
    const bool succeeded =
        claimed >= 0 && claimed <= code_.correctable() && encoded_by_libfec(repaired) == repaired;
    ASSERT_EQ(results[index], (succeeded ? DecodeResult{false, claimed} : DecodeResult{true, 0}))
        << index;
    ASSERT_EQ(word_at(decoded, index), succeeded ? repaired : damaged) << index;
    if (errors_in(index) <= code_.correctable()) {
      ASSERT_EQ(word_at(decoded, index), word_at(sent, index));
    }
  }
}

TEST_P(EveryCode, EqualsThePlainCodecOnEveryInstructionSet) {
  const PlainCodec plain(code_);
  const std::size_t count = code_.correctable() + 4;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    const auto [sent, received] = sent_and_received(count);
    Word decoded = received;
    std::vector<DecodeResult> results(count);
    codec_.decode(decoded, results);
    for (std::size_t index = 0; index < count; ++index) {
      EXPECT_EQ(plain.encode(word_at(sent, index)), word_at(sent, index));
      const auto expected = plain.decode(word_at(received, index));
      EXPECT_EQ(results[index].uncorrectable, !expected);
      EXPECT_EQ(word_at(decoded, index), expected.value_or(word_at(received, index)));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

INSTANTIATE_TEST_SUITE_P(
    ReedSolomon, EveryCode,
    ::testing::Values(RsCode{544, 514}, RsCode{528, 514}, RsCode{272, 258}, RsCode{546, 516},
                      RsCode{16, 8}, RsCode{1023, 1002}, RsCode{544, 514, 10, 0x481, 7},
                      RsCode{7, 3, 3, 0xb, 1}, RsCode{2, 1, 3, 0xd, 6}, RsCode{15, 10, 4, 0x19, 0},
                      RsCode{20, 1, 5, 0x25, 30}, RsCode{63, 55, 6, 0x43, 1},
                      RsCode{100, 90, 7, 0x89, 2}, RsCode{85, 83, 8, 0x11d, 0},
                      RsCode{255, 223, 8, 0x187, 112}, RsCode{300, 233, 9, 0x211, 1},
                      RsCode{1200, 1180, 11, 0x805, 0}, RsCode{4095, 4079, 12, 0x1053, 4094}),
    [](const auto& one) { return std::to_string(one.index) + "_n" + std::to_string(one.param.n); });

// Every error pattern has one of these syndromes, and a bounded-distance decoder accepts exactly
// those of the patterns of at most t errors. One too few is a rare pattern that fails. One too many
// is a repeated root, or a root in the shortened part, taken for success.
TEST(ReedSolomon, AcceptsExactlyTheSyndromesOfCorrectablePatterns) {
  for (const int n : {7, 12, 15}) {
    ReedSolomon codec({n, n - 5, 4, 0x13, 3});
    int accepted = 0;
    for (int parity = 0; parity < 1 << 20; ++parity) {
      Word word(n);
      for (int at = 0; at < 5; ++at) word[n - 1 - at] = parity >> (4 * at) & 15;
      accepted += codec.decode(word).uncorrectable ? 0 : 1;
    }
    EXPECT_EQ(accepted, 1 + n * 15 + n * (n - 1) / 2 * 15 * 15) << n;
  }
}

// About one pattern in forty makes a discrepancy vanish on the way.
TEST(ReedSolomon, CorrectsEveryOneOfManyFullLoads) {
  const RsCode code;
  ReedSolomon codec(code);
  RandomStream random(2, "loads");
  for (int trial = 0; trial < 100'000; ++trial) {
    Word word(code.n);
    damage(code, word, 15, random);
    ASSERT_EQ(codec.decode(word), (DecodeResult{false, 15}));
    ASSERT_EQ(word, Word(code.n));
  }
}

TEST(ReedSolomon, CodecsOfDifferentFieldsShareNothing) {
  const RsCode first{255, 239, 8, 0x11d};
  const RsCode second{255, 239, 8, 0x187};
  ReedSolomon one(first);
  ReedSolomon other(second);
  RandomStream random(3, "fields");
  for (const auto& [codec, code] : {std::pair{&one, first}, {&other, second}, {&one, first}}) {
    Word word = random_words(code, 1, random);
    codec->encode(word);
    EXPECT_EQ(word, PlainCodec(code).encode(word));
  }
}

TEST(GaloisField, CountsThePrimitivePolynomialsThatEulerPredicts) {
  // φ(2^m - 1) / m.
  for (const auto& [bits, expected] : {std::pair{3, 2}, {4, 2}, {8, 16}, {10, 60}, {12, 144}}) {
    int found = 0;
    for (std::uint32_t polynomial = 0; polynomial < 4U << bits; ++polynomial)
      found += phy::is_primitive(polynomial, bits) ? 1 : 0;
    EXPECT_EQ(found, expected) << bits;
  }
}

}  // namespace
}  // namespace faultline::testing
