// The points of a sweep as tables.

#include <fmt/format.h>

#include <map>

#include "harness/report/figure_views.h"
#include "harness/report/sweep_report.h"
#include "harness/report/swept_keys.h"
#include "harness/text/numbers_in_words.h"
#include "runner/run_result.h"

namespace faultline::harness {
namespace {

struct FigureColumn {
  std::string_view title;
  std::string_view figure;
  Notation notation;
};

constexpr std::array kErrorColumns{
    FigureColumn{"raw BER", "raw_ber", Notation::kRatio},
    FigureColumn{"codeword errors", "codeword_error_ratio", Notation::kRatio},
    FigureColumn{"frame loss", "frame_loss_ratio", Notation::kRatio},
    FigureColumn{"post-FEC BER", "post_fec_ber", Notation::kRatio},
    FigureColumn{"replay prob.", "replay_probability", Notation::kRatio},
};

constexpr std::array kCostColumns{
    FigureColumn{"goodput, GB/s", "goodput_gbytes_per_s", Notation::kPlain},
    FigureColumn{"added latency, ns", "added_latency_ns", Notation::kPlain},
    FigureColumn{"replay every", "mean_time_between_replays_s", Notation::kSeconds},
    FigureColumn{"retrain every", "mean_time_between_retrainings_s", Notation::kSeconds},
    FigureColumn{"link FIT", "link_fit", Notation::kRatio},
};

// What only some methods and workloads give, by its title.
using Extras = std::vector<std::pair<std::string, std::string>>;

Extras sampling_of(const sweep::PointResult& result) {
  if (result.observed) return {};
  if (const auto size = result.effective_sample_size)
    return {{"effective samples", plain(*size, 2)}};
  if (result.codewords) return {{"codewords", plain(static_cast<double>(*result.codewords), 3)}};
  return {};
}

Extras run_of(const sweep::PointResult& result) {
  if (!result.observed) return {};
  Extras extras;
  const auto add = [&](const char* title, std::string_view name, double scale, const char* format) {
    if (const auto value = result.workload_figure(name))
      extras.emplace_back(title, fmt::format(fmt::runtime(format), scale * *value));
  };
  if (const auto tail = result.workload_figure("response_p99_ns"))
    extras.emplace_back("p99 response", time_in_words(*tail / 1e9, 4));
  add("bus bandwidth, GB/s", "bus_gbytes_per_s", 1, "{:.4g}");
  if (result.workload_figure("inter_token_p99_ns")) {
    add("tokens/s", "tokens_per_s", 1, "{:.5g}");
    add("p99 between tokens, ms", "inter_token_p99_ns", 1e-6, "{:.4g}");
    add("on target", "on_target", 100, "{:.2f}%");
  } else if (result.workload_figure("goodput")) {
    add("job's goodput", "goodput", 100, "{:.2f}%");
    add("step, ms", "step_ns", 1e-6, "{:.4g}");
    add("in collectives, ms", "communication_ns", 1e-6, "{:.4g}");
  }
  extras.emplace_back("peak buffer", std::to_string(result.observed->peak_replay_flits));
  extras.emplace_back("run", result.observed->passed ? "passed" : "FAILED");
  return extras;
}

// Collects which columns rest on which assumptions.
class PointTables {
 public:
  PointTables(const SweepPlan& plan, const sweep::Sweep& sweep) : plan_(plan), sweep_(sweep) {}

  Table table(std::span<const FigureColumn> columns,
              Extras (*extras_of)(const sweep::PointResult&)) {
    Cells titles = key_titles(plan_.params(0));
    const std::size_t keys = titles.size();
    for (const FigureColumn& column : columns) titles.emplace_back(column.title);
    std::vector<Cells> rows;
    for (std::size_t point = 0; point < plan_.points(); ++point) {
      const auto& result = sweep_.states()[point].result;
      if (!result) continue;
      Cells& row = rows.emplace_back(key_cells(plan_.params(point)));
      for (const FigureColumn& column : columns) {
        const analysis::Figure figure = plan_.figure(point, *result, column.figure);
        row.push_back(figure_text(figure, column.notation));
        assumed_[column.title] |= figure.assumes;
      }
      for (const auto& [title, text] : extras_of(*result)) {
        const auto at = static_cast<std::size_t>(
            std::find(titles.begin() + std::ssize(columns) + static_cast<std::ptrdiff_t>(keys),
                      titles.end(), title) -
            titles.begin());
        if (at == titles.size()) titles.push_back(title);
        row.resize(titles.size(), "-");
        row[at] = text;
      }
    }
    Table table(titles, keys);
    for (Cells& row : rows) {
      row.resize(titles.size(), "-");
      table.add_row(std::move(row));
    }
    return table;
  }

  // One line for each set of columns.
  std::string assumptions() const {
    std::map<std::string, Cells> meanings;
    for (const analysis::AssumptionInfo& assumption : analysis::assumptions()) {
      // The tables stop far short of that range.
      if (assumption.flag == analysis::kBelowRange) continue;
      Cells titles;
      for (const auto& [title, assumed] : assumed_) {
        if ((assumed & assumption.flag) != 0) titles.emplace_back(title.substr(0, title.find(',')));
      }
      if (!titles.empty()) meanings[listed(titles)].emplace_back(assumption.meaning);
    }
    std::string text;
    for (const auto& [titles, all] : meanings)
      text += fmt::format("For {}: {}.\n", titles, fmt::join(all, "; "));
    return text;
  }

 private:
  const SweepPlan& plan_;
  const sweep::Sweep& sweep_;
  std::map<std::string_view, std::uint32_t> assumed_;  // By title.
};

}  // namespace

void add_points(const SweepPlan& plan, const sweep::Sweep& sweep, Summary& summary) {
  PointTables tables(plan, sweep);
  const Table errors = tables.table(kErrorColumns, sampling_of);
  if (errors.rows().empty()) return;
  std::optional<runner::Scenario> first;
  if (plan.method() == sweep::Method::kSimulate) first = plan.resolve_point(0).scenario;
  // A collective or a job has figures of its own.
  const bool has_traffic = !first || first->has_traffic();
  summary.start_part("points");
  const auto is_clean = [](const sweep::PointState& state) {
    return !state.result || state.result->figures.raw_ber.estimate.value == 0;
  };
  if (has_traffic || !std::ranges::all_of(sweep.states(), is_clean)) {
    summary.heading("Errors");
    summary.table(errors);
  }
  summary.heading(has_traffic ? "What they cost" : "The workload");
  summary.table(
      tables.table(std::span(kCostColumns).first(has_traffic ? kCostColumns.size() : 0), run_of));
  summary.start_part("legend");
  summary.paragraph(
      "Unmarked figures are exact. < and > mark bounds, ~ a closed form or an estimate, and \u00b1 "
      "or x a 95% interval.");
  if (first && first->fidelity == link::Fidelity::kFlow && !first->faults.empty())
    summary.paragraph(
        "At flow fidelity the codeword errors, the frame loss, the post-FEC BER and the FIT are "
        "those of the channel alone, without the faults.");
  summary.paragraph(tables.assumptions());
}

}  // namespace faultline::harness
