#include "harness/scenario/failure_trace.h"

#include <fmt/core.h>

#include <map>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>
#include <sstream>
#include <utility>
#include "harness/input/cells.h"
#include "harness/input/pattern.h"
#include "harness/input/quantity.h"
#include "harness/input/spelling.h"
#include "harness/scenario/trace_targets.h"

namespace faultline::harness {
namespace {

// A date counts from 1970.
struct TraceTime {
  LongDuration time;
  bool is_date = false;
};

std::optional<TraceTime> parse_date(const std::string& text) {
  using namespace std::chrono;
  static const Pattern kDate(
      R"((\d{4})[-/](\d\d?)[-/](\d\d?)(?:[Tt ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?)"
      R"( ?(?:[Zz]|UTC|([-+])(\d\d):?(\d\d)?)?)");
  Parts parts;
  if (!kDate.matches(text, parts)) return std::nullopt;
  const auto field = [&](int at) { return parts[at].empty() ? 0 : std::stoi(parts[at]); };
  const year_month_day date = year(field(1)) / field(2) / field(3);
  if (!date.ok() || field(4) > 23 || field(5) > 59 || field(6) > 60) return std::nullopt;
  const minutes zone = (parts[7] == "-" ? -1 : 1) * (hours(field(8)) + minutes(field(9)));
  const Seconds second(parse_number(parts[6]).value_or(0));
  return TraceTime{sys_days(date).time_since_epoch() + hours(field(4)) + minutes(field(5)) - zone +
                       round<LongDuration>(second),
                   true};
}

class TraceReader {
 public:
  TraceReader(const Place& file, campaign::Config& config)
      : place_(file.at(1, 1)), config_(config) {}

  void read_line(const std::string& line, int number, bool is_ended) {
    const std::size_t first = line.find_first_not_of(" \t,;|");
    if (first == std::string::npos || line.starts_with("sep=")) return;
    place_ = place_.at(number, 1);
    is_line_ended_ = is_ended;
    const bool may_be_comment = line[first] == '#';
    if (line.size() > kLongestLine && may_be_comment) return;
    if (line.size() > kLongestLine) fail("this line is too long to be a row of a trace");
    if (columns_.empty()) {
      read_heading(may_be_comment ? line.substr(first + 1) : line, may_be_comment);
    } else if (!may_be_comment || is_row_with_ticket(line)) {
      read_row(csv_cells(line, separator_, place_));
    }
  }

  std::vector<std::string> finish() {
    if (cut_short_) throw InputError(*cut_short_);
    if (columns_.empty() && no_heading_) throw InputError(*no_heading_);
    if (columns_.empty()) fail("the file is empty; " + std::string(kAdvice));
    name_nodes();
    std::ranges::sort(rows_, {}, &Row::cause);
    const LongDuration start = has_dates_.value_or(false) ? earliest_ : LongDuration{};
    for (Row& row : rows_) {
      campaign::Outage& outage = config_.trace.emplace_back(row.outage);
      outage.cause = cause_named(row.cause, place_.at(row.line, 1), config_);
      outage.from -= start;
      if (outage.to != LongDuration::max()) outage.to -= start;
    }
    std::ranges::sort(config_.trace);
    return warnings_;
  }

 private:
  static constexpr std::size_t kLongestLine = 4096;
  static constexpr std::string_view kAdvice =
      "a trace starts with a heading, such as gpu,failed_at,repaired_at,cause";

  enum class Role { kTarget, kFailed, kRepaired, kCause };
  struct Column {
    std::size_t at;
    std::string unit;
  };
  struct Row {
    campaign::Outage outage;
    std::string cause;
    int line;
    std::string name;  // Unless it is that of a part.
  };

  [[noreturn]] void fail(std::string_view problem) const { throw InputError(place_, problem); }

  // Once for each remark, since a trace may have a million rows.
  void warn(const std::string& remark) {
    if (remarks_.insert(remark).second)
      warnings_.push_back(fmt::format("{}: warning: {}", place_.describe(), remark));
  }

  // Of a line that starts with #. A comment has no time under `failed_at`, and a # in a column
  // that has a GPU or a time can only be there to put the row out of use.
  bool is_row_with_ticket(const std::string& line) {
    static const Pattern kTime(R"([#\s]*[\d.].*)");
    if (std::ranges::count(line, '"') % 2 != 0) return false;
    const std::vector<std::string> cells = csv_cells(line, separator_, place_);
    const std::size_t failed = columns_.at(Role::kFailed).at;
    if (failed >= cells.size() || !kTime.matches(cells[failed])) return false;
    const bool is_comment = std::ranges::any_of(columns_, [](const auto& column) {
      return column.second.at == 0 && column.first != Role::kCause;
    });
    warn(is_comment ? "rows that start with #, like this one, are taken for comments"
                    : "rows whose first cell starts with #, like this one, are read; delete any "
                      "that are meant as comments");
    return !is_comment;
  }

