#pragma once

// Three views of the commands and their flags.

#include <CLI/CLI.hpp>

namespace faultline::harness {

// For --help, fitted to the terminal.
std::shared_ptr<CLI::FormatterBase> make_help_formatter();
// In the markup of man(7).
std::string man_page(const CLI::App& program);
// `shell` is bash, zsh or fish.
std::string completion_script(const CLI::App& program, const std::string& shell);

// Those that are for users.
std::vector<const CLI::App*> commands_of(const CLI::App& program);
// With those in its groups.
std::vector<const CLI::Option*> options_of(const CLI::App& command);

}  // namespace faultline::harness
