// The small commands that need no scenario.

#include "harness/command_line/command_line.h"
#include "harness/command_line/help.h"
#include "harness/commands/outputs.h"
#include "harness/keys/key_reference.h"
#include "harness/scenario/scenario_keys.h"

namespace faultline::harness {

void CommandLine::add_presets() {
  CLI::App* command =
      app_.add_subcommand("presets", "List the presets, or show one with its sources");
  command->footer("Examples:\n  faultline presets\n  faultline presets nvlink5 > mine.yaml");
  command->add_option("NAME", preset_, "The preset to show");
  add_output(command, "--json", scenario_.json, "JSON");
  command->callback([this] { status_ = presets_command(preset_, scenario_.json); });
}

void CommandLine::add_codec_job(CLI::App* command) {
  command->add_option("JOB", codec_job_, "encode or decode")
      ->required()
      ->transform(CLI::IsMember({"encode", "decode"}, CLI::ignore_case).description(""));
}

void CommandLine::add_flit() {
  CLI::App* command =
      app_.add_subcommand("flit", "Fill in a flit's check bytes, or read its fields");
  command->footer(
      "Whole flits come from standard input, one a line, as hexadecimal bytes with byte 0 "
      "first.\n\n"
      "Examples:\n"
      "  faultline flit encode --protocol ualink < flits.hex\n"
      "  faultline flit decode --scenario mine.yaml < captured.hex");
  add_codec_job(command);
  CLI::Option_group* link = command->add_option_group("link");
  link->add_option("--protocol", flit_.protocol, "ualink, pcie6, uec_llr or faultline")
      ->type_name("NAME");
  link->add_option("--scenario", flit_.scenario, "The flit of this scenario's link")
      ->type_name("FILE");
  link->require_option(1);
  command->callback([this] {
    flit_.decode = codec_job_ == "decode";
    status_ = flit_command(flit_);
  });
}

void CommandLine::add_crc() {
  CLI::App* command = app_.add_subcommand("crc", "Find the fewest wrong bits that can pass a CRC");
  command->footer("Examples:\n  faultline crc --width 32 --polynomial 0x04c11db7 --data-bits 2016");
  command->add_option("--width", crc_.width, "Its bits")
      ->required()
      ->type_name("W")
      ->check(CLI::Range(1, 64).description(""));
  command->add_option("--polynomial", crc_.polynomial, "Highest power first")
      ->required()
      ->type_name("P");
  command->add_option("--data-bits", crc_.data_bits, "The bits that it covers")
      ->required()
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 20).description(""));
  add_output(command, "--json", scenario_.json, "JSON");
  command->callback([this] { status_ = crc_command(crc_, scenario_.json); });
}

void CommandLine::add_fec() {
  CLI::App* command = app_.add_subcommand("fec", "Encode or decode Reed-Solomon words, one a line");
  command->footer(
      "Words come from standard input, first symbol first. decode prints the message, or "
      "'uncorrectable'.\n\n"
      "Examples:\n"
      "  echo 1 2 3 | faultline fec encode --code 7,3,3\n"
      "  faultline fec decode --code 544,514,10 --hex < received.hex > messages.hex");
  add_codec_job(command);
  command->add_option("--code", fec_.code, "Symbols, data symbols, and bits a symbol")
      ->required()
      ->type_name("N,K,M");
  command
      ->add_option_function<std::string>(
          "--polynomial", [this](const std::string& given) { fec_.polynomial = given; },
          "The field's primitive polynomial, such as 0x409")
      ->type_name("P");
  command
      ->add_option("--first-root", fec_.first_root,
                   "The generator's first root, as a power of alpha; 0 by default")
      ->type_name("R");
  command->add_flag("--hex", fec_.hex, "Read and write hexadecimal, as $readmemh does");
  command->callback([this] {
    fec_.decode = codec_job_ == "decode";
    status_ = fec_command(fec_);
  });
}

void CommandLine::add_schema() {
  CLI::App* command =
      app_.add_subcommand("schema", "Print the JSON Schema of scenario files, for editors");
  command->footer("Examples:\n  faultline schema > scenario.schema.json");
  command->add_flag("--markdown", markdown_, "Print the reference page of the keys instead");
  command->callback([this] {
    print(markdown_ ? to_markdown(scenario_keys()) : to_json_schema(scenario_keys()));
  });
}

void CommandLine::add_init() {
  CLI::App* command = app_.add_subcommand("init", "Write a commented scenario to start from");
  command->footer("Examples:\n  faultline init my.yaml\n  faultline init | faultline run -");
  command->add_option("FILE", starter_path_, "A new file; standard output by default")
      ->check(
          [](const std::string& given) { return given.empty() ? "the file name is empty" : ""; });
  command->callback([this] { status_ = init_command(starter_path_); });
}

void CommandLine::add_completion() {
  CLI::App* command =
      app_.add_subcommand("completion", "Print a script that completes commands, flags and keys");
  command->footer(
      "Examples:\n  source <(faultline completion bash)\n  faultline completion fish | source");
  command->add_option("SHELL", shell_, "bash, zsh or fish")
      ->required()
      ->transform(CLI::IsMember({"bash", "zsh", "fish"}, CLI::ignore_case).description(""));
  command->callback([this] { print(completion_script(app_, shell_)); });
}

void CommandLine::add_man() {
  CLI::App* command = app_.add_subcommand("man", "Print the man page");
  command->footer("Examples:\n  faultline man | man -l -");
  command->callback([this] { print(man_page(app_)); });
}

}  // namespace faultline::harness
