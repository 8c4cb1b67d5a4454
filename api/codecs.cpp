#include "faultline/codecs.h"

#include "api/checked_codecs.h"

namespace faultline {

struct ReedSolomonCodec::State {
  api::CheckedReedSolomon codec;
};

ReedSolomonCodec::ReedSolomonCodec(int n, int k, int symbol_bits, std::uint32_t polynomial,
                                   int first_root)
    : state_(std::make_unique<State>(State{{n, k, symbol_bits, polynomial, first_root}})) {}

ReedSolomonCodec::~ReedSolomonCodec() = default;

void ReedSolomonCodec::encode(std::span<std::uint16_t> words) { state_->codec.encode(words); }

std::optional<int> ReedSolomonCodec::decode(std::span<std::uint16_t> word) {
  int changed = 0;
  state_->codec.decode(word, {&changed, 1});
  return changed < 0 ? std::nullopt : std::optional(changed);
}

struct CrcCodec::State {
  link::Crc crc;
};

CrcCodec::CrcCodec(int width, std::uint64_t polynomial)
    : state_(std::make_unique<State>(State{api::checked_crc({width, polynomial})})) {}

CrcCodec::~CrcCodec() = default;

std::uint64_t CrcCodec::of(std::span<const std::uint8_t> bytes) const {
  return state_->crc.of(bytes);
}

}  // namespace faultline
