// The codecs and the channel of faultline/c.h.

#include <fmt/core.h>

#include "api/c_call.h"

using faultline::api::c_call;
using faultline::api::require;

struct faultline_crc {
  faultline::link::Crc crc;
};

struct faultline_channel {
  faultline::phy::LaneNoise noise;
  faultline::LaneBit next_bit = 0;
  faultline::phy::LaneErrors errors;
};

int faultline_rs_new(int n, int k, int symbol_bits, int polynomial, int first_root,
                     faultline_rs** rs) {
  return c_call({rs}, [&] {
    *rs = new faultline_rs{{n, k, symbol_bits, static_cast<std::uint32_t>(polynomial), first_root}};
  });
}

void faultline_rs_free(faultline_rs* rs) { delete rs; }

int faultline_rs_encode(faultline_rs* rs, uint16_t* words, int64_t count) {
  return c_call({rs, words}, [&] { rs->codec.encode(rs->words(words, count)); });
}

int faultline_rs_decode(faultline_rs* rs, uint16_t* words, int64_t count, int* changed) {
  return c_call({rs, words, changed}, [&] {
    const auto all = rs->words(words, count);
    rs->codec.decode(all, {changed, static_cast<std::size_t>(count)});
  });
}

int faultline_crc_new(int width, uint64_t polynomial, uint64_t initial, int is_reflected,
                      int is_inverted, faultline_crc** crc) {
  return c_call({crc}, [&] {
    *crc = new faultline_crc{faultline::api::checked_crc(
        {width, polynomial, initial, is_reflected != 0, is_inverted != 0})};
  });
}

void faultline_crc_free(faultline_crc* crc) { delete crc; }

int faultline_crc_of(const faultline_crc* crc, const uint8_t* bytes, int64_t size, int64_t count,
                     uint64_t* values) {
  return c_call({crc, bytes, values}, [&] {
    require(size >= 0 && count >= 0, "a size or a count is negative");
    for (int64_t at = 0; at < count; ++at)
      values[at] = crc->crc.of({bytes + at * size, static_cast<std::size_t>(size)});
  });
}

int faultline_channel_new(const faultline_scenario* scenario, int lane,
                          faultline_channel** channel) {
  return c_call({scenario, channel}, [&] {
    const faultline::runner::Scenario read = scenario->resolve().scenario;
    require(lane >= 0 && lane < read.phy.physical_lanes(), "the link has no such lane");
    require(read.faults.empty(), "a channel takes no faults; leave them out, or use a run");
    const std::string port = read.topology.port_name({0, 0});
    *channel = new faultline_channel{read.phy.for_link(0).make_noise(
        0, lane, read.seed, fmt::format("{}.lane{}", port, lane), port)};
  });
}

void faultline_channel_free(faultline_channel* channel) { delete channel; }

int faultline_channel_damage(faultline_channel* channel, uint16_t* symbols, int64_t count,
                             int symbol_bits, int64_t* bits_flipped) {
  return c_call({channel, symbols, bits_flipped}, [&] {
    require(count >= 0, "the count of symbols is negative");
    require(symbol_bits >= 1 && symbol_bits <= 16, "a symbol has 1 to 16 bits");
    const faultline::LaneBit first = channel->next_bit;
    channel->next_bit += count * symbol_bits;
    channel->errors.clear();
    channel->noise.collect(first, channel->next_bit, 0, channel->errors);
    // Two sources that hit one bit do not cancel.
    std::vector<faultline::LaneBit>& bits = channel->errors.bits;
    std::ranges::sort(bits);
    bits.erase(std::unique(bits.begin(), bits.end()), bits.end());
    for (const faultline::LaneBit bit : bits)
      symbols[(bit - first) / symbol_bits] ^= 1U << (symbol_bits - 1 - (bit - first) % symbol_bits);
    *bits_flipped = std::ssize(bits);
  });
}
