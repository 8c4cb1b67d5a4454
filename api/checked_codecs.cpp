#include "api/checked_codecs.h"
#include "phy/codes/ethernet_batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace faultline::api {
namespace {

// Words are checked a few at a time, so that the codec finds them in the cache.
constexpr std::size_t kWordsAtATime = phy::EthernetBatch::kWords;

phy::RsCode checked_code(phy::RsCode code) {
  if (code.polynomial == 0)
    code.polynomial = phy::default_polynomial(
        std::clamp(code.symbol_bits, phy::kMinSymbolBits, phy::kMaxSymbolBits));
  if (const auto problem = phy::find_problem(code)) throw std::invalid_argument(problem->message);
  return code;
}

}  // namespace

CheckedReedSolomon::CheckedReedSolomon(int n, int k, int symbol_bits, std::uint32_t polynomial,
                                       int first_root)
    : codec_(checked_code({n, k, symbol_bits, polynomial, first_root})) {}

void CheckedReedSolomon::check(std::span<const phy::Symbol> words, std::size_t symbols) const {
  const int bits = codec_.code().symbol_bits;
  for (std::size_t at = 0; at < words.size(); at += length()) {
    if (!phy::all_fit(words.subspan(at, symbols), bits))
      throw std::invalid_argument(fmt::format("a symbol has more than the code's {} bits", bits));
  }
}

void CheckedReedSolomon::encode(std::span<phy::Symbol> words) {
  if (words.size() % length() != 0) throw std::invalid_argument("a word has n symbols");
  while (!words.empty()) {
    const auto some = words.first(std::min(words.size(), kWordsAtATime * length()));
    check(some, codec_.code().k);
    codec_.encode(some);
    words = words.subspan(some.size());
  }
}

void CheckedReedSolomon::decode(std::span<phy::Symbol> words, std::span<int> changed) {
  if (words.size() != changed.size() * length())
    throw std::invalid_argument("a word has n symbols");
  std::array<phy::DecodeResult, kWordsAtATime> results;
  for (std::size_t first = 0; first < changed.size(); first += kWordsAtATime) {
    const std::size_t count = std::min(kWordsAtATime, changed.size() - first);
    const auto some = words.subspan(first * length(), count * length());
    check(some, length());
    codec_.decode(some, std::span(results).first(count));
    for (std::size_t at = 0; at < count; ++at)
      changed[first + at] = results[at].uncorrectable ? -1 : results[at].symbols_changed;
  }
}

link::Crc checked_crc(const link::CrcSpec& spec) {
  if (spec.width < 1 || spec.width > 64 || spec.polynomial >> (spec.width - 1) > 1)
    throw std::invalid_argument("a CRC has 1 to 64 bits, and a polynomial of no more");
  return link::Crc(spec);
}

}  // namespace faultline::api
