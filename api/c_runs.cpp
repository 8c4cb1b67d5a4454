// The scenarios, runs and sweeps of faultline/c.h.

#include <cstring>
#include <mutex>

#include "api/c_call.h"
#include "harness/input/yaml.h"
#include "harness/report/sweep_report.h"
#include "harness/scenario/campaign_plan.h"
#include "harness/server/hook_messages.h"

namespace faultline::api {
namespace {

class Callbacks {
 public:
  // A program that was built against an earlier header has fewer of them.
  explicit Callbacks(const faultline_callbacks* given) {
    if (given == nullptr) return;
    require(given->size >= sizeof given->size, "callbacks.size must be the size of that struct");
    std::memcpy(&all, given, std::min(given->size, sizeof all));
  }

  void warn(const std::vector<std::string>& warnings) const {
    for (const std::string& warning : warnings) {
      if (all.warn != nullptr) all.warn(all.context, warning.c_str());
    }
  }
  bool goes_on() const { return all.goes_on == nullptr || all.goes_on(all.context) != 0; }

  faultline_callbacks all{};
};

// SystemC loses the type of what a process throws, so a wrong answer is kept until the slice ends.
class JsonHook final : public workload::Hook {
 public:
  JsonHook(const faultline_callbacks& callbacks, const runner::Scenario& scenario)
      : callbacks_(callbacks), scenario_(scenario) {}

  std::optional<workload::Action> on_event(const workload::HookEvent& event,
                                           const workload::HookContext& context) override {
    if (mistake) return std::nullopt;
    const std::string question = harness::compact(harness::question_json(event, context));
    const char* text = callbacks_.hook(callbacks_.context, question.c_str());
    if (text == nullptr) return std::nullopt;
    try {
      const harness::Place place("the hook's answer", harness::Origin::kOverride);
      harness::Node answer = harness::parse_yaml(text, place);
      require(answer.is_map(), "the hook's answer must be an object with `do`");
      if (const harness::Node* action = answer.find("do");
          action != nullptr && action->text == "pass")
        return std::nullopt;
      answer.erase("event");
      answer.add("event", harness::Node::scalar(std::to_string(event.number), place));
      return action_of(harness::read_hook_answer(answer, scenario_, event, context), event,
                       context);
    } catch (const std::exception& error) {
      mistake = error.what();
      return std::nullopt;
    }
  }

  std::optional<std::string> mistake;

 private:
  faultline_callbacks callbacks_;
  const runner::Scenario& scenario_;
};

// SystemC's state is global. Other threads wait their turn, and a callback is refused.
class OneAtATime {
 public:
  OneAtATime() {
    require(!is_inside_, "a callback cannot start another run");
    turn_ = std::unique_lock(kernel_);
    is_inside_ = true;
  }
  ~OneAtATime() { is_inside_ = false; }
  OneAtATime(const OneAtATime&) = delete;
  OneAtATime& operator=(const OneAtATime&) = delete;

 private:
  static inline std::mutex kernel_;
  static inline thread_local bool is_inside_ = false;
  std::unique_lock<std::mutex> turn_;
};

std::string run_to_json(const faultline_scenario& scenario, const Callbacks& callbacks) {
  harness::RunReport report{scenario.written.document.path, scenario.resolve()};
  callbacks.warn(report.input.warnings);
  const auto hook = std::make_shared<JsonHook>(callbacks.all, report.input.scenario);
  runner::Extensions extensions;
  if (callbacks.all.hook != nullptr) extensions.hooks.push_back(hook);
  if (callbacks.all.device != nullptr) {
    extensions.device = [&](const faultline_pins_in& in, faultline_pins_out& out) {
      return callbacks.all.device(callbacks.all.context, &in, &out) == 0;
    };
  }
  report.result = runner::run(
      report.input.scenario, [&](double /*done*/) { return !hook->mistake && callbacks.goes_on(); },
      extensions);
  if (hook->mistake) throw std::invalid_argument(*hook->mistake);
  return harness::to_json(report);
}

std::string sweep_to_json(const Scenario::State& written, const Callbacks& callbacks, int threads) {
  require(callbacks.all.hook == nullptr && callbacks.all.device == nullptr,
          "a sweep takes no hook and no device; run each point instead");
  require(!harness::is_swept_campaign(written.document.merged(written.overrides)),
          "this sweep is of a campaign; use `faultline campaign`");
  const harness::SweepPlan plan(written.document, written.overrides);
  callbacks.warn(plan.check_points());
  sweep::Sweep sweep(plan.spec());
  // Simulations in parallel would need processes.
  std::vector<std::unique_ptr<sweep::Worker>> workers(
      plan.method() == sweep::Method::kSimulate ? 1 : threads);
  for (auto& worker : workers) worker = sweep::make_sweep_worker(plan.spec());
  const auto pool = sweep::make_thread_pool(std::move(workers));
  while (!sweep.is_done() && callbacks.goes_on()) sweep.step(*pool);
  return harness::sweep_json(plan, sweep, harness::find_crossings(plan, sweep, threads, [&] {
                               return callbacks.goes_on();
                             }));
}

char* copy_for_c(const std::string& text) {
  return std::strcpy(new char[text.size() + 1], text.c_str());
}

}  // namespace
}  // namespace faultline::api

using faultline::api::c_call;
using faultline::api::require;
using faultline::harness::Document;

int faultline_scenario_from_text(const char* yaml, faultline_scenario** scenario) {
  return c_call({yaml, scenario}, [&] {
    *scenario = new faultline_scenario{{Document::from_text(yaml, "scenario")}};
  });
}

int faultline_scenario_from_file(const char* path, faultline_scenario** scenario) {
  return c_call({path, scenario},
                [&] { *scenario = new faultline_scenario{{Document::from_file(path)}}; });
}

void faultline_scenario_free(faultline_scenario* scenario) { delete scenario; }

int faultline_scenario_set(faultline_scenario* scenario, const char* key_path, const char* value) {
  return c_call({scenario, key_path, value}, [&] {
    const std::string assignment = std::string(key_path) + "=" + value;
    scenario->written.overrides.push_back(
        faultline::harness::parse_override(assignment, assignment));
  });
}

int faultline_run(const faultline_scenario* scenario, const faultline_callbacks* callbacks,
                  char** json) {
  return c_call({scenario, json}, [&] {
    using namespace faultline::api;
    const OneAtATime turn;
    *json = copy_for_c(run_to_json(*scenario, Callbacks(callbacks)));
  });
}

int faultline_sweep(const faultline_scenario* scenario, const faultline_callbacks* callbacks,
                    int threads, char** json) {
  return c_call({scenario, json}, [&] {
    using namespace faultline::api;
    require(threads >= 0 && threads <= 4096, "threads must be from 0 to 4096");
    const OneAtATime turn;
    *json = copy_for_c(sweep_to_json(scenario->written, Callbacks(callbacks),
                                     threads > 0 ? threads : faultline::sweep::available_cores()));
  });
}

void faultline_json_free(char* json) { delete[] json; }
