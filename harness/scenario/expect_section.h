#pragma once

#include "harness/keys/section.h"
#include "runner/scenario.h"

namespace faultline::harness {

const Key& range_keys();
std::optional<runner::Range> read_range(Section& parent, std::string_view name);

Key expect_keys();

Key invariant_keys();
// From the key `invariants`, in their declared order.
std::vector<runner::Invariant> read_invariants(Section& parent);
runner::Expectations read_expectations(Section section, const runner::Scenario& scenario);

}  // namespace faultline::harness
