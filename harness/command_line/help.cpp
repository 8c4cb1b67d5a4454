#include "harness/command_line/help.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/text/wrapping.h"

namespace faultline::harness {
namespace {

class WrappingFormatter final : public CLI::Formatter {
 public:
  std::string make_description(const CLI::App* app) const override {
    return wrap_lines(Formatter::make_description(app), width_);
  }

  std::string make_subcommand(const CLI::App* command) const override {
    constexpr int kCommandColumns = 14;
    return entry(command->get_name(), command->get_description(), kCommandColumns);
  }

  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    constexpr int kFlagColumns = 28;
    return entry(make_option_name(option, is_positional) + make_option_opts(option),
                 make_option_desc(option), kFlagColumns);
  }

  // An indented line is an example, which must still work when it is pasted.
  std::string make_footer(const CLI::App* app) const override {
    std::string text;
    std::istringstream footer(Formatter::make_footer(app));
    for (std::string line; std::getline(footer, line);) {
      text += line.starts_with(' ') && columns_of(line) > width_
                  ? fmt::format("{}\n", fmt::join(wrap(line, width_ - 2, 2), " \\\n"))
                  : wrap_lines(line + "\n", width_);
    }
    return text;
  }

 private:
  std::string entry(const std::string& name, const std::string& meaning, int most_columns) const {
    const int indent = std::min(most_columns, width_ / 3);
    const std::string lines = fmt::format(
        "{}", fmt::join(wrap(meaning, width_ - indent), "\n" + std::string(indent, ' ')));
    return std::ssize(name) + 3 < indent ? fmt::format("  {:<{}}{}\n", name, indent - 2, lines)
                                         : fmt::format("  {}\n{:{}}{}\n", name, "", indent, lines);
  }

  int width_ = line_width();
};

}  // namespace

std::shared_ptr<CLI::FormatterBase> make_help_formatter() {
  return std::make_shared<WrappingFormatter>();
}

std::vector<const CLI::App*> commands_of(const CLI::App& program) {
  return program.get_subcommands(
      [](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  std::vector<const CLI::Option*> options = command.get_options();
  for (const CLI::App* group : command.get_subcommands({})) {
    std::ranges::copy_if(group->get_options(), std::back_inserter(options),
                         [&](const CLI::Option* one) { return one != group->get_help_ptr(); });
  }
  return options;
}

}  // namespace faultline::harness
