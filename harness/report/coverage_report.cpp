#include "harness/report/coverage_report.h"

#include <fmt/core.h>

#include "harness/report/result_file.h"

namespace faultline::harness {

void CoverageReport::add(const Row& row) {
  const auto known = std::ranges::find_if(rows_, [&](const Row& other) {
    return other.protocol == row.protocol && other.group == row.group && other.name == row.name;
  });
  if (known == rows_.end()) {
    rows_.push_back(row);
  } else {
    known->hits += row.hits;
  }
}

void CoverageReport::add(const link::Protocol* protocol, bool has_device,
                         const verify::Coverage& coverage, std::uint64_t runs) {
  runs_ += runs;
  // What the model's port has reached says nothing of a device.
  const std::string whose = fmt::format("{}{}", protocol != nullptr ? protocol->name : "faultline",
                                        has_device ? " device" : "");
  for (const verify::CoveragePoint& one : verify::coverage_points(protocol, has_device))
    add({whose, std::string(one.group), std::string(one.name), coverage.of(one.point),
         std::string(one.why_unreachable)});
}

void CoverageReport::add_file(const std::string& path) {
  const Json file = read_result(path);
  try {
    const Json& coverage = file.at("coverage");
    runs_ += coverage.at("runs").get<std::uint64_t>();
    for (const Json& point : coverage.at("points"))
      add({point.at("protocol"), point.at("group"), point.at("name"), point.at("hits"),
           point.value("unreachable", "")});
  } catch (const Json::exception&) {
    throw InputError({path, Origin::kFile},
                     "it holds no coverage; give a file of --coverage, or a result of `chaos`");
  }
}

std::ptrdiff_t CoverageReport::reachable() const {
  return std::ranges::count_if(
      rows_, [](const Row& row) { return row.why_unreachable.empty() || row.hits > 0; });
}

std::ptrdiff_t CoverageReport::reached() const {
  return std::ranges::count_if(rows_, [](const Row& row) { return row.hits > 0; });
}

std::string CoverageReport::headline() const {
  return fmt::format("{} of {} reachable points", reached(), reachable());
}

Table CoverageReport::holes() const {
  Table table({"", "protocol", "group", "point"}, 3);
  for (const Row& row : rows_) {
    if (row.hits > 0) continue;
    table.add_row({row.why_unreachable.empty() ? "never reached" : "unreachable", row.protocol,
                   row.group,
                   row.name + (row.why_unreachable.empty() ? "" : ": ") + row.why_unreachable});
  }
  return table;
}

Summary CoverageReport::summary() const {
  Table table({"protocol", "group", "point", "hits"}, 3);
  for (const Row& row : rows_)
    table.add_row({row.protocol, row.group, row.name, std::to_string(row.hits)});
  Summary summary;
  summary.lead(fmt::format("{} runs reached {}.", runs_, headline()));
  summary.table(holes());
  summary.table(table);
  return summary;
}

Json CoverageReport::json() const {
  Json json{{"runs", runs_}, {"reachable", reachable()}, {"reached", reached()}};
  json["never_reached"] = json["points"] = Json::array();
  for (const Row& row : rows_) {
    Json& point = json["points"].emplace_back(Json{
        {"protocol", row.protocol}, {"group", row.group}, {"name", row.name}, {"hits", row.hits}});
    if (!row.why_unreachable.empty()) {
      point["unreachable"] = row.why_unreachable;
    } else if (row.hits == 0) {
      json["never_reached"].push_back(row.name);
    }
  }
  return json;
}

std::string CoverageReport::file() const {
  Json document = json_header();
  document["coverage"] = json();
  return dump(document);
}

}  // namespace faultline::harness
