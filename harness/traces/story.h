#pragma once

#include <map>

#include "harness/text/summary.h"
#include "link/link_observer.h"
#include "runner/run_result.h"
#include "runner/scenario.h"

namespace faultline::harness {

// What one fault did, and what was done about it, down to symbols and sequence numbers.
class Story final : public link::LinkObserver {
 public:
  // Refuses an id that the scenario lacks.
  Story(const runner::Scenario& scenario, const std::string& id);

  void sent(const End& side, const link::Frame& frame, Instant start, Instant done) override;
  void received(const End& side, const Arrival& arrival) override;
  void note(const Cause& cause, const Event& event);
  FaultId fault() const { return fault_; }
  Summary tell(const runner::RunResult& result) const;

 private:
  struct Line {
    Instant at;
    std::string place;
    std::string text;
    bool is_detail = false;
  };

  struct Repeats {
    std::uint64_t count = 0;
    Instant last_at;
  };

  std::string describe_header(const link::LinkHeader& header, link::FlitNumber number) const;
  std::vector<std::string> describe_errors(int number, const Arrival& arrival) const;
  std::vector<std::string> describe_flits(const Arrival& arrival) const;

  const runner::Scenario& scenario_;
  FaultId fault_ = kBackground;
  int frames_told_ = 0;
  // Of a published protocol: the link whose next NAKs or replayed flits are told one by one.
  std::string naks_of_;
  std::string replays_of_;
  int naks_told_ = 0;
  int replays_told_ = 0;
  std::vector<link::FlitNumber> next_new_ =
      std::vector<link::FlitNumber>(std::size_t{2} * scenario_.topology.links());
  std::vector<Line> lines_;
  std::map<EventKind, Repeats> repeats_;
};

}  // namespace faultline::harness
