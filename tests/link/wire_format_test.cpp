#include <gtest/gtest.h>

#include <hwy/targets.h>
#include <boost/crc.hpp>

#include "core/random.h"
#include "link/flit_codec.h"
#include "link/own_format.h"
#include "phy/lane_map.h"

namespace faultline::link {
namespace {

// From the catalogue of CRC algorithms: CRC-8/AUTOSAR, CRC-16/GENIBUS, CRC-32/BZIP2 and CRC-64/WE.
TEST(Crc, NamedOnesHaveTheirCheckValues) {
  const std::vector<std::uint8_t> digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  const std::array<std::uint64_t, 5> expected{0, 0xdf, 0xd64e, 0xfc891918, 0x62ec59e3f1a4f00a};
  for (std::size_t at = 0; at < kNamedCrcs.size(); ++at)
    EXPECT_EQ(Crc(kNamedCrcs[at].spec).of(digits), expected[at]);
}

// CRC-32/ISO-HDLC, CRC-16/ARC, CRC-5/USB, CRC-16/RIELLO and CRC-16/XMODEM.
TEST(Crc, ReflectionAndStartAndInversionAreThoseOfTheCatalogue) {
  const std::vector<std::uint8_t> digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  EXPECT_EQ(Crc({32, 0x04c11db7, 0xffffffff, true, true}).of(digits), 0xcbf43926);
  EXPECT_EQ(Crc({16, 0x8005, 0, true, false}).of(digits), 0xbb3d);
  EXPECT_EQ(Crc({5, 0x05, 0x1f, true, true}).of(digits), 0x19);
  EXPECT_EQ(Crc({16, 0x1021, 0xb2aa, true, false}).of(digits), 0x63d0);
  EXPECT_EQ(Crc({16, 0x1021, 0, false, false}).of(digits), 0x31c3);
}

TEST(Crc, OddWidthsEqualBoost) {
  RandomStream random(1, "bytes");
  std::vector<std::uint8_t> bytes;
  for (int length = 1; length < 70; ++length) {
    bytes.push_back(static_cast<std::uint8_t>(random.next()));
    boost::crc_basic<25> wide(0x1a4b3c7, 0x1ffffff, 0x1ffffff);
    boost::crc_basic<5> narrow(0x15, 0x1f, 0x1f);
    wide.process_bytes(bytes.data(), bytes.size());
    narrow.process_bytes(bytes.data(), bytes.size());
    EXPECT_EQ(Crc({25, 0x1a4b3c7}).of(bytes), wide.checksum());
    EXPECT_EQ(Crc({5, 0x15}).of(bytes), narrow.checksum());
  }
}

TEST(Crc, LongMessagesEqualBoostOnEveryInstructionSet) {
  RandomStream random(1, "long messages");
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<std::uint8_t> bytes(60);
    for (; bytes.size() < 300; bytes.push_back(static_cast<std::uint8_t>(random.next()))) {
      const auto theirs = [&](auto crc) {
        crc.process_bytes(bytes.data(), bytes.size());
        return crc.checksum();
      };
      constexpr std::uint64_t kEcma = 0x42f0e1eba9ea3693;
      EXPECT_EQ(Crc({25, 0x1a4b3c7}).of(bytes),
                theirs(boost::crc_basic<25>(0x1a4b3c7, 0x1ffffff, 0x1ffffff)));
      EXPECT_EQ(Crc({64, kEcma}).of(bytes),
                theirs(boost::crc_basic<64>(kEcma, UINT64_MAX, UINT64_MAX)));
      EXPECT_EQ(Crc({32, 0x04c11db7, UINT32_MAX, true}).of(bytes), theirs(boost::crc_32_type()));
      EXPECT_EQ(Crc({64, kEcma, 0x1234, true, false}).of(bytes),
                theirs(boost::crc_basic<64>(kEcma, 0x1234, 0, true, true)));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(FlitFormat, CarriesEveryFieldAndNoticesEveryFlippedBit) {
  const FlitCodec format(own_flit_format(32, {16, 0x1021}));
  const Flit sent{
      {.kind = FlitKind::kData,
       .has_ack = true,
       .has_credit = true,
       .pass = true,
       .credit_channel = 5,
       .credit_limit = 40000,
       .sequence = 65535,
       .ack = 1234,
       .nak = 77},
      {{{2047, 3, 6}, kPacketSequenceMask}, std::make_shared<std::vector<std::uint8_t>>(14, 0xa5)}};
  std::vector<std::uint8_t> bytes(32);
  format.pack(sent, bytes);
  ASSERT_TRUE(format.passes_crc(bytes));
  Flit received;
  format.unpack(bytes, received);
  EXPECT_EQ(received.link, sent.link);
  EXPECT_EQ(received.packet.id, sent.packet.id);
  EXPECT_EQ(*received.packet.payload, *sent.packet.payload);
  for (int bit = 0; bit < 256; ++bit) {
    std::vector<std::uint8_t> flipped = bytes;
    flipped[bit / 8] ^= 1 << bit % 8;
    EXPECT_FALSE(format.passes_crc(flipped)) << bit;
  }
}

TEST(LaneMap, SymbolJOfLaneLBelongsToCodewordJPlusL) {
  for (const auto& [interleave, lanes] : {std::pair{2, 2}, {4, 2}, {3, 16}, {8, 3}, {1, 5}}) {
    const phy::LaneMap map({10, 544, interleave, interleave}, phy::first_lanes(lanes));
    EXPECT_EQ(phy::lane_bits_of({10, 544, interleave, interleave}, lanes), map.lane_bits());
    for (int symbol = 0; symbol < 544 * interleave; ++symbol) {
      const auto [lane, row] = map.place_of(symbol);
      ASSERT_EQ(symbol / 544, (row + lane) % interleave);
      ASSERT_EQ(map.in_codewords(lane, LaneBit{10} * row + 9).symbol, symbol);
    }
  }
}

}  // namespace
}  // namespace faultline::link
