#include "harness/text/wrapping.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "harness/input/quantity.h"

namespace faultline::harness {
namespace {

constexpr int kNarrowestLine = 20;

bool belongs_to_number(std::string_view word) {
  static constexpr auto kUnits =
      std::to_array<std::string_view>({"ps", "ns", "us", "ms", "s", "min", "h", "d", "y", "GB/s",
                                       "million", "billion", "trillion"});
  return word.starts_with("\u00b1") ||
         std::ranges::count(kUnits, word.substr(0, word.find_first_of(",.;:)"))) > 0;
}

// The bytes of the longest start that fits, and at least one letter.
std::size_t start_within(std::string_view text, int width) {
  std::size_t fits = 0;
  for (std::size_t end = 1; end <= text.size(); ++end) {
    if (end < text.size() && (text[end] & 0xc0) == 0x80) continue;
    if (fits > 0 && columns_of(text.substr(0, end)) > width) break;
    fits = end;
  }
  return fits;
}

}  // namespace

int line_width(int descriptor) {
  std::uint64_t width = kWidestLine;
  if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    width = std::min<std::uint64_t>(width, size.ws_col);
  if (const char* given = std::getenv("COLUMNS")) {
    if (const std::uint64_t columns = parse_count(given).value_or(0); columns > 0)
      width = std::min(width, columns);
  }
  return std::max(static_cast<int>(width), kNarrowestLine);
}

int line_width() { return line_width(STDOUT_FILENO); }

// fmt pads by columns, so the padding tells how many the text takes.
int columns_of(std::string_view text) {
  const std::size_t padding = fmt::formatted_size("{:<{}}", text, text.size()) - text.size();
  return static_cast<int>(text.size() - padding);
}

std::vector<std::string_view> unbroken_pieces(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0, end = 0;
       (start = text.find_first_not_of(' ', end)) != std::string_view::npos;) {
    end = std::min(text.find(' ', start), text.size());
    const std::string_view word = text.substr(start, end - start);
    if (!pieces.empty() && belongs_to_number(word) &&
        pieces.back().find_first_of("0123456789") != std::string_view::npos) {
      pieces.back() = {pieces.back().begin(), word.end()};
    } else {
      pieces.push_back(word);
    }
  }
  return pieces;
}

std::vector<std::string> wrap(std::string_view text, int width, int hanging) {
  if (columns_of(text) <= width) return {std::string(text)};
  const auto own = static_cast<int>(std::min(text.find_first_not_of(' '), text.size()));
  const int later = std::min(own + hanging, width / 2);
  std::vector<std::string> lines{std::string(std::min(own, later), ' ')};
  bool has_piece = false;
  for (std::string_view piece : unbroken_pieces(text)) {
    if (has_piece && columns_of(lines.back()) + 1 + columns_of(piece) > width) {
      lines.emplace_back(later, ' ');
    } else if (has_piece) {
      lines.back() += ' ';
    }
    for (has_piece = true;; lines.emplace_back(later, ' ')) {
      const int room = width - columns_of(lines.back());
      const std::size_t fits = columns_of(piece) <= room ? piece.size() : start_within(piece, room);
      lines.back() += piece.substr(0, fits);
      piece.remove_prefix(fits);
      if (piece.empty()) break;
    }
  }
  return lines;
}

std::string wrap_lines(std::string_view text, int width, int hanging) {
  std::string wrapped;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    wrapped += fmt::format("{}\n", fmt::join(wrap(text.substr(0, end), width, hanging), "\n"));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return wrapped;
}

}  // namespace faultline::harness
