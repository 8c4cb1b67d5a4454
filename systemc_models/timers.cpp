#include "systemc_models/timers.h"

#include <algorithm>

#include "systemc_models/kernel.h"

namespace faultline::models {

Timers::Timers(const sc_core::sc_module_name& name, bool is_hosted)
    : sc_module(name), is_hosted_(is_hosted) {
  if (is_hosted) return;
  SC_METHOD(run_due);
  sensitive << due_;
}

Instant Timers::now() const { return is_hosted_ ? own_now_ : std::max(own_now_, kernel_now()); }

void Timers::advance_to(Instant end) {
  plan(end);
  while (!heap_.empty() && heap_.front().when < end) {
    own_now_ = heap_.front().when;
    run_due();
  }
  own_now_ = end;
}

void Timers::at(Instant when, std::function<void()> action) {
  if (when == kNever) return;
  when = std::max(when, now());
  heap_.push_back({when, next_number_++, std::move(action)});
  std::ranges::push_heap(heap_, std::greater<>{});
  if (is_waiting_) due_.notify(to_sc_time(when - kernel_now()));
}

Instant Timers::free_until() const {
  if (has_stopped_ || actions_left_ <= 1) return own_now_;
  return heap_.empty() ? horizon_ : std::min(horizon_, heap_.front().when);
}

bool Timers::run_ahead_to(Instant when) {
  if (when >= free_until()) return false;
  --actions_left_;
  own_now_ = when;
  return true;
}

void Timers::stop() {
  has_stopped_ = true;
  sc_core::sc_pause();
}

void Timers::run_due() {
  own_now_ = now();
  is_waiting_ = false;
  while (!has_stopped_ && !heap_.empty() && heap_.front().when == own_now_) {
    std::ranges::pop_heap(heap_, std::greater<>{});
    const std::function<void()> action = std::move(heap_.back().action);
    heap_.pop_back();
    action();
    if (actions_left_ > 0 && --actions_left_ == 0) sc_core::sc_pause();
  }
  is_waiting_ = !is_hosted_;
  if (is_waiting_ && !has_stopped_ && !heap_.empty())
    due_.notify(to_sc_time(heap_.front().when - kernel_now()));
}

}  // namespace faultline::models
