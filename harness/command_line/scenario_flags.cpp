// The commands that simulate or analyse a link or a cluster.

#include "harness/command_line/command_line.h"

namespace faultline::harness {

void CommandLine::add_run() {
  CLI::App* command = add_scenario_command(
      "run", "Simulate, and say which layer absorbed each fault",
      "  faultline run scenarios/link/tour.yaml\n"
      "  faultline run my.yaml --set phy.fec.interleave=4 --set faults.glitch.bits=600\n"
      "  faultline run scenarios/link/*.yaml --junit results.xml\n"
      "  faultline run scenarios/tour.yaml --html tour.html --explain burst\n"
      "  faultline run my.yaml --vcd my.vcd --window 9us:12us --ports gpu0.link0\n"
      "  faultline run my.yaml --seed 7 --json - | jq .totals");
  add_html(command);
  add_junit(command);
  add_device_flags(command);
  add_output(command, "--vcd", run_.vcd, "the ports' signals, for GTKWave");
  add_output(command, "--trace", run_.trace, "events and buffers, for Perfetto");
  add_output(command, "--counters", run_.counters, "the ports' counters over time, as CSV");
  add_output(command, "--prometheus", run_.prometheus, "their last sample, for Prometheus");
  command->add_option("--window", run_.window, "Keep only this time in those four")
      ->type_name("FROM:TO");
  command
      ->add_option("--ports", run_.ports, "Keep only these ports, GPUs or switches in those four")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      ->add_option_function<std::string>(
          "--explain", [this](const std::string& id) { run_.explain = id; },
          "Tell one fault's story, down to symbols and sequence numbers")
      ->type_name("ID");
  command->add_flag("--no-skip", run_.runs_every_frame,
                    "Run steady stretches frame by frame, to the same result");
  command->callback([this] { status_ = run_command(scenario_, run_); });
}

void CommandLine::add_check() {
  add_scenario_command("check",
                       "Validate, and print the scenario with its presets and defaults filled in",
                       "  faultline check my.yaml\n  echo 'preset: nvlink5' | faultline check -")
      ->callback([this] { status_ = check_command(scenario_); });
}

void CommandLine::add_sweep() {
  CLI::App* command = add_scenario_command(
      "sweep", "Work out error rates and goodput over a grid of settings",
      "  faultline sweep scenarios/studies/codes_random.yaml --csv waterfall.csv\n"
      "  faultline sweep my.yaml --set sweep.method=rare_event --save-failures failures\n"
      "  mpirun -n 64 faultline sweep my.yaml --resume my.resume --json my.json");
  command->get_option("FILE")->expected(1)->allow_extra_args(false);
  add_output(command, "--csv", scenario_.csv, "CSV");
  add_html(command);
  command
      ->add_option("--resume", sweep_.resume,
                   "Keep the progress in this file, and go on from it if it exists")
      ->type_name("FILE");
  CLI::Option* folder = command
                            ->add_option("--save-failures", sweep_.failures_folder,
                                         "Write failing patterns there, as scenarios for `run`")
                            ->type_name("FOLDER");
  command
      ->add_option("--failures-per-point", sweep_.failures_per_point,
                   "How many to write, those that escape first; 1 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 100'000).description(""))
      ->needs(folder);
  add_junit(command);
  command->callback([this] { status_ = sweep_command(scenario_, sweep_); });
  app_.add_subcommand(kWorkerCommand)->group("")->callback([this] { status_ = worker_command(); });
}

void CommandLine::add_design() {
  CLI::App* command = add_scenario_command(
      "design", "Search for FEC and ARQ parameters that meet given targets",
      "  faultline design scenarios/design/backplane.yaml --write chosen.yaml\n"
      "  faultline design my.yaml --set design.targets.latency_ns=90 --set design.prefer=margin");
  command->get_option("FILE")->expected(1)->allow_extra_args(false);
  add_output(command, "--csv", scenario_.csv, "every candidate as CSV");
  add_html(command);
  add_output(command, "--write", design_.scenario, "the recommendation as a scenario");
  command->add_flag("--all", design_.lists_all, "List every rejected candidate with its reasons");
  add_junit(command);
  command->callback([this] { status_ = design_command(scenario_, design_); });
}

void CommandLine::add_fit() {
  CLI::App* command =
      app_.add_subcommand("fit", "Fit a channel to the FEC histogram of a real port");
  command->footer(
      "It reads mlxlink and its amBER files, nvidia-smi nvlink -e, DCGM, SONiC, NVUE, Junos, "
      "ethtool -I --show-fec, a CSV file of bins and counts, or a trace of error positions with "
      "the columns lane and bit.\n\n"
      "Examples:\n"
      "  nvidia-smi nvlink -e | faultline fit - --html links.html\n"
      "  faultline fit before.txt after.txt --port Ethernet24 --write port.yaml\n"
      "  faultline fit --fleet switches/*.txt --csv ranking.csv\n"
      "  faultline sweep my.yaml --set 'preset=[nvlink5, port.yaml]'");
  command
      ->add_option("DUMP", scenario_.files,
                   "One dump, an earlier and a later, or those of a fleet; - is standard input")
      ->required();
  command->add_flag("--fleet", fit_.is_fleet,
                    "Two files are of different ports, as three or more always are");
  command->add_option("--port", fit_.port, "Fit only this port")->type_name("NAME");
  command->add_option("--code", fit_.code, "The port's code, if the dump does not say")
      ->type_name("N,K,M");
  command
      ->add_option_function<int>(
          "--interleave", [this](int given) { fit_.interleave = given; },
          "The port's interleave, if the dump does not say; 1 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 16).description(""));
  command
      ->add_option("--bit-mux", fit_.bit_mux,
                   "The FEC lanes that each lane sends bit by bit; 1 by default")
      ->type_name("M")
      ->check(CLI::Range(1, 8).description(""));
  add_output(command, "--write", fit_.preset, "the channel as a preset");
  add_output(command, "--csv", scenario_.csv, "the ranking as CSV");
  add_output(command, "--json", scenario_.json, "JSON");
  add_html(command);
  add_threads(command);
  command->callback([this] { status_ = fit_command(scenario_, fit_); });
}

void CommandLine::add_campaign() {
  CLI::App* command = add_scenario_command(
      "campaign", "Simulate weeks of a cluster's failures, under each recovery policy",
      "  faultline campaign scenarios/campaigns/cluster.yaml --html cluster.html\n"
      "  faultline campaign my.yaml --set campaign.trace=failures.csv\n"
      "  mpirun -n 64 faultline campaign my.yaml --set campaign.seeds=256 --csv my.csv");
  command->get_option("FILE")->expected(1)->allow_extra_args(false);
  add_output(command, "--csv", scenario_.csv, "CSV");
  add_html(command);
  command->callback([this] { status_ = campaign_command(scenario_); });
}

void CommandLine::add_serve() {
  CLI::App* command = add_scenario_command(
      "serve", "Let clients step a run, inject faults, act as its hook and send data through it",
      "  faultline serve scenarios/tour.yaml\n"
      "  faultline serve my.yaml --udp 7001:gpu0:gpu1:7002\n"
      "  FAULTLINE_TOKEN=secret faultline serve my.yaml --address 0.0.0.0");
  command->get_option("FILE")->expected(1)->allow_extra_args(false);
  command->remove_option(command->get_option("--json"));
  const auto add = [&](const char* flag, auto& value, const char* help, double least, double most) {
    command->add_option(flag, value, help)
        ->type_name("N")
        ->capture_default_str()
        ->check(CLI::Range(least, most).description(""));
  };
  command->add_option("--address", serve_.address, "Any but loopback needs a token")
      ->type_name("IP")
      ->capture_default_str();
  add("--port", serve_.port, "0 takes a free one. Standard output tells which", 0, 65535);
  command->add_option("--token", serve_.token, "What clients must say in their hello")
      ->envname("FAULTLINE_TOKEN");
  command
      ->add_option("--udp", serve_.tunnels,
                   "Carry datagrams between two loopback ports; may be repeated")
      ->type_name("PORT:FROM:TO:EXIT_PORT")
      ->allow_extra_args(false);
  add("--max-clients", serve_.limits.clients, "At one time", 1, 1000);
  add("--max-line", serve_.limits.line_bytes, "Bytes in a request", 256, 1 << 20);
  add("--max-rate", serve_.limits.requests_per_s,
      "Requests a second from one client; more are made to wait", 1, 1e9);
  add("--patience", serve_.limits.patience_s,
      "Seconds for a client to say its token, or to read on", 0.01, 3600);
  command->callback([this] { status_ = serve_command(scenario_, serve_); });
}

}  // namespace faultline::harness
