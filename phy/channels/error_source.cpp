#include "phy/channels/error_source.h"

#include <algorithm>
#include <cmath>

namespace faultline::phy {
namespace {

// Jumps over the steps that stay in their state with no error, and draws only the others.
class ChainSource final : public ErrorSource {
 public:
  ChainSource(const MarkovChain& chain, RandomStream random)
      : step_bits_(chain.bits_per_step), steady_(chain.stationary()), random_(random) {
    for (std::size_t from = 0; from < chain.states.size(); ++from) {
      std::vector<Transition> events;
      double total = 0;
      for (const Transition& way : chain.states[from]) {
        if (way.errors == 0 && way.to == static_cast<int>(from)) continue;
        events.push_back(way);
        total += way.probability;
      }
      for (Transition& way : events) way.probability /= total;
      states_.push_back({Geometric(total), std::move(events)});
    }
    restart(0);
  }

  LaneBit collect(LaneBit from, LaneBit to, std::vector<LaneBit>& errors) override {
    if (next_event_ < from - from % step_bits_) restart(from - from % step_bits_);
    if (held_error_ < to) {
      if (held_error_ >= from) errors.push_back(held_error_);
      held_error_ = kNoBit;
    }
    if (step_bits_ == 1 && states_.size() == 1) collect_independent(to, errors);
    while (next_event_ < to) {
      const Transition& way = draw_event();
      for (int bit = 0; bit < step_bits_; ++bit) {
        if ((way.errors >> bit & 1) == 0 || next_event_ + bit < from) continue;
        if (next_event_ + bit < to) {
          errors.push_back(next_event_ + bit);
        } else {
          held_error_ = next_event_ + bit;
        }
      }
      enter(way.to, next_event_ + step_bits_);
    }
    return std::min(next_event_, held_error_);
  }

  std::unique_ptr<ErrorSource> copy() const override {
    return std::make_unique<ChainSource>(*this);
  }

 private:
  struct State {
    Geometric quiet_steps;
    std::vector<Transition> events;  // With their probabilities given that one of them happens.
  };

  // The same draws for the commonest chain, from copies that stay in registers.
  [[gnu::flatten]] void collect_independent(LaneBit to, std::vector<LaneBit>& errors) {
    const Geometric quiet_steps = states_.front().quiet_steps;
    RandomStream random = random_;
    LaneBit next = next_event_;
    while (next < to) {
      errors.push_back(+next);
      const std::int64_t steps = quiet_steps(random);
      next = steps == Geometric::kEndless ? kNoBit : bits_later(next + 1, steps);
    }
    random_ = random;
    next_event_ = next;
  }

  void restart(LaneBit at) {
    double draw = random_.uniform();
    std::size_t state = 0;
    while (state + 1 < steady_.size() && (draw -= steady_[state]) > 0) ++state;
    enter(static_cast<int>(state), at);
  }

  void enter(int state, LaneBit at) {
    state_ = state;
    const std::int64_t steps = states_[state].quiet_steps(random_);
    next_event_ = steps == Geometric::kEndless ? kNoBit : bits_later(at, steps * step_bits_);
  }

  const Transition& draw_event() {
    const std::vector<Transition>& events = states_[state_].events;
    if (events.size() == 1) return events.front();
    double draw = random_.uniform();
    for (const Transition& way : events) {
      if ((draw -= way.probability) <= 0) return way;
    }
    return events.back();
  }

  int step_bits_;
  std::vector<double> steady_;
  std::vector<State> states_;
  RandomStream random_;
  int state_ = 0;
  LaneBit next_event_ = 0;
  LaneBit held_error_ = kNoBit;  // The second bit of a PAM4 symbol that a range cut in two.
};

// A ramp is drawn by thinning, in pieces over which its ratio changes little.
class SpanSource final : public ErrorSource {
 public:
  SpanSource(const ErrorSpan& span, RandomStream random)
      : span_(span),
        is_ramp_(span.first_ratio != span.last_ratio),
        piece_bits_(is_ramp_ ? (span.end - span.first) / kPieces + 1 : kNoBit),
        random_(random) {
    advance(span.first);
  }

