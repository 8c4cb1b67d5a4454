#pragma once

#include <CLI/CLI.hpp>

#include "harness/commands/commands.h"

namespace faultline::harness {

// The commands and their flags. Each command's work is in commands/.
class CommandLine {
 public:
  CommandLine();

  ExitStatus run(int argc, char** argv);

 private:
  void refuse_unknown_command(const std::string& word);
  CLI::App* add_scenario_command(const std::string& name, const std::string& job,
                                 const std::string& examples);
  void add_threads(CLI::App* command);
  void add_html(CLI::App* command);
  void add_junit(CLI::App* command);
  static void add_output(CLI::App* command, const std::string& flag, std::string& path,
                         const std::string& format);

  void add_run();
  void add_check();
  void add_sweep();
  void add_design();
  void add_fit();
  void add_campaign();
  void add_serve();

  void add_device_flags(CLI::App* command);
  void add_chaos();
  void add_verify();
  void add_vectors();
  void add_coverage();
  void add_compare();

  void add_codec_job(CLI::App* command);
  void add_presets();
  void add_flit();
  void add_crc();
  void add_fec();
  void add_schema();
  void add_init();
  void add_completion();
  void add_man();

  CLI::App app_{
      "Faultline injects faults into an interconnect, and shows which layer absorbs each.",
      "faultline"};
  ExitStatus status_ = ExitStatus::kPassed;
  ScenarioOptions scenario_;
  RunOptions run_;
  std::string preset_;
  std::string starter_path_ = "-";
  std::string shell_;
  std::string codec_job_;
  FecOptions fec_;
  FlitOptions flit_;
  CrcOptions crc_;
  FitOptions fit_;
  ServerOptions serve_;
  SweepOptions sweep_;
  DesignOptions design_;
  ChaosOptions chaos_;
  bool markdown_ = false;
  VerifyOptions verify_;
  VectorsOptions vectors_;
  std::string tolerance_ = "0";
};

}  // namespace faultline::harness
