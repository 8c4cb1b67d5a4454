#pragma once

#include <deque>

#include "harness/pictures/close_up.h"
#include "harness/report/run_report.h"
#include "runner/simulation.h"

namespace faultline::harness {

// What the HTML report draws of a run, beyond its result: the state of each link over time, and
// close-ups of the first faults.
class RunPictures final : public link::LinkObserver {
 public:
  // The scenario must outlive it.
  explicit RunPictures(const runner::Scenario& scenario);

  void add_to(runner::Extensions& extensions);
  Json view(const RunReport& report) const;

  void state_changed(int link, link::LinkState state, int lanes, Instant at) override;

 private:
  struct Change {
    Instant at;
    int link;
    link::LinkState state;
    int lanes;
  };

  std::deque<CloseUp> close_ups_;
  std::vector<Change> changes_;
  std::optional<Instant> cut_at_;
};

}  // namespace faultline::harness
