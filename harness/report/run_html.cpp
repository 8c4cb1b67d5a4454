#include <algorithm>
#include <ranges>

#include "harness/html/html_report.h"
#include "harness/report/run_report.h"

namespace faultline::harness {
namespace {

// A rack has thousands of ports, so the page gets only what it shows of them.
void trim_ports(Json& ports) {
  for (Json& port : ports) {
    Json kept;
    for (const char* field :
         {"name", "state", "lanes", "retrainings", "outage_ns", "flits_replayed",
          "peak_replay_flits", "codewords_uncorrectable", "fec_histogram"})
      kept[field] = port[field];
    kept["raw_ber"] = port["raw_ber"]["value"];
    port = std::move(kept);
  }
}

}  // namespace

Json page_of(const RunReport& report, Json view) {
  const runner::Scenario& scenario = report.input.scenario;
  Json json = run_json(report);
  trim_ports(json["ports"]);
  json["view"] = std::move(view);
  json["title"] = printable(report.title());
  json["payload_bytes"] = scenario.link.payload_bytes();
  json["code"] = scenario.phy.fec ? scenario.phy.fec->code->name() : "";
  json["gpus"] = scenario.topology.gpus();
  json["switches"] = scenario.topology.nodes() - scenario.topology.gpus();
  json["spines"] =
      std::ranges::count_if(std::views::iota(0, scenario.topology.nodes()),
                            [&](int node) { return scenario.topology.is_spine(node); });
  for (int link = 0; link < scenario.topology.links(); ++link) {
    json["links"].push_back(
        {scenario.topology.port_name({link, 0}), scenario.topology.port_name({link, 1})});
  }
  for (const auto& [at, delivered, replay_flits, receive_flits] : report.result.timeline)
    json["timeline"].push_back(
        {to_nanoseconds(at - kStart), delivered, replay_flits, receive_flits});
  return json;
}

std::string runs_html(std::vector<Json> pages) {
  const std::string title = pages.size() == 1 ? pages.front()["title"].get<std::string>()
                                              : std::to_string(pages.size()) + " scenarios";
  Json json = json_header();
  json["runs"] = std::move(pages);
  return html_report("run", title, compact(json), Json::object());
}

}  // namespace faultline::harness
