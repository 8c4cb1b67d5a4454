#pragma once

#include <functional>

#include "core/time.h"

namespace faultline {

// Timers for the parts that are no SystemC modules themselves. Those due at one time run in the
// order in which they were set.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  virtual Instant now() const = 0;
  // kNever sets nothing, and a time in the past means now.
  virtual void at(Instant when, std::function<void()> action) = 0;

  // From an action that would only set a timer for `when`: moves the time there at once, if nothing
  // else is due by then. That saves a link's clock its trip through the kernel.
  virtual bool run_ahead_to(Instant /*when*/) { return false; }

  // An action may do at once all that it would have done before this time, and then move there.
  virtual Instant free_until() const { return now(); }
  virtual void move_to(Instant /*when*/) {}

  void after(Duration wait, std::function<void()> action) {
    at(later(now(), wait), std::move(action));
  }
};

// One timer that can be set again, which cancels it. It must outlive the scheduler's last run.
class Alarm {
 public:
  explicit Alarm(Scheduler& scheduler) : scheduler_(scheduler) {}

  void set(Instant when, std::function<void()> action) {
    action_ = std::move(action);
    scheduler_.at(when, [this, setting = ++settings_] {
      if (setting == settings_) std::function(std::move(action_))();
    });
  }
  void cancel() { ++settings_; }

 private:
  Scheduler& scheduler_;
  std::function<void()> action_;
  std::uint64_t settings_ = 0;
};

}  // namespace faultline
