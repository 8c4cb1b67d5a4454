#include "harness/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "harness/input/input_error.h"
#include "harness/text/wrapping.h"

namespace faultline::harness {
namespace {

constexpr int kColumnGap = 2;
// No number is this wide, so a wider cell is prose.
constexpr int kWidestUnwrappedCell = 26;

int widest_piece(std::string_view text) {
  int widest = 0;
  for (const std::string_view piece : unbroken_pieces(text))
    widest = std::max(widest, columns_of(piece));
  return widest;
}

// A title stands at the foot of its lines, next to its column.
std::string row_text(const Cells& cells, std::span<const int> widths, bool is_titles) {
  std::vector<Cells> wrapped;
  std::size_t height = 0;
  for (std::size_t at = 0; at < cells.size(); ++at)
    height = std::max(height, wrapped.emplace_back(wrap(cells[at], widths[at])).size());
  for (Cells& lines : wrapped)
    lines.insert(is_titles ? lines.begin() : lines.end(), height - lines.size(), "");
  std::string text;
  for (std::size_t line = 0; line < height; ++line) {
    std::string joined;
    for (std::size_t at = 0; at < cells.size(); ++at)
      joined += fmt::format("{:<{}}", wrapped[at][line], widths[at] + kColumnGap);
    text += joined.substr(0, joined.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

Table::Table(Cells titles, std::size_t key_columns)
    : titles_(std::move(titles)), key_columns_(key_columns) {
  for (std::string& title : titles_) title = printable(title);
}

void Table::add_row(Cells cells) {
  for (std::string& cell : cells) cell = printable(cell);
  cells.resize(titles_.empty() ? 2 : titles_.size());
  rows_.push_back(std::move(cells));
}

std::vector<Table::Column> Table::measure() const {
  std::vector<Column> columns;
  for (std::size_t index = 0; index < rows_.front().size(); ++index) {
    Column& column = columns.emplace_back(Column{index});
    for (const Cells& row : rows_)
      column.for_cells = std::max(column.for_cells, columns_of(row[index]));
    column.least = index == whole_column_ ? column.for_cells
                                          : std::min(column.for_cells, kWidestUnwrappedCell);
    if (titles_.empty()) continue;
    column.for_title = columns_of(titles_[index]);
    column.least = std::max(column.least, widest_piece(titles_[index]));
  }
  return columns;
}

std::string Table::part_text(const std::vector<Column>& columns, int width) const {
  std::vector<int> widths(columns.size());
  std::ranges::transform(columns, widths.begin(), &Column::least);
  int spare = width + kColumnGap - std::reduce(widths.begin(), widths.end()) -
              kColumnGap * static_cast<int>(widths.size());
  // The cells that need least are served first, so that as few as possible wrap. Titles get what is
  // left, but only if that unwraps them all.
  std::vector<Column> by_need = columns;
  std::ranges::stable_sort(by_need, {}, &Column::for_cells);
  for (const Column& column : by_need) {
    int& own = widths[std::ranges::find(columns, column.index, &Column::index) - columns.begin()];
    const int more = std::clamp(column.for_cells - own, 0, spare);
    own += more;
    spare -= more;
  }
  std::vector<int> roomy = widths;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    roomy[at] = std::max(widths[at], columns[at].for_title);
    spare -= roomy[at] - widths[at];
  }
  if (spare >= 0) widths = roomy;

  const auto chosen = [&](const Cells& row) {
    Cells cells;
    for (const Column& column : columns) cells.push_back(row[column.index]);
    return cells;
  };
  std::string text = titles_.empty() ? "" : row_text(chosen(titles_), widths, true);
  for (const Cells& row : rows_) text += row_text(chosen(row), widths, false);
  return text;
}

std::string Table::lists_text(int width) const {
  std::string text;
  for (const Cells& row : rows_) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (row[at].empty()) continue;
      const bool has_title = !titles_.empty() && !titles_[at].empty();
      text += wrap_lines((at > 0 ? "  " : "") + (has_title ? titles_[at] + ": " : "") + row[at],
                         width, 2);
    }
  }
  return text;
}

std::string Table::text(int width) const {
  if (rows_.empty()) return "";
  const std::vector<Column> columns = measure();
  const auto fits = [&](const std::vector<Column>& part) {
    int needed = -kColumnGap;
    for (const Column& column : part) needed += column.least + kColumnGap;
    return needed <= width;
  };
  const std::vector<Column> keys(columns.begin(),
                                 columns.begin() + static_cast<std::ptrdiff_t>(key_columns_));
  std::vector<std::vector<Column>> parts(1, keys);
  for (const Column& column : std::span(columns).subspan(key_columns_)) {
    parts.back().push_back(column);
    if (fits(parts.back())) continue;
    parts.back().pop_back();
    parts.emplace_back(keys).push_back(column);
  }
  if (!std::ranges::all_of(parts, fits)) return lists_text(width);
  std::string text;
  for (const std::vector<Column>& part : parts)
    text += (text.empty() ? "" : "\n") + part_text(part, width);
  return text;
}

}  // namespace faultline::harness
