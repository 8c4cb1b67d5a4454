#pragma once

#include "analysis/campaign/config.h"

namespace faultline::campaign {

// A failure as it would come if nobody did anything about it, and with a crew that is always free.
struct Arrival {
  Outage outage;
  const FailureSource* source;  // Null for one of the trace.

  // The first sign of it.
  LongDuration begins() const {
    return outage.from - (source != nullptr ? source->drift : LongDuration{});
  }
};

// Those of the trace, and those drawn from the rates, in the order in which they begin. The latter
// start early enough for a steady state.
std::vector<Arrival> draw_arrivals(const Config& config, int trial);

// How many that will be, at most: of those that change no routes, or of the others.
double expected_outages(const Config& config, bool of_gpus);

// Scales the rates of the GPUs' sources, so that this share is failed on average.
void hold_failed_fraction(std::vector<FailureSource>& sources, double fraction);

}  // namespace faultline::campaign
