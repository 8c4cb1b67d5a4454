#include "phy/codes/reed_solomon.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/ensure.h"
#include "phy/codes/ethernet_batch.h"
#include "phy/codes/gf_kernels.h"

namespace faultline::phy {
namespace {

const RsCode& checked(const RsCode& code) {
  ensure(!find_problem(code), "a codec needs a valid code");
  return code;
}

std::vector<Symbol> make_generator(const GaloisField& field, const RsCode& code) {
  std::vector<Symbol> generator{1};
  for (int root = 0; root < code.parity(); ++root) {
    generator.push_back(0);
    const Symbol value = field.power(code.first_root + root);
    for (std::size_t at = generator.size() - 1; at > 0; --at) {
      generator[at] ^= field.multiply(generator[at - 1], value);
    }
  }
  return generator;
}

}  // namespace

std::optional<CodeProblem> find_problem(const RsCode& code) {
  if (code.symbol_bits < kMinSymbolBits || code.symbol_bits > kMaxSymbolBits) {
    return CodeProblem{"symbol_bits",
                       fmt::format("symbols have {} to {} bits, not {}", kMinSymbolBits,
                                   kMaxSymbolBits, code.symbol_bits)};
  }
  const int order = (1 << code.symbol_bits) - 1;
  if (code.n < 2 || code.n > order) {
    return CodeProblem{"n", fmt::format("with {}-bit symbols, n must be from 2 to {}, not {}",
                                        code.symbol_bits, order, code.n)};
  }
  if (code.k < 1 || code.k >= code.n) {
    return CodeProblem{"k", fmt::format("k = {} does not fit n = {}; k must be from 1 to {}",
                                        code.k, code.n, code.n - 1)};
  }
  if (!is_primitive(code.polynomial, code.symbol_bits)) {
    return CodeProblem{
        "polynomial",
        fmt::format("{:#x} is not a primitive polynomial of degree {}; {:#x} is one",
                    code.polynomial, code.symbol_bits, default_polynomial(code.symbol_bits))};
  }
  if (code.first_root < 0 || code.first_root >= order) {
    return CodeProblem{"first_root", fmt::format("the first root must be from 0 to {}, not {}",
                                                 order - 1, code.first_root)};
  }
  return std::nullopt;
}

struct ReedSolomon::Tables {
  explicit Tables(const RsCode& code)
      : field(code.symbol_bits, code.polynomial),
        generator(make_generator(field, code)),
        division(field, generator),
        batch(code, field, generator) {}

  GaloisField field;
  std::vector<Symbol> generator;
  DivisionTable division;
  EthernetBatch batch;
};

ReedSolomon::ReedSolomon(const RsCode& code)
    : code_(checked(code)),
      tables_(std::make_shared<const Tables>(code)),
      remainders_(DivisionTable::kWordsInFlight * tables_->division.remainder_stride()),
      corrector_(code, tables_->field) {}

const std::vector<Symbol>& ReedSolomon::generator() const { return tables_->generator; }

template <typename Visit>
void ReedSolomon::for_each_remainder(std::span<Symbol> words, std::size_t first_word, Visit visit) {
  const std::size_t n = code_.n;
  ensure(words.size() % n == 0, "the codec takes whole words");
  const std::size_t count = words.size() / n;
  const std::size_t stride = tables_->division.remainder_stride();
  for (std::size_t first = first_word; first < count; first += DivisionTable::kWordsInFlight) {
    const std::size_t group = std::min(DivisionTable::kWordsInFlight, count - first);
    divide_words(tables_->division, &words[first * n], group, n, code_.k, remainders_.data());
    for (std::size_t word = 0; word < group; ++word) {
      visit(first + word, &words[(first + word) * n],
            std::span(&remainders_[word * stride], code_.parity()));
    }
  }
}

void ReedSolomon::encode(std::span<Symbol> words) {
  const std::size_t batched = tables_->batch.words_served(words.size() / code_.n);
  for (std::size_t first = 0; first < batched; first += EthernetBatch::kWords)
    tables_->batch.encode(&words[first * code_.n]);
  for_each_remainder(words, batched, [&](std::size_t, Symbol* word, std::span<Symbol> remainder) {
    std::ranges::copy(remainder, word + code_.k);
  });
}

void ReedSolomon::decode(std::span<Symbol> words, std::span<DecodeResult> results) {
  ensure(words.size() == results.size() * code_.n, "one result for each word");
  const std::size_t batched = tables_->batch.words_served(results.size());
  for (std::size_t first = 0; first < batched; first += EthernetBatch::kWords) {
    const EthernetBatch::Syndromes found = tables_->batch.syndromes_of(&words[first * code_.n]);
    for (std::size_t at = 0; at < EthernetBatch::kWords; ++at) {
      results[first + at] = found.any[at] == 0
                                ? DecodeResult{}
                                : corrector_.correct(&words[(first + at) * code_.n],
                                                     &found.by_root[at], EthernetBatch::kWords);
    }
  }
  for_each_remainder(
      words, batched, [&](std::size_t index, Symbol* word, std::span<Symbol> remainder) {
        Symbol any = 0;
        for (std::size_t at = 0; at < remainder.size(); ++at) {
          any |= remainder[at] ^= word[code_.k + at];
        }
        results[index] = any == 0 ? DecodeResult{} : corrector_.correct(word, remainder);
      });
}

DecodeResult ReedSolomon::decode(std::span<Symbol> word) {
  DecodeResult result;
  decode(word, {&result, 1});
  return result;
}

bool all_fit(std::span<const Symbol> symbols, int symbol_bits) {
  Symbol any = 0;
  for (const Symbol symbol : symbols) any |= symbol;
  return any >> symbol_bits == 0;
}

}  // namespace faultline::phy
