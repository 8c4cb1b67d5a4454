#include "phy/codes/division_table.h"

namespace faultline::phy {
namespace {

// What a feedback symbol of 1 adds, at each position of a step. The last has x^parity modulo the
// generator, and each earlier one has another x.
std::vector<std::vector<Symbol>> unit_rows(const GaloisField& field,
                                           const std::vector<Symbol>& generator, std::size_t step) {
  std::vector<std::vector<Symbol>> units(step);
  std::vector<Symbol> unit(generator.begin() + 1, generator.end());
  for (std::size_t at = step; at-- > 0;) {
    units[at] = unit;
    const Symbol carry = unit.front();
    for (std::size_t index = 0; index < unit.size(); ++index) {
      const Symbol shifted = index + 1 < unit.size() ? unit[index + 1] : 0;
      unit[index] = shifted ^ field.multiply(carry, generator[index + 1]);
    }
  }
  return units;
}

}  // namespace

DivisionTable::DivisionTable(const GaloisField& field, const std::vector<Symbol>& generator)
    : row_symbols(padded_row(generator.size() - 1)), half_bits((field.symbol_bits() + 1) / 2) {
  const std::size_t values = std::size_t{1} << half_bits;
  rows.resize(kStep * 2 * values * row_symbols);
  for (std::size_t at = 0; const std::vector<Symbol>& unit : unit_rows(field, generator, kStep)) {
    for (std::size_t row = 0; row < 2 * values; ++row, ++at) {
      const std::size_t value = row < values ? row : (row - values) << half_bits;
      if (value > static_cast<std::size_t>(field.order())) continue;
      Symbol* out = &rows[at * row_symbols];
      for (const Symbol symbol : unit) *out++ = field.multiply(symbol, static_cast<Symbol>(value));
    }
  }
}

}  // namespace faultline::phy
