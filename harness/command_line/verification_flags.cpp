// The commands that check a protocol, a device or a result.

#include "harness/command_line/command_line.h"

namespace faultline::harness {

void CommandLine::add_device_flags(CLI::App* command) {
  command
      ->add_option("--device", scenario_.device,
                   "A shared library with your UALink port, which takes the place of gpu0.link0")
      ->type_name("FILE")
      ->check(CLI::Validator(CLI::ExistingFile).description(""));
  add_output(command, "--coverage", scenario_.coverage, "the functional coverage of all runs");
}

void CommandLine::add_chaos() {
  CLI::App* command = add_scenario_command(
      "chaos", "Search for faults that break the stack, or that your parameters are too tight for",
      "  faultline chaos scenarios/chaos/link.yaml --runs 10000\n"
      "  faultline chaos my.yaml --seed 7 --save-failures failures\n"
      "  faultline chaos scenarios/chaos/ualink.yaml --device port.so");
  command->get_option("FILE")->expected(1)->allow_extra_args(false);
  command->add_option("--runs", chaos_.runs, "How many random cases; 1000 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  command
      ->add_option("--save-failures", chaos_.failures_folder,
                   "Write shrunk failures there, as scenarios for `run`")
      ->type_name("FOLDER")
      ->capture_default_str();
  command
      ->add_option("--failures-per-check", chaos_.failures_per_check,
                   "How many to shrink; 1 by default")
      ->type_name("N")
      ->check(CLI::Range(0, 1000).description(""));
  add_junit(command);
  add_device_flags(command);
  command->callback([this] { status_ = chaos_command(scenario_, chaos_); });
}

void CommandLine::add_verify() {
  CLI::App* command =
      add_scenario_command("verify", "Search every state of the link's protocol, at reduced sizes",
                           "  echo 'preset: ualink-200' | faultline verify -\n"
                           "  faultline verify my.yaml --write counterexample.yaml");
  command->get_option("FILE")->expected(1)->allow_extra_args(false);
  add_output(command, "--write", verify_.counterexample, "a counterexample as a scenario");
  add_junit(command);
  command->callback([this] { status_ = verify_command(scenario_, verify_); });
}

void CommandLine::add_vectors() {
  CLI::App* command =
      add_scenario_command("vectors", "Write test vectors for $readmemh, with their corner cases",
                           "  faultline vectors my.yaml --out vectors --bus-bits 320");
  command->get_option("FILE")->expected(1)->allow_extra_args(false);
  command->add_option("--out", vectors_.folder, "Where the files go")
      ->type_name("FOLDER")
      ->required();
  command
      ->add_option_function<int>(
          "--bus-bits,--width", [this](int given) { vectors_.bus_bits = given; },
          "The bits in a word; 16 symbols by default")
      ->type_name("N")
      ->check(CLI::Range(1, 65536).description(""));
  command
      ->add_option("--blocks", vectors_.blocks,
                   "How many cross the scenario's own channel; 16 by default")
      ->type_name("N")
      ->check(CLI::Range(0, 100'000).description(""));
  command->callback([this] { status_ = vectors_command(scenario_, vectors_); });
}

void CommandLine::add_coverage() {
  CLI::App* command =
      app_.add_subcommand("coverage", "Merge functional coverage, and fail if it has holes");
  command->footer("Examples:\n  faultline coverage nightly/*.json --json merged.json");
  command->add_option("FILE", scenario_.files, "A file of --coverage, or a result of `chaos`")
      ->required();
  add_output(command, "--json", scenario_.json, "the merged coverage");
  command->callback([this] { status_ = coverage_command(scenario_); });
}

void CommandLine::add_compare() {
  CLI::App* command = app_.add_subcommand("compare", "Fail if a figure of a result has got worse");
  command->footer("Examples:\n  faultline compare old.json new.json --tolerance 5%");
  command->add_option("RESULT", scenario_.files, "The old result, and then the new one")
      ->required()
      ->expected(2);
  command
      ->add_option("--tolerance", tolerance_,
                   "The share by which a figure may get worse; 0 by default")
      ->type_name("SHARE");
  add_output(command, "--json", scenario_.json, "JSON");
  command->callback([this] { status_ = compare_command(scenario_, tolerance_); });
}

}  // namespace faultline::harness
