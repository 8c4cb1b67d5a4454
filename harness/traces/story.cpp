#include "harness/traces/story.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/input/input_error.h"
#include "harness/input/spelling.h"
#include "harness/pictures/close_up.h"
#include "link/flit_codec.h"

namespace faultline::harness {
namespace {

constexpr int kMostFrames = 3;
constexpr std::uint64_t kMostToldOfAKind = 3;

// "3-7, 12".
std::string as_ranges(const std::set<int>& numbers) {
  constexpr std::size_t kMostRanges = 8;
  std::vector<std::string> ranges;
  for (auto at = numbers.begin(); at != numbers.end() && ranges.size() <= kMostRanges;) {
    const int first = *at;
    int last = first;
    while (++at != numbers.end() && *at == last + 1) ++last;
    ranges.push_back(ranges.size() == kMostRanges ? "..."
                     : first == last              ? std::to_string(first)
                                                  : fmt::format("{}-{}", first, last));
  }
  return fmt::format("{}", fmt::join(ranges, ", "));
}

}  // namespace

Story::Story(const runner::Scenario& scenario, const std::string& id) : scenario_(scenario) {
  std::vector<std::string> ids{std::string(observe::Ledger::kBackgroundId)};
  for (const faults::Fault& fault : scenario.faults) ids.push_back(fault.id);
  const auto found = std::ranges::find(ids, id);
  if (found == ids.end()) {
    throw InputError({"--explain " + id, Origin::kOverride},
                     "the scenario has no such fault; " + printable(suggest(id, ids)));
  }
  fault_ = static_cast<FaultId>(found - ids.begin());
}

std::string Story::describe_header(const link::LinkHeader& header, link::FlitNumber number) const {
  const bool is_data = header.kind == link::FlitKind::kData;
  if (scenario_.link.protocol == nullptr) {
    std::string text =
        !is_data ? header.kind == link::FlitKind::kControl ? "a control flit" : "an idle flit"
        : header.is_implied ? fmt::format("flit {}", number)
                            : fmt::format("flit {} (sequence number {})", number, header.sequence);
    if (header.has_ack) text += fmt::format(" with ACK {}", header.ack);
    if (header.has_nak) text += fmt::format(" with NAK {}", header.nak);
    return text;
  }
  // In the words of its format, whose last choice is the command.
  const link::FlitCodec codec(scenario_.link.flit_format());
  std::vector<std::uint8_t> bytes(scenario_.link.flit_bytes);
  codec.pack({header}, bytes);
  std::string text =
      is_data
          ? fmt::format("flit {} (number {})", number, scenario_.link.arq.space().wrap(number))
          : fmt::format("no payload ({})", form_of(codec.format().choices.front(), bytes)->name);
  const link::Form* command = form_of(codec.format().choices.back(), bytes);
  if (command == nullptr || command->marks.empty()) return text;
  if (!header.has_ack && !header.has_nak) return fmt::format("{} [{}]", text, command->name);
  return fmt::format("{} [{} {}]", text, command->name, header.has_ack ? header.ack : header.nak);
}

void Story::sent(const End& side, const link::Frame& frame, Instant start, Instant done) {
  constexpr int kMostNaks = 3;
  constexpr int kMostReplays = 8;
  if (scenario_.link.protocol == nullptr) return;
  const nvswitch::LinkEnd port{side.link, side.end};
  for (std::int64_t index = 0; const auto& [flit, number] : frame.slots) {
    const Instant at = start + (done - start) * index++ / std::ssize(frame.slots);
    const bool is_data = flit.link.kind == link::FlitKind::kData;
    const bool is_replay = is_data && number < next_new_[port.index()];
    if (is_data && !is_replay) next_new_[port.index()] = number + 1;
    const bool tells_nak = flit.link.has_nak && naks_told_ < kMostNaks &&
                           naks_of_ == scenario_.topology.port_name(port);
    const bool tells_replay = is_replay && replays_told_ < kMostReplays &&
                              replays_of_ == scenario_.topology.port_name(port);
    if (!tells_nak && !tells_replay) continue;
    ++(tells_nak ? naks_told_ : replays_told_);
    lines_.push_back({at + kShortestTime, scenario_.topology.port_name(port),
                      (is_replay ? "replays " : "sends ") + describe_header(flit.link, number),
                      true});
  }
}

std::vector<std::string> Story::describe_errors(int number, const Arrival& arrival) const {
  const link::FrameFormat format(scenario_.designs().phy_of(number), scenario_.link.flit_bytes);
  std::vector<std::string> lines;
  const link::Frame& frame = arrival.frame;
  std::map<int, std::set<int>> symbols;  // By codeword.
  for (const phy::LaneErrors::Group& group : frame.errors.groups) {
    if (group.cause.fault != fault_) continue;
    const std::vector<LaneBit> bits = wrong_bits(frame, group);
    if (bits.empty()) continue;
    const auto [first, last] = std::ranges::minmax(bits);
    lines.push_back(fmt::format("lane {}: {} of the bits {} to {} of this block are wrong",
                                frame.map->lanes()[group.lane], bits.size(), first, last));
    for (const LaneBit bit : bits) {
      const int symbol = frame.map->in_codewords(group.lane, bit).symbol;
      if (symbol != phy::LaneMap::kPadding)
        symbols[symbol / format.codeword_symbols].insert(symbol % format.codeword_symbols);
    }
  }
  for (const link::CodewordDamage& codeword : arrival.damage.codewords) {
    const auto hit = symbols.find(codeword.index);
    if (hit == symbols.end()) continue;
    lines.push_back(
        codeword.fate == link::CodewordFate::kUnprotected
            ? fmt::format("bytes {} of a flit, which has no FEC", as_ranges(hit->second))
            : fmt::format("codeword {}: {} bad in all, against t = {}: {}; it hit the symbols {}",
                          codeword.index, codeword.bad_symbols, format.correctable(),
                          name(codeword.fate), as_ranges(hit->second)));
  }
  return lines;
}

std::vector<std::string> Story::describe_flits(const Arrival& arrival) const {
  constexpr std::size_t kMostFlits = 8;
  std::vector<std::string> lines;
  for (const link::Withheld& withheld : arrival.frame.withheld) {
    if (withheld.cause.fault != fault_) continue;
    const link::FlitNumber number = arrival.frame.slots[withheld.slot].number;
    lines.push_back(
        describe_header(withheld.before, number) +
        (withheld.after.kind == link::FlitKind::kBlank       ? " never arrives"
         : withheld.after.has_nak != withheld.before.has_nak ? " arrives without its NAK"
         : withheld.after.has_ack != withheld.before.has_ack ? " arrives without its ACK"
                                                             : " arrives without its credit"));
  }
  const bool has_errors = std::ranges::any_of(
      arrival.frame.errors.groups, [&](const auto& group) { return group.cause.fault == fault_; });
  for (std::size_t at = 0;
       has_errors && at < arrival.frame.slots.size() && lines.size() < kMostFlits; ++at) {
    const auto& [sent, number] = arrival.frame.slots[at];
    const link::Flit* received = arrival.reception.flits[at];
    if (received != nullptr && is_intact(*received, sent)) continue;
    lines.push_back(describe_header(sent.link, number) +
                    (received == nullptr ? " is discarded" : " is wrong, and passes every check"));
  }
  return lines;
}

void Story::received(const End& side, const Arrival& arrival) {
  if (frames_told_ == kMostFrames ||
      (arrival.frame.errors.empty() && arrival.frame.withheld.empty()))
    return;
  const std::size_t before = lines_.size();
  for (const std::vector<std::string>& texts :
       {describe_errors(side.link, arrival), describe_flits(arrival)}) {
    for (const std::string& text : texts)
      lines_.push_back(
          {arrival.at, scenario_.topology.port_name({side.link, side.end}), text, true});
  }
  frames_told_ += lines_.size() > before ? 1 : 0;
}

void Story::note(const Cause& cause, const Event& event) {
  if (cause.fault != fault_) return;
  if (event.kind == EventKind::kNak) naks_of_ = event.place;
  if (event.kind == EventKind::kReplay) replays_of_ = event.place;
  Repeats& repeats = repeats_[event.kind];
  repeats.last_at = std::max(repeats.last_at, event.at);
  if (++repeats.count <= kMostToldOfAKind)
    lines_.push_back(
        {event.at, std::string(event.place), describe(event.kind, event.number, event.phrase)});
}

Summary Story::tell(const runner::RunResult& result) const {
  const observe::FaultRecord& fault = fault_ == kBackground
                                          ? result.background
                                          : result.faults[static_cast<std::size_t>(fault_) - 1];
  const Instant start = fault.started.value_or(kStart);
  std::vector<Line> lines = lines_;
  for (const auto& [kind, repeats] : repeats_) {
    if (repeats.count <= kMostToldOfAKind) continue;
    lines.push_back({repeats.last_at, "",
                     fmt::format("the last of {} `{}` events", repeats.count, name(kind))});
  }
  std::ranges::stable_sort(lines, {},
                           [](const Line& line) { return std::pair(line.at, !line.is_detail); });
  Table table({"after", "at", "what happens"});
  for (const Line& line : lines)
    table.add_row(
        {describe(line.at - start), line.place, (line.is_detail ? "  " : "") + line.text});
  Summary summary;
  summary.heading(
      fmt::format("The story of {}{}", quote(fault.id),
                  fault.started ? ", which starts at " + describe(start - kStart) : ""));
  summary.table(table);
  summary.paragraph(fmt::format(
      "It ends at {}, by {}{}.", name(fault.absorbed_by()), name(fault.via),
      fault.recovered_after ? ", and is made good after " + describe(*fault.recovered_after) : ""));
  return summary;
}

}  // namespace faultline::harness