  // Only the last row can have been cut, so finish() refuses what is still in doubt.
  void note_missing_cells(const std::vector<std::string>& cells) {
    const std::size_t repaired = columns_.at(Role::kRepaired).at;
    if (std::exchange(cut_short_, std::nullopt))
      warn("a row above this one has no cell for the repair, and is taken to be never repaired");
    if (cells.size() <= repaired || (cells.size() < width_ && !is_line_ended_)) {
      cut_short_.emplace(place_,
                         fmt::format("the last row has {} cells under {} headings, so it may "
                                     "be cut short; copy it again, or fill it up, with "
                                     "never for a part that was not repaired",
                                     cells.size(), width_));
    } else if (repaired + 1 == width_ && cells[repaired].empty() && !is_line_ended_) {
      warn("the file ends where this row's repair would be; if it is not cut short, write never");
    }
  }

  // Comments and titles may stand above it.
  void read_heading(const std::string& line, bool may_be_comment) {
    static const Pattern kLikeRow(
        R"((?:.*[,;\t|])?[\s"]*(?:gpu|switch)?_?\d[^,;\t|]*[,;\t|][\s"]*\d.*)");
    if (may_be_comment) {
      commented_heading_ = line;
      return;
    }
    if (try_heading(line)) return;
    if (!kLikeRow.matches(line)) return;
    if (!try_heading(commented_heading_)) throw InputError(*no_heading_);
    read_row(csv_cells(line, separator_, place_));
  }

  bool try_heading(const std::string& line) {
    static const Pattern kName(
        R"((?:(gpu|target|part)(?:_id)?|(fail(?:ed|ure)?|start|down)|(repair(?:ed)?|end|up)|)"
        R"((cause|reason))(?:_at|_time)?(?:_*[_(\[](ms|s|sec|seconds|min|minutes|h|hours|d|days)[)\]]?)?)");
    separator_ = find_separator(line);
    const std::vector<std::string> names = csv_cells(line, separator_, place_);
    std::map<Role, Column> columns;
    width_ = names.size();
    for (std::size_t at = 0; at < names.size(); ++at) {
      const std::string name = fold(names[at]);
      Parts parts;
      if (!kName.matches(name, parts)) continue;
      if (name.starts_with("repair_time"))
        fail(quote(names[at]) +
             " may be a length or a moment; give the moment, and call it repaired_at");
      int role = 0;
      while (parts[role + 1].empty()) ++role;
      if (!columns.emplace(static_cast<Role>(role), Column{at, parts[5]}).second)
        fail(
            fmt::format("the column {} says what an earlier one does; keep one", quote(names[at])));
    }
    // Beside a column of targets, one of nodes is only a remark.
    static const Pattern kNode("(?:node|host|server|machine)_?(?:id|name)?");
    const auto node = std::ranges::find_if(
        names, [](const std::string& name) { return kNode.matches(fold(name)); });
    names_gpus_ = columns.contains(Role::kTarget) &&
                  fold(names[columns.at(Role::kTarget).at]).starts_with("gpu");
    names_nodes_ =
        node != names.end() &&
        columns.emplace(Role::kTarget, Column{static_cast<std::size_t>(node - names.begin())})
            .second;
    for (const auto& [role, name] : {std::pair{Role::kTarget, "gpu"},
                                     {Role::kFailed, "failed_at"},
                                     {Role::kRepaired, "repaired_at"}}) {
      if (columns.contains(role)) continue;
      // Of the lines that are no heading, the one that comes nearest is most likely meant as one.
      if (!no_heading_ || columns.size() > most_columns_found_)
        no_heading_.emplace(place_, fmt::format("there is no column {}; {}", name, kAdvice));
      most_columns_found_ = std::max(most_columns_found_, columns.size());
      return false;
    }
    if (node != names.end() && !names_nodes_)
      warn(
          fmt::format("the column {} is left aside, so the targets must be numbered through the "
                      "whole cluster, and not within each node",
                      quote(*node)));
    columns_ = std::move(columns);
    return true;
  }

