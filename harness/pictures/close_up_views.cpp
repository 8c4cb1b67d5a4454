#include "harness/pictures/close_up_views.h"

#include <fmt/format.h>

#include <set>

#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

// The first flit of a burst may have started a moment before it.
std::string time_since(Instant origin, Instant at) {
  return at < origin ? "-" + describe(origin - at) : describe(at - origin);
}

char codeword_letter(int codeword) {
  constexpr std::string_view kLetters = "0123456789abcdefghijklmnopqrstuvwxyz";
  return codeword < std::ssize(kLetters) ? kLetters[codeword] : '+';
}

// In strips as wide as the terminal, each from an error on. Lanes with no error are left out.
std::string strips_of(const ErrorMap& map, const ErrorMap::Block& block, int width) {
  constexpr int kMostStrips = 3;
  constexpr int kContext = 2;
  std::map<int, std::string> rows;  // By lane.
  std::set<int> positions;
  for (const ErrorMap::Hit& hit : block.hits) {
    rows.try_emplace(hit.lane, block.symbols_per_lane, '.').first->second[hit.position] =
        codeword_letter(hit.codeword);
    positions.insert(hit.position);
  }
  const int room = std::max(width - static_cast<int>(map.lane_word.size()) - 6, kContext + 1);
  std::string drawing;
  int end = 0;
  for (int strip = 0; strip < kMostStrips && end <= *positions.rbegin(); ++strip) {
    const int first = std::max(*positions.lower_bound(end) - kContext, end);
    end = std::min({first + room, *positions.rbegin() + kContext + 1, block.symbols_per_lane});
    drawing += fmt::format("symbols {} to {}\n", first, end - 1);
    for (const auto& [lane, row] : rows)
      drawing += fmt::format("  {} {:<3}{}\n", map.lane_word, block.lanes[lane],
                             row.substr(first, end - first));
  }
  return end > *positions.rbegin() ? drawing
                                   : drawing + fmt::format("and on, to {}\n", *positions.rbegin());
}

void add_block(const ErrorMap& map, const ErrorMap::Block& block, Instant origin, int width,
               Summary& summary) {
  Cells fates;
  for (const link::CodewordDamage& codeword : block.codewords) {
    if (codeword.fate == link::CodewordFate::kUnprotected) continue;
    fates.push_back(fmt::format("codeword {} is {} with {}", codeword_letter(codeword.index),
                                name(codeword.fate), counted(codeword.bad_symbols, "bad symbol")));
  }
  summary.heading(fmt::format("After {}, a block with {} symbols on each lane arrives{}{}.",
                              time_since(origin, block.at), block.symbols_per_lane,
                              fates.empty() ? "" : ": ", listed(fates)));
  summary.verbatim(strips_of(map, block, width));
}

std::string arrow_drawing(const Ladder::Arrow& arrow, std::size_t span) {
  const bool is_lost = arrow.fate == Ladder::Fate::kDamaged;
  const char shaft = arrow.kind == Ladder::Kind::kReplay ? '=' : '-';
  std::string line = fmt::format("{0}{0}{0} {1} ", shaft, arrow.label);
  line.resize(span, shaft);
  if (arrow.from == 0) {
    line.back() = is_lost ? 'X' : '>';
  } else {
    line.front() = is_lost ? 'X' : '<';
  }
  return "|" + line + "|";
}

void add_ladder(const CloseUp& close_up, const Ladder& ladder, Summary& summary) {
  const std::array ports{close_up.port_name(0), close_up.port_name(1)};
  std::size_t span = std::max<std::size_t>(ports[0].size() + ports[1].size(), 28);
  for (const Ladder::Arrow& arrow : ladder.arrows) span = std::max(span, arrow.label.size() + 8);
  std::vector<std::pair<Instant, Cells>> rows;
  for (const auto& [end, at, text] : ladder.marks) {
    rows.push_back({at,
                    {time_since(close_up.origin(), at),
                     fmt::format("{}{:{}}{}", end == 0 ? '*' : '|', "", span, end == 0 ? '|' : '*'),
                     "", text}});
  }
  for (const Ladder::Arrow& arrow : ladder.arrows) {
    rows.push_back({arrow.sent,
                    {time_since(close_up.origin(), arrow.sent), arrow_drawing(arrow, span),
                     time_since(close_up.origin(), arrow.arrived), arrow.outcome}});
  }
  std::ranges::stable_sort(rows, {}, &std::pair<Instant, Cells>::first);
  Table table({"sent", fmt::format("{}{:>{}}", ports[0], ports[1], span + 2 - ports[0].size()),
               "arrives", "outcome"});
  table.keep_whole(1);
  for (auto& [at, cells] : rows) table.add_row(std::move(cells));
  summary.paragraph(fmt::format(
      "This is what crossed the link, by sequence number. An arrow has the times of its first "
      "flit, counted from when {}.",
      close_up.describe_origin()));
  summary.table(table);
  if (ladder.is_cut) summary.paragraph("The drawing ends here, before the recovery does.");
}

