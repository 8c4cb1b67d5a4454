#include "link/frame_format.h"
#include "phy/symbol_kernels.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <numeric>
#include <utility>

namespace faultline::link {
namespace {

// Four symbols and a partial byte always fit one 64-bit access.
constexpr int kSymbolsAtOnce = 4;
constexpr int kVectorBits = 10;

}  // namespace

FrameFormat::FrameFormat(const phy::PhyConfig& phy, int bytes_per_flit)
    : FrameShape{.codeword_symbols = bytes_per_flit,
                 .bit_mux = phy.bit_mux,
                 .has_inner = phy.inner.has_value()},
      flit_bytes(bytes_per_flit),
      data_symbols(bytes_per_flit) {
  if (phy.fec) {
    const phy::Fec::Shape& code = phy.fec->code->shape();
    symbol_bits = code.symbol_bits;
    codeword_symbols = code.n;
    data_symbols = code.k;
    correctable_symbols = code.correctable;
    interleave = phy.fec->interleave;
    shared = phy.fec->shared;
    if (const auto block = phy.fec->code->block()) {
      shared = block->codewords;
      shortened = block->shortened;
      unsent_symbol = code.k - 1;
    }
  }
  const int data_bits = (shared * data_symbols - shortened) * symbol_bits;
  group_flits = std::max(data_bits / (8 * flit_bytes), 1);
  group_codewords = shared * ((8 * flit_bytes + data_bits - 1) / data_bits);
  codewords = std::lcm(group_codewords, interleave);
  flits = groups() * group_flits;
}

void FrameFormat::refuse_unsent(int index, std::span<phy::Symbol> word,
                                phy::DecodeResult& verdict) const {
  if (shortened > 0 && !is_sent(index * codeword_symbols + unsent_symbol) &&
      std::exchange(word[unsent_symbol], 0) != 0)
    verdict = {.uncorrectable = true};
}

std::size_t FrameFormat::group_buffer_bytes() const {
  return static_cast<std::size_t>(group_codewords) * data_symbols * symbol_bits / 8 + 16;
}

void FrameFormat::to_symbols(std::span<const std::uint8_t> bytes,
                             std::span<phy::Symbol> group) const {
  const int bits = symbol_bits;
  const int count = data_symbols;
  std::size_t position = 0;
  const auto read = [&](phy::Symbol* symbols, int how_many) {
    std::uint64_t word = boost::endian::load_big_u64(&bytes[position / 8]) << (position % 8);
    for (int at = 0; at < how_many; ++at, word <<= bits) {
      symbols[at] = static_cast<phy::Symbol>(word >> (64 - bits));
    }
    position += static_cast<std::size_t>(how_many) * bits;
  };
  if (shared > 1) {
    const std::size_t length = codeword_symbols;
    for (std::size_t start = 0; start < group.size(); start += shared * length) {
      for (int at = 0; at < count; ++at) {
        for (int turn = 0; turn < shared; ++turn) read(&group[start + turn * length + at], 1);
      }
    }
    return;
  }
  for (std::size_t start = 0; start < group.size(); start += codeword_symbols) {
    int at = 0;
    if (bits == kVectorBits) {
      for (; at < count && position % 8 != 0; ++at) read(&group[start + at], 1);
      const std::size_t done =
          phy::unpack_ten_bits(&bytes[position / 8], group.subspan(start + at, count - at));
      position += done * kVectorBits;
      at += static_cast<int>(done);
    }
    for (; at + kSymbolsAtOnce <= count; at += kSymbolsAtOnce) {
      read(&group[start + at], kSymbolsAtOnce);
    }
    read(group.data() + start + at, count - at);
  }
}

void FrameFormat::to_bytes(std::span<const phy::Symbol> group,
                           std::span<std::uint8_t> bytes) const {
  const int bits = symbol_bits;
  const int count = data_symbols;
  std::uint8_t* out = bytes.data();
  std::uint64_t pending = 0;
  int pending_bits = 0;
  const auto write = [&](const phy::Symbol* symbols, int how_many) {
    std::uint64_t word = 0;
    for (int at = 0; at < how_many; ++at) word = word << bits | symbols[at];
    pending = pending << (how_many * bits) | word;
    pending_bits += how_many * bits;
    boost::endian::store_big_u64(out, pending << (64 - pending_bits));
    out += pending_bits >> 3;
    pending_bits &= 7;
  };
  if (shared > 1) {
    const std::size_t length = codeword_symbols;
    for (std::size_t start = 0; start < group.size(); start += shared * length) {
      for (int at = 0; at < count; ++at) {
        for (int turn = 0; turn < shared; ++turn) write(&group[start + turn * length + at], 1);
      }
    }
    return;
  }
  for (std::size_t start = 0; start < group.size(); start += codeword_symbols) {
    int at = 0;
    if (bits == kVectorBits) {
      for (; at < count && pending_bits != 0; ++at) write(&group[start + at], 1);
      const std::size_t done = phy::pack_ten_bits(group.subspan(start + at, count - at), out);
      out += done * kVectorBits / 8;
      at += static_cast<int>(done);
    }
    for (; at + kSymbolsAtOnce <= count; at += kSymbolsAtOnce) {
      write(&group[start + at], kSymbolsAtOnce);
    }
    if (at < count) write(&group[start + at], count - at);
  }
}

}  // namespace faultline::link
