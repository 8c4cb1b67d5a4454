#include "harness/report/swept_keys.h"

#include <fmt/format.h>

#include <set>

#include "harness/input/quantity.h"
#include "harness/input/yaml.h"
#include "harness/report/field_words.h"

namespace faultline::harness {
namespace {

std::string cell_of(const Node& param) {
  const bool is_long_number =
      param.is_literal && param.text.size() > 8 && param.text.find('.') != std::string::npos;
  return is_long_number ? fmt::format("{:.4g}", std::stod(param.text))
                        : printable(to_inline_yaml(param));
}

// A kind of value, and its units from the largest down.
struct ValueKind {
  std::optional<double> (*parse)(std::string_view text);
  std::vector<std::pair<double, std::string_view>> units;
};

const std::vector<ValueKind>& value_kinds() {
  const auto seconds = [](std::string_view text) -> std::optional<double> {
    if (const auto time = parse_duration(text)) return to_seconds(*time);
    if (const auto time = parse_long_duration(text))
      return std::chrono::duration<double>(*time).count();
    return std::nullopt;
  };
  const auto bits_per_second = [](std::string_view text) -> std::optional<double> {
    if (const auto rate = parse_bit_rate(text)) return static_cast<double>(rate->bits_per_second());
    return std::nullopt;
  };
  const auto bytes = [](std::string_view text) -> std::optional<double> {
    if (const auto count = parse_bytes(text)) return static_cast<double>(*count);
    return std::nullopt;
  };
  static const std::vector<ValueKind> kValueKinds{
      {parse_number, {{1, ""}}},
      {parse_metres, {{1, "m"}}},
      {seconds,
       {{86400, "days"},
        {3600, "h"},
        {60, "min"},
        {1, "s"},
        {1e-3, "ms"},
        {1e-6, "us"},
        {1e-9, "ns"}}},
      {bits_per_second, {{1e9, "Gb/s"}}},
      {bytes, {{1 << 30, "GiB"}, {1 << 20, "MiB"}, {1 << 10, "KiB"}, {1, "bytes"}}}};
  return kValueKinds;
}

// The kind is the one that most of the values have, since `none` may stand among them.
Json key_json(const std::vector<Node>& values) {
  const std::string& path = values.front().name;
  const FieldWords words = words_for(path);
  const auto numbers_in = [&](const ValueKind& kind) {
    std::vector<double> numbers;
    for (const Node& value : values) {
      if (const auto number = kind.parse(value.text)) numbers.push_back(*number);
    }
    return numbers;
  };
  const ValueKind& kind = *std::ranges::max_element(
      value_kinds(), {}, [&](const ValueKind& one) { return numbers_in(one).size(); });
  const std::vector<double> numbers = numbers_in(kind);
  const double middle = numbers.empty() ? 0 : numbers[numbers.size() / 2];
  const auto& [size, unit] = *std::find_if(kind.units.begin(), kind.units.end() - 1,
                                           [&](const auto& one) { return middle >= one.first; });
  Json json{{"path", path}, {"title", words.title}, {"unit", unit.empty() ? words.unit : unit}};
  for (const Node& value : values) {
    const std::optional<double> number = kind.parse(value.text);
    json["values"].push_back({{"param", json_of(value)},
                              {"text", cell_of(value)},
                              {"number", number ? Json(*number / size) : Json()}});
  }
  return json;
}

}  // namespace

Cells key_titles(const Node& params) {
  Cells titles;
  for (const Node& param : params.children) {
    const auto [title, unit] = words_for(param.name);
    titles.push_back(unit.empty() ? title : fmt::format("{}, {}", title, unit));
  }
  return titles;
}

Cells key_cells(const Node& params) {
  Cells cells;
  for (const Node& param : params.children) cells.push_back(cell_of(param));
  return cells;
}

std::string describe_params(const Node& params) {
  Cells parts;
  for (const Node& param : params.children) {
    const FieldWords words = words_for(param.name);
    parts.push_back(printable(words.title) + " " + words.with_unit(cell_of(param)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Json keys_json(const SweepPlan& plan) {
  std::vector<std::vector<Node>> values(plan.params(0).children.size());
  std::set<std::pair<std::size_t, std::string>> seen;
  for (std::size_t point = 0; point < plan.points(); ++point) {
    const Node params = plan.params(point);
    for (std::size_t key = 0; const Node& param : params.children) {
      if (seen.emplace(key, to_inline_yaml(param)).second) values[key].push_back(param);
      ++key;
    }
  }
  Json json = Json::array();
  for (const std::vector<Node>& of_key : values) json.push_back(key_json(of_key));
  return json;
}

}  // namespace faultline::harness
