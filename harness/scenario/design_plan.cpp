#include "harness/scenario/design_plan.h"

#include <cmath>

#include <fmt/format.h>
#include "harness/input/quantity.h"
#include "harness/input/yaml.h"
#include "harness/keys/conform.h"
#include "harness/keys/section.h"
#include "harness/scenario/arq_section.h"
#include "harness/scenario/axis.h"
#include "harness/scenario/channel_section.h"
#include "harness/scenario/flit_section.h"
#include "harness/scenario/inner_section.h"
#include "harness/scenario/link_section.h"
#include "harness/scenario/phy_section.h"
#include "harness/scenario/scenario_keys.h"
#include "link/link_timing.h"
#include "link/protocol.h"

namespace faultline::harness {
namespace {

using namespace keys;

constexpr std::string_view kDefaultCodes =
    "[{n: 544, k: 514}, {n: 528, k: 514}, {n: 272, k: 258}, {n: 576, k: 514}, {n: 255, k: 239, "
    "symbol_bits: 8}, "
    "{n: 85, k: 83, symbol_bits: 8}, none]";

const Key& block_key() { return *scenario_keys().find_member("design"); }

Key positive() { return number(0, 1e300).above_min(); }

Key target_keys() {
  return map({
      number(0, 1).above_min().called("replay_probability", "The most replays for each flit"),
      positive().called("replays_per_s", "The most replays a second, in one direction"),
      positive().called("undetected_fit",
                        "The most undetected errors in a billion hours, over all of `links`"),
      positive().called("goodput_gbytes_per_s", "The least payload, in one direction"),
      positive().called("latency_ns", "The longest mean latency, one way, flight included"),
      count(1).called(
          "buffer_bytes",
          "The largest replay buffer. Selective repeat counts twice, for the receiver's copy"),
      positive().called("response_p50_ns",
                        "The longest median time from a flit's offer to its delivery"),
      positive().called("response_p99_ns", "The same for the 99th percentile"),
      positive().called("response_p999_ns", "The same for the 99.9th percentile"),
      number(0, 1).above_min().called(
          "frame_loss_ratio",
          "The most 64-byte Ethernet frames that the FEC loses, before any replay"),
  });
}

// A design is scored by closed forms, and all its targets assume replays.
std::vector<std::string> modes_to_search(bool unasked) {
  std::vector<std::string> names;
  for (const link::ArqKind* kind : link::arq_kinds()) {
    if (kind->replays && kind->closed_form && (kind->is_searched || !unasked))
      names.emplace_back(kind->name);
  }
  return names;
}

Key search_keys() {
  return map({
      list(reference(fec_keys))
          .called("codes", "Each replaces `phy.fec` whole")
          .unless_given("the scenario's, RS(544,514), (528,514), (272,258), (576,514), (255,239), "
                        "(85,83) and none"),
      list(count(1, 64))
          .called("interleave", "For each code that gives none of its own")
          .by_default("[1, 2, 4, 8]"),
      list(boolean())
          .called("precoding", "Only `dfe`, `burst_table` and `awgn` channels feel it")
          .unless_given("both, for such a channel"),
      list(reference(inner_keys))
          .called("inner", "Each replaces `phy.inner` whole, and may be `none`")
          .unless_given("the scenario's"),
      list(bit_mux_key())
          .called("bit_mux", "Bit muxes. With an inner code only 1 is tried")
          .unless_given("the scenario's"),
      list(named_crc_key())
          .called("crc", "CRCs, by name")
          .by_default("[crc8, crc16, crc32, crc64]"),
      list(choice(modes_to_search(false)))
          .called("mode", "ARQ modes")
          .by_default(fmt::format("[{}]", fmt::join(modes_to_search(true), ", "))),
      list(number(0.01, 100))
          .called("buffer_round_trips", "Replay buffers, in round trips")
          .by_default("[1, 1.5, 2.5, 4]"),
      list(number(1, 1000).above_min())
          .called("timeout_round_trips", "Timeouts, in round trips")
          .by_default("[1.5, 2, 3]"),
  });
}

analysis::Targets read_targets(Section section) {
  analysis::Targets targets;
  for (const analysis::Criterion& criterion : analysis::criteria())
    targets.*criterion.target = section.find<double>(criterion.name);
  return targets;
}

// The list, or its default.
std::vector<Node> values_of(Node& search, const std::string& name, std::string_view fallback = "") {
  const Key& key = *block_key().find_member("search")->find_member(name);
  if (search.find(name) == nullptr) {
    Node& list = search.add(name, parse_yaml(key.default_text.value_or(std::string(fallback)), {}));
    relocate(list, search.place);
    conform(list, key, name);
  }
  const Node& list = *search.find(name);
  return {list.children.begin(), list.children.end()};
}

ResolvedScenario with_code(Node scenario, const Node& code) {
  // A code that does not fit these makes only its own candidates fail.
  for (const char* key : {"fec", "inner", "bit_mux"}) scenario.find("phy")->erase(key);
  scenario.find("phy")->add("fec", code);
  return resolve(scenario);
}

void replace_phy_key(Node& scenario, const char* key, const Node& value) {
  scenario.find("phy")->erase(key);
  scenario.find("phy")->add(key, value);
}

void replace_channel(Node& scenario, const Node& channel) {
  for (const char* key : {"segments", "error_budget"}) scenario.find("phy")->erase(key);
  replace_phy_key(scenario, "channel", channel);
}

// A specification fixes the code and the CRC, so other ones are tried only when they are asked for.
void narrow_to_protocol(Node& search, const Node& own_fec, const link::Protocol& protocol) {
  if (const Node* crcs = search.find("crc"))
    throw InputError(
        crcs->place,
        fmt::format("design.search.crc cannot change the CRC of {}; remove it", protocol.title));
  const auto unless_given = [&](const char* key, const std::string& yaml) {
    if (search.find(key) != nullptr) return;
    Node& list = search.add(key, parse_yaml(yaml, {}));
    relocate(list, search.place);
    conform(list, *block_key().find_member("search")->find_member(key), key);
  };
  Node code = own_fec;
  if (search.find("interleave") != nullptr) code.erase("interleave");
  unless_given("codes", "[" + to_inline_yaml(code) + "]");
  unless_given("interleave", "[1]");
  unless_given("mode", fmt::format("[{}]", fmt::join(names_of(protocol.modes), ", ")));
}

// What sets a code apart, for telling whether two are the same.
Node fec_of(const Node& base, const Node& code) {
  Node fec = *with_code(base, code).keys.find("phy")->find("fec");
  fec.erase("interleave");
  return fec;
}

// The scores are for traffic that flows steadily, and the simulation would contradict them all.
void refuse_unsteady_traffic(const Node& workload, const workload::TrafficConfig& traffic) {
  const auto refuse = [&](const char* key, std::string_view advice) {
    throw InputError(
        workload.find(key)->place,
        fmt::format("design scores a steady flow of flits, and workload.{} {}", key, advice));
  };
  if (traffic.load == 0) refuse("load", "is 0; give the load that the link must carry");
  if (traffic.flits != UINT64_MAX) refuse("flits", "ends it; remove that key");
  if (traffic.drain < traffic.load)
    refuse("drain", "holds it back; remove that key, or lower workload.load to it");
}

}  // namespace

Key design_keys() {
  return map({
                 target_keys()
                     .called("targets", "What a design must meet; at least one")
                     .required(),
                 search_keys().called("search", "Every combination is a candidate"),
                 list(reference(channel_keys))
                     .called("corners", "More channels, on each of which a design must pass too"),
                 choice({"latency", "goodput", "buffer", "margin"})
                     .called("prefer", "Picks the recommendation from the Pareto front")
                     .by_default("latency"),
                 duration(std::chrono::microseconds{1})
                     .called(
                         "confirm_for",
                         "How long the recommendation is simulated; at least 1,000 round trips are")
                     .by_default("2ms"),
                 count(1, 1'000'000'000)
                     .called("links", "The links that `undetected_fit` counts")
                     .unless_given("those of the topology"),
             })
      .called("design", "What `faultline design` looks for");
}

void DesignPlan::check_block(const Node& block) {
  if (const Node& targets = *block.find("targets"); targets.children.empty())
    throw InputError(
        targets.place,
        "design.targets is empty; give at least one, such as replay_probability: 1e-9");
  const Node* search = block.find("search");
  for (const Node& list : search != nullptr ? search->children : std::list<Node>{}) {
    if (list.children.empty())
      throw InputError(
          list.place, fmt::format("design.search.{} is empty; give at least one value", list.name));
  }
}

DesignPlan::DesignPlan(Node merged) {
  const runner::Scenario base = resolve(merged).scenario;
  base_ = resolve_as_base(merged);
  if (merged.find("design") == nullptr) {
    throw InputError(merged.place,
                     "there is no design block; add one, such as design: {targets: "
                     "{replay_probability: 1e-9, latency_ns: 120}}");
  }
  if (!base.faults.empty()) {
    throw InputError(merged.find("faults")->place,
                     "design scores the channel alone; remove the faults with --set faults=[], and "
                     "try them on its recommendation");
  }
  if (base.trunk) {
    throw InputError(
        merged.find("topology")->place,
        "design takes all links to be alike, and trunks are not like those of a rack; design "
        "each kind as point_to_point");
  }
  if (base.singles_out_links()) {
    throw InputError(merged.find("phy")->find("lane_overrides")->place,
                     "design takes all links to be alike, and an override has a target; design "
                     "that link as point_to_point");
  }
  if (const std::string& reason = base.link.arq.why_no_closed_form; !reason.empty())
    throw InputError(base_.find("link")->place, "design scores by closed forms, and " + reason);
  refuse_unsteady_traffic(*base_.find("workload"), base.traffic);
  base_.erase("expect");
  reduce_to_one_link(base_, base);
  base_ = resolve_as_base(base_);
  block_ = *merged.find("design");
  conform(block_, block_key(), "design");
  check_block(block_);
  Section section(block_, block_key(), "design");
  targets_ = read_targets(section.section("targets"));
  for (const analysis::Criterion& criterion : analysis::criteria()) {
    if (criterion.is_response() && targets_.*criterion.target && base.traffic.load == 1)
      section.section("targets").fail(
          criterion.name,
          "needs a workload.load below 1, since a full link never works off a backlog");
  }
  preference_ = section.choice<Preference>("prefer");
  confirmation_time_ = section.get<Duration>("confirm_for");
  links_ = section.get("links", base.topology.links());
  read_corners(base);
  section.section("search");
  read_search(*block_.find("search"), base);
  multiply_by_lane_codings(*block_.find("search"));
  sort_keys(block_, block_key());
}

void DesignPlan::read_corners(const runner::Scenario& base) {
  const auto add = [&](Corner corner, const runner::Scenario& scenario, const Place& place) {
    if (scenario.phy.has_recording())
      throw InputError(place,
                       "design needs odds, and the channel is a trace; use the one that `faultline "
                       "fit --write` makes of it");
    if (analysis::slicer_ber(design_of(scenario)) == 0)
      throw InputError(place,
                       "the channel has no errors, so there is nothing to design for; give "
                       "phy.channel, such as {ber: 1e-5}");
    feels_precoding_ = feels_precoding_ || scenario.phy.has_pam4_model();
    corners_.push_back(std::move(corner));
  };
  const Node& phy = *base_.find("phy");
  const Node* more = block_.find("corners");
  if (more == nullptr || more->children.empty() || analysis::slicer_ber(design_of(base)) > 0)
    add({"the scenario's channel"}, base,
        (phy.find("channel") != nullptr ? *phy.find("channel") : phy).place);
  for (int number = 0; const Node& channel : more != nullptr ? more->children : std::list<Node>{}) {
    Node scenario = base_;
    replace_channel(scenario, channel);
    add({fmt::format("corners[{}]", number++), channel}, resolve(scenario).scenario, channel.place);
  }
}

void DesignPlan::multiply_by_lane_codings(const Node& search) {
  const auto choices = [&](const char* key) {
    const Node* list = search.find(key);
    return list == nullptr
               ? std::vector<std::optional<Node>>(1)
               : std::vector<std::optional<Node>>(list->children.begin(), list->children.end());
  };
  for (const std::optional<Node>& inner : choices("inner")) {
    if (inner && inner->is_map()) {
      lane_codings_.push_back({inner, Node::scalar("1", inner->place)});
      continue;
    }
    for (const std::optional<Node>& mux : choices("bit_mux")) lane_codings_.push_back({inner, mux});
  }
  for (const std::vector<Candidate>& group : std::exchange(groups_, {})) {
    for (std::size_t coding = 0; coding < lane_codings_.size(); ++coding) {
      for (Candidate& candidate : groups_.emplace_back(group)) candidate.lane_coding = coding;
    }
  }
}

void DesignPlan::read_search(Node& search, const runner::Scenario& base) {
  protocol_ = base.link.protocol;
  if (protocol_ != nullptr) narrow_to_protocol(search, *base_.find("phy")->find("fec"), *protocol_);
  if (search.find("codes") == nullptr) {
    Node own = *base_.find("phy")->find("fec");
    own.erase("interleave");
    values_of(search, "codes", kDefaultCodes);
    std::list<Node>& codes = search.find("codes")->children;
    codes.remove_if([&](const Node& code) {
      return to_yaml(fec_of(base_, code)) == to_yaml(fec_of(base_, own));
    });
    codes.push_front(own);
  }
  codes_ = values_of(search, "codes");
  const auto interleaves = values_of(search, "interleave");
  const auto precodings =
      values_of(search, "precoding", feels_precoding_ ? "[false, true]" : "[false]");
  const auto crcs = protocol_ != nullptr ? std::vector{Node::scalar(std::string(protocol_->name))}
                                         : values_of(search, "crc");
  const auto modes = values_of(search, "mode");
  const auto buffers = values_of(search, "buffer_round_trips");
  if (const Node* given = search.find("timeout_round_trips");
      given != nullptr && base.link.arq.timeout_flits > 0)
    throw InputError(given->place,
                     "design.search.timeout_round_trips cannot set a timer that counts flits; give "
                     "link.arq.timeout_flits");
  const auto timeouts = base.link.arq.timeout_flits > 0 ? std::vector{Node::scalar("0")}
                                                        : values_of(search, "timeout_round_trips");
  double count = 1;
  for (const Node& list : search.children) count *= static_cast<double>(list.children.size());
  if (count > kMostPoints) {
    throw InputError(
        search.place,
        fmt::format("design.search gives {:.0f} candidates, past the limit of {}; use fewer values",
                    count, kMostPoints));
  }

  std::vector<Candidate> links;
  for (const Node& crc : crcs) {
    for (const Node& mode : modes) {
      for (const Node& buffer : buffers) {
        for (const Node& timeout : timeouts)
          links.push_back({0, 1, false, crc.text, mode.text, *parse_number(buffer.text),
                           *parse_number(timeout.text)});
      }
    }
  }
  for (std::size_t code = 0; code < codes_.size(); ++code) {
    // This throws for an impossible code, which is the user's mistake and no candidate's.
    const auto fec = with_code(base_, codes_[code]).scenario.phy.fec;
    code_names_.push_back(fec ? fec->code->name() : "no FEC");
    const Node fixed = Node::scalar(std::to_string(fec ? fec->interleave : 1));
    const Node* own = fec && fec->code->block() ? &fixed : codes_[code].find("interleave");
    for (const Node& interleave : own != nullptr          ? std::vector{*own}
                                  : codes_[code].is_map() ? interleaves
                                                          : std::vector{Node::scalar("1")}) {
      for (const Node& precoding : precodings) {
        for (Candidate& candidate : groups_.emplace_back(links)) {
          candidate.code = code;
          candidate.interleave = std::stoi(interleave.text);
          candidate.precoding = *parse_bool(precoding.text);
        }
      }
    }
  }
}

ResolvedScenario DesignPlan::resolve_candidate(const Candidate& candidate,
                                               std::size_t corner) const {
  Node scenario = base_;
  if (const auto& channel = corners_[corner].channel) replace_channel(scenario, *channel);
  const auto& [inner, bit_mux] = lane_codings_[candidate.lane_coding];
  if (inner) replace_phy_key(scenario, "inner", *inner);
  if (bit_mux) replace_phy_key(scenario, "bit_mux", *bit_mux);
  const auto set = [&](const std::string& path, const auto& value) {
    apply_overrides(scenario, {{path, Node::scalar(fmt::format("{}", value), block_.place)}},
                    scenario_keys());
  };
  scenario.find("phy")->erase("fec");
  if (scenario.find("phy")->add("fec", codes_[candidate.code]).is_map())
    set("phy.fec.interleave", candidate.interleave);
  scenario.find("phy")->erase("precoding");
  if (candidate.precoding) set("phy.precoding", true);
  if (protocol_ == nullptr) set("link.crc", candidate.crc);
  set("link.arq.mode", candidate.mode);
  for (const char* searched : {"buffer_flits", "timeout"})
    scenario.find("link")->find("arq")->erase(searched);

  const runner::Scenario draft = resolve(scenario).scenario;
  const link::LinkTiming timing(draft.phy, {draft.phy, draft.link.flit_bytes}, draft.phy.lanes);
  const auto round_trip_flits =
      static_cast<double>(timing.round_trip_flits + draft.link.arq.ack_every - 1);
  set("link.arq.buffer_flits",
      std::min<std::int64_t>(
          std::llround(std::ceil(candidate.buffer_round_trips * round_trip_flits)),
          draft.link.format ? draft.link.arq.widest_window()
                            : draft.link.arq.kind->widest_window(link::kMaxSequenceBits)));
  // A timer that counts flits keeps the value that its protocol gives it.
  if (draft.link.arq.timeout_flits > 0) return resolve(std::move(scenario));
  set("link.arq.timeout",
      fmt::format("{:.0f}ns", std::ceil(candidate.timeout_round_trips * round_trip_flits *
                                        timing.slot_ps / 1e3)));
  return resolve(std::move(scenario));
}

analysis::LinkDesign DesignPlan::design_of(const runner::Scenario& scenario) const {
  return {scenario.phy, scenario.link, scenario.traffic, links_};
}

Node DesignPlan::scenario() const {
  Node shown = base_;
  shown.add("design", block_);
  return shown;
}

}  // namespace faultline::harness
