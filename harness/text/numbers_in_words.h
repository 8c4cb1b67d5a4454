#pragma once

// Numbers for people, with no more digits than are known. JSON and CSV keep them all.

#include <span>
#include <string>
#include <string_view>

namespace faultline::harness {

// A bound is rounded outward, so that it stays true.
enum class Rounding { kNearest, kUp, kDown };

// The significant digits that an interval of this half-width leaves, from 1 to `most`.
int digits_known(double value, double half_width, int most);

// "1.5e-04".
std::string scientific(double value, int digits, Rounding rounding = Rounding::kNearest);
// "0.015", "1500", "15 million". It is scientific where that would be unwieldy.
std::string plain(double value, int digits, Rounding rounding = Rounding::kNearest);
// In the largest unit that suits, up to years.
std::string time_in_words(double seconds, int digits, Rounding rounding = Rounding::kNearest);

// Every digit below ten million, and three from there on.
std::string count_in_words(double count);
// "1 flit", "20 flits".
std::string counted(double count, std::string_view noun);
template <std::integral Count>
std::string count_in_words(Count count) {
  return count_in_words(static_cast<double>(count));
}
template <std::integral Count>
std::string counted(Count count, std::string_view noun) {
  return counted(static_cast<double>(count), noun);
}

// "a, b and c".
std::string listed(std::span<const std::string> items);

}  // namespace faultline::harness