  LaneBit collect(LaneBit from, LaneBit to, std::vector<LaneBit>& errors) override {
    if (candidate_ < from) advance(from);
    while (candidate_ < to) {
      if (!is_ramp_ || random_.uniform() * ceiling_ < span_.ratio_at(candidate_)) {
        errors.push_back(candidate_);
      }
      advance(candidate_ + 1);
    }
    return candidate_;
  }

  std::unique_ptr<ErrorSource> copy() const override { return std::make_unique<SpanSource>(*this); }

 private:
  static constexpr LaneBit kPieces = 256;

  void advance(LaneBit from) {
    for (; from < span_.end; from = piece_end_) {
      if (from >= piece_end_) {
        piece_end_ = std::min(bits_later(from, piece_bits_), span_.end);
        ceiling_ = std::max(span_.ratio_at(from), span_.ratio_at(piece_end_));
        gap_ = Geometric(ceiling_);
      }
      const LaneBit gap = gap_(random_);
      candidate_ = bits_later(from, gap);
      if (gap != Geometric::kEndless && candidate_ < piece_end_) return;
    }
    candidate_ = kNoBit;
  }

  ErrorSpan span_;
  bool is_ramp_;
  LaneBit piece_bits_;
  RandomStream random_;
  LaneBit piece_end_ = 0;
  double ceiling_ = 0;
  Geometric gap_{0};
  LaneBit candidate_ = kNoBit;
};

class CoinSource final : public ErrorSource {
 public:
  CoinSource(const ErrorSpan& span, CoinTosses tosses)
      : first_(span.first), end_(span.end), tosses_(tosses) {}

  LaneBit collect(LaneBit from, LaneBit to, std::vector<LaneBit>& errors) override {
    tosses_.list(std::max(from, first_), std::min(to, end_), errors);
    return to < end_ ? std::max(to, first_) : kNoBit;
  }

  std::optional<CoinTosses> tosses(LaneBit from, LaneBit to) const override {
    return from >= first_ && to < end_ ? std::optional(tosses_) : std::nullopt;
  }

  std::unique_ptr<ErrorSource> copy() const override { return std::make_unique<CoinSource>(*this); }

 private:
  LaneBit first_;
  LaneBit end_;
  CoinTosses tosses_;
};

class ScriptedSource final : public ErrorSource {
 public:
  explicit ScriptedSource(std::vector<LaneBit> errors) : errors_(std::move(errors)) {
    std::ranges::sort(errors_);
  }

  LaneBit collect(LaneBit from, LaneBit to, std::vector<LaneBit>& errors) override {
    const auto end = std::ranges::lower_bound(errors_, to);
    errors.insert(errors.end(), std::ranges::lower_bound(errors_, from), end);
    return end == errors_.end() ? kNoBit : *end;
  }

  std::unique_ptr<ErrorSource> copy() const override {
    return std::make_unique<ScriptedSource>(*this);
  }

 private:
  std::vector<LaneBit> errors_;
};

}  // namespace

double ErrorSpan::ratio_at(LaneBit bit) const {
  if (first_ratio == last_ratio) return first_ratio;
  const double progress = static_cast<double>(bit - first) / static_cast<double>(end - first);
  return first_ratio * std::pow(last_ratio / first_ratio, progress);
}

std::unique_ptr<ErrorSource> make_chain_source(const MarkovChain& chain, RandomStream random) {
  return std::make_unique<ChainSource>(chain, random);
}

std::unique_ptr<ErrorSource> make_span_source(const ErrorSpan& span, RandomStream random) {
  return std::make_unique<SpanSource>(span, random);
}

std::unique_ptr<ErrorSource> make_dead_source(const ErrorSpan& span, RandomStream random) {
  return std::make_unique<CoinSource>(span, CoinTosses{random.next()});
}

std::unique_ptr<ErrorSource> make_scripted_source(std::vector<LaneBit> errors) {
  return std::make_unique<ScriptedSource>(std::move(errors));
}

}  // namespace faultline::phy
