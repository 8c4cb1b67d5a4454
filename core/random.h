#pragma once

#include <bit>
#include <boost/random/exponential_distribution.hpp>
#include <cstdint>
#include <string_view>

namespace faultline {

// The step between the values that SplitMix64 scrambles.
inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// Scrambles 64 bits one to one (the SplitMix64 finaliser).
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// A xoshiro256++ stream, keyed by the seed and a name, so that adding one user of randomness never
// disturbs another. The standard library's distributions are not used, because they differ by
// vendor.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::string_view name, std::uint64_t index = 0);

  std::uint64_t next() {
    const std::uint64_t result = std::rotl(a_ + d_, 23) + a_;
    const std::uint64_t shifted = b_ << 17;
    c_ ^= a_;
    d_ ^= b_;
    b_ ^= c_;
    a_ ^= d_;
    c_ ^= shifted;
    d_ = std::rotl(d_, 45);
    return result;
  }

  // In the open interval (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }

  // In [0, bound), with a bias below bound / 2^64.
  std::uint64_t below(std::uint64_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::uint64_t>((Wide{next()} * bound) >> 64);
  }

  // With mean 1, by Boost's ziggurat.
  double exponential() { return boost::random::exponential_distribution<double>()(*this); }

  // As a generator for Boost.
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return next(); }

 private:
  std::uint64_t a_, b_, c_, d_;
};

// The number of failed trials before a success: how a channel jumps from error to error.
class Geometric {
 public:
  // Stands for "never". It leaves room to be doubled and added to a position.
  static constexpr std::int64_t kEndless = INT64_MAX / 2;

  explicit Geometric(double success_probability);

  std::int64_t operator()(RandomStream& random) const {
    if (scale_ == 0) return 0;
    const double failures = random.exponential() * scale_;
    return failures < static_cast<double>(kEndless) ? static_cast<std::int64_t>(failures)
                                                    : kEndless;
  }

 private:
  double scale_;
};

}  // namespace faultline
