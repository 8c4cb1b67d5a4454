// Jobs and collectives against the published runs of tests/published.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "harness/input/yaml.h"
#include "tests/support/scenarios.h"
#include "workload/job/gpu_share.h"

namespace faultline::testing {
namespace {

using harness::Node;

// By the name of each figure that a row may give: the model's value of it.
using ModelFigures = std::map<std::string, double>;

// Prints each row, and returns the sizes of the errors in rising order, by the rows' use.
std::map<std::string, std::vector<double>> errors_against(
    const std::string& file, const std::string& more,
    const std::function<ModelFigures(const std::string& yaml)>& model) {
  const std::string path = source_path("tests/published/" + file + ".yaml");
  std::map<std::string, std::vector<double>> errors;
  const Node sources = harness::parse_yaml(read_file(path), {path, harness::Origin::kFile});
  for (const Node& source : sources.children) {
    for (const Node& row : source.find("rows")->children) {
      const std::string workload = to_inline_yaml(*row.find("workload"));
      const std::string yaml = fmt::format("{{preset: {}, fidelity: flow, {}, {}}}",
                                           row.find("preset")->text, more, workload.substr(1));
      for (const auto& [figure, value] : model(yaml)) {
        if (row.find(figure) == nullptr) continue;
        const double ratio = value / std::stod(row.find(figure)->text);
        // A step is judged by its time, whatever the source gives.
        const double error = (file == "training" && figure != "step_s" ? 1 / ratio : ratio) - 1;
        fmt::print("{:+6.1f}% {:5} {} {} {}\n", 100 * error, row.find("use")->text, figure,
                   row.find("preset")->text, workload);
        for (const std::string& use : {row.find("use")->text, std::string("all")})
          errors[use].push_back(std::abs(error));
      }
    }
  }
  for (auto& [use, sizes] : errors) std::ranges::sort(sizes);
  return errors;
}

void expect_within(const std::map<std::string, std::vector<double>>& errors, double median,
                   double worst) {
  ASSERT_EQ(errors.size(), 3);
  for (const auto& [use, sizes] : errors) {
    fmt::print("{}: {} figures, median {:.1f}%, worst {:.1f}%\n", use, sizes.size(),
               100 * sizes[sizes.size() / 2], 100 * sizes.back());
    EXPECT_LT(sizes[sizes.size() / 2], median) << use;
    EXPECT_LT(sizes.back(), worst) << use;
  }
}

TEST(Published, Training) {
  const auto model = [](const std::string& yaml) -> ModelFigures {
    const workload::JobConfig job = resolve_yaml(yaml).scenario.job.value();
    const double step = workload_figure(run_yaml(yaml), "step_ns") / 1e9;
    const double sequences = 1.0 * job.dp * job.batch / step / job.gpus();
    return {{"step_s", step},
            {"tokens_per_s", sequences * job.sequence},
            {"tflops", sequences * sequence_flops(job) / 1e12}};
  };
  expect_within(
      errors_against("training", "network: {}, duration: 1s, workload: {kind: training", model),
      0.08, 0.2);
}

TEST(Published, Inference) {
  const auto model = [](const std::string& yaml) -> ModelFigures {
    const workload::JobResult job = run_yaml(yaml).job.value().figures;
    return {{"tokens_per_s", job.tokens_per_s},
            {"ttft_ms", to_seconds(job.service.value().first_token.mean()) * 1e3},
            {"inter_token_ms", to_seconds(job.service.value().between_tokens.mean()) * 1e3}};
  };
  expect_within(errors_against("inference", "workload: {kind: inference, precision: fp8", model),
                0.15, 0.35);
}

TEST(Published, Collectives) {
  const auto model = [](const std::string& yaml) -> ModelFigures {
    return {{"time_us", workload_figure(run_yaml(yaml), "time_ns") / 1e3}};
  };
  expect_within(errors_against("collectives", "workload: {kind: collective", model), 0.1, 0.3);
}

// DeepEP's low-latency kernels send each of 128 tokens to 8 experts, with 8 GPUs in a node and
// 400 Gb/s for each. The times are those of docs/legacy.md in deepseek-ai/DeepEP at dd758ca.
TEST(Published, AllToAllOverTheNetwork) {
  const workload::ScaleOut network =
      resolve_yaml("{preset: hgx-h100, network: {}, workload: {kind: training}}")
          .scenario.job.value()
          .network;
  for (const auto& [gpus, dispatch_us, combine_us] : {std::tuple{16, 118, 195},
                                                      {32, 155, 273},
                                                      {64, 173, 314},
                                                      {128, 192, 369},
                                                      {256, 194, 360}}) {
    for (const auto& [value_bytes, published_us] : {std::pair{1, dispatch_us}, {2, combine_us}})
      EXPECT_NEAR(
          network.time(workload::Operation::kAllToAll, 128.0 * 8 * 7168 * value_bytes, gpus, 8)
                  .seconds *
              1e6 / published_us,
          1, 0.16)
          << gpus;
  }
}

}  // namespace
}  // namespace faultline::testing
