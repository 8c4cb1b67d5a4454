#pragma once

#include <memory>
#include <span>
#include <vector>

#include "phy/codes/gf_kernels.h"
#include "phy/codes/rs_code.h"

namespace faultline::phy {

// Finds and mends the errors of one Reed-Solomon word. Copies share their tables.
class RsCorrector {
 public:
  RsCorrector(const RsCode& code, const GaloisField& field);

  // The remainder is that of the whole word by the generator, and is not zero.
  DecodeResult correct(Symbol* word, std::span<const Symbol> remainder);
  // The same from its syndromes, which lie `stride` apart.
  DecodeResult correct(Symbol* word, const Symbol* syndromes, std::size_t stride);

 private:
  using Log = std::ptrdiff_t;

  struct Tables;
  // With the one that it was before it last grew. The coefficients and the discrepancy are
  // logarithms.
  struct Locator {
    int length;
    const Log* logs;
    const Log* previous_logs;
    int previous_step;
    Log previous_discrepancy;
  };
  struct Repair {
    std::uint16_t position;
    Symbol error;
  };

  Locator find_locator();
  std::span<const std::uint16_t> find_candidates(int errors);
  int find_repairs(const Locator& locator, std::span<const std::uint16_t> candidates);

  RsCode code_;
  std::shared_ptr<const Tables> tables_;

  Aligned<Symbol> syndromes_;
  std::vector<const Symbol*> picked_rows_;
  std::vector<Symbol> locator_;  // But for its first coefficient, which is 1.
  std::vector<Log> syndrome_logs_, coefficient_logs_;
  std::vector<NibbleMap> maps_;
  Aligned<std::uint8_t> sums_;
  std::vector<std::uint16_t> candidates_;
  std::vector<Repair> repairs_;
};

}  // namespace faultline::phy