  void read_row(std::vector<std::string> cells) {
    while (cells.size() > width_ && cells.back().empty()) cells.pop_back();
    if (cells.size() > width_)
      fail(fmt::format("this row has {} cells under {} headings; put quotes around a cell with {}",
                       cells.size(), width_, quote(std::string(1, separator_))));
    note_missing_cells(cells);
    cells.resize(width_);
    const auto cell = [&](Role role) {
      return columns_.contains(role) ? cells[columns_.at(role).at] : "";
    };
    campaign::Outage outage{.from = read_time(Role::kFailed, cell(Role::kFailed)),
                            .to = LongDuration::max()};
    const std::string target = cell(Role::kTarget);
    const auto part = names_nodes_ ? std::nullopt : find_part(target, place_, config_);
    if (!part && (names_gpus_ || target.empty()))
      throw no_part({.line = place_.line, .name = target});
    outage.part = part.value_or(campaign::PartId{});
    earliest_ = std::min(earliest_, outage.from);
    if (const std::string repair = cell(Role::kRepaired);
        !repair.empty() && fold(repair) != "never")
      outage.to = read_time(Role::kRepaired, repair);
    if (outage.to < outage.from)
      fail(
          fmt::format("the repair at {} comes before the failure at {}; give the time of the "
                      "repair, and not its length",
                      quote(cell(Role::kRepaired)), quote(cell(Role::kFailed))));
    outage.to = std::max(outage.to, outage.from + LongDuration{1});
    const std::string cause = boost::to_lower_copy(cell(Role::kCause));
    rows_.push_back({outage, cause.empty() ? "trace" : cause, place_.line, part ? "" : target});
  }

  LongDuration read_time(Role role, std::string text) {
    static const Pattern kThousands(R"([1-9]\d{0,2},\d{3}(\D.*)?)");
    const std::string written = quote(text);
    std::optional<TraceTime> read = parse_date(text);
    if (!read && kThousands.matches(text))
      fail(fmt::format("the comma in {} may mark decimals or thousands; use a point, or none",
                       written));
    std::ranges::replace(text, ',', '.');
    const bool is_bare = parse_number(text).has_value();
    if (const auto time = parse_long_duration(text + (is_bare ? columns_.at(role).unit : "")))
      read = {*time};
    if (!read || read->time > std::chrono::years{10'000}) {
      fail(fmt::format("{} is no time; {}write it as 90s, 36.5h or 2026-03-01T14:00:00Z", written,
                       is_bare ? "name the unit in the heading, as in failed_at_h, or " : ""));
    }
    if (has_dates_.value_or(read->is_date) != read->is_date)
      fail(
          fmt::format("{} is not of the kind above it; use dates throughout, or nowhere", written));
    has_dates_ = read->is_date;
    return read->time;
  }

  InputError no_part(const Row& row) const {
    return {place_.at(row.line, 1),
            quote(row.name) +
                " is no GPU; write gpu12, or gpu12.link3, gpu12.link3.lane0, gpu12.nic, switch4, "
                "node7, tray5, rack2 or trunk3. Nodes may have any name under a heading `node`"};
  }

  // Among names of parts, one of another form is more likely a slip than a node.
  void name_nodes() {
    std::set<std::string> names;
    const Row* unknown = nullptr;
    for (const Row& row : rows_) {
      if (row.name.empty()) continue;
      names.insert(boost::to_lower_copy(row.name));
      if (unknown == nullptr) unknown = &row;
    }
    if (unknown == nullptr) return;
    static const Pattern kOfAGpu(R"(gpu[-_ ]?\d+\..*)");
    const bool is_a_slip = names.size() == 1 ||
                           std::ranges::any_of(rows_, &std::string::empty, &Row::name) ||
                           kOfAGpu.matches(*names.begin());
    if (!names_nodes_ && is_a_slip) throw no_part(*unknown);
    const auto places = place_nodes(names, place_.at(unknown->line, 1), config_, warnings_);
    for (Row& row : rows_) row.outage.part = places.at(boost::to_lower_copy(row.name));
  }

  Place place_;
  campaign::Config& config_;
  char separator_ = ',';
  std::size_t width_ = 0;
  std::map<Role, Column> columns_;
  bool names_gpus_ = false;
  bool names_nodes_ = false;
  bool is_line_ended_ = true;
  std::optional<InputError> cut_short_;
  std::set<std::string> remarks_;
  std::vector<std::string> warnings_;
  std::string commented_heading_;
  std::optional<InputError> no_heading_;
  std::size_t most_columns_found_ = 0;
  std::vector<Row> rows_;
  std::optional<bool> has_dates_;
  LongDuration earliest_ = LongDuration::max();
};

}  // namespace

std::vector<std::string> read_failure_trace(std::string_view text, const Place& file,
                                            campaign::Config& config) {
  TraceReader reader(file, config);
  std::istringstream lines{std::string(text)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) reader.read_line(line, ++number, !lines.eof());
  return reader.finish();
}

}  // namespace faultline::harness
