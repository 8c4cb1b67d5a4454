#include "harness/scenario/verify_plan.h"

#include <fmt/format.h>

#include "harness/input/quantity.h"
#include "harness/input/yaml.h"
#include "harness/keys/conform.h"
#include "harness/keys/overlay.h"
#include "harness/keys/section.h"
#include "harness/scenario/scenario_keys.h"
#include "link/protocol.h"

namespace faultline::harness {
namespace {

using namespace keys;

constexpr Duration kSmallSlot = std::chrono::nanoseconds{10};

std::string slots_text(std::int64_t slots) { return exact_text(slots * kSmallSlot); }

link::LinkTiming timing_of(const runner::Scenario& scenario) {
  return {scenario.phy, {scenario.phy, scenario.link.flit_bytes}, scenario.phy.lanes};
}

bool is_timer_warned_of(const runner::Scenario& scenario) {
  const link::Protocol* protocol = scenario.link.protocol;
  return protocol != nullptr &&
         std::ranges::count(protocol->cautions(timing_of(scenario), scenario.link), "timeout_flits",
                            &link::Caution::key) > 0;
}

// The search is there to judge such a window, so it is no error here.
runner::Scenario resolve_unsafe(Node merged) {
  apply_overrides(merged, {{"link.arq.allow_unsafe", Node::scalar("true", merged.place)}},
                  scenario_keys());
  return resolve(std::move(merged)).scenario;
}

}  // namespace

Key verify_keys() {
  return map({
                 count(1, 5)
                     .called("sequence_bits", "The width of the sequence numbers in the search")
                     .unless_given("3, or the link's own if fewer; 4 for `ualink`"),
                 count(1, 32)
                     .called("buffer_flits", "Its window")
                     .unless_given(
                         "the widest that is allowed, or one more if the link's is too wide"),
                 count(1, 8).called("flight_slots", "Its delay one way").by_default("2"),
                 count(1, 200)
                     .called("timeout_slots", "Its replay timer")
                     .unless_given("on the same side of the round trip as the link's"),
                 count(1, 1'000'000'000)
                     .called("max_states", "The budget. A state takes about 200 bytes")
                     .by_default("5000000"),
             })
      .called("verify", "The sizes at which `faultline verify` searches");
}

VerifyPlan::VerifyPlan(Node merged) : scenario_(std::move(merged)) {
  if (scenario_.find("verify") == nullptr) scenario_.add("verify", Node::map(scenario_.place));
  conform(scenario_, scenario_keys(), "");
  const runner::Scenario full = resolve_unsafe(scenario_);
  for (const char* key : {"faults", "expect"}) {
    if (const Node* node = scenario_.find(key))
      warnings_.push_back(
          fmt::format("{}: warning: `verify` leaves {} aside", node->place.describe(), key));
  }
  Section block(*scenario_.find("verify"), *scenario_keys().find_member("verify"), "verify");
  sizes_ = {block.get<int>("flight_slots"), block.get<std::uint64_t>("max_states")};
  make_wire(full);
  size_window(block, full.link.arq);
  keep_options(full);
  size_timer(block, full);
  limit_retries(full.link.arq);
  sort_keys(reduced_, scenario_keys());
}

void VerifyPlan::set(const std::string& path, const std::string& value) {
  Override change = parse_override(path + "=" + value, "verify");
  relocate(change.value, scenario_.find("verify")->place);
  apply_overrides(reduced_, {std::move(change)}, scenario_keys());
}

void VerifyPlan::reduce(const std::string& what, std::int64_t from, std::int64_t to) {
  if (from != to) reductions_.push_back({what, std::to_string(from), std::to_string(to)});
}

// One lane, with one flit in each block, and with no latency but whole slots.
void VerifyPlan::make_wire(const runner::Scenario& full) {
  set("version", "1");
  set("phy", "{lanes: 1, serdes_latency: 0ns, fec: {encode_latency: 0ns, decode_latency: 0ns}}");
  set("phy.delay", slots_text(sizes_.flight_slots - 1));
  set("link", "{bad_blocks: none, credit_refresh: 1s}");
  if (full.link.protocol != nullptr) set("link.protocol", std::string(full.link.protocol->name));
  const runner::Scenario small = resolve(reduced_).scenario;
  const LaneBit bits = phy::lane_bits_of(link::FrameFormat(small.phy, small.link.flit_bytes), 1);
  set("phy.lane_rate", fmt::format("{}Mb/s", bits * (std::chrono::microseconds{1} / kSmallSlot)));
  reduce("round trip in slots", timing_of(full).round_trip_flits, 2 * sizes_.flight_slots);
  reduce("flits in a block", link::FrameFormat(full.phy, full.link.flit_bytes).flits, 1);
  reduce("virtual channels", full.link.virtual_channels, 1);
}

void VerifyPlan::size_window(Section& block, const link::ArqConfig& arq) {
  const link::ArqKind& kind = *arq.kind;
  const int bits =
      block.get("sequence_bits", std::min(arq.sequence_bits, std::max(3, kind.fewest_bits)));
  if (bits < kind.fewest_bits)
    block.fail("sequence_bits", fmt::format("must be at least {} here", kind.fewest_bits));
  const int widest = kind.widest_window(bits);
  const bool is_too_wide = arq.buffer_flits > arq.widest_window();
  const int window =
      block.get("buffer_flits", is_too_wide ? widest + 1 : std::min(arq.buffer_flits, widest));
  set("link.arq.mode", std::string(kind.name));
  set("link.arq.sequence_bits", std::to_string(bits));
  if (kind.is_published || window > widest) set("link.arq.allow_unsafe", "true");
  reduce("sequence bits", arq.sequence_bits, bits);
  if (!kind.narrowed.empty())
    reductions_.push_back({"constants", "as published", std::string(kind.narrowed)});
  if (!kind.replays) return;
  set("link.arq.buffer_flits", std::to_string(window));
  reduce("window in flits", arq.buffer_flits, window);
}

void VerifyPlan::keep_options(const runner::Scenario& full) {
  const link::ArqConfig& arq = full.link.arq;
  if (arq.naks_bad_flits) set("link.arq.nak_on", "bad_crc");
  if (arq.implies_numbers) set("link.header.numbers", "implied");
  if (arq.has_control_flits) set("link.header.control", "own_flits");
  if (arq.ack_every == 1) return;
  set("link.arq.ack_every", "2");
  reduce("flits for each ACK", arq.ack_every, 2);
}

// A timer that is long enough stays so, and lets the window fill. One that is not stays too short.
void VerifyPlan::size_timer(Section& block, const runner::Scenario& full) {
  const link::ArqConfig& arq = full.link.arq;
  if (!arq.kind->replays) return;
  const auto set_timer = [&](int slots) {
    arq.timeout_flits > 0 ? set("link.arq.timeout_flits", std::to_string(slots))
                          : set("link.arq.timeout", slots_text(slots));
    return resolve(reduced_).scenario;
  };
  const link::LinkTiming timing = timing_of(full);
  const int round_trip = 2 * sizes_.flight_slots;
  int slots = arq.timeout < timing.round_trip ? round_trip - 1 : round_trip;
  if (slots == round_trip && !is_timer_warned_of(full)) {
    const link::ArqConfig small = set_timer(slots).link.arq;
    slots = std::max(round_trip + small.ack_every, small.buffer_flits) + 1;
    while (is_timer_warned_of(set_timer(slots))) ++slots;
  }
  slots = block.get("timeout_slots", slots);
  set_timer(slots);
  reduce("replay timer in slots",
         std::llround(static_cast<double>(arq.timeout.count()) / timing.slot_ps), slots);
}

// The link must recover without a retraining. Limits at which it discards flits are kept.
void VerifyPlan::limit_retries(const link::ArqConfig& arq) {
  const runner::Scenario small = resolve(reduced_).scenario;
  if (arq.kind->flushes) {
    if (arq.max_retries < small.link.arq.max_retries) {
      set("link.arq.max_retries", std::to_string(std::min(arq.max_retries, 1)));
      reduce("replays before a FLUSH", arq.max_retries, std::min(arq.max_retries, 1));
    }
    if (arq.stall_timeout == kForever) return;
    set("link.arq.stall_timeout", exact_text(small.link.arq.timeout + kSmallSlot));
    reductions_.push_back({"age before a FLUSH", describe(arq.stall_timeout), "one replay timer"});
  } else if (arq.stall_timeout != kForever) {
    set("link.arq.stall_timeout", "1s");
  } else if (arq.kind->replays) {
    set("link.arq.max_retries", "1000000000");
  }
}

verify::SearchResult VerifyPlan::search(const std::function<bool(std::uint64_t)>& goes_on) const {
  const runner::Scenario small = resolve(reduced_).scenario;
  return verify::search_states(small.link, timing_of(small), sizes_, goes_on);
}

Node VerifyPlan::counterexample(const verify::Counterexample& found) const {
  constexpr int kBitsThatFailABlock = 400;
  constexpr int kSlotsToSettle = 2000;
  VerifyPlan script = *this;
  script.set("name", fmt::format("a counterexample to {}", name(found.broken)));
  script.set("duration", slots_text(4 * found.slots + kSlotsToSettle));
  std::vector<std::string> offers;
  std::ranges::transform(found.offers, std::back_inserter(offers), slots_text);
  if (found.keeps_offering) {
    offers.push_back(slots_text(found.slots));
  } else {
    script.set("workload.flits", std::to_string(offers.size()));
  }
  script.set("workload.offer_at", fmt::format("[{}]", fmt::join(offers, ", ")));
  std::vector<std::string> faults;
  for (int end = 0; end < link::kEnds; ++end) {
    for (const int slot : found.losses[end])
      faults.push_back(fmt::format(
          "{{id: gpu{0}_slot{1}, at: {2}, target: gpu{0}.link0, kind: burst, bits: {3}}}", end,
          slot, slots_text(slot), kBitsThatFailABlock));
  }
  if (!faults.empty()) script.set("faults", fmt::format("[{}]", fmt::join(faults, ", ")));
  script.set("expect.invariants", "[delivery, progress]");
  conform(script.reduced_, scenario_keys(), "");
  sort_keys(script.reduced_, scenario_keys());
  return script.reduced_;
}

}  // namespace faultline::harness
