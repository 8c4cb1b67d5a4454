#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace faultline::harness {

// Longer lines are hard to read, however wide the terminal is.
inline constexpr int kWidestLine = 100;

// The columns that a line may fill on this file descriptor.
int line_width(int descriptor);
// On standard output.
int line_width();

// As a terminal counts them: an ideograph takes two.
int columns_of(std::string_view text);

// The pieces between which a line may break. A number keeps its unit and its interval.
std::vector<std::string_view> unbroken_pieces(std::string_view text);

// A piece is cut only where it is wider than a whole line. Each line keeps the text's own
// indentation, and those after the first get `hanging` more.
std::vector<std::string> wrap(std::string_view text, int width, int hanging = 0);
// Each line of the text wrapped, and ended.
std::string wrap_lines(std::string_view text, int width, int hanging = 0);

}  // namespace faultline::harness
