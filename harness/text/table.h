#pragma once

#include <optional>
#include <string>
#include <vector>

namespace faultline::harness {

using Cells = std::vector<std::string>;

// Left-aligned columns that fit a terminal. Titles and long cells are wrapped first. If that is not
// enough, the columns are dealt over several tables, and at last each row becomes a list.
class Table {
 public:
  // With no titles it is a list of facts: a label and a text in each row.
  Table() = default;
  // The first `key_columns` say which row it is, so each part of a split table repeats them.
  explicit Table(Cells titles, std::size_t key_columns = 1);

  void add_row(Cells cells);
  // For a drawing, whose spaces count.
  void keep_whole(std::size_t column) { whole_column_ = column; }

  const Cells& titles() const { return titles_; }
  const std::vector<Cells>& rows() const { return rows_; }
  std::size_t key_columns() const { return key_columns_; }

  std::string text(int width) const;

 private:
  struct Column {
    std::size_t index;
    int least = 0;  // With all that may be wrapped.
    int for_cells = 0;
    int for_title = 0;
  };

  std::vector<Column> measure() const;
  std::string part_text(const std::vector<Column>& columns, int width) const;
  std::string lists_text(int width) const;

  Cells titles_;
  std::vector<Cells> rows_;
  std::size_t key_columns_ = 1;
  std::optional<std::size_t> whole_column_;
};

}  // namespace faultline::harness
