#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "harness/command_line/help.h"

namespace faultline::harness {
namespace {

// Left alone, these would be typeset as hyphens and curly quotes, which no shell takes.
std::string in_roff(std::string text) {
  for (const auto& [letter, escape] :
       {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}})
    boost::replace_all(text, letter, escape);
  return "\\&" + text;
}

// Indented lines are examples.
std::string footer_in_roff(const CLI::App& command) {
  std::string text;
  std::istringstream footer(command.get_footer());
  for (std::string line; std::getline(footer, line);) {
    if (line.empty()) continue;
    text += line.starts_with(' ') ? fmt::format(".RS 2\n.ti -1\n{}\n.RE\n", in_roff(line.substr(2)))
                                  : fmt::format(".PP\n{}\n", in_roff(line));
  }
  return text;
}

std::string command_in_roff(const CLI::App& command) {
  std::string usage = "faultline " + command.get_name();
  std::string entries;
  for (const CLI::Option* option : options_of(command)) {
    if (option == command.get_help_ptr()) continue;
    std::string name = option->get_name(option->get_positional());
    if (option->get_positional()) {
      name += option->get_expected_max() > 1 ? "..." : "";
      usage += option->get_required() ? " " + name : " [" + name + "]";
    } else if (option->get_expected_min() > 0) {
      name += " " + option->get_type_name();
    }
    const std::string given = option->get_default_str();
    entries +=
        fmt::format(".TP\n\\fB{}\\fR\n{}.{}\n", in_roff(name), in_roff(option->get_description()),
                    given.empty() ? "" : " The default is " + in_roff(given) + ".");
  }
  return fmt::format(".SS {}\n{}.\n{}{}", in_roff(usage), in_roff(command.get_description()),
                     entries, footer_in_roff(command));
}

}  // namespace

std::string man_page(const CLI::App& program) {
  std::string commands;
  for (const CLI::App* command : commands_of(program)) commands += command_in_roff(*command);
  return fmt::format(R"(.TH FAULTLINE 1 "" "Faultline {}" "User Commands"
.nh
.ad l
.SH NAME
faultline \- show which layer of an interconnect absorbs each fault
.SH SYNOPSIS
.B faultline
.I COMMAND
.RI [ ARGUMENT ...]
.SH DESCRIPTION
{}
A scenario is a YAML file, and
.B faultline init
writes one to start from.
{}.SH COMMANDS
{}.SH ENVIRONMENT
.TP
.B COLUMNS
Text is fitted to this width, if it is below 100 and below that of the terminal.
.TP
.B FAULTLINE_TOKEN
What the clients of
.B faultline serve
must say in their hello.
.SH SEE ALSO
The manual is installed under
.IR share/doc/faultline ,
and starts with
.IR docs/tutorial.md .
)",
                     FAULTLINE_VERSION, in_roff(program.get_description()), footer_in_roff(program),
                     commands);
}

}  // namespace faultline::harness
