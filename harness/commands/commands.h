#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/commands/progress_bar.h"
#include "harness/keys/overlay.h"
#include "harness/report/junit.h"
#include "harness/server/server.h"
#include "phy/codes/rs_code.h"

namespace faultline::harness {

enum class ExitStatus { kPassed = 0, kFailed = 1, kBadInput = 2, kOther = 3 };

class Outputs;
class Workers;
struct Document;

// The flags of every command that reads scenarios.
struct ScenarioOptions {
  std::vector<std::string> files;
  std::vector<std::string> assignments;
  std::optional<std::string> seed;
  std::string json;
  std::string csv;
  std::string html;
  std::string junit;
  std::string coverage;
  std::string device;
  int threads = 0;  // 0 is one for each core.

  std::vector<Override> overrides() const;
  int cores() const;
  // --json, --csv, --html, --junit and --coverage.
  void plan_data(Outputs& outputs) const;
  void write_junit(std::span<const JunitCase> cases) const;
  // Its name, or its file.
  std::string title_of(const Node& scenario) const;
};

// Reports the time taken.
ExitStatus conclude(const ProgressBar& stopwatch, bool is_complete, bool passed);

struct RunOptions {
  std::string vcd;
  std::string trace;
  std::string counters;
  std::string prometheus;
  std::string window;
  std::vector<std::string> ports;
  std::optional<std::string> explain;
  bool runs_every_frame = false;

  bool reads_counters() const { return !counters.empty() || !prometheus.empty(); }
};
ExitStatus run_command(ScenarioOptions options, const RunOptions& flags);
ExitStatus check_command(const ScenarioOptions& options);
// It replaces no file.
ExitStatus init_command(const std::string& path);
// An empty name lists them all.
ExitStatus presets_command(const std::string& name, const std::string& json);

struct SweepOptions {
  std::string resume;
  std::string failures_folder;
  std::size_t failures_per_point = 1;
};
ExitStatus sweep_command(const ScenarioOptions& options, const SweepOptions& flags);

ExitStatus campaign_command(const ScenarioOptions& options);
// On the first rank. `sweep` comes here too.
ExitStatus run_campaign(const ScenarioOptions& options, const Document& document, Workers& workers);

struct ChaosOptions {
  std::uint64_t runs = 1000;
  std::string failures_folder = "chaos-failures";
  std::size_t failures_per_check = 1;
};
ExitStatus chaos_command(const ScenarioOptions& options, const ChaosOptions& flags);

ExitStatus coverage_command(const ScenarioOptions& options);

// Of the two files.
ExitStatus compare_command(const ScenarioOptions& options, const std::string& tolerance);

struct VectorsOptions {
  std::string folder;
  std::optional<int> bus_bits;
  std::size_t blocks = 16;
};
ExitStatus vectors_command(const ScenarioOptions& options, const VectorsOptions& flags);

struct VerifyOptions {
  std::string counterexample;
};
ExitStatus verify_command(const ScenarioOptions& options, const VerifyOptions& flags);

// What worker processes are started with. It is not for users.
inline constexpr const char* kWorkerCommand = "sweep-worker";
ExitStatus worker_command();

struct DesignOptions {
  std::string scenario;
  bool lists_all = false;
};
ExitStatus design_command(const ScenarioOptions& options, const DesignOptions& flags);

struct FecOptions {
  bool decode = false;
  std::string code;
  std::optional<std::string> polynomial;
  std::string first_root = "0";
  bool hex = false;
};
ExitStatus fec_command(const FecOptions& options);
phy::RsCode read_code(const FecOptions& options);

struct FlitOptions {
  bool decode = false;
  std::string protocol;
  std::string scenario;
};

ExitStatus flit_command(const FlitOptions& options);

struct CrcOptions {
  int width = 0;
  std::string polynomial;
  int data_bits = 0;
};

ExitStatus crc_command(const CrcOptions& options, const std::string& json_path);

ExitStatus serve_command(const ScenarioOptions& options, const ServerOptions& flags);

struct FitOptions {
  std::string code;
  std::optional<int> interleave;
  int bit_mux = 1;
  std::string port;
  std::string preset;
  bool is_fleet = false;
};
ExitStatus fit_command(const ScenarioOptions& common, const FitOptions& options);

}  // namespace faultline::harness
