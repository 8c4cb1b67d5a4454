// The sentences that open the summary of a run.

#include <fmt/format.h>

#include <map>

#include "harness/report/run_report.h"
#include "harness/text/numbers_in_words.h"

namespace faultline::harness {
namespace {

using observe::FaultRecord;

std::string outcome_in_words(const FaultRecord& fault) {
  switch (const Layer layer = fault.absorbed_by()) {
    case Layer::kMasked:
      return fault.via == Mechanism::kNotFired ? "never fired" : "hit nothing that was in use";
    case Layer::kPending:
      return "was still being dealt with when the run ended";
    case Layer::kUnrecovered:
      return fmt::format("was not recovered from ({})", name(fault.via));
    case Layer::kEscaped:
      return "escaped undetected";
    default:
      return fmt::format("was absorbed by {} ({})", name(layer), name(fault.via));
  }
}

// Each by its name, if they are few.
std::string others_in_words(const std::vector<const FaultRecord*>& faults) {
  constexpr std::size_t kMostNamed = 3;
  Cells named;
  std::map<std::string, int> counts;
  for (const FaultRecord* fault : faults) {
    named.push_back(fmt::format("Fault {} {}.", quote(fault->id), outcome_in_words(*fault)));
    ++counts[outcome_in_words(*fault)];
  }
  if (faults.size() <= kMostNamed) return fmt::format("{}", fmt::join(named, " "));
  Cells shares;
  for (const auto& [outcome, count] : counts)
    shares.push_back(
        fmt::format("{} {}.", count == 1 ? "One" : fmt::format("Each of {}", count), outcome));
  return fmt::format("{}", fmt::join(shares, " "));
}

std::string many_faults_in_words(std::span<const FaultRecord> faults) {
  std::map<Layer, int> absorbed;
  std::vector<const FaultRecord*> others;
  for (const FaultRecord& fault : faults) {
    const Layer layer = fault.absorbed_by();
    if (layer != Layer::kMasked && is_absorbed(layer)) {
      ++absorbed[layer];
    } else {
      others.push_back(&fault);
    }
  }
  const std::size_t count = faults.size() - others.size();
  if (count == 0)
    return fmt::format("There were {} faults. {}", faults.size(), others_in_words(others));
  Cells shares;
  for (const auto& [layer, share] : absorbed)
    shares.push_back(absorbed.size() == 1 ? fmt::format("by {}", name(layer))
                                          : fmt::format("{} by {}", share, name(layer)));
  const std::string how = (absorbed.size() == 1 ? " " : ": ") + listed(shares);
  if (others.empty())
    return fmt::format("{} faults were absorbed{}.",
                       count == 2 ? "Both" : fmt::format("All {}", count), how);
  return fmt::format("{} of {} faults {} absorbed{}. {}", count, faults.size(),
                     count == 1 ? "was" : "were", how, others_in_words(others));
}

std::string faults_in_words(const runner::RunResult& result) {
  const bool has_noise = result.background.absorbed_by() != Layer::kMasked;
  // A timer that fires with nothing lost is the background's too.
  const std::string noise =
      (result.background.cost.bit_errors > 0 ? "channel's noise " : "background ") +
      outcome_in_words(result.background);
  if (result.faults.empty())
    return has_noise ? fmt::format("No fault was injected, and the {}.", noise)
                     : "No fault was injected, and no layer saw an error.";
  const FaultRecord& first = result.faults.front();
  const std::string text =
      result.faults.size() > 1
          ? many_faults_in_words(result.faults)
          : fmt::format("Fault {} {}{}.", quote(first.id), outcome_in_words(first),
                        first.recovered_after
                            ? ", and made good after " + describe(*first.recovered_after)
                            : "");
  return is_absorbed(result.background.absorbed_by()) ? text
                                                      : fmt::format("{} The {}.", text, noise);
}

std::string damage_in_words(const runner::Totals& totals) {
  Cells items;
  for (const auto& [count, what] : {std::pair{totals.flits_lost, "lost"},
                                    {totals.flits_duplicated, "duplicated"},
                                    {totals.flits_reordered, "reordered"},
                                    {totals.flits_corrupted, "corrupted"}}) {
    if (count > 0) items.push_back(counted(count, "flit") + " " + what);
  }
  return items.empty() ? "" : fmt::format(" The workload saw {}.", listed(items));
}

std::string work_in_words(const runner::RunResult& result) {
  if (result.job)
    return result.job->goodput
               ? fmt::format(" The job kept {:.1f}% of its goodput.", 100 * *result.job->goodput)
               : "";
  if (!result.collective)
    return fmt::format(" The goodput was {} GB/s.", plain(result.totals.goodput_gbytes_per_s, 4));
  return result.collective->time
             ? fmt::format(" The collective took {}.", describe(*result.collective->time))
             : " The collective did not finish.";
}

std::string failure_in_words(const runner::RunResult& result) {
  if (result.ending == runner::Ending::kInterrupted)
    return "The run was interrupted, so this is only what had happened by then. ";
  const auto failed = std::ranges::count(result.checks, false, &runner::Check::passed);
  if (failed == 0) return result.passed() ? "" : "The run failed. ";
  return fmt::format(
      "The run failed its check {}{}. ",
      printable(std::ranges::find(result.checks, false, &runner::Check::passed)->name),
      failed > 1 ? fmt::format(", and {} more", failed - 1) : "");
}

}  // namespace

std::string answer_of(const runner::RunResult& result) {
  return failure_in_words(result) + faults_in_words(result) + damage_in_words(result.totals) +
         work_in_words(result);
}

}  // namespace faultline::harness
