#include "harness/command_line/command_line.h"

#include <fmt/core.h>

#include "harness/command_line/help.h"
#include "harness/html/html_report.h"
#include "harness/input/spelling.h"

namespace faultline::harness {

CommandLine::CommandLine() {
  app_.formatter(make_help_formatter());
  app_.set_version_flag("--version", "faultline " FAULTLINE_VERSION);
  app_.require_subcommand(1);
  app_.footer(
      "Examples:\n"
      "  faultline init my.yaml\n"
      "  faultline run scenarios/link/tour.yaml\n"
      "  faultline sweep scenarios/studies/codes_random.yaml\n"
      "  faultline design scenarios/design/backplane.yaml\n"
      "  faultline check my.yaml\n"
      "  faultline presets nvlink5\n\n"
      "Exit status: 0 passed, 1 failed, 2 bad input, 3 anything else.");
  add_init();
  add_run();
  add_check();
  add_sweep();
  add_design();
  add_fit();
  add_campaign();
  add_chaos();
  add_verify();
  add_vectors();
  add_coverage();
  add_compare();
  add_serve();
  add_presets();
  add_fec();
  add_flit();
  add_crc();
  add_schema();
  add_completion();
  add_man();
}

ExitStatus CommandLine::run(int argc, char** argv) {
  if (argc > 1 && argv[1][0] != '-') refuse_unknown_command(argv[1]);
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) fmt::print(stderr, "{}\n", app_.help());
    return app_.exit(error) == 0 ? ExitStatus::kPassed : ExitStatus::kBadInput;
  }
  return status_;
}

void CommandLine::refuse_unknown_command(const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app_.get_subcommands({})) {
    if (command->get_name() == word) return;
    if (!command->get_group().empty()) names.push_back(command->get_name());
  }
  throw InputError({"faultline", Origin::kOverride},
                   quote(word) + " is no command; " + suggest(word, names));
}

CLI::App* CommandLine::add_scenario_command(const std::string& name, const std::string& job,
                                            const std::string& examples) {
  CLI::App* command = app_.add_subcommand(name, job)->footer("Examples:\n" + examples);
  command->add_option("FILE", scenario_.files, "A scenario; - is standard input")->required();
  command->add_option("--set", scenario_.assignments, "Override a key; may be repeated")
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
  command
      ->add_option_function<std::string>(
          "--seed", [this](const std::string& seed) { scenario_.seed = seed; }, "Override the seed")
      ->type_name("N");
  add_output(command, "--json", scenario_.json, "JSON");
  add_threads(command);
  return command;
}

void CommandLine::add_threads(CLI::App* command) {
  command
      ->add_option("--threads", scenario_.threads,
                   "The most cores to use; all by default. `run` uses one for each file")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
}

void CommandLine::add_html(CLI::App* command) {
  add_output(command, "--html", scenario_.html, "a report with charts, as one file");
  command->get_option("--html")->check([](const std::string& /*path*/) {
    return has_charts() ? "" : "this program was built without D3; set FAULTLINE_D3_JS";
  });
}

void CommandLine::add_output(CLI::App* command, const std::string& flag, std::string& path,
                             const std::string& format) {
  command
      ->add_option(flag, path,
                   "Write " + format + "; - is standard output, which then holds nothing else")
      ->type_name("FILE")
      ->check(
          [](const std::string& given) { return given.empty() ? "the file name is empty" : ""; });
}

void CommandLine::add_junit(CLI::App* command) {
  add_output(command, "--junit", scenario_.junit, "JUnit XML");
}

}  // namespace faultline::harness
