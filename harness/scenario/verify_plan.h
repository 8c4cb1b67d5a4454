#pragma once

#include "harness/keys/key.h"
#include "harness/keys/section.h"
#include "harness/scenario/resolve.h"
#include "verify/state_search.h"

namespace faultline::harness {

Key verify_keys();

// A scenario's link layer, made small enough for an exhaustive search. The small link is itself a
// scenario, so `run` can repeat whatever the search finds in it.
class VerifyPlan {
 public:
  struct Reduction {
    std::string what;
    std::string from;
    std::string to;
  };

  explicit VerifyPlan(Node merged);

  verify::SearchResult search(const std::function<bool(std::uint64_t states)>& goes_on = {}) const;
  Node counterexample(const verify::Counterexample& found) const;

  // As written, with the defaults of its verify block.
  const Node& scenario() const { return scenario_; }
  const Node& reduced() const { return reduced_; }
  const std::vector<Reduction>& reductions() const { return reductions_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  std::uint64_t most_states() const { return sizes_.most_states; }

 private:
  void set(const std::string& path, const std::string& value);
  void reduce(const std::string& what, std::int64_t from, std::int64_t to);
  void make_wire(const runner::Scenario& full);
  void size_window(Section& block, const link::ArqConfig& arq);
  void keep_options(const runner::Scenario& full);
  void size_timer(Section& block, const runner::Scenario& full);
  void limit_retries(const link::ArqConfig& arq);

  Node scenario_;
  Node reduced_ = Node::map();
  verify::SearchSizes sizes_;
  std::vector<Reduction> reductions_;
  std::vector<std::string> warnings_;
};

}  // namespace faultline::harness
