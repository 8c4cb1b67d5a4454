#include "harness/scenario/campaign_plan.h"

#include <filesystem>

#include "harness/input/text_file.h"
#include "harness/input/yaml.h"
#include "harness/report/json.h"

namespace faultline::harness {

bool is_swept_campaign(const Node& merged) {
  const Node* sweep = merged.find("sweep");
  if (sweep == nullptr || sweep->find("method") != nullptr) return false;
  const Node* over = sweep->find("over");
  const auto is_campaign_key = [](const Node& axis) { return axis.name.starts_with("campaign."); };
  return merged.find("campaign") != nullptr ||
         (over != nullptr && std::ranges::any_of(over->children, is_campaign_key));
}

CampaignPlan::CampaignPlan(const Document& document, const std::vector<Override>& overrides)
    : scenario_(document.merged(overrides)) {
  if (const Node* block = scenario_.find("sweep")) {
    for (const char* key : {"method", "stop", "targets", "require", "links"}) {
      if (const Node* unused = block->find(key))
        throw InputError(
            unused->place,
            std::string("sweep.") + key + " is for sweeps of one link; leave it out of a campaign");
    }
    scenario_ = sweep_.emplace(document, overrides).as_written();
    scenario_.find("sweep")->erase("method");
  }
  for (std::size_t point = 0; point < (sweep_ ? sweep_->points() : 1); ++point) {
    try {
      ResolvedCampaign resolved =
          resolve_campaign(sweep_ ? sweep_->merged_point(point) : scenario_,
                           [&](const Node& name) { return load_trace(name, document.path); });
      for (const std::string& warning : resolved.warnings) {
        if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
      }
      resolved_.push_back(to_yaml(resolved.keys));
      if (!sweep_) scenario_ = std::move(resolved.keys);
    } catch (const InputError& error) {
      if (!sweep_) throw;
      throw InputError(error, "at the point " + sweep_->describe(point));
    }
  }
}

// A path on the command line is relative to where the command runs, and any other to its file.
TraceFile CampaignPlan::load_trace(const Node& name, const std::string& scenario_path) {
  namespace fs = std::filesystem;
  constexpr std::size_t kMostMebibytes = 64;
  if (const auto known = traces_.find(name.text); known != traces_.end()) return known->second;
  const fs::path owner = name.place.origin == Origin::kPreset ? *name.place.source : scenario_path;
  const fs::path path = name.place.origin == Origin::kOverride ? fs::path(name.text)
                                                               : owner.parent_path() / name.text;
  if (std::error_code unused; !fs::is_regular_file(path, unused))
    throw InputError(name.place, "there is no file " + printable(path.string()));
  const Place file(path.string(), Origin::kFile);
  return traces_[name.text] = {
             path, to_plain_text(read_bytes(fs::absolute(path), file, kMostMebibytes), file)};
}

campaign::Config CampaignPlan::config(std::size_t point) const {
  return resolve_campaign(parse_yaml(resolved_.at(point), {"the campaign", Origin::kFile}),
                          [&](const Node& name) { return traces_.at(name.text); })
      .config;
}

std::string CampaignPlan::pack() const {
  Json packed{{"points", resolved_}, {"traces", Json::object()}};
  for (const auto& [name, file] : traces_) packed["traces"][name] = file.text;
  return compact(packed);
}

CampaignPlan CampaignPlan::unpack(const std::string& packed) {
  const Json json = Json::parse(packed);
  CampaignPlan plan;
  plan.resolved_ = json["points"];
  for (const auto& [name, text] : json["traces"].items()) plan.traces_[name] = {name, text};
  return plan;
}

}  // namespace faultline::harness
