#include "harness/report/workload_text.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/text/numbers_in_words.h"
#include "runner/result_totals.h"

namespace faultline::harness {
namespace {

std::string percent(const std::optional<double>& share) {
  return share ? fmt::format("{:.2f}%", 100 * *share) : "-";
}

std::string describe_step_time(double seconds) {
  return seconds < to_seconds(kLongestRun) ? describe(from_seconds(seconds)) : "over 100 days";
}

std::string describe_replica(const workload::Replica& replica, const workload::Replica& first) {
  if (replica.groups.empty()) return "dropped";
  std::string text = fmt::format("TP {}", replica.degree());
  if (replica.batch != first.batch) text += fmt::format(" with batch {}", replica.batch);
  if (replica.power != 1) text += fmt::format(" at {:.2f} x power", replica.power);
  if (replica.degree() == first.degree() && replica.groups != first.groups)
    text += fmt::format(" from gpu{}", replica.groups.front().front());
  return text;
}

// The largest first. What rounds to nothing is left out.
std::string describe_parts(const workload::JobResult::Step& step) {
  std::vector<std::pair<double, std::string_view>> parts{
      {step.compute(), "compute"}, {step.bubble, "bubble"}, {step.optimizer, "optimizer"}};
  for (std::size_t at = 0; at < workload::kPurposeNames.size(); ++at)
    parts.emplace_back(step.exposed.values[at], workload::kPurposeNames[at]);
  std::ranges::sort(parts, std::greater{});
  std::vector<std::string> words;
  for (const auto& [seconds, what] : parts) {
    if (seconds / step.seconds >= 0.0005)
      words.push_back(fmt::format("{} {:.1f}%", what, 100 * seconds / step.seconds));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string describe_times(const observe::LatencyHistogram& histogram) {
  const auto times = runner::summary_of(histogram);
  return times ? fmt::format("mean {}, p50 {}, p99 {}, max {}", describe(times->mean),
                             describe(times->p50), describe(times->p99), describe(times->max))
               : "none";
}

void add_service(const workload::JobResult& job, Table& table) {
  const workload::ServiceResult& service = job.service.value();
  table.add_row({"requests", fmt::format("{} done, at {:.5g} tokens/s; {} met the latency target",
                                         service.finished, job.tokens_per_s,
                                         percent(service.share_on_target()))});
  table.add_row({"first token", describe_times(service.first_token)});
  table.add_row({"next tokens", describe_times(service.between_tokens)});
}

void add_replicas(const workload::JobResult& job, Table& table) {
  constexpr std::size_t kMostChanges = 5;
  for (std::size_t index = 0; index < job.replicas.size(); ++index) {
    const auto& changes = job.replicas[index];
    if (changes.size() == 1) continue;
    std::string text = describe_replica(changes[0].replica, changes[0].replica);
    const std::size_t first = changes.size() > kMostChanges ? changes.size() - kMostChanges + 1 : 1;
    if (first > 1) text += fmt::format("; {} change{}", first - 1, first > 2 ? "s" : "");
    for (std::size_t at = first; at < changes.size(); ++at)
      text += fmt::format("; {}: {}", describe(changes[at].at - kStart),
                          describe_replica(changes[at].replica, changes[0].replica));
    table.add_row({fmt::format("replica {}", index), text});
  }
}

}  // namespace

std::string describe_fabric(const RunReport& report) {
  const runner::Scenario& scenario = report.input.scenario;
  const nvswitch::Topology& topology = scenario.topology;
  if (topology.links() == 1 && scenario.has_traffic()) return "";
  const Node& keys = *report.input.keys.find("workload");
  const auto text_of = [&](std::string_view key) { return keys.find(key)->text; };
  std::string work;
  if (const auto& job = scenario.job) {
    work = fmt::format(
        "{} of {}, TP {}{} x PP {} x DP {}{}, policy {}", text_of("kind"),
        keys.find("model")->is_map() ? fmt::format("{:.3g} parameters", job->model.parameters())
                                     : text_of("model"),
        job->tp, job->cp > 1 ? fmt::format(" x CP {}", job->cp) : "", job->pp, job->dp,
        job->ep > 1 ? fmt::format(" with EP {}", job->ep) : "", name(job->policy));
  } else if (scenario.collective) {
    work = fmt::format("{} {} of {} on {} GPUs",
                       report.result.collective
                           ? std::string(name(report.result.collective->algorithm))
                           : text_of("algorithm"),
                       text_of("operation"), text_of("bytes"), text_of("gpus"));
  } else {
    work = fmt::format("{} traffic at load {}", text_of("pattern"), scenario.traffic.load);
  }
  const int switches = topology.nodes() - topology.gpus();
  return fmt::format("{} GPUs, {} switch{}, {}; {}\n", topology.gpus(), switches,
                     switches == 1 ? "" : "es", counted(topology.links(), "link"), work);
}

void add_workload_rows(const runner::RunResult& result, Table& table) {
  if (const auto& collective = result.collective) {
    table.add_row(
        {"collective",
         collective->time
             ? fmt::format("{}, at a bus bandwidth of {:.4g} GB/s{}", describe(*collective->time),
                           collective->bus_bytes / to_nanoseconds(*collective->time),
                           collective->carried_numbers ? "; its numbers were checked" : "")
             : "did not finish"});
  }
  if (!result.job) return;
  const workload::JobResult& job = result.job->figures;
  table.add_row(
      {"job",
       fmt::format("goodput {}, MFU {}, {} of work lost; restarts: {}, {}rollbacks: {}",
                   percent(result.job->goodput), percent(job.mfu), describe(job.lost_work),
                   job.restarts, job.rollbacks > job.restarts ? "" : "of which ", job.rollbacks)});
  table.add_row(
      {"steps", fmt::format("{} done; a healthy one takes {}, {} of it only communicating",
                            job.steps, describe_step_time(job.step.seconds),
                            describe_step_time(job.step.communication))});
  if (std::isfinite(job.step.seconds)) table.add_row({"step time", describe_parts(job.step)});
  if (job.service) add_service(job, table);
  add_replicas(job, table);
  if (const auto& blind = result.job->goodput_without_monitor)
    table.add_row({"monitor", fmt::format("without its rules the goodput is {}", percent(blind))});
}

Table comparison_table(const runner::RunResult& result) {
  if (result.comparison.empty()) return {};
  std::vector<std::string> titles{"policy", "goodput", "MFU", "lost work", "restarts", "rollbacks"};
  if (result.job->figures.service) titles.insert(titles.end(), {"on target", "p99 next token"});
  Table table(titles);
  for (const auto& [policy, job, goodput, unused] : result.comparison) {
    std::vector row{std::string(name(policy)),
                    percent(goodput),
                    percent(job.mfu),
                    describe(job.lost_work),
                    std::to_string(job.restarts),
                    std::to_string(job.rollbacks)};
    if (job.service) {
      const auto times = runner::summary_of(job.service->between_tokens);
      row.insert(row.end(),
                 {percent(job.service->share_on_target()), times ? describe(times->p99) : "-"});
    }
    table.add_row(row);
  }
  return table;
}

}  // namespace faultline::harness
