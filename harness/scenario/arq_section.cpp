#include "harness/scenario/arq_section.h"

#include <fmt/format.h>

namespace faultline::harness {
namespace {

using namespace keys;
using namespace std::chrono_literals;

constexpr std::array kPublishedOnly{"timeout_flits", "stall_timeout", "pcs_lost_timeout", "reinit"};

void check_window(const Section& section, link::LinkConfig& config,
                  std::vector<std::string>& warnings) {
  link::ArqConfig& arq = config.arq;
  const int widest = arq.widest_window();
  if (arq.buffer_flits <= widest) return;
  if (arq.allows_unsafe) {
    warnings.push_back(section.warning(
        "buffer_flits", fmt::format("is above {}, so flits may be lost or repeated", widest)));
    arq.why_no_closed_form = "a window that is too wide has no closed form";
    return;
  }
  if (config.protocol != nullptr)
    section.fail("buffer_flits", fmt::format("is {}, and {} holds at most {} flits",
                                             arq.buffer_flits, config.protocol->title, widest));
  int bits = arq.sequence_bits;
  while (bits <= link::kMaxSequenceBits && arq.kind->widest_window(bits) < arq.buffer_flits) ++bits;
  section.fail(
      "buffer_flits",
      fmt::format(
          "is {}, too wide a window for {}-bit sequence numbers in this mode; use at most {} "
          "flits{}",
          arq.buffer_flits, arq.sequence_bits, widest,
          bits <= link::kMaxSequenceBits ? fmt::format(", or sequence_bits: {}", bits) : ""),
      {section.place("sequence_bits"), section.place("mode")});
}

void read_own_settings(Section& section, const std::optional<link::HeaderWishes>& header,
                       link::ArqConfig& arq) {
  for (const char* key : kPublishedOnly) refuse_if_given(section, key, nullptr);
  arq.sequence_bits = header ? section.get("sequence_bits", fitting_sequence_bits(*header, arq))
                             : section.get<int>("sequence_bits");
  arq.max_retries = section.get<int>("max_retries");
  arq.ack_every = section.get<int>("ack_every");
  arq.naks_bad_flits = section.find<std::string>("nak_on") == "bad_crc";
  if (!arq.naks_bad_flits) return;
  if (!arq.kind->nak_acknowledges && !arq.kind->reorders)
    section.fail("nak_on", fmt::format("is bad_crc, and the mode {} has no NAKs", arq.kind->name));
  arq.why_no_closed_form = "NAKs on a bad CRC have no closed form";
}

bool has_setting(const link::Protocol& protocol, std::string_view key) {
  return std::ranges::count(protocol.settings, key) > 0;
}

void read_published_settings(Section& section, const link::Protocol& protocol,
                             link::ArqConfig& arq) {
  for (const std::string& key : section.names()) {
    const bool is_common =
        key == "mode" || key == "allow_unsafe" || (key == "sequence_bits" && arq.allows_unsafe);
    if (!is_common && !has_setting(protocol, key)) refuse_if_given(section, key, &protocol);
  }
  arq.sequence_bits = section.find<int>("sequence_bits").value_or(protocol.sequence_bits);
  if (arq.sequence_bits < arq.kind->fewest_bits || arq.sequence_bits > protocol.sequence_bits)
    section.fail("sequence_bits", fmt::format("must be from {} to {} for {}", arq.kind->fewest_bits,
                                              protocol.sequence_bits, protocol.title));
  if (arq.sequence_bits < protocol.sequence_bits)
    arq.why_no_closed_form = "narrowed sequence numbers have no closed form";
  for (const auto& [key, value] : {std::pair{"max_retries", &arq.max_retries},
                                   {"ack_every", &arq.ack_every},
                                   {"timeout_flits", &arq.timeout_flits}}) {
    if (has_setting(protocol, key)) *value = section.get(key, *value);
  }
  for (const auto& [key, value] : {std::pair{"stall_timeout", &arq.stall_timeout},
                                   {"pcs_lost_timeout", &arq.pcs_lost_timeout}}) {
    if (section.has(key) || *value != kForever) *value = section.get(key, *value);
  }
  arq.reinitialises = section.find<bool>("reinit").value_or(true);
}

// The closed forms, the watchdog and the windows of `flow` think in timeouts and retries.
void derive_timer(const link::Protocol& protocol, const link::LinkTiming& full,
                  link::ArqConfig& arq) {
  arq.timeout = Duration{std::llround(arq.timeout_flits * full.slot_ps)};
  if (!has_setting(protocol, "max_retries"))
    arq.max_retries =
        static_cast<int>(std::min<std::int64_t>(arq.stall_timeout / arq.timeout, 1'000'000'000));
}

}  // namespace

Key arq_keys() {
  constexpr int kWidestWindow = (1 << link::kMaxSequenceBits) - 1;
  return map({
      choice(names_of(link::arq_kinds()))
          .called("mode",
                  "What is sent again after a loss. With `pcie6`, `selective_repeat` gives "
                  "selective Naks")
          .by_default(std::string(link::arq_kinds().front()->name)),
      count(1, kWidestWindow)
          .called("buffer_flits", "The replay buffer, which is also the window")
          .unless_given("2 round trips, 4 for selective repeat; a power of two, at least 128"),
      count(1, link::kMaxSequenceBits)
          .called("sequence_bits", "The width of the link's sequence numbers")
          .by_default("16"),
      duration(kShortestTime, 24h)
          .called("timeout", "The replay timer")
          .unless_given("3 round trips, and 2 at the narrowest width"),
      count(0, 1'000'000'000)
          .called("max_retries", "Replays of one flit before the link retrains")
          .by_default("8"),
      count(1, kWidestWindow)
          .called("ack_every", "An ACK waits for this many flits, or this many slots")
          .by_default("1"),
      choice({"gap", "bad_crc"})
          .called("nak_on", "A NAK waits for the gap in the numbers, or answers a bad flit at once")
          .unless_given("gap"),
      count(1, 1'000'000)
          .called("timeout_flits", "The replay limit of `ualink`, or the replay timeout of `pcie6`")
          .unless_given("2 round trips, from 50 to 255; 1500"),
      duration(1ns, 24h)
          .called("stall_timeout",
                  "With flits held and none freed: the Ack timeout of `ualink`, or the data age "
                  "timeout of `uec_llr`")
          .unless_given("1ms; none"),
      duration({}, 24h)
          .called("pcs_lost_timeout",
                  "Of `uec_llr`: a longer outage discards the frames that are held")
          .unless_given("none"),
      boolean()
          .called("reinit", "Of `uec_llr`: it starts again by itself after a FLUSH")
          .unless_given("true"),
      boolean()
          .called("allow_unsafe",
                  "Allows too wide a window, and fewer `sequence_bits` for a published protocol. "
                  "The counterexamples of `verify` need it")
          .unless_given("false"),
  });
}

void refuse_if_given(Section& section, std::string_view key, const link::Protocol* protocol) {
  if (section.place(key).origin > Origin::kPreset) {
    section.fail(key,
                 protocol == nullptr
                     ? "is no setting of Faultline's own protocol; remove it, or give link.protocol"
                     : fmt::format("is no setting of {}, whose replay has these: {}; remove it, or "
                                   "use protocol: faultline",
                                   protocol->title, fmt::join(protocol->settings, ", ")));
  }
  std::vector<std::string> none;
  section.leave_unused(key, "", none);
}

const link::ArqKind& read_arq_mode(Section& arq, const link::Protocol* protocol) {
  const link::ArqKind& own = *link::arq_kinds()[arq.choice<std::size_t>("mode")];
  if (protocol == nullptr) return own;
  const auto mode = std::ranges::find(protocol->modes, own.name, &link::ArqKind::name);
  if (mode == protocol->modes.end())
    arq.fail("mode", fmt::format("is {}, which {} lacks; use {}", own.name, protocol->title,
                                 fmt::join(names_of(protocol->modes), " or ")));
  return **mode;
}

void read_arq(Section& section, const LinkExtremes& timing,
              const std::optional<link::HeaderWishes>& header, link::LinkConfig& config,
              std::vector<std::string>& warnings) {
  const auto& [full, narrowest] = timing;
  link::ArqConfig& arq = config.arq;
  arq.allows_unsafe = section.find<bool>("allow_unsafe").value_or(false);
  if (config.protocol == nullptr) {
    read_own_settings(section, header, arq);
  } else {
    read_published_settings(section, *config.protocol, arq);
  }
  const bool is_sized = section.has("buffer_flits");
  arq.buffer_flits = section.get("buffer_flits", link::default_buffer_flits(full, arq));
  check_window(section, config, warnings);
  if (!is_sized && (header || config.protocol != nullptr) && arq.kind->is_searched &&
      arq.buffer_flits < full.round_trip_flits) {
    warnings.push_back(section.warning(
        "buffer_flits", fmt::format("is held to {} by the sequence numbers, and the round trip is "
                                    "{} flits, so the link cannot be filled",
                                    arq.buffer_flits, full.round_trip_flits)));
  }
  if (arq.timeout_flits > 0) {
    derive_timer(*config.protocol, full, arq);
  } else {
    arq.timeout = section.get("timeout", link::default_timeout(full, narrowest, arq.ack_every));
  }
  if (!arq.kind->replays) {
    for (const char* key : {"buffer_flits", "timeout", "max_retries", "ack_every"})
      section.set_aside(key, "mode is none", warnings);
  } else if (arq.timeout < full.round_trip && arq.timeout_flits == 0) {
    warnings.push_back(section.warning(
        "timeout",
        fmt::format("is shorter than the round trip of {}, so sound flits will be replayed",
                    describe(full.round_trip))));
  }
  if (config.protocol == nullptr) return;
  for (const auto& [key, remark] : config.protocol->cautions(full, config)) {
    warnings.push_back(section.warning(key, remark));
    arq.why_no_closed_form =
        fmt::format("no closed form holds where {} {}", section.path(key), remark);
  }
}

}  // namespace faultline::harness
