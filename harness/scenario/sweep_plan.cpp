#include "harness/scenario/sweep_plan.h"

#include <fmt/format.h>

#include "analysis/frame_loss.h"
#include "harness/input/yaml.h"
#include "harness/keys/conform.h"
#include "harness/keys/section.h"
#include "harness/scenario/axis.h"
#include "harness/scenario/expect_section.h"
#include "harness/scenario/file_paths.h"
#include "harness/scenario/scenario_keys.h"

namespace faultline::harness {
namespace {

using namespace keys;
using sweep::Method;

// Counts travel as doubles.
constexpr std::uint64_t kMostCounted = 1'000'000'000'000'000;

void refuse_own_keys(const Node& entry) {
  const std::string first = entry.name.substr(0, entry.name.find('.'));
  if (first == "sweep" || first == "design") {
    throw InputError(entry.place,
                     fmt::format("{} cannot be swept; use --set for it, one sweep at a time",
                                 printable(entry.name)));
  }
}

constexpr std::string_view kFrameLoss = "frame_loss_ratio";

// One such key for each figure.
Key figure_keys(const Key& each, const char* help) {
  std::vector<Key> figures;
  for (const analysis::FigureField& field : analysis::figure_fields())
    figures.push_back(Key(each).called(std::string(field.name), help));
  figures.push_back(Key(each).called(std::string(kFrameLoss), help));
  return map(std::move(figures));
}

analysis::Figure figure_named(std::string_view name, const analysis::LinkFigures& figures,
                              double frame_loss_factor) {
  if (name == kFrameLoss)
    return analysis::frame_loss_ratio(figures.codeword_error_ratio, frame_loss_factor);
  return figures.*
         std::ranges::find(analysis::figure_fields(), name, &analysis::FigureField::name)->member;
}

analysis::StopRule read_stop(Section& block, Method method) {
  if (!block.has("stop") && !sweep::draws_chunks(method)) return {};
  Section stop = block.section("stop");
  if (stop.names().empty()) {
    stop.get("relative_error", 0.1);
    if (method == Method::kMonteCarlo) stop.get<std::uint64_t>("codewords", 1'000'000'000);
  }
  return {stop.find<std::uint64_t>("failures"), stop.find<std::uint64_t>("codewords"),
          stop.find<double>("relative_error")};
}

void warn_of_what_is_left_out(ResolvedScenario& resolved) {
  const auto warn = [&](const char* key, std::string_view remark) {
    resolved.warnings.push_back(
        fmt::format("{}: warning: workload.{} {}",
                    resolved.keys.find("workload")->find(key)->place.describe(), key, remark));
  };
  if (const std::string& reason = resolved.scenario.link.arq.why_no_closed_form; !reason.empty())
    resolved.warnings.push_back(fmt::format(
        "{}: warning: only the method simulate gives goodput, latency and replays, since {}",
        resolved.keys.find("link")->place.describe(), reason));
  if (resolved.scenario.trunk)
    resolved.warnings.push_back(
        resolved.keys.find("topology")->place.describe() +
        ": warning: the figures are those of a link within a rack; only the "
        "method simulate takes the trunks in");
  const workload::TrafficConfig& traffic = resolved.scenario.traffic;
  if (traffic.flits != UINT64_MAX)
    warn("flits", "has no effect, since only the method simulate lets the traffic end");
  if (!traffic.offers.empty())
    warn("offer_at", "has no effect, since only the method simulate follows single flits");
  if (traffic.drain < traffic.load)
    warn("drain", "makes flits queue, so only the method simulate gives their latency");
}

}  // namespace

Key sweep_keys() {
  return map({
                 table(axis_key().called(
                           "KEY", "The values of the key with this path: a list, or a range"))
                     .with_dotted_names()
                     .called("over", "Every combination is a point. The last key varies fastest"),
                 table(table(anything().called("KEY", "Its value for the key with this path"))
                           .with_dotted_names()
                           .called("NAME", "One variant"))
                     .called("variants", "Named sets of changes. Each is swept over all of `over`"),
                 choice({sweep::kMethodNames.begin(), sweep::kMethodNames.end()})
                     .called("method", "See [Sweeps](sweeps.md#methods)")
                     .by_default("exact"),
                 map({
                         count(1, kMostCounted)
                             .called("failures", "Codewords with more than t bad symbols"),
                         count(1, kMostCounted).called("codewords", "Codewords drawn"),
                         number(1e-6, 1).called("relative_error",
                                                "Of the codeword error ratio, at 95%"),
                     })
                     .called("stop",
                             "For `monte_carlo` and `rare_event`: whichever given comes first")
                     .unless_given("a relative error of 0.1; for `monte_carlo` also 1e9 codewords"),
                 figure_keys(number(0, 1e300).above_min(), "A level of that figure")
                     .called("targets", "For `crossings`, and lines in the charts of `--html`")
                     .unless_given("a `post_fec_ber` of 1e-12"),
                 figure_keys(reference(range_keys), "Its whole interval must lie within this")
                     .called("require", "What every point must meet for the sweep to pass"),
                 count(1, 1'000'000'000)
                     .called("links", "The links that `topology_fit` counts")
                     .unless_given("those of the topology"),
             })
      .called("sweep", "What `faultline sweep` varies");
}

SweepPlan::SweepPlan(const Document& document, const std::vector<Override>& overrides) {
  const auto merged_with = [&](const Node* preset) {
    std::vector<Override> all = overrides;
    if (preset != nullptr) all.push_back({"preset", *preset});
    return document.merged(all);
  };
  const Node& merged = bases_[""] = merged_with(nullptr);
  const Node* block = merged.find("sweep");
  if (block == nullptr) {
    resolve(merged);  // A misspelt `sweep` is reported as that.
    throw InputError(
        merged.place,
        "there is no sweep block; add one, such as sweep: {over: {phy.channel.ber: [1e-4, 1e-5]}}");
  }
  read_block(*block);
  for (std::size_t point = 0; point < points_; ++point) {
    for (const Override& change : changes(point)) {
      if (change.path == "preset" && !bases_.contains(to_inline_yaml(change.value))) {
        bases_[to_inline_yaml(change.value)] = merged_with(&change.value);
      }
    }
  }
  for (auto& [preset, base] : bases_) {
    base.erase("sweep");
    base.erase("design");
  }
}

void SweepPlan::check_block(const Node& block) {
  SweepPlan plan;
  plan.read_block(block);
  // The keys of a list depend on its items, which are the scenario's.
  for (const Override& change : plan.changes(0)) {
    if (change.path != "preset" && !scenario_keys().may_have(change.path)) {
      Node scenario = Node::map(change.value.place);
      apply_overrides(scenario, {change}, scenario_keys());
      conform(scenario, scenario_keys(), "");
    }
  }
}

void SweepPlan::read_block(Node block) {
  block_ = std::move(block);
  const Key& key = *scenario_keys().find_member("sweep");
  conform(block_, key, "sweep");
  Section section(block_, key, "sweep");
  method_ = section.choice<Method>("method");
  has_own_stop_ = section.has("stop");
  stop_ = read_stop(section, method_);
  links_ = section.find<int>("links");
  read_gates(section);
  double points = 1;
  if (section.has("over")) {
    for (const Node& entry : section.raw("over").children) {
      refuse_own_keys(entry);
      axes_.push_back({entry.name, read_axis(entry)});
      points *= static_cast<double>(axes_.back().values.size());
      if (points > kMostPoints) break;
    }
    if (axes_.empty()) section.fail("over", "is empty; name a key and its values, or remove it");
  }
  if (section.has("variants")) {
    read_variants(section.raw("variants"));
    if (variants_.empty()) section.fail("variants", "is empty; name one, or remove it");
    points *= static_cast<double>(variants_.size());
  }
  if (points > kMostPoints) {
    section.fail("over",
                 fmt::format("gives {:.0f} points or more, past the limit of {}; use fewer values",
                             points, kMostPoints));
  }
  points_ = static_cast<std::size_t>(points);
  sort_keys(block_, key);
}

void SweepPlan::read_gates(Section& block) {
  constexpr double kUsualPostFecBer = 1e-12;
  if (block.has("targets")) {
    Section targets = block.section("targets");
    for (const std::string& name : targets.names())
      targets_.emplace_back(name, targets.get<double>(name));
  } else {
    targets_.emplace_back("post_fec_ber", kUsualPostFecBer);
  }
  if (!block.has("require")) return;
  Section required = block.section("require");
  for (const std::string& name : required.names()) {
    if (!required.has_map(name))
      required.fail(name, "needs a side; write {max: ...} or {min: ...}");
    requirements_.push_back({name, read_range(required, name).value()});
  }
  if (requirements_.empty()) block.fail("require", "is empty; name a figure, or remove it");
}

void SweepPlan::read_variants(const Node& variants) {
  for (const Node& entry : variants.children) {
    Variant& variant = variants_.emplace_back(Variant{entry.name});
    for (const Node& change : entry.children) {
      refuse_own_keys(change);
      if (std::ranges::find(axes_, change.name, &Axis::path) != axes_.end()) {
        throw InputError(
            change.place,
            fmt::format("{} is also under sweep.over, which would override it; keep one",
                        printable(change.name)));
      }
      variant.changes.push_back({change.name, change});
    }
  }
}

std::string SweepPlan::pack() const {
  Node packed = Node::map();
  packed.add("sweep", block_);
  Node& bases = packed.add("bases", Node::map());
  for (const auto& [preset, base] : bases_) bases.add(preset, base);
  anchor_paths(packed);
  return to_yaml(packed);
}

SweepPlan SweepPlan::unpack(const std::string& packed, const Place& place) {
  const Node root = parse_yaml(packed, place);
  const Node* bases = root.find("bases");
  if (root.find("sweep") == nullptr || bases == nullptr || bases->find("") == nullptr)
    throw InputError(place, "it holds no sweep");
  SweepPlan plan;
  plan.read_block(*root.find("sweep"));
  for (const Node& base : bases->children) plan.bases_[base.name] = base;
  return plan;
}

Node SweepPlan::params(std::size_t point) const {
  Node params = Node::map();
  std::size_t stride = points_;
  if (!variants_.empty())
    params.add("variant", Node::scalar(variants_[point / (stride /= variants_.size())].name));
  for (const Axis& axis : axes_)
    params.add(axis.path, axis.values[point / (stride /= axis.values.size()) % axis.values.size()]);
  return params;
}

std::string SweepPlan::describe(std::size_t point) const {
  std::vector<std::string> parts;
  for (const Node& param : params(point).children)
    parts.push_back(param.name + "=" + to_inline_yaml(param));
  return printable(fmt::format("{}", fmt::join(parts, ", ")));
}

std::vector<Override> SweepPlan::changes(std::size_t point) const {
  std::vector<Override> all;
  Node values = params(point);
  if (!variants_.empty()) {
    all = variants_[point / (points_ / variants_.size())].changes;
    values.children.pop_front();
  }
  for (Node& value : values.children) all.push_back({value.name, std::move(value)});
  return all;
}

Node SweepPlan::merged_point(std::size_t point) const {
  std::vector<Override> all = changes(point);
  const auto preset = std::ranges::find(all, "preset", &Override::path);
  Node merged = bases_.at(preset == all.end() ? "" : to_inline_yaml(preset->value));
  if (preset != all.end()) all.erase(preset);
  apply_overrides(merged, std::move(all), scenario_keys());
  return merged;
}

ResolvedScenario SweepPlan::resolve_point(std::size_t point) const {
  return resolve(merged_point(point));
}

sweep::SweepPoint SweepPlan::sweep_point(std::size_t point, runner::Scenario scenario) const {
  const int links = links_.value_or(scenario.topology.links());
  return {std::move(scenario), describe(point), links};
}

sweep::SweepSpec SweepPlan::spec() const {
  return {method_, stop_, points_,
          [this](std::size_t point) { return sweep_point(point, resolve_point(point).scenario); }};
}

analysis::Figure SweepPlan::frame_loss_ratio(std::size_t point,
                                             const sweep::PointResult& result) const {
  return figure(point, result, kFrameLoss);
}

analysis::Figure SweepPlan::figure(std::size_t point, const sweep::PointResult& result,
                                   std::string_view name) const {
  return figure_named(name, result.figures, frame_loss_factors_.at(point));
}

analysis::Figure SweepPlan::exact_figure(std::size_t point, const Override& change,
                                         std::string_view name) const {
  Node merged = merged_point(point);
  apply_overrides(merged, {change}, scenario_keys());
  return figure_named(name,
                      sweep::exact_point(sweep_point(point, resolve(merged).scenario)).figures,
                      frame_loss_factors_.at(point));
}

std::vector<std::string> SweepPlan::check_points() const {
  frame_loss_factors_.clear();
  std::map<std::string, std::string> warnings;  // One for each place.
  const Node& method = *block_.find("method");
  for (const Override& change : changes(0)) {
    if (change.path.starts_with("campaign"))
      throw InputError(method.place, "a sweep over campaign keys has no method; leave it out");
    if (change.path.starts_with("trunk") && method_ != Method::kSimulate)
      throw InputError(method.place,
                       "only the method simulate follows the keys of `trunk`; use that, or sweep "
                       "the trunk's settings under `phy`, on one link");
  }
  for (std::size_t point = 0; point < points_; ++point) {
    try {
      ResolvedScenario resolved = resolve_point(point);
      frame_loss_factors_.push_back(
          analysis::frame_loss_factor(resolved.scenario.phy, resolved.scenario.link.flit_bytes));
      has_segments_ = has_segments_ || !resolved.scenario.phy.segments.empty();
      if (method_ != Method::kSimulate) warn_of_what_is_left_out(resolved);
      for (const std::string& warning : resolved.warnings)
        warnings.try_emplace(warning.substr(0, warning.find(" warning: ")), warning);
      if (const auto obstacle = sweep::find_obstacle(
              method_, stop_, sweep_point(point, std::move(resolved.scenario)))) {
        throw InputError(method.place, fmt::format("the method {} cannot serve this scenario: {}",
                                                   method.text, *obstacle));
      }
    } catch (const InputError& error) {
      if (points_ == 1 && axes_.empty()) throw;
      throw InputError(error, "at the point " + describe(point));
    }
  }
  std::vector<std::string> all;
  all.reserve(warnings.size());
  for (const auto& [place, warning] : warnings) all.push_back(warning);
  const auto warn = [&](const Node& key, std::string_view remark) {
    all.push_back(fmt::format("{}: warning: {}", key.place.describe(), remark));
  };
  if (has_own_stop_ && method_ == Method::kSimulate)
    warn(*block_.find("stop"),
         "sweep.stop has no effect, since simulate runs each point for `duration`");
  if (has_expectations() && method_ != Method::kSimulate)
    warn(*base().find("expect"), "expect has no effect, since only the method simulate judges it");
  return all;
}

Node SweepPlan::scenario() const {
  try {
    // Released results show these two, so they stay unless a point may change what they follow.
    const std::string swept = to_yaml(block_);
    std::vector<std::string_view> kept;
    if (swept.find("precision") == std::string::npos) kept.emplace_back("bytes_per_parameter");
    if (swept.find("arrival_rate") == std::string::npos) kept.emplace_back("batch");
    return with_block(resolve_as_base(base(), kept));
  } catch (const InputError&) {
    // It lacks something that each point supplies.
    return as_written();
  }
}

Node SweepPlan::as_written() const {
  Node shown = base();
  mark_literals(shown);
  return with_block(std::move(shown));
}

Node SweepPlan::with_block(Node shown) const {
  Node& block = shown.add("sweep", block_);
  for (const char* key : {"over", "variants"}) {
    if (Node* values = block.find(key)) mark_literals(*values);
  }
  return shown;
}

std::string SweepPlan::identity(bool with_job_models, bool with_nodes) const {
  std::string text;
  for (const auto& [preset, base] : bases_) {
    SweepPlan one = *this;
    one.bases_[""] = base;
    Node shown = one.scenario();
    anchor_paths(shown);
    shown.erase("name");
    shown.erase("description");
    for (const char* block : {"gpu", "collectives"}) {
      if (!with_job_models) shown.erase(block);
    }
    if (Node* topology = shown.find("topology"); topology != nullptr && !with_nodes)
      topology->erase("node_gpus");
    for (const char* gate : {"targets", "require"}) shown.find("sweep")->erase(gate);
    text += to_yaml(shown);
  }
  return text;
}

}  // namespace faultline::harness
