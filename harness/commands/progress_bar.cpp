#include "harness/commands/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "harness/input/input_error.h"
#include "harness/text/wrapping.h"

namespace faultline::harness {
namespace {

std::string describe_wait(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return seconds < 172800 ? fmt::format("{:.0f} h", seconds / 3600)
                          : fmt::format("{:.3g} days", seconds / 86400);
}

}  // namespace

ProgressBar::ProgressBar(std::string_view label, double done_before)
    : label_(printable(label)),
      done_before_(done_before),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

double ProgressBar::seconds_taken() const {
  return std::chrono::duration<double>(Clock::now() - started_).count();
}

void ProgressBar::show(double done) {
  constexpr int kWidth = 24;
  if (!on_terminal_ || Clock::now() - drawn_ < std::chrono::milliseconds{200}) return;
  drawn_ = Clock::now();
  is_visible_ = true;
  const std::string left =
      done > done_before_
          ? ", " + describe_wait(seconds_taken() * (1 - done) / (done - done_before_)) + " left"
          : "";
  const std::string line =
      fmt::format("{:.28} [{:<{}}] {:.0f}%{}", label_,
                  std::string(static_cast<int>(done * kWidth), '#'), kWidth, 100 * done, left);
  // A line that wrapped could not be drawn over.
  fmt::print(stderr, "\r{:.{}}\x1b[K", line, line_width(STDERR_FILENO) - 1);
}

void ProgressBar::clear() {
  if (std::exchange(is_visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace faultline::harness
