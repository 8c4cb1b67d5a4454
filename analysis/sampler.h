#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "analysis/error_rates.h"
#include "faults/fault.h"

namespace faultline::analysis {

// Whichever of those that are given comes first.
struct StopRule {
  std::optional<std::uint64_t> failures;
  std::optional<std::uint64_t> codewords;
  std::optional<double>
      relative_error;  // Of the codeword error ratio: the farther end of its interval.

  // 1 or more means stop.
  double progress(const Tally& tally) const;
};

// Names a point's random streams.
struct StreamKey {
  std::uint64_t seed;
  std::string name;
};

using FailureListener =
    std::function<void(const faults::BitPattern&, const observe::FrameFailures&)>;

// Draws frames in numbered chunks. A chunk depends on its number alone, so it can run anywhere.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // Chunks past `most_codewords` in all are cut short, or empty.
  Tally sample(std::uint64_t chunk, std::optional<std::uint64_t> most_codewords,
               const FailureListener& listener = {});

 protected:
  // Chunks start small, so that an easy point stops early, and grow to a few hundredths of a
  // second.
  struct ChunkSizes {
    std::uint64_t first_frames;
    std::uint64_t most_frames;
    int codewords_in_a_frame;
  };

 private:
  virtual ChunkSizes chunk_sizes() const = 0;
  virtual Tally draw(std::uint64_t chunk, std::uint64_t frames,
                     const FailureListener& listener) = 0;
};

// Plain sampling of the lanes: from error to error, or of each codeword's count of bad symbols.
std::unique_ptr<Sampler> make_monte_carlo(const LinkDesign& design, StreamKey key);

// Importance sampling: only frames in which a codeword fails, each with its weight.
std::unique_ptr<Sampler> make_rare_event(const LinkDesign& design, StreamKey key);

}  // namespace faultline::analysis
