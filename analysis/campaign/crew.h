#pragma once

#include <functional>
#include <optional>
#include <queue>

#include "analysis/campaign/outcome.h"
#include "core/time.h"

namespace faultline::campaign {

// Those who do the repairs, first come, first served.
class Crew {
 public:
  // With no size, somebody is always free.
  Crew(std::optional<int> size, Upkeep& upkeep) : size_(size), upkeep_(upkeep) {}

  // How long a job that comes in now waits. They must come in order.
  LongDuration take_on(LongDuration now, LongDuration labour) {
    if (!size_ || labour == LongDuration{}) return {};
    LongDuration start = now;
    if (std::ssize(free_at_) == *size_) {
      start = std::max(now, free_at_.top());
      free_at_.pop();
    }
    // A queue that only grows must not overflow the clock.
    free_at_.push(std::min<LongDuration>(start + labour, std::chrono::years{1000}));
    if (now >= LongDuration{}) {
      ++upkeep_.repairs;
      upkeep_.waiting_s += Seconds(start - now).count();
    }
    return start - now;
  }

 private:
  std::optional<int> size_;
  Upkeep& upkeep_;
  std::priority_queue<LongDuration, std::vector<LongDuration>, std::greater<>> free_at_;
};

}  // namespace faultline::campaign
