#pragma once

// What a hook outside C++ is asked and what it answers, for `serve` and for the C API.

#include "harness/report/json.h"
#include "runner/scenario.h"

namespace faultline::harness {

// A scenario that has only this item, with its keys checked.
Node alone_in(const char* list, Node item);

Json question_json(const workload::HookEvent& event, const workload::HookContext& context);

// `answer` is an item of a scenario's `answers`, and gets its defaults. One that does not fit the
// event throws.
workload::Answer read_hook_answer(Node& answer, const runner::Scenario& scenario,
                                  const workload::HookEvent& event,
                                  const workload::HookContext& context);

}  // namespace faultline::harness
