#include "phy/codes/reed_solomon.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/ensure.h"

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

DivisionTable make_division_table(const GaloisField& field, const std::vector<Symbol>& generator) {
  const std::size_t parity = generator.size() - 1;
  DivisionTable table{padded_row(parity), (field.symbol_bits() + 1) / 2, {}};
  const std::size_t values = std::size_t{1} << table.half_bits;
  table.rows.resize(DivisionTable::kStep * 2 * values * table.row_symbols);

  // x^parity modulo the generator serves the step's last symbol; each earlier one has another x.
  std::vector<Symbol> unit(generator.begin() + 1, generator.end());
  for (std::size_t at = DivisionTable::kStep; at-- > 0;) {
    for (std::size_t row = 0; row < 2 * values; ++row) {
      const std::size_t value = row < values ? row : (row - values) << table.half_bits;
      if (value > static_cast<std::size_t>(field.order())) continue;
      Symbol* out = &table.rows[(2 * at * values + row) * table.row_symbols];
      for (const Symbol symbol : unit) *out++ = field.multiply(symbol, static_cast<Symbol>(value));
    }
    const Symbol carry = unit.front();
    for (std::size_t index = 0; index < parity; ++index) {
      const Symbol shifted = index + 1 < parity ? unit[index + 1] : 0;
      unit[index] = shifted ^ field.multiply(carry, generator[index + 1]);
    }
  }
  return table;
}

template <typename Exponent>
SymbolMatrix make_powers(const GaloisField& field, int rows, int columns, Exponent exponent) {
  SymbolMatrix matrix{padded_row(columns), {}};
  matrix.rows.resize(rows * matrix.row_symbols);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      matrix.rows[row * matrix.row_symbols + column] = field.power(exponent(row, column));
    }
  }
  return matrix;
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
        division(make_division_table(field, generator)),
        syndrome_powers(make_powers(field, code.parity(), code.parity(),
                                    [&](int coefficient, int root) {
                                      return (code.parity() - 1 - coefficient) *
                                             (code.first_root + root);
                                    })),
        chien_powers(make_powers(field, code.correctable() + 1, code.n,
                                 [&](int degree, int at) { return -degree * (code.n - 1 - at); })) {
  }

  GaloisField field;
  std::vector<Symbol> generator;
  DivisionTable division;
  // A word and its remainder have the same syndromes, and the remainder is far shorter.
  SymbolMatrix syndrome_powers;
  // Only the n real positions: a root in the part that shortening removed is no correction.
  SymbolMatrix chien_powers;
};

ReedSolomon::ReedSolomon(const RsCode& code)
    : code_(checked(code)),
      tables_(std::make_shared<const Tables>(code)),
      remainders_(DivisionTable::kWordsInFlight * tables_->division.remainder_stride()),
      syndromes_(padded_row(code.parity())),
      locator_values_(padded_row(code.n)),
      locator_(code.parity() + 1),
      syndrome_logs_(code.parity()),
      locator_logs_(code.parity() + 1),
      previous_logs_(code.parity() + 1),
      evaluator_logs_(code.parity()),
      positions_(code.n + 1),
      picked_rows_(code.parity() + 2) {}

const std::vector<Symbol>& ReedSolomon::generator() const { return tables_->generator; }

template <typename Visit>
void ReedSolomon::for_each_remainder(std::span<Symbol> words, Visit visit) {
  const std::size_t n = code_.n;
  ensure(words.size() % n == 0, "the codec takes whole words");
  const std::size_t count = words.size() / n;
  const std::size_t stride = tables_->division.remainder_stride();
  for (std::size_t first = 0; first < count; first += DivisionTable::kWordsInFlight) {
    const std::size_t group = std::min(DivisionTable::kWordsInFlight, count - first);
    divide_words(tables_->division, &words[first * n], group, n, code_.k, remainders_.data());
    for (std::size_t word = 0; word < group; ++word) {
      visit(first + word, &words[(first + word) * n],
            std::span(&remainders_[word * stride], code_.parity()));
    }
  }
}

void ReedSolomon::encode(std::span<Symbol> words) {
  for_each_remainder(words, [&](std::size_t, Symbol* word, std::span<Symbol> remainder) {
    std::ranges::copy(remainder, word + code_.k);
  });
}

