#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/keys/key.h"

namespace faultline::harness {

// Reads a mapping that has passed conform(). Each default that it hands out is written into the
// mapping, so what is left afterwards is the resolved scenario.
//
// T is bool, int, std::int64_t, std::uint64_t, double, Duration, LongDuration, BitRate or
// std::string.
class Section {
 public:
  Section(Node& map, const Key& key, std::string path);

  bool has(std::string_view name) const { return map_->find(name) != nullptr; }
  bool has_map(std::string_view name) const { return has(name) && map_->find(name)->is_map(); }
  std::vector<std::string> names() const;

  // For a key that is required or has a fixed default.
  template <typename T>
  T get(std::string_view name);
  // For a key whose default follows from others.
  template <typename T>
  T get(std::string_view name, const T& derived);
  // For a key that may be left out.
  template <typename T>
  std::optional<T> find(std::string_view name) {
    return has(name) ? std::optional(get<T>(name)) : std::nullopt;
  }
  double bytes(std::string_view name);
  // For a choice whose names are declared in the order of the enumeration.
  template <typename Enum>
  Enum choice(std::string_view name) {
    return static_cast<Enum>(choice_index(name));
  }

  template <typename Enum>
  Enum choice(std::string_view name, std::string_view derived) {
    get(name, std::string(derived));
    return choice<Enum>(name);
  }

  Section section(std::string_view name);
  // For a key that is a mapping or `none`.
  std::optional<Section> section_unless_none(std::string_view name);
  std::vector<Section> sections(std::string_view name);
  // For a value whose meaning the caller works out.
  const Node& raw(std::string_view name);
  // Rewrites a text in its one spelling.
  void respell(std::string_view name, std::string text) { entry(name).text = std::move(text); }

  // Puts a mapping that has been worked out elsewhere in place of one that was given.
  void replace(std::string_view name, const Node& map);

  const Place& place() const { return map_->place; }
  // The key's place if it was given, and otherwise the mapping's, marked as a default.
  Place place(std::string_view name) const;
  std::string path(std::string_view name) const;
  // "<path of the key> <problem>", at the key or at one of the others that had a part in it.
  [[noreturn]] void fail(std::string_view name, std::string_view problem,
                         std::initializer_list<Place> others = {}) const;

  std::string warning(std::string_view name, std::string_view remark) const;
  // For a key that has been read, and that other settings leave with no effect. If the user gave
  // it, that draws a warning. Otherwise the resolved scenario does without it.
  void set_aside(std::string_view name, std::string_view because,
                 std::vector<std::string>& warnings);

  // The same for a whole mapping or list, which need not have been read.
  void leave_unused(std::string_view name, std::string_view because,
                    std::vector<std::string>& warnings);

 private:
  const Key& member(std::string_view name) const;
  Node& entry(std::string_view name);
  Node& add_default(std::string_view name, std::string_view text);
  Place default_place() const;
  std::size_t choice_index(std::string_view name);

  Node* map_;
  const Key* key_;
  std::string path_;
};

// A key that was declared and then never read would be ignored in silence.
void ensure_all_read(const Node& root);

}  // namespace faultline::harness
