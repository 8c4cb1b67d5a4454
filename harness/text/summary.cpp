#include "harness/text/summary.h"

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <ranges>

#include "harness/text/wrapping.h"

namespace faultline::harness {
namespace {

// So that a browser too keeps a number with its unit.
std::string with_hard_spaces(std::string_view text) {
  std::string joined;
  for (const std::string_view piece : unbroken_pieces(text))
    joined +=
        (joined.empty() ? "" : " ") + boost::replace_all_copy(std::string(piece), " ", "\u00a0");
  return joined;
}

Json rows_json(const Table& table) {
  Json rows = Json::array();
  for (const Cells& cells : table.rows()) {
    Json& row = rows.emplace_back(Json::array());
    for (const std::string& cell : cells) row.push_back(with_hard_spaces(cell));
  }
  return rows;
}

}  // namespace

void Summary::add(Kind kind, std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  if (!text.empty()) blocks_.push_back({kind, part_, std::move(text)});
}

void Summary::table(Table rows) {
  if (!rows.rows().empty()) blocks_.push_back({Kind::kTable, part_, "", std::move(rows)});
}

std::string Summary::text(int width) const {
  std::string text;
  bool follows_closely = true;
  for (const Block& block : blocks_) {
    if (!std::exchange(follows_closely, block.kind == Kind::kHeading)) text += "\n";
    switch (block.kind) {
      case Kind::kTable:
        text += block.table.text(width);
        break;
      case Kind::kVerbatim:
        text += block.text + "\n";
        break;
      case Kind::kWarning:
        text += wrap_lines("Warning: " + block.text, width);
        break;
      default:
        // The lines of a list are told apart by the indentation of their ends.
        text += wrap_lines(block.text, width, block.text.find('\n') != std::string::npos ? 2 : 0);
    }
  }
  return text;
}

Json Summary::json() const {
  constexpr std::array kKindNames{"lead", "heading", "paragraph", "warning", "verbatim", "table"};
  Json json = Json::array();
  for (const auto& [kind, part, text, table] : blocks_) {
    Json block{{"kind", kKindNames.at(static_cast<std::size_t>(kind))}, {"part", part}};
    if (kind == Kind::kTable) {
      if (table.titles().empty()) block["kind"] = "facts";
      block.update({{"titles", table.titles()},
                    {"rows", rows_json(table)},
                    {"key_columns", table.key_columns()}});
      json.push_back(block);
    } else if (kind == Kind::kVerbatim) {
      block["text"] = text;
      json.push_back(block);
    } else {
      for (const auto line : std::views::split(text, '\n')) {
        block["text"] = with_hard_spaces({line.begin(), line.end()});
        json.push_back(block);
      }
    }
  }
  return json;
}

}  // namespace faultline::harness
