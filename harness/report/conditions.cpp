#include "harness/report/conditions.h"

#include <fmt/core.h>

#include "harness/input/quantity.h"
#include "harness/report/field_words.h"

namespace faultline::harness {

std::string describe_codes(const phy::PhyConfig& phy) {
  std::string text =
      phy.fec ? fmt::format("{} x {}", phy.fec->code->name(), phy.fec->interleave) : "no FEC";
  if (phy.inner)
    text += fmt::format(" over {} ({})", phy.inner->code->title(),
                        phy.inner->is_soft ? "soft" : "hard");
  return phy.bit_mux > 1 ? fmt::format("{}, {}:1 bit mux", text, phy.bit_mux) : text;
}

std::string describe_lanes(const phy::PhyConfig& phy) {
  return fmt::format("{} x {}", phy.lanes, exact_text(phy.lane_rate));
}

std::string describe_crc(const link::CrcSpec& crc) {
  return crc.width > 0 ? fmt::format("{}-bit CRC", crc.width) : "no CRC";
}

std::string describe_arq(const ResolvedScenario& resolved) {
  return "ARQ " + resolved.keys.find("link")->find("arq")->find("mode")->text;
}

Cells medium_conditions(const ResolvedScenario& resolved) {
  const phy::PhyConfig& phy = resolved.scenario.phy;
  const Node& keys = *resolved.keys.find("phy");
  Cells phrases{describe_lanes(phy)};
  if (const Node* length = keys.find("length")) phrases.push_back(length->text + " long");
  if (!phy.segments.empty()) {
    phrases.push_back(fmt::format("{} segments", phy.segments.size()));
  } else if (phy.lane_ber(0, 0) == 0 && phy.overrides.empty() && !phy.common) {
    phrases.emplace_back("no channel errors");
  } else if (const Node* channel = keys.find("channel")) {
    for (const Node& key : channel->children) {
      if (!key.is_scalar()) continue;
      const FieldWords words = words_for("phy.channel." + key.name);
      phrases.push_back(printable(key.name == "model"
                                      ? key.text + " channel"
                                      : words.title + " " + words.with_unit(key.text)));
    }
  }
  if (!phy.overrides.empty()) phrases.emplace_back("lanes with settings of their own");
  if (phy.common) phrases.emplace_back("common bursts");
  return phrases;
}

Cells link_conditions(const ResolvedScenario& resolved) {
  const runner::Scenario& scenario = resolved.scenario;
  Cells phrases = medium_conditions(resolved);
  phrases.insert(phrases.end(), {describe_codes(scenario.phy),
                                 scenario.phy.precoding ? "precoding on" : "precoding off",
                                 describe_crc(scenario.link.crc), describe_arq(resolved)});
  return phrases;
}

// It changes one key at a time. A long axis is a range, so its first values show what it changes.
Cells common_conditions(const SweepPlan& plan) {
  constexpr std::size_t kMostValues = 32;
  Cells common = link_conditions(plan.resolve_point(0));
  const auto keep_those_of = [&](std::size_t point) {
    const Cells own = link_conditions(plan.resolve_point(point));
    std::erase_if(common, [&](const auto& phrase) { return std::ranges::count(own, phrase) == 0; });
  };
  std::size_t stride = plan.points() / plan.variant_count();
  for (std::size_t variant = 1; variant < plan.variant_count(); ++variant)
    keep_those_of(variant * stride);
  for (const SweepPlan::Axis& axis : plan.axes()) {
    stride /= axis.values.size();
    for (std::size_t value = 1; value < std::min(axis.values.size(), kMostValues); ++value)
      keep_those_of(value * stride);
  }
  keep_those_of(plan.points() - 1);
  return common;
}

}  // namespace faultline::harness
