#include "harness/report/vector_files.h"

#include <fmt/core.h>

namespace faultline::harness {

VectorFiles::VectorFiles(const runner::Scenario& scenario, const verify::VectorLink& link,
                         int bus_bits)
    : scenario_(scenario), link_(link), bus_bits_(bus_bits) {}

// Every block adds to the same files in the same order.
VectorFiles::File& VectorFiles::next_file(const std::string& name, std::string_view holds,
                                          std::string_view item, int word_bits) {
  if (next_file_ == files_.size()) files_.push_back({name + ".hex", holds, item, word_bits});
  return files_[next_file_++];
}

// An item starts at the top of a word, and zeros fill up its last one.
template <typename Value>
void VectorFiles::add_item(File& file, std::span<const Value> values, int value_bits) {
  file.item_bits = values.size() * value_bits;
  ++file.items;
  unsigned digit = 0;
  for (std::size_t first = 0; first < file.item_bits; first += file.word_bits) {
    for (std::size_t at = first, left = file.word_bits; left-- > 0; ++at) {
      const bool is_set = at < file.item_bits &&
                          (values[at / value_bits] >> (value_bits - 1 - at % value_bits) & 1) != 0;
      digit = digit << 1 | (is_set ? 1 : 0);
      if (left % 4 == 0) file.text += "0123456789abcdef"[std::exchange(digit, 0)];
    }
    file.text += '\n';
  }
}

void VectorFiles::add_flits(const char* name, std::string_view holds,
                            std::span<const std::uint8_t> bytes) {
  File& file = next_file(name, holds, "flit", bus_bits_);
  const std::size_t size = link_.format().flit_bytes;
  for (std::size_t first = 0; first < bytes.size(); first += size)
    add_item(file, bytes.subspan(first, size), 8);
}

void VectorFiles::add_words(const char* name, std::string_view holds,
                            std::span<const phy::Symbol> words, std::size_t symbols) {
  File& file = next_file(name, holds, "codeword", bus_bits_);
  for (std::size_t first = 0; first < words.size(); first += link_.format().codeword_symbols)
    add_item(file, words.subspan(first, symbols), link_.format().symbol_bits);
}

void VectorFiles::add_lanes(const char* name, std::string_view holds,
                            const std::vector<phy::Symbol>& wire) {
  const phy::LaneMap& map = link_.map();
  std::vector<std::uint8_t> bits(map.lane_bits());
  for (int lane = 0; lane < map.width(); ++lane) {
    for (LaneBit offset = 0; offset < map.lane_bits(); ++offset) {
      const auto [symbol, mask] = map.on_wire(lane, offset);
      bits[offset] = (wire[symbol] & mask) != 0 ? 1 : 0;
    }
    add_item<std::uint8_t>(next_file(fmt::format("{}{}", name, lane), holds, "block", bus_bits_),
                           bits, 1);
  }
}

void VectorFiles::add(const verify::VectorBlock& block) {
  const link::FrameFormat& format = link_.format();
  next_file_ = 0;
  add_flits("flits", "What the sender's link layer gives its encoder", block.flits);
  add_words("messages", "The encoder's input", block.codewords, format.data_symbols);
  add_words("codewords", "The encoder's output", block.codewords, format.codeword_symbols);
  add_lanes("lane", "The lane's bits, before any precoding", block.wire);
  add_lanes("damaged_lane", "The same with its errors", block.damaged_wire);
  add_words("received", "The decoder's input", block.received, format.codeword_symbols);
  File& verdicts =
      next_file("verdicts",
                "Bit 15 is set if the decoder gave up. The rest count the symbols that it changed",
                "codeword", 16);
  for (const auto& [is_uncorrectable, changed] : block.verdicts)
    add_item<int>(verdicts, std::array{is_uncorrectable ? 0x8000 : changed}, 16);
  add_words("decoded", "The decoder's output", block.decoded, format.codeword_symbols);
  add_flits("decoded_flits", "The flits in that output", block.decoded_flits);
  File& usable = next_file("flit_ok", "1 if the receiver's checks let the flit pass", "flit", 1);
  for (const bool is_usable : block.is_usable)
    add_item<int>(usable, std::array{is_usable ? 1 : 0}, 1);
  add_flits("feedback", "What the far end sends meanwhile", block.feedback);

  constexpr std::array kFates{"corrected", "uncorrectable", "miscorrected", "unprotected"};
  Json& entry = blocks_.emplace_back(Json{{"number", block.number}, {"flits", Json::array()}});
  for (const link::Slot& slot : block.slots)
    entry["flits"].push_back(slot.flit.link.kind == link::FlitKind::kData ? Json(slot.number)
                                                                          : Json());
  for (const link::CodewordDamage& damage : block.damage)
    entry["damage"].push_back({{"codeword", (blocks_.size() - 1) * format.codewords + damage.index},
                               {"bad_symbols", damage.bad_symbols},
                               {"fate", kFates.at(static_cast<std::size_t>(damage.fate))}});
}

std::size_t VectorFiles::bytes() const {
  std::size_t sum = 0;
  for (const File& file : files_) sum += file.text.size();
  return sum;
}

Json VectorFiles::manifest(const std::vector<verify::VectorCase>& cases) const {
  const link::FrameFormat& format = link_.format();
  Json json = json_header();
  json.update(Json{{"bus_bits", bus_bits_},
                   {"bit_order", "An item starts in the highest bit of a new word"},
                   {"code",
                    {{"name", scenario_.phy.fec ? scenario_.phy.fec->code->name() : "none"},
                     {"n", format.codeword_symbols},
                     {"k", format.data_symbols},
                     {"symbol_bits", format.symbol_bits},
                     {"t", format.correctable()}}},
                   {"flit_bytes", format.flit_bytes},
                   {"flits_per_block", format.flits},
                   {"codewords_per_block", format.codewords},
                   {"lanes", link_.map().width()},
                   {"flight_blocks", link_.flight_blocks()}});
  for (const File& file : files_) {
    const std::size_t words = (file.item_bits + file.word_bits - 1) / file.word_bits;
    json["files"].push_back({{"name", file.name},
                             {"holds", file.holds},
                             {"item", file.item},
                             {"items", file.items},
                             {"item_bits", file.item_bits},
                             {"word_bits", file.word_bits},
                             {"words_per_item", words},
                             {"words", words * file.items}});
  }
  json["cases"] = json["missing_cases"] = Json::array();
  for (const auto& [name, block, why_missing] : cases) {
    if (why_missing.empty()) {
      json["cases"].push_back({{"name", name}, {"block", block}});
    } else {
      json["missing_cases"].push_back({{"name", name}, {"reason", why_missing}});
    }
  }
  json["blocks"] = blocks_;
  return json;
}

}  // namespace faultline::harness
