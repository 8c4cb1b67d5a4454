#include "runner/verdict.h"

#include <fmt/core.h>

#include <algorithm>

namespace faultline::runner {
namespace {

std::string describe_range(const Range& range) {
  if (range.min && range.max) {
    return range.min == range.max ? fmt::format("{}", *range.min)
                                  : fmt::format("{} to {}", *range.min, *range.max);
  }
  return range.min ? fmt::format("at least {}", *range.min) : fmt::format("at most {}", *range.max);
}

Check check_range(std::string name, const Range& range, std::optional<double> value) {
  return {std::move(name), value && range.holds(*value),
          fmt::format("expected {}, got {}", describe_range(range),
                      value ? fmt::format("{:.10g}", *value) : "none")};
}

void check_fault(const FaultExpectation& expected, const observe::FaultRecord& fault,
                 std::vector<Check>& checks) {
  const auto check_name = [&](std::string_view field, auto wanted, auto got) {
    if (!wanted) return;
    checks.push_back({fmt::format("faults.{}.{}", fault.id, field), *wanted == got,
                      fmt::format("expected {}, got {}", name(*wanted), name(got))});
  };
  const auto check_time = [&](std::string_view field, const std::optional<Range>& range,
                              std::optional<Duration> got) {
    if (!range) return;
    checks.push_back(check_range(fmt::format("faults.{}.{}", fault.id, field), *range,
                                 got ? std::optional(to_nanoseconds(*got)) : std::nullopt));
  };
  check_name("absorbed_by", expected.absorbed_by, fault.absorbed_by());
  check_name("via", expected.via, fault.via);
  check_time("detected_after_ns", expected.detected_after_ns, fault.detected_after);
  check_time("recovered_after_ns", expected.recovered_after_ns, fault.recovered_after);
}

class Judge {
 public:
  Judge(const Expectations& expect, const RunResult& result) : expect_(expect), result_(result) {}

  std::vector<Check> all_checks() {
    checks_ = result_.invariants;
    for (const observe::FaultRecord& fault : result_.faults) {
      check_expected(fault);
      if (!is_absorbed(fault.absorbed_by())) check_allowed(fault);
    }
    // The damage that noise does is judged by the totals, and a stall by the watchdog.
    check_expected(result_.background);
    const Mechanism by_noise = result_.background.via;
    if (by_noise == Mechanism::kRunEnded ||
        (by_noise >= Mechanism::kLinkDown && by_noise <= Mechanism::kNoGpus))
      check_allowed(result_.background);
    for (const TotalField& field : total_fields()) check_total(field);
    for (const auto& [field, range] : expect_.workload) {
      const auto known = std::ranges::find(workload_fields(), field, &WorkloadField::name);
      checks_.push_back(check_range("workload." + field, range, known->value(result_)));
    }
    const bool is_cut_short =
        result_.collective && !result_.collective->time && result_.ending == Ending::kCompleted;
    if (is_cut_short && !is_stall_foreseen(Layer::kPending)) {
      checks_.push_back({"workload", false, "the run ended before the collective; raise duration"});
    }
    if (result_.ending == Ending::kWatchdog && !is_stall_foreseen(Layer::kUnrecovered)) {
      checks_.push_back({"watchdog", false, result_.stuck_at});
    }
    if (result_.ending == Ending::kInterrupted) {
      checks_.push_back(
          {"complete", false, "interrupted at " + faultline::describe(result_.simulated)});
    }
    return checks_;
  }

 private:
  const FaultExpectation* expectation_of(const observe::FaultRecord& fault) const {
    const auto found = std::ranges::find(expect_.faults, fault.id, &FaultExpectation::id);
    return found == expect_.faults.end() ? nullptr : &*found;
  }

  // Whether an entry speaks of the outcome. If it names another one, that entry fails.
  bool is_foreseen(const observe::FaultRecord& fault) const {
    const FaultExpectation* expected = expectation_of(fault);
    return expected != nullptr && (expected->absorbed_by || expected->via);
  }

  bool is_stall_foreseen(Layer from) const {
    const auto explains = [&](const observe::FaultRecord& fault) {
      return fault.absorbed_by() >= from && is_foreseen(fault);
    };
    return explains(result_.background) || std::ranges::any_of(result_.faults, explains);
  }

  bool is_all_damage_foreseen() const {
    const auto foreseen = [&](const observe::FaultRecord& fault) {
      return fault.cost.flits_damaged == 0 || is_foreseen(fault);
    };
    return result_.unexplained_damage == 0 && foreseen(result_.background) &&
           std::ranges::all_of(result_.faults, foreseen);
  }

  void check_expected(const observe::FaultRecord& fault) {
    if (const FaultExpectation* expected = expectation_of(fault))
      check_fault(*expected, fault, checks_);
  }

  void check_allowed(const observe::FaultRecord& fault) {
    if (is_foreseen(fault)) return;
    checks_.push_back({fmt::format("faults.{}.absorbed_by", fault.id), false,
                       fmt::format("ended {} ({}), and no `expect` entry allows that",
                                   name(fault.absorbed_by()), name(fault.via))});
  }

  void check_total(const TotalField& field) {
    const std::string check_name = fmt::format("totals.{}", field.name);
    const double value = field.value(result_.totals);
    const auto expected = std::ranges::find(expect_.totals, field.name, &FigureExpectation::name);
    if (expected != expect_.totals.end()) {
      checks_.push_back(check_range(check_name, expected->range, value));
    } else if (field.is_damage && value > 0 && !is_all_damage_foreseen()) {
      checks_.push_back(
          {check_name, false, fmt::format("got {}, and no `expect` entry allows that", value)});
    }
  }

  const Expectations& expect_;
  const RunResult& result_;
  std::vector<Check> checks_;
};

}  // namespace

std::vector<Check> judge(const Expectations& expect, const RunResult& result) {
  // The run has ended there, so nothing else can be judged.
  if (result.violation) return {{"device", false, result.violation->describe()}};
  std::vector<Check> checks = Judge(expect, result).all_checks();
  if (result.has_device) checks.push_back({"device", true, "kept to the rules"});
  return checks;
}

}  // namespace faultline::runner
