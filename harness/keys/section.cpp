#include "harness/keys/section.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/ensure.h"
#include "harness/input/quantity.h"
#include "harness/keys/conform.h"

namespace faultline::harness {
namespace {

template <typename T>
T parse(const std::string& text) {
  if constexpr (std::is_same_v<T, std::string>) {
    return text;
  } else if constexpr (std::is_same_v<T, bool>) {
    return parse_bool(text).value();
  } else if constexpr (std::is_same_v<T, double>) {
    return parse_number(text).value();
  } else if constexpr (std::is_same_v<T, Duration>) {
    return parse_duration(text).value();
  } else if constexpr (std::is_same_v<T, LongDuration>) {
    return parse_long_duration(text).value();
  } else if constexpr (std::is_same_v<T, BitRate>) {
    return parse_bit_rate(text).value();
  } else {
    return static_cast<T>(parse_count(text).value());
  }
}

void mark_read(Node& node) {
  node.was_read = true;
  for (Node& child : node.children) mark_read(child);
}

}  // namespace

Section::Section(Node& map, const Key& key, std::string path)
    : map_(&map), key_(key.form_for(map)), path_(std::move(path)) {
  ensure(map.is_map() && key_ != nullptr, "a section is a mapping that its key accepts");
  map.was_read = true;
}

std::vector<std::string> Section::names() const {
  std::vector<std::string> names;
  for (const Node& child : map_->children) names.push_back(child.name);
  return names;
}

const Key& Section::member(std::string_view name) const {
  const Key* found = key_->find_member(name);
  ensure(found != nullptr, "only declared keys are read");
  return *found;
}

Place Section::default_place() const {
  Place place = map_->place;
  place.origin = Origin::kDefault;
  return place;
}

Node& Section::add_default(std::string_view name, std::string_view text) {
  std::optional<Node> value = member(name).canonical(text);
  if (!value) {
    throw InputError(place(), fmt::format("{} would default to {}, but must be {}; give it a value",
                                          path(name), text, member(name).expectation()));
  }
  value->place = default_place();
  return map_->add(name, std::move(*value));
}

Node& Section::entry(std::string_view name) {
  Node* found = map_->find(name);
  if (found == nullptr) found = &add_default(name, member(name).default_text.value());
  found->was_read = true;
  return *found;
}

template <typename T>
T Section::get(std::string_view name) {
  return parse<T>(entry(name).text);
}

template <typename T>
T Section::get(std::string_view name, const T& derived) {
  if (!has(name)) {
    if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, BitRate>) {
      add_default(name, exact_text(derived));
    } else if constexpr (std::is_same_v<T, LongDuration>) {
      add_default(name, exact_long_text(derived));
    } else {
      add_default(name, fmt::format("{}", derived));
    }
    entry(name).is_derived = true;
  }
  return get<T>(name);
}

template bool Section::get(std::string_view);
template int Section::get(std::string_view);
template std::int64_t Section::get(std::string_view);
template std::uint64_t Section::get(std::string_view);
template double Section::get(std::string_view);
template Duration Section::get(std::string_view);
template LongDuration Section::get(std::string_view);
template BitRate Section::get(std::string_view);
template std::string Section::get(std::string_view);
template bool Section::get(std::string_view, const bool&);
template int Section::get(std::string_view, const int&);
template std::uint64_t Section::get(std::string_view, const std::uint64_t&);
template double Section::get(std::string_view, const double&);
template Duration Section::get(std::string_view, const Duration&);
template LongDuration Section::get(std::string_view, const LongDuration&);
template std::string Section::get(std::string_view, const std::string&);

double Section::bytes(std::string_view name) {
  return static_cast<double>(parse_bytes(entry(name).text).value());
}

std::size_t Section::choice_index(std::string_view name) {
  const std::vector<std::string>& choices = member(name).form_for(Node::Shape::kScalar)->choices;
  return std::ranges::find(choices, entry(name).text) - choices.begin();
}

Section Section::section(std::string_view name) {
  Node* found = map_->find(name);
  if (found == nullptr) found = &map_->add(name, Node::map(default_place()));
  return {*found, member(name), path(name)};
}

std::optional<Section> Section::section_unless_none(std::string_view name) {
  if (has(name) && !entry(name).is_map()) return std::nullopt;
  return section(name);
}

std::vector<Section> Section::sections(std::string_view name) {
  std::vector<Section> items;
  if (!has(name)) return items;
  const Key& item_key = member(name).form_for(Node::Shape::kList)->members.front();
  for (Node& item : entry(name).children) {
    items.emplace_back(item, item_key, fmt::format("{}[{}]", path(name), items.size()));
  }
  return items;
}

const Node& Section::raw(std::string_view name) {
  Node& node = entry(name);
  mark_read(node);
  return node;
}

void Section::replace(std::string_view name, const Node& map) {
  Node& node = entry(name);
  node.children = map.children;
  mark_read(node);
}

Place Section::place(std::string_view name) const {
  return has(name) ? map_->find(name)->place : default_place();
}

std::string Section::path(std::string_view name) const { return printable(join_path(path_, name)); }

void Section::fail(std::string_view name, std::string_view problem,
                   std::initializer_list<Place> others) const {
  Place blamed = place(name);
  for (const Place& other : others) blamed = most_direct({blamed, other});
  throw InputError(blamed, fmt::format("{} {}", path(name), problem));
}

std::string Section::warning(std::string_view name, std::string_view remark) const {
  return fmt::format("{}: warning: {} {}", place(name).describe(), path(name), remark);
}

void Section::set_aside(std::string_view name, std::string_view because,
                        std::vector<std::string>& warnings) {
  if (place(name).origin > Origin::kPreset) {
    warnings.push_back(warning(name, fmt::format("has no effect, since {}", because)));
  } else {
    map_->erase(name);
  }
}

void Section::leave_unused(std::string_view name, std::string_view because,
                           std::vector<std::string>& warnings) {
  if (!has(name)) return;
  raw(name);
  set_aside(name, because, warnings);
}

void ensure_all_read(const Node& root) {
  for (const Node& child : root.children) {
    if (!child.was_read) throw std::logic_error("the key " + quote(child.name) + " was never read");
    ensure_all_read(child);
  }
}

}  // namespace faultline::harness
