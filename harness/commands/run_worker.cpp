#include "harness/commands/run_worker.h"

#include "harness/chaos/device_library.h"
#include "harness/commands/interrupt.h"
#include "harness/commands/progress_bar.h"
#include "harness/commands/workers.h"
#include "harness/input/yaml.h"
#include "harness/pictures/run_pictures.h"
#include "harness/text/wrapping.h"
#include "sweep/child_worker.h"

namespace faultline::harness {
namespace {

// CBOR keeps every number and every byte of a user's text as it is.
template <typename Bytes>
Bytes bytes_of(const Json& json) {
  const std::vector<std::uint8_t> bytes = Json::to_cbor(json);
  return {bytes.begin(), bytes.end()};
}

template <typename Bytes>
Json json_in(const Bytes& bytes) {
  return Json::from_cbor(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
}

// A task's point is the number of its file.
class RunWorker final : public sweep::Worker {
 public:
  explicit RunWorker(const std::string& packed) : job_(json_in(packed)) { catch_interrupts(); }

  Numbers work(const sweep::Task& task) override {
    const Json& file = job_["files"][task.point];
    const std::string name = file["name"];
    RunReport report{name,
                     resolve(parse_yaml(file["keys"].get<std::string>(), {name, Origin::kFile}))};
    report.input.warnings = file["warnings"];
    return bytes_of<Numbers>(
        run_here(report, RunRequest(job_["request"]), {}, [](double /*done*/) {}).pack());
  }

 private:
  Json job_;
};

std::string pack_job(std::span<const RunReport> reports, const RunRequest& request) {
  Json job{{"request", request.pack()}};
  for (const RunReport& report : reports) {
    job["files"].push_back({{"name", report.file},
                            {"keys", to_yaml(report.input.keys)},
                            {"warnings", report.input.warnings}});
  }
  return static_cast<char>(PackedJob::Kind::kRun) + bytes_of<std::string>(job);
}

}  // namespace

RunRequest::RunRequest(const ScenarioOptions& options, const RunOptions& flags)
    : wants_json(!options.json.empty()),
      wants_page(!options.html.empty()),
      wants_coverage(!options.coverage.empty()),
      skips(!flags.runs_every_frame),
      device(options.device),
      line_width(harness::line_width()) {}

RunRequest::RunRequest(const Json& packed)
    : wants_json(packed[0]),
      wants_page(packed[1]),
      wants_coverage(packed[2]),
      skips(packed[3]),
      device(packed[4]),
      line_width(packed[5]) {}

Json RunRequest::pack() const {
  return {wants_json, wants_page, wants_coverage, skips, device, line_width};
}

RunViews RunViews::unpack(const Json& packed) {
  const Json& junit = packed[1];
  RunViews views{packed[0], {junit[0], junit[1], junit[2], junit[3], junit[4]}, packed[2]};
  views.json = packed[3];
  views.page = packed[4];
  if (!packed[5].is_null())
    views.coverage.emplace().hits = packed[5].get<std::vector<std::uint64_t>>();
  return views;
}

Json RunViews::pack() const {
  return Json::array(
      {text, Json::array({junit.file, junit.name, junit.complaint, junit.is_error, junit.seconds}),
       passed, json, page, coverage ? Json(coverage->hits) : Json()});
}

RunViews run_here(RunReport& report, const RunRequest& request, runner::Extensions extensions,
                  const std::function<void(double done)>& show_progress) {
  const ProgressBar stopwatch("");
  if (!request.device.empty()) extensions.device = DeviceLibrary(request.device).open();
  std::optional<RunPictures> pictures;
  if (request.wants_page) pictures.emplace(report.input.scenario).add_to(extensions);
  extensions.keeps_timeline = request.wants_page;
  extensions.keeps_coverage = request.wants_coverage;
  extensions.skips = request.skips;
  const auto goes_on = [&](double done) {
    show_progress(done);
    return !was_interrupted();
  };
  report.result = runner::run(report.input.scenario, goes_on, extensions);
  RunViews views{summary_of(report).text(request.line_width),
                 junit_case(report, stopwatch.seconds_taken()), report.result.passed()};
  if (request.wants_json) views.json = run_json(report);
  if (pictures) views.page = page_of(report, pictures->view(report));
  views.coverage = report.result.coverage;
  return views;
}

void run_side_by_side(std::span<RunReport> reports, const RunRequest& request, int cores,
                      const std::function<void(RunViews)>& take) {
  const std::string job = pack_job(reports, request);
  std::vector<std::unique_ptr<sweep::Worker>> workers(std::min<std::size_t>(cores, reports.size()));
  std::vector<sweep::Worker*> running;
  for (auto& worker : workers) {
    worker = sweep::spawn_worker("/proc/self/exe", kWorkerCommand, job);
    running.push_back(worker.get());
  }
  const auto pool = sweep::make_thread_pool(std::move(workers));
  ProgressBar bar(std::to_string(reports.size()) + " scenarios");
  std::map<std::size_t, RunViews> early;
  std::size_t submitted = 0;
  std::size_t taken = 0;
  run_tasks(
      *pool,
      [&] {
        return submitted < reports.size() ? std::optional(sweep::Task{submitted++}) : std::nullopt;
      },
      [&](const sweep::WorkerPool::Answer& answer) {
        early.emplace(answer.task.point, RunViews::unpack(json_in(answer.numbers)));
        for (; early.contains(taken); ++taken) {
          bar.clear();
          take(std::move(early.extract(taken).mapped()));
        }
      },
      // After an interrupt each run still tells how far it got.
      [&] {
        bar.show(static_cast<double>(taken + early.size()) / static_cast<double>(reports.size()));
        for (sweep::Worker* worker : running) {
          if (was_interrupted()) worker->hurry();
        }
        return true;
      });
}

std::unique_ptr<sweep::Worker> make_run_worker(const std::string& packed) {
  return std::make_unique<RunWorker>(packed);
}

}  // namespace faultline::harness
