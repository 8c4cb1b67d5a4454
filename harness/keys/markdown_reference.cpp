#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "harness/keys/conform.h"
#include "harness/keys/key_reference.h"

namespace faultline::harness {
namespace {

using Type = Key::Type;

constexpr std::string_view kTableHead = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";

std::string describe_default(const Key& key) {
  if (key.is_required) return key.rival.empty() ? "required" : "this or `" + key.rival + "`";
  return key.default_text && key.type != Type::kVariant ? "`" + *key.default_text + "`"
                                                        : key.default_note;
}

std::string describe_value(const Key& key) {
  if (key.type == Type::kReference) return fmt::format("a [{0}](#{0})", key.target().name);
  if (key.type != Type::kList || key.members.front().type != Type::kReference)
    return key.expectation();
  return "a list, each " + describe_value(key.members.front());
}

class PageWriter {
 public:
  std::string write(const Key& root) {
    page_ =
        "# Scenario keys\n\nWritten by `./dev docs` from the program's own declarations. "
        "[Scenarios](scenarios.md) explains units, presets and `--set`.\n\n";
    page_ += kTableHead;
    for (const Key& member : root.members) {
      const bool has_section =
          member.type == Type::kMap || member.type == Type::kVariant || member.type == Type::kList;
      if (has_section) {
        listed_.insert(member.name);
        sections_.push_back(&member);
      } else {
        add_row(member, member.name);
      }
    }
    for (; !sections_.empty(); sections_.pop_front()) add_section(*sections_.front());
    return page_;
  }

 private:
  void add_row(const Key& key, const std::string& path) {
    page_ += fmt::format("| `{}` | {} | {} | {} |\n", path, describe_value(key),
                         describe_default(key), key.help);
    add_inner_rows(key, path);
  }

  void add_inner_rows(const Key& key, const std::string& path) {
    if (key.type == Type::kReference && listed_.insert(key.target().name).second) {
      sections_.push_back(&key.target());
    }
    for (const Key& member : key.members) {
      if (key.type == Type::kMap || key.type == Type::kTable) {
        add_row(member, join_path(path, member.name));
      } else {
        add_inner_rows(member, key.type == Type::kList ? path + "[]" : path);
      }
    }
  }

  void add_section(const Key& key) {
    page_ += fmt::format("\n## {}\n\n{}.\n", key.name, key.help);
    const Key& body = key.type == Type::kList ? key.members.front() : key;
    if (body.type == Type::kVariant) {
      add_cases(body);
    } else {
      page_ += fmt::format("\n{}", kTableHead);
      add_inner_rows(body, "");
    }
  }

  void add_cases(const Key& variant) {
    const auto is_common = [&](const Key& key) {
      return variant.members.size() > 1 &&
             std::ranges::all_of(variant.members, [&](const Key& one) {
               const Key* same = one.find_member(key.name);
               return same != nullptr && same->help == key.help;
             });
    };
    const auto add_table = [&](const Key& one, bool common) {
      std::string_view head = kTableHead;
      for (const Key& member : one.members) {
        if (member.name == variant.tag || is_common(member) != common) continue;
        if (!head.empty()) page_ += fmt::format("\n{}", std::exchange(head, ""));
        add_row(member, member.name);
      }
    };
    add_table(variant.members.front(), true);
    for (const Key& one : variant.members) {
      page_ += fmt::format("\n### `{}: {}`{}\n\n{}.\n", variant.tag, one.name,
                           one.name == variant.default_text ? " (the default)" : "", one.help);
      add_table(one, false);
    }
  }

  std::string page_;
  std::deque<const Key*> sections_;
  std::set<std::string> listed_;  // The sections so far.
};

}  // namespace

std::string to_markdown(const Key& root) { return PageWriter().write(root); }

}  // namespace faultline::harness
