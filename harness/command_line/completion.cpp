#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "harness/command_line/help.h"
#include "harness/scenario/presets.h"
#include "harness/scenario/scenario_keys.h"

namespace faultline::harness {
namespace {

void add_key_paths(const Key& key, const std::string& path, std::set<std::string>& paths) {
  if (key.type == Key::Type::kReference) add_key_paths(key.target(), path, paths);
  if (key.is_scalar()) paths.insert(path + "=");
  if (key.type != Key::Type::kMap && key.type != Key::Type::kVariant &&
      key.type != Key::Type::kOneOf)
    return;
  for (const Key& member : key.members) {
    const std::string below = path.empty() ? member.name : path + "." + member.name;
    add_key_paths(member, key.type == Key::Type::kMap ? below : path, paths);
  }
}

// What --set takes, each with its "=".
std::string key_paths() {
  std::set<std::string> paths;
  add_key_paths(scenario_keys(), "", paths);
  return fmt::format("{}", fmt::join(paths, " "));
}

// Empty for a command whose arguments are files.
std::string argument_words(const CLI::App& command) {
  const std::string& name = command.get_name();
  if (name == "presets") return fmt::format("{}", fmt::join(preset_names(), " "));
  if (name == "completion") return "bash zsh fish";
  return name == "fec" || name == "flit" ? "encode decode" : "";
}

struct Flag {
  std::string name;  // Without its dashes.
  std::string meaning;
  bool takes_value;
  bool takes_path;
};

std::vector<Flag> flags_of(const CLI::App& command) {
  std::vector<Flag> flags;
  for (const CLI::Option* option : options_of(command)) {
    const std::string type = option->get_type_name();
    const std::string meaning = option->get_description();
    for (const std::string& name : option->get_lnames())
      flags.push_back({name, meaning.substr(0, meaning.find(';')), option->get_expected_min() > 0,
                       type.starts_with("FILE") || type.starts_with("FOLDER")});
  }
  return flags;
}

// All three shells read this as one word.
std::string in_quotes(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

std::string bash_script(const CLI::App& program) {
  std::string names;
  std::string cases;
  for (const CLI::App* command : commands_of(program)) {
    std::string flags;
    for (const Flag& flag : flags_of(*command)) flags += " --" + flag.name;
    names += " " + command->get_name();
    cases += fmt::format("    {}) flags='{}' words='{}' ;;\n", command->get_name(), flags.substr(1),
                         argument_words(*command));
  }
  return fmt::format(R"(_faultline() {{
  local typed=$2 before=$3 flags= words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    words='--help --version{}'
  elif [[ $before == --set ]]; then
    words='{}'
    compopt -o nospace 2>/dev/null
  elif [[ $typed == -* ]]; then
    words=$flags
  elif ((COMP_CWORD > 2)); then
    words=
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _faultline faultline
)",
                     cases, names, key_paths());
}

std::string zsh_script(const CLI::App& program) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : commands_of(program)) {
    commands += "\n    " + in_quotes(command->get_name() + ":" + command->get_description());
    cases += fmt::format("    {}) _arguments", command->get_name());
    for (const auto& [name, meaning, takes_value, takes_path] : flags_of(*command)) {
      const char* value = name == "set" ? ":key:{compadd -S \"\" -a keys}"
                          : takes_path  ? ":file:_files"
                          : takes_value ? ":value: "
                                        : "";
      cases += " \\\n      " + in_quotes(fmt::format("*--{}[{}]{}", name, meaning, value));
    }
    const std::string words = argument_words(*command);
    cases += fmt::format(" \\\n      '{}' ;;\n",
                         words.empty() ? "*:file:_files" : "1:word:(" + words + ")");
  }
  return fmt::format(R"(#compdef faultline
_faultline() {{
  local -a keys=({}) names=({})
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
# It is either loaded from fpath or sourced.
if [[ $funcstack[1] == _faultline ]]; then _faultline "$@"; else compdef _faultline faultline; fi
)",
                     key_paths(), commands, cases);
}

std::string fish_script(const CLI::App& program) {
  std::string text =
      fmt::format("function __faultline_keys\n  string split ' ' '{}'\nend\n", key_paths());
  for (const CLI::App* command : commands_of(program)) {
    text += fmt::format("complete -c faultline -n __fish_use_subcommand -f -a {} -d {}\n",
                        command->get_name(), in_quotes(command->get_description()));
    const std::string start = fmt::format(
        "complete -c faultline -n '__fish_seen_subcommand_from {}'", command->get_name());
    if (const std::string words = argument_words(*command); !words.empty())
      text += fmt::format("{} -f -a '{}'\n", start, words);
    for (const auto& [name, meaning, takes_value, takes_path] : flags_of(*command)) {
      const char* value = name == "set" ? " -x -a '(__faultline_keys)'"
                          : takes_path  ? " -r"
                          : takes_value ? " -x"
                                        : "";
      text += fmt::format("{} -l {}{} -d {}\n", start, name, value, in_quotes(meaning));
    }
  }
  return text;
}

}  // namespace

std::string completion_script(const CLI::App& program, const std::string& shell) {
  return shell == "bash"  ? bash_script(program)
         : shell == "zsh" ? zsh_script(program)
                          : fish_script(program);
}

}  // namespace faultline::harness
