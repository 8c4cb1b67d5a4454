#pragma once

#include <optional>
#include <systemc>
#include <vector>

#include "core/scheduler.h"

namespace faultline::models {

// The one process of a fabric. SystemC leaves open the order of processes that are due together,
// and this fixes it.
class Timers final : public sc_core::sc_module, public Scheduler {
 public:
  // Within another platform's kernel, whose resolution may be any, it has no process. It then keeps
  // its own time, which a process of the host moves with advance_to().
  Timers(const sc_core::sc_module_name& name, bool is_hosted);

  void advance_to(Instant end);

  Instant now() const override;
  void at(Instant when, std::function<void()> action) override;
  bool run_ahead_to(Instant when) override;
  Instant free_until() const override;
  void move_to(Instant when) override { own_now_ = when; }

  // A promise that the kernel will run until `end`, unless it is paused after about so many
  // actions. Neither changes any result.
  void plan(Instant end, std::uint64_t actions = UINT64_MAX) {
    horizon_ = end;
    actions_left_ = actions;
  }
  void pause_soon() { actions_left_ = 1; }
  // Pauses the kernel, and runs nothing more.
  void stop();
  bool has_stopped() const { return has_stopped_; }

 private:
  struct Timer {
    Instant when;
    std::uint64_t number;
    std::function<void()> action;

    bool operator>(const Timer& other) const {
      return std::tie(when, number) > std::tie(other.when, other.number);
    }
  };

  SC_HAS_PROCESS(Timers);
  void run_due();

  bool is_hosted_;
  Instant own_now_ = kStart;  // It may be ahead of the kernel's.
  Instant horizon_ = kStart;
  sc_core::sc_event due_;
  std::vector<Timer> heap_;
  std::uint64_t next_number_ = 0;
  std::uint64_t actions_left_ = UINT64_MAX;
  bool is_waiting_ = false;
  bool has_stopped_ = false;
};

}  // namespace faultline::models