Json ladder_json(const CloseUp& close_up, const Ladder& ladder) {
  constexpr std::array kKinds{"flits", "replay", "ack", "nak"};
  constexpr std::array kFates{"arrived", "damaged", "discarded", "escaped"};
  const auto ns = [&](Instant at) { return to_nanoseconds(at - close_up.origin()); };
  Json json{{"ports", Json::array({close_up.port_name(0), close_up.port_name(1)})},
            {"since", close_up.describe_origin()},
            {"is_cut", ladder.is_cut},
            {"marks", Json::array()}};
  for (const auto& [end, at, text] : ladder.marks)
    json["marks"].push_back({{"end", end}, {"at_ns", ns(at)}, {"text", text}});
  for (const Ladder::Arrow& arrow : ladder.arrows) {
    json["arrows"].push_back({{"from", arrow.from},
                              {"kind", kKinds.at(static_cast<std::size_t>(arrow.kind))},
                              {"fate", kFates.at(static_cast<std::size_t>(arrow.fate))},
                              {"label", arrow.label},
                              {"outcome", arrow.outcome},
                              {"count", arrow.count},
                              {"sent_ns", ns(arrow.sent)},
                              {"last_sent_ns", ns(arrow.last_sent)},
                              {"arrived_ns", ns(arrow.arrived)},
                              {"last_arrived_ns", ns(arrow.last_arrived)}});
  }
  return json;
}

Json errors_json(const ErrorMap& map, const std::string& port, Instant origin) {
  Json json{{"port", port},
            {"lanes", map.blocks.front().lanes.size()},
            {"lane_names", map.blocks.front().lanes},
            {"lane_word", map.lane_word},
            {"t", map.correctable}};
  for (const ErrorMap::Block& block : map.blocks) {
    Json& own = json["blocks"].emplace_back(Json{{"at_ns", to_nanoseconds(block.at - origin)},
                                                 {"symbols_per_lane", block.symbols_per_lane},
                                                 {"codewords", Json::array()}});
    for (const auto& [lane, position, codeword, symbol] : block.hits)
      own["hits"].push_back(
          {{"lane", lane}, {"position", position}, {"codeword", codeword}, {"symbol", symbol}});
    for (const link::CodewordDamage& codeword : block.codewords)
      own["codewords"].push_back({{"index", codeword.index},
                                  {"bad_symbols", codeword.bad_symbols},
                                  {"fate", name(codeword.fate)}});
  }
  return json;
}

}  // namespace

void add_drawings(const CloseUp& close_up, const nvswitch::Topology& topology, int width,
                  Summary& summary) {
  if (const auto& map = close_up.errors()) {
    summary.paragraph(fmt::format(
        "These are the symbols that it damaged on their way to {}. Each is drawn as the number of "
        "its codeword, and a dot is a symbol that it spared.",
        topology.port_name(map->port)));
    for (const ErrorMap::Block& block : map->blocks)
      add_block(*map, block, close_up.origin(), width, summary);
  }
  if (const auto ladder = close_up.ladder()) add_ladder(close_up, *ladder, summary);
}

Json close_up_json(const CloseUp& close_up, const nvswitch::Topology& topology) {
  const std::optional<Ladder> ladder = close_up.ladder();
  const std::optional<ErrorMap>& map = close_up.errors();
  if (!ladder && !map) return {};
  return {{"replay", ladder ? ladder_json(close_up, *ladder) : Json()},
          {"errors",
           map ? errors_json(*map, topology.port_name(map->port), close_up.origin()) : Json()}};
}

}  // namespace faultline::harness