void ReedSolomon::decode(std::span<Symbol> words, std::span<DecodeResult> results) {
  ensure(words.size() == results.size() * code_.n, "one result for each word");
  for_each_remainder(words, [&](std::size_t index, Symbol* word, std::span<Symbol> remainder) {
    Symbol any = 0;
    for (std::size_t at = 0; at < remainder.size(); ++at) {
      any |= remainder[at] ^= word[code_.k + at];
    }
    results[index] = any == 0 ? DecodeResult{} : correct(word, remainder);
  });
}

DecodeResult ReedSolomon::decode(std::span<Symbol> word) {
  DecodeResult result;
  decode(word, {&result, 1});
  return result;
}

DecodeResult ReedSolomon::correct(Symbol* word, std::span<const Symbol> remainder) {
  const GaloisField& field = tables_->field;
  combine_rows(field, tables_->syndrome_powers, remainder, picked_rows_.data(), syndromes_.data());
  const int errors = find_locator();
  if (errors > code_.correctable()) return {.uncorrectable = true};

  combine_rows(field, tables_->chien_powers, std::span(locator_).first(errors + 1),
               picked_rows_.data(), locator_values_.data());
  // Fewer roots than the degree means repeated roots, or roots outside the word.
  const std::size_t roots = find_zeros(locator_values_.data(), code_.n, positions_.data());
  if (roots != static_cast<std::size_t>(errors)) return {.uncorrectable = true};
  repair(word, errors);
  return {.symbols_changed = errors};
}

// Berlekamp-Massey. Returns the length of the shortest recurrence that gives the syndromes, or
// anything above t as soon as that is certain.
int ReedSolomon::find_locator() {
  const GaloisField& field = tables_->field;
  const int parity = code_.parity();
  for (int at = 0; at < parity; ++at) syndrome_logs_[at] = field.log(syndromes_[at]);
  std::ranges::fill(locator_, Symbol{0});
  locator_[0] = 1;
  previous_logs_[0] = 0;
  int length = 0;
  int previous_length = 0;
  int shift = 1;
  Symbol previous_discrepancy = 1;
  for (int step = 0; step < parity; ++step, ++shift) {
    Symbol discrepancy = 0;
    for (int at = 0; at <= length; ++at) {
      locator_logs_[at] = field.log(locator_[at]);
      discrepancy ^= field.exp(locator_logs_[at] + syndrome_logs_[step - at]);
    }
    if (discrepancy == 0) continue;
    const int scale = field.log(field.divide(discrepancy, previous_discrepancy));
    for (int at = 0; at <= previous_length; ++at) {
      locator_[at + shift] ^= field.exp(scale + previous_logs_[at]);
    }
    if (2 * length > step) continue;
    locator_logs_.swap(previous_logs_);
    previous_length = length;
    previous_discrepancy = discrepancy;
    length = step + 1 - length;
    shift = 0;
    if (length > code_.correctable()) break;
  }
  return length;
}

// Forney's formula.
void ReedSolomon::repair(Symbol* word, int errors) {
  const GaloisField& field = tables_->field;
  const int order = field.order();
  for (int at = 0; at <= errors; ++at) locator_logs_[at] = field.log(locator_[at]);
  for (int degree = 0; degree < errors; ++degree) {
    Symbol sum = 0;
    for (int at = 0; at <= degree; ++at) {
      sum ^= field.exp(locator_logs_[at] + syndrome_logs_[degree - at]);
    }
    evaluator_logs_[degree] = field.log(sum);
  }
  for (int error = 0; error < errors; ++error) {
    const int place = code_.n - 1 - positions_[error];
    Symbol evaluator = 0;
    Symbol derivative = 0;
    int power = 0;
    for (int degree = 0; degree < errors; ++degree) {
      evaluator ^= field.exp(evaluator_logs_[degree] + power);
      if (degree % 2 == 0) derivative ^= field.exp(locator_logs_[degree + 1] + power);
      power -= place;
      power += power < 0 ? order : 0;
    }
    word[positions_[error]] ^=
        field.multiply(field.divide(evaluator, derivative),
                       field.power(static_cast<std::int64_t>(place) * (1 - code_.first_root)));
  }
}

bool all_fit(std::span<const Symbol> symbols, int symbol_bits) {
  Symbol any = 0;
  for (const Symbol symbol : symbols) any |= symbol;
  return any >> symbol_bits == 0;
}

}  // namespace faultline::phy
