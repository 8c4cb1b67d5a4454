#include "core/random.h"

#include <cmath>
#include <limits>

namespace faultline {

RandomStream::RandomStream(std::uint64_t seed, std::string_view name, std::uint64_t index) {
  std::uint64_t key = scramble(seed + kGoldenRatio);
  for (const char letter : name) key = scramble(key + static_cast<unsigned char>(letter));
  key = scramble(key + scramble(index + kGoldenRatio));
  for (std::uint64_t* word : {&a_, &b_, &c_, &d_}) *word = scramble(key += kGoldenRatio);
}

Geometric::Geometric(double success_probability)
    : scale_(success_probability >= 1   ? 0
             : success_probability <= 0 ? std::numeric_limits<double>::infinity()
                                        : -1 / std::log1p(-success_probability)) {}

}  // namespace faultline
