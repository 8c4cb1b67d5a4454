#include "harness/gates/comparison.h"

#include <map>

#include "core/layer.h"
#include "harness/report/figure_sense.h"

namespace faultline::harness {
namespace {

// Inputs, and details of which another field is the sum or the verdict.
constexpr auto kUnjudged = std::to_array<std::string_view>(
    {"scenario",   "params",       "assumptions", "events",       "cost",
     "checks",     "alerts",       "candidates",  "pareto_front", "intervals",
     "other_code", "alternatives", "replicas",    "failures",     "counterexample",
     "crossings",  "segments",     "lanes",       "simulated",    "rare_event"});

const Json& member(const Json& object, const std::string& key) {
  static const Json kNothing;
  return object.contains(key) ? object[key] : kNothing;
}

// A bound that is worked out from the codeword error ratio is as uncertain as that ratio. Its own
// interval, which starts at 0, would let it grow without end.
std::optional<Estimate> estimate_of(const Json& parent, const std::string& key) {
  const Json& figure = member(parent, key);
  const Json& value = figure.is_object() ? member(figure, "value") : figure;
  if (!value.is_number()) return std::nullopt;
  const Json& basis = member(figure, "basis");
  if ((basis == "upper_bound" || basis == "lower_bound") &&
      std::ranges::count(member(figure, "assumes"), "none_seen") == 0) {
    const bool is_sampled = member(member(parent, "codeword_error_ratio"), "basis") == "sampled";
    const Estimate ratio = (is_sampled ? estimate_of(parent, "codeword_error_ratio") : std::nullopt)
                               .value_or(Estimate{1, 1, 1});
    return Estimate{1, ratio.low / ratio.value, ratio.high / ratio.value} * value.get<double>();
  }
  const Json& ends = figure.is_object() ? figure : member(member(parent, "intervals"), key);
  const auto end = [&](const char* side) -> double {
    return member(ends, side).is_number() ? ends[side] : value;
  };
  return Estimate{value, end("low"), end("high")};
}

std::string identity_of(const Json& item) {
  std::string identity;
  for (const auto& [key, value] : member(item, "params").items())
    identity += (identity.empty() ? "" : ", ") + key + "=" +
                (value.is_string() ? value.get<std::string>() : value.dump());
  for (const char* key : {"id", "name", "file", "policy"}) {
    if (identity.empty() && member(item, key).is_string()) identity = item[key];
  }
  return identity;
}

class Comparer {
 public:
  explicit Comparer(double tolerance) : tolerance_(tolerance) {}

  // The members of `latency_ns` and the like have its sense.
  void compare_members(const Json& before, const Json& after, const std::string& path,
                       std::optional<Better> sense) {
    for (const auto& [key, old] : before.items()) {
      if (std::ranges::count(kUnjudged, key) > 0 || (key == "ports" && before.contains("totals")))
        continue;
      const std::string place = path.empty() ? key : path + "." + key;
      const Json& now = member(after, key);
      const std::optional<Better> own = sense ? sense : better_of(key);
      if (old.is_array()) {
        compare_items(old, now, place);
      } else if (old.is_object() && !old.contains("value")) {
        compare_members(old, now, place, own);
      } else if (key == "passed" || key == "complete" || key == "absorbed_by") {
        compare_verdicts(old, now, place);
      } else if (own && !(now.is_null() && key.ends_with("_after_ns"))) {
        compare_figures(estimate_of(before, key), estimate_of(after, key), *own, place);
      }
    }
  }

  Comparison comparison;

 private:
  void compare_items(const Json& before, const Json& after, const std::string& path) {
    std::multimap<std::string, const Json*> unmatched;
    for (const Json& item : after) unmatched.emplace(identity_of(item), &item);
    for (const Json& item : before) {
      if (!item.is_object() || item.contains("hits")) continue;
      const std::string identity = identity_of(item);
      const std::string place = path + "[" + identity + "]";
      const auto match = unmatched.lower_bound(identity);
      if (match == unmatched.end() || match->first != identity) {
        comparison.worse.push_back({place, "present"});
        continue;
      }
      compare_members(item, *match->second, place, std::nullopt);
      unmatched.erase(match);
    }
  }

  void compare_verdicts(const Json& before, const Json& after, const std::string& path) {
    const auto rank = [](const Json& verdict) {
      if (verdict.is_boolean()) return verdict == true ? std::ptrdiff_t{0} : 1;
      return std::ranges::find(kLayerNames, verdict.is_string() ? verdict.get<std::string>() : "") -
             kLayerNames.begin();
    };
    ++comparison.figures;
    if (rank(before) != rank(after))
      (rank(after) > rank(before) ? comparison.worse : comparison.better)
          .push_back({path, before, after});
  }

  void compare_figures(const std::optional<Estimate>& before, const std::optional<Estimate>& after,
                       Better sense, const std::string& path) {
    constexpr double kRounding = 1e-9;
    if (!before) return;
    ++comparison.figures;
    if (!after) {
      comparison.worse.push_back({path, before->value});
      return;
    }
    const bool has_risen = after->low > before->high;
    if ((!has_risen && after->high >= before->low) ||
        std::abs(after->value - before->value) <=
            std::max(tolerance_, kRounding) * std::abs(before->value))
      return;
    (has_risen == (sense == Better::kLower) ? comparison.worse : comparison.better)
        .push_back({path, before->value, after->value});
  }

  double tolerance_;
};

}  // namespace

std::string_view command_of(const Json& result) {
  for (const auto& [field, command] : {std::pair{"totals", "run"},
                                       {"violations", "chaos"},
                                       {"runs", "run of several files"},
                                       {"method", "sweep"},
                                       {"points", "campaign with a sweep"},
                                       {"policies", "campaign"},
                                       {"candidates", "design"},
                                       {"states", "verify"},
                                       {"ports", "fit"},
                                       {"coverage", "coverage"}}) {
    if (result.contains(field)) return command;
  }
  return "another command";
}

Comparison compare_results(const Json& before, const Json& after, double tolerance) {
  Comparer comparer(tolerance);
  comparer.compare_members(before, after, "", std::nullopt);
  return comparer.comparison;
}

}  // namespace faultline::harness
