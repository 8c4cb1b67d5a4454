#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "phy/codes/rs_corrector.h"

namespace faultline::phy {

// Why no such code exists, if none does.
std::optional<CodeProblem> find_problem(const RsCode& code);

// The tables are indexed by symbols, so one that is too large must not reach them.
bool all_fit(std::span<const Symbol> symbols, int symbol_bits);

// A bounded-distance codec. Copies share their tables and own their scratch space, so give each
// thread a copy.
class ReedSolomon {
 public:
  explicit ReedSolomon(const RsCode& code);

  const RsCode& code() const { return code_; }
  // Highest coefficient first.
  const std::vector<Symbol>& generator() const;

  // Both take any number of n-symbol words, end to end, and are fastest with hundreds.
  // Fills in the parity after each word's first k symbols.
  void encode(std::span<Symbol> words);
  // Corrects in place. An uncorrectable word is left as it came.
  void decode(std::span<Symbol> words, std::span<DecodeResult> results);
  DecodeResult decode(std::span<Symbol> word);

 private:
  struct Tables;

  template <typename Visit>
  void for_each_remainder(std::span<Symbol> words, std::size_t first_word, Visit visit);

  RsCode code_;
  std::shared_ptr<const Tables> tables_;
  Aligned<Symbol> remainders_;
  RsCorrector corrector_;
};

}  // namespace faultline::phy
