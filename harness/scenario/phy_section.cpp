#include "harness/scenario/phy_section.h"

#include <fmt/core.h>

#include <cmath>

#include "harness/input/quantity.h"
#include "harness/scenario/channel_section.h"
#include "harness/scenario/inner_section.h"
#include "harness/scenario/noise_section.h"
#include "harness/scenario/targets.h"
#include "phy/codes/reed_solomon.h"

namespace faultline::harness {
namespace {

using namespace keys;
using namespace std::chrono_literals;

constexpr int kMostLanes = 64;
constexpr int kMostSpareLanes = 16;
constexpr Duration kLongestLatency = 1ms;
// Assumed: two thirds of the speed of light, as in fibre and twinax.
constexpr double kPicosecondsPerMetre = 5000;

Key latency() { return duration({}, kLongestLatency); }

Key lane_override_keys() {
  return map({
      lane_key().called("lane", "The lane that differs").by_default("all"),
      text().called("target", "The port that drives it").unless_given("every link, both ways"),
      reference(channel_keys).called("channel", "Replaces `phy.channel` there"),
      latency().called("skew", "Added to its flight time"),
  });
}

phy::CodeSettings read_code(Section& fec, const phy::FecKind& kind) {
  // The keys are declared with the defaults of the first kind.
  const auto size = [&](const char* key, int usual) {
    return &kind == phy::fec_kinds().front() ? fec.get<int>(key) : fec.get(key, usual);
  };
  phy::CodeSettings code{size("n", kind.defaults.n), size("k", kind.defaults.k),
                         size("symbol_bits", kind.defaults.symbol_bits)};
  if (kind.defaults.polynomial == 0) {
    for (const char* key : {"polynomial", "first_root"}) {
      if (fec.has(key))
        fec.fail(key, fmt::format("is no setting of a {} code", kind.title), {fec.place("code")});
    }
    return code;
  }
  code.polynomial = static_cast<std::uint32_t>(fec.get<std::uint64_t>(
      "polynomial", phy::default_polynomial(std::max(code.symbol_bits, phy::kMinSymbolBits))));
  code.first_root = fec.get<int>("first_root");
  return code;
}

std::optional<phy::FecConfig> read_fec(Section& phy, const link::Protocol* protocol) {
  std::optional<Section> given = phy.section_unless_none("fec");
  if (!given) return std::nullopt;
  Section& fec = *given;
  if (protocol != nullptr && protocol->code != phy::fec_kinds().front()->name && !fec.has("n") &&
      !fec.has("k"))
    fec.get("code", std::string(protocol->code));
  const phy::FecKind& kind =
      *phy::fec_kinds()[fec.has("code") ? fec.choice<std::size_t>("code") : 0];
  const phy::CodeSettings settings = read_code(fec, kind);
  if (const auto problem = kind.find_problem(settings)) {
    const Place other = fec.place(problem->field == "k" ? "n" : "symbol_bits");
    throw InputError(
        most_direct({fec.place(problem->field), other}),
        fmt::format("{} is no {} code: {}", phy.path("fec"), kind.title, problem->message));
  }
  const std::shared_ptr<const phy::Fec> code = kind.make(settings);
  const auto block = code->block();
  const int interleave =
      block ? fec.get("interleave", block->codewords) : fec.get<int>("interleave");
  if (block && interleave != block->codewords)
    fec.fail("interleave",
             fmt::format("is {}, and the {} code has {} groups; leave it out", interleave,
                         kind.title, block->codewords),
             {fec.place("code")});
  return phy::FecConfig{code, interleave, fec.get<Duration>("encode_latency"),
                        fec.get("decode_latency", code->decode_latency())};
}

void read_sharing(Section& section, const link::Protocol* protocol, phy::PhyConfig& phy) {
  if (!phy.fec) return;
  Section fec = section.section("fec");
  if (const auto block = phy.fec->code->block()) {
    if (fec.has("shared")) fec.fail("shared", "is fixed by this code; leave it out");
    if (phy.lanes % block->codewords == 0)
      section.fail(
          "lanes",
          fmt::format(
              "is {}, so each lane would feed only one of the code's groups; use 1, 2, 4, 8 or 16",
              phy.lanes));
  } else if (protocol != nullptr && protocol->shared_codewords != nullptr) {
    phy.fec->shared = fec.get("shared", protocol->shared_codewords(phy));
  } else {
    phy.fec->shared = fec.find<int>("shared").value_or(1);
  }
  if (phy.fec->interleave % phy.fec->shared != 0)
    fec.fail("shared", fmt::format("is {}, and must divide the interleave of {}", phy.fec->shared,
                                   phy.fec->interleave));
}

Duration read_delay(Section& phy) {
  if (!phy.has("length")) return phy.get<Duration>("delay");
  return Duration{
      std::llround(parse_metres(phy.raw("length").text).value() * kPicosecondsPerMetre)};
}

void read_override(Section& section, const nvswitch::Topology& topology, phy::PhyConfig& phy) {
  phy::LaneOverride change{.lane = read_lane(section, phy), .skew = section.find<Duration>("skew")};
  if (section.has("target")) {
    const nvswitch::LinkEnd port = read_port(section, topology);
    change.sender = port.end;
    change.link = port.link;
  }
  const auto channel_of = [&](int lane) {
    return read_channel(section.section("channel"), {lane, phy.physical_lanes()});
  };
  if (section.has("channel")) change.channel = channel_of(change.lane.value_or(0));
  if (!change.channel && !change.skew)
    section.fail("channel", "or skew must be given, or nothing is overridden");
  phy.overrides.push_back(change);
  for (int lane = 1; change.channel && !change.lane && lane < phy.physical_lanes(); ++lane) {
    if (phy::Channel own = channel_of(lane); own != *change.channel)
      phy.overrides.push_back({lane, change.sender, std::move(own), std::nullopt, change.link});
  }
}

}  // namespace

const Key& fec_keys() {
  constexpr int kLongestCode = (1 << phy::kMaxSymbolBits) - 1;
  static const Key kKeys =
      one_of({map({
                  choice(names_of(phy::fec_kinds()))
                      .called("code", "The family. Another one brings its own defaults")
                      .unless_given("`reed_solomon`"),
                  count(2, kLongestCode).called("n", "Symbols in a codeword").by_default("544"),
                  count(1, kLongestCode - 1)
                      .called("k", "Data symbols in a codeword")
                      .by_default("514"),
                  count(1, phy::kMaxSymbolBits)
                      .called("symbol_bits", "Bits in a symbol")
                      .by_default("10"),
                  hex(0xb, 0x1fff)
                      .called("polynomial", "The field's primitive polynomial, with its top bit")
                      .unless_given("one of that degree: 0x409 for 10 bits"),
                  count(0, kLongestCode - 1)
                      .called("first_root", "The generator's roots start at α to this power")
                      .by_default("0"),
                  count(1, 64).called("interleave", "Codewords in a block").by_default("1"),
                  count(1, 64)
                      .called("shared",
                              "Codewords over which flits are dealt symbol by symbol, so that they "
                              "fail together")
                      .unless_given("1, or what the protocol has"),
                  latency().called("encode_latency", "Added by the encoder").by_default("2ns"),
                  latency()
                      .called("decode_latency", "Added by the decoder, once it has the whole block")
                      .unless_given("5ns + 2ns × t"),
              }),
              choice({"none"})})
          .called("code", "A block code, or `none`");
  return kKeys;
}

Key lane_key() { return one_of({count(0, kMostLanes + kMostSpareLanes - 1), choice({"all"})}); }

Key phy_keys() {
  return map({
                 count(1, kMostLanes).called("lanes", "Lanes in service, each way").by_default("2"),
                 count(0, kMostSpareLanes)
                     .called(
                         "spare_lanes",
                         "Idle lanes that a retraining can use. They are numbered after the others")
                     .by_default("0"),
                 bit_rate(BitRate{1'000'000}, BitRate{1'000'000'000'000})
                     .called("lane_rate", "The line rate, parity included")
                     .by_default("212.5Gb/s"),
                 latency().called("delay", "The flight time one way").by_default("10ns"),
                 length(200'000)
                     .called("length", "In place of `delay`, at 5 ns a metre")
                     .instead_of("delay"),
                 latency()
                     .called("serdes_latency", "Transmitter and receiver together, one way")
                     .by_default("20ns"),
                 boolean()
                     .called("precoding",
                             "1/(1+D) mod 4, which changes the errors of `dfe`, `burst_table` and "
                             "`awgn` channels")
                     .by_default("false"),
                 reference(fec_keys).called("fec", "The code").unless_given("RS(544,514)"),
                 reference(inner_keys).called("inner", "An inner code").unless_given("none"),
                 bit_mux_key()
                     .called("bit_mux", "The FEC lanes that a lane sends one bit of in turn")
                     .unless_given("1, which is symbol multiplexing"),
                 reference(channel_keys)
                     .called("channel", "For every lane, both ways")
                     .unless_given("no errors")
                     .instead_of("segments"),
                 segments_key(),
                 number(0, 0.5)
                     .above_min()
                     .called("error_budget", "The BER that the segments may give the outer decoder")
                     .by_default("2.92e-4"),
                 common_burst_keys(),
                 list(lane_override_keys())
                     .called("lane_overrides", "Lanes that differ. Later entries win"),
             })
      .called("phy", "The lanes and the FEC");
}

std::optional<int> read_lane(Section& section, const phy::PhyConfig& phy) {
  if (section.get<std::string>("lane") == "all") return std::nullopt;
  const int lane = section.get<int>("lane");
  if (lane >= phy.physical_lanes()) {
    section.fail("lane", fmt::format("is {}, but the lanes are numbered from 0 to {}", lane,
                                     phy.physical_lanes() - 1));
  }
  return lane;
}

phy::PhyConfig read_phy(Section section, const nvswitch::Topology& topology,
                        const link::Protocol* protocol) {
  phy::PhyConfig phy{.lanes = section.get<int>("lanes"),
                     .spare_lanes = section.get<int>("spare_lanes"),
                     .lane_rate = section.get<BitRate>("lane_rate"),
                     .delay = read_delay(section),
                     .serdes_latency = section.get<Duration>("serdes_latency"),
                     .precoding = section.get<bool>("precoding"),
                     .fec = read_fec(section, protocol)};
  read_sharing(section, protocol, phy);
  read_mux_and_inner(section, phy);
  read_noise(section, phy);
  for (Section& item : section.sections("lane_overrides")) read_override(item, topology, phy);
  check_soft_decoding(section, phy);
  return phy;
}

}  // namespace faultline::harness
