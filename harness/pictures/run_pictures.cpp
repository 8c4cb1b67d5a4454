#include "harness/pictures/run_pictures.h"

#include <fmt/format.h>

#include "harness/pictures/close_up_views.h"
#include "harness/report/conditions.h"

namespace faultline::harness {
namespace {

constexpr std::size_t kMostCloseUps = 16;
constexpr std::size_t kMostLinkChanges = 50'000;

Json ns_or_null(const std::optional<Duration>& time) {
  return time ? Json(to_nanoseconds(*time)) : Json();
}

// When its first occurrence ended, if within the run. A burst or a drop is over at once.
std::optional<Duration> repair_time(const faults::Fault& fault, const observe::FaultRecord& record,
                                    Duration simulated) {
  const Duration lasts = std::visit(
      [](const auto& effect) {
        if constexpr (requires { effect.duration; }) return effect.duration;
        return Duration{};
      },
      fault.effect);
  if (!record.started || lasts > simulated - (*record.started - kStart)) return std::nullopt;
  return *record.started - kStart + lasts;
}

Json target_json(const faults::Fault& fault, const observe::FaultRecord& record,
                 const RunReport& report) {
  const nvswitch::Topology& topology = report.input.scenario.topology;
  return {{"target", fault.part ? fault.part->name : topology.port_name({fault.link, fault.end})},
          {"links", fault.part ? runner::links_of(topology, *fault.part) : std::vector{fault.link}},
          {"repaired_ns", ns_or_null(repair_time(fault, record, report.result.simulated))}};
}

}  // namespace

RunPictures::RunPictures(const runner::Scenario& scenario) {
  follows_every_frame_ = false;
  for (std::uint32_t fault = 1; fault <= std::min(scenario.faults.size(), kMostCloseUps); ++fault)
    close_ups_.emplace_back(scenario, FaultId{fault});
  if (scenario.topology.links() == 1) close_ups_.emplace_back(scenario, kBackground);
}

void RunPictures::add_to(runner::Extensions& extensions) {
  extensions.observers.push_back(this);
  for (CloseUp& close_up : close_ups_) extensions.observers.push_back(&close_up);
}

void RunPictures::state_changed(int link, link::LinkState state, int lanes, Instant at) {
  if (changes_.size() < kMostLinkChanges) {
    changes_.push_back({at, link, state, state == link::LinkState::kUp ? lanes : 0});
  } else {
    cut_at_ = std::min(cut_at_.value_or(at), at);
  }
}

Json RunPictures::view(const RunReport& report) const {
  const runner::Scenario& scenario = report.input.scenario;
  const runner::RunResult& result = report.result;
  Json view{
      {"summary", summary_of(report).json()},
      {"conditions",
       fmt::format("{}, seed {}", fmt::join(link_conditions(report.input), ", "), scenario.seed)},
      {"link_changes_cut_ns", cut_at_ ? Json(to_nanoseconds(*cut_at_ - kStart)) : Json()}};
  for (const char* list : {"learned_after_ns", "targets", "link_changes", "close_ups"})
    view[list] = Json::array();
  for (std::size_t at = 0; at < result.faults.size(); ++at) {
    view["learned_after_ns"].push_back(ns_or_null(result.faults[at].learned_after));
    view["targets"].push_back(target_json(scenario.faults[at], result.faults[at], report));
  }
  for (int link = 0; link < scenario.topology.links(); ++link)
    view["full_lanes"].push_back(scenario.designs().phy_of(link).lanes);
  std::vector<Change> changes = changes_;
  std::ranges::stable_sort(changes, {}, &Change::at);
  for (const auto& [at, link, state, lanes] : changes)
    view["link_changes"].push_back({to_nanoseconds(at - kStart), link, name(state), lanes});
  for (const CloseUp& close_up : close_ups_) {
    Json json = close_up_json(close_up, scenario.topology);
    const auto number = static_cast<std::size_t>(close_up.fault());
    // Noise that was only ever corrected is no news.
    if (json.is_null() || (number == 0 && json["replay"].is_null())) continue;
    json["fault"] = number == 0 ? result.background.id : result.faults[number - 1].id;
    view["close_ups"].push_back(std::move(json));
  }
  return view;
}

}  // namespace faultline::harness
