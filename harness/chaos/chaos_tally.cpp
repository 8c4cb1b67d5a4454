#include "harness/chaos/chaos_tally.h"

namespace faultline::harness {

ChaosRun::ChaosRun(const ChaosCase& drawn, const ChaosVerdict& verdict)
    : broken(verdict.broken),
      has_crashed(verdict.has_crashed),
      was_calm(verdict.was_calm),
      coverage(verdict.coverage) {
  if (verdict.violation) rule = verdict.violation->rule;
  for (std::size_t at = 0; at < verdict.faults.size(); ++at) {
    if (verdict.faults[at].occurrences == 0) continue;
    outcomes.push_back(verdict.faults[at].absorbed_by());
    const Node* when = drawn.faults[at].find("when");
    if (when == nullptr) continue;
    int kind = 0;
    while (name(static_cast<EventKind>(kind)) != when->find("event")->text) ++kind;
    moments.push_back(static_cast<EventKind>(kind));
  }
}

void ChaosTally::add(std::uint64_t number, const ChaosRun& run, verify::Aim aim) {
  ++runs;
  runs_aimed += aim != verify::Aim::kAny ? 1 : 0;
  coverage.add(run.coverage);
  runs_without_calm += run.was_calm ? 0 : 1;
  for (const Layer layer : run.outcomes) ++outcomes[layer];
  for (const EventKind kind : run.moments) ++moments[kind];
  ChaosVerdict verdict{run.broken, run.has_crashed};
  if (run.rule) verdict.violation = {*run.rule};
  if (!verdict.is_failure()) return;
  Failures& alike = failures[verdict.check()];
  ++alike.runs;
  alike.first_runs.emplace(number, aim);
  if (alike.first_runs.size() > most_kept)
    alike.first_runs.erase(std::prev(alike.first_runs.end()));
}

}  // namespace faultline::harness
