#pragma once

#include <string>
#include <vector>

#include "harness/report/json.h"
#include "harness/text/table.h"

namespace faultline::harness {

// What a command tells people, already worded and rounded. The terminal and the HTML report both
// show it, so neither says less than the other.
class Summary {
 public:
  // Names the blocks that follow, so that a page can place them among its charts.
  void start_part(std::string name) { part_ = std::move(name); }

  // A text may have several lines, so a user's words must be printable(). An empty one is left out.

  // The sentences that answer the command's question.
  void lead(std::string text) { add(Kind::kLead, std::move(text)); }
  void heading(std::string text) { add(Kind::kHeading, std::move(text)); }
  void paragraph(std::string text) { add(Kind::kParagraph, std::move(text)); }
  void warning(std::string text) { add(Kind::kWarning, std::move(text)); }
  // It is never wrapped: a drawing, or a command to copy.
  void verbatim(std::string text) { add(Kind::kVerbatim, std::move(text)); }
  // One with no rows is left out.
  void table(Table rows);

  std::string text(int width) const;
  Json json() const;

 private:
  enum class Kind { kLead, kHeading, kParagraph, kWarning, kVerbatim, kTable };
  struct Block {
    Kind kind;
    std::string part;
    std::string text;
    Table table;
  };

  void add(Kind kind, std::string text);

  std::string part_ = "answer";
  std::vector<Block> blocks_;
};

}  // namespace faultline::harness
