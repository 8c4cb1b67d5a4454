#include "harness/text/numbers_in_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace faultline::harness {
namespace {

constexpr double kLargestSpeltOut = 1e7;

int decade_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

double rounded(double value, int digits, Rounding rounding) {
  if (value == 0 || !std::isfinite(value)) return value;
  // So that 1.5e-4, which no double holds exactly, is not rounded up to 1.6e-4.
  constexpr double kSlack = 1e-9;
  const double step = std::pow(10.0, decade_of(value) - digits + 1);
  if (!std::isnormal(step)) return value;
  const double steps = value / step;
  return step * (rounding == Rounding::kUp     ? std::ceil(steps - kSlack)
                 : rounding == Rounding::kDown ? std::floor(steps + kSlack)
                                               : std::round(steps));
}

}  // namespace

int digits_known(double value, double half_width, int most) {
  if (value == 0 || !(half_width > 0)) return most;
  if (half_width >= std::abs(value)) return 1;
  return std::min(std::max(decade_of(value) - decade_of(half_width) + 1, 2), most);
}

std::string scientific(double value, int digits, Rounding rounding) {
  return value == 0 ? "0" : fmt::format("{:.{}e}", rounded(value, digits, rounding), digits - 1);
}

std::string plain(double value, int digits, Rounding rounding) {
  constexpr std::array<std::pair<double, const char*>, 3> kWords{
      {{1e12, "trillion"}, {1e9, "billion"}, {1e6, "million"}}};
  const double shown = rounded(value, digits, rounding);
  const double size = std::abs(shown);
  if (shown != 0 && !(size >= 1e-3 && size < 1e15)) return scientific(value, digits, rounding);
  for (const auto& [scale, word] : kWords) {
    if (size >= scale) return fmt::format("{:g} {}", shown / scale, word);
  }
  return fmt::format("{:.7g}", shown);
}

std::string time_in_words(double seconds, int digits, Rounding rounding) {
  constexpr std::array<std::pair<double, const char*>, 9> kUnits{{{365.25 * 86400, "y"},
                                                                  {86400, "d"},
                                                                  {3600, "h"},
                                                                  {60, "min"},
                                                                  {1, "s"},
                                                                  {1e-3, "ms"},
                                                                  {1e-6, "us"},
                                                                  {1e-9, "ns"},
                                                                  {1e-12, "ps"}}};
  const auto& [size, unit] = *std::find_if(kUnits.begin(), kUnits.end() - 1,
                                           [&](const auto& one) { return seconds >= one.first; });
  return fmt::format("{} {}", plain(seconds / size, digits, rounding), unit);
}

std::string count_in_words(double count) {
  return count < kLargestSpeltOut ? fmt::format("{:.0f}", count) : plain(count, 3);
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", count_in_words(count), noun, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

}  // namespace faultline::harness
