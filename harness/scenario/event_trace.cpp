#include "harness/scenario/event_trace.h"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "harness/input/quantity.h"
#include "harness/input/spelling.h"
#include "harness/report/json.h"
#include "harness/scenario/trace_targets.h"

namespace faultline::harness {
namespace {

struct TraceEvent {
  LongDuration at;
  bool is_end;
  std::string node;
  std::string fault;  // All that tells it from the node's others.
  std::string cause;

  auto operator<=>(const TraceEvent&) const = default;
};

Json parse_events(std::string_view text, const Place& file) {
  try {
    Json events = Json::parse(text);
    if (!events.is_array())
      throw InputError(file.at(1, 1), "a trace in JSON is a list of events, and starts with [");
    return events;
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte - 1);
    const auto column = static_cast<int>(before.size() - (before.rfind('\n') + 1)) + 1;
    throw InputError(file.at(1 + static_cast<int>(std::ranges::count(before, '\n')), column),
                     before.size() >= text.size()
                         ? "the JSON ends too soon; copy the file again"
                         : "this is not JSON; look for a stray comma, bracket or quote");
  } catch (const Json::out_of_range&) {
    throw InputError(file, "a number in the JSON is too large");
  }
}

// In lower case. It is empty if there is none.
std::string text_at(const Json& object, std::string_view key) {
  if (!object.is_object()) return "";
  for (const auto& [name, value] : object.items()) {
    if (fold(name) != key || value.is_null()) continue;
    return boost::to_lower_copy(
        boost::trim_copy(value.is_string() ? value.get<std::string>() : compact(value)));
  }
  return "";
}

TraceEvent read_event(const Json& json, std::size_t number, const Place& file) {
  const auto refuse = [&](const std::string& problem) {
    return InputError(file, fmt::format("event {} {}", number, problem));
  };
  const auto needed = [&](const char* key) {
    std::string text = text_at(json, key);
    if (text.empty())
      throw refuse(fmt::format("has no {}; each has node_id, event_time and event_type", key));
    return text;
  };
  TraceEvent event{.node = needed("node_id")};
  const std::optional<double> days = parse_number(needed("event_time"));
  if (!days || *days < 0 || *days > 1e6)
    throw refuse(fmt::format("has the event_time {}; give the days since the start",
                             quote(needed("event_time"))));
  event.at = std::chrono::round<LongDuration>(*days * Seconds(std::chrono::days{1}));
  const std::string type = fold(needed("event_type"));
  if (type != "fault_start" && type != "fault_end")
    throw refuse(fmt::format("has the event_type {}; use fault_start or fault_end", quote(type)));
  event.is_end = type == "fault_end";
  event.cause = text_at(json, "fault_type");
  if (const Json fault = Json::parse(event.cause, nullptr, false); fault.is_object()) {
    event.cause = text_at(fault, "class");
    event.fault = text_at(fault, "level") + '\n' + text_at(fault, "desc");
  }
  if (event.cause.empty()) event.cause = "trace";
  return event;
}

}  // namespace

bool is_event_trace(std::string_view text) {
  std::string first;
  for (std::size_t at = 0; at < text.size() && first.size() < 2; ++at) {
    if (std::isspace(static_cast<unsigned char>(text[at])) == 0) first += text[at];
  }
  return first == "[{" || first == "[]" || first == "{\"" || first == "[";
}

// An end belongs to the node's oldest open fault of its type, or else to its oldest of any.
std::vector<std::string> read_event_trace(std::string_view text, const Place& file,
                                          campaign::Config& config) {
  std::vector<TraceEvent> events;
  std::set<std::string> names;
  std::set<std::string> causes;
  for (const Json& json : parse_events(text, file)) {
    names.insert(events.emplace_back(read_event(json, events.size() + 1, file)).node);
    causes.insert(events.back().cause);
  }
  std::ranges::sort(events);
  std::vector<std::string> warnings;
  const auto places = place_nodes(names, file, config, warnings);
  for (const std::string& cause : causes) cause_named(cause, file, config);
  const auto add = [&](const TraceEvent& event, LongDuration from, LongDuration to) {
    config.trace.push_back({from, std::max(to, from + LongDuration{1}), places.at(event.node),
                            cause_named(event.cause, file, config)});
  };
  std::map<std::string, std::vector<const TraceEvent*>> open;
  std::size_t without_start = 0;
  for (const TraceEvent& event : events) {
    std::vector<const TraceEvent*>& starts = open[event.node];
    if (!event.is_end) {
      starts.push_back(&event);
    } else if (starts.empty()) {
      ++without_start;
      add(event, LongDuration{-1}, event.at);
    } else {
      auto start = std::ranges::find_if(starts, [&](const TraceEvent* one) {
        return one->cause == event.cause && one->fault == event.fault;
      });
      if (start == starts.end()) start = starts.begin();
      add(**start, (*start)->at, event.at);
      starts.erase(start);
    }
  }
  std::size_t without_end = 0;
  for (const auto& [node, starts] : open) {
    without_end += starts.size();
    for (const TraceEvent* start : starts) add(*start, start->at, LongDuration::max());
  }
  for (const auto& [count, remark] :
       {std::pair{without_start, "have no start, and are taken to be there from the beginning"},
        {without_end, "have no end, and are taken to be never repaired"}}) {
    if (count > 0)
      warnings.push_back(
          fmt::format("{}: warning: {} of the faults {}", file.describe(), count, remark));
  }
  std::erase_if(config.trace,
                [](const campaign::Outage& outage) { return outage.to <= LongDuration{}; });
  std::ranges::sort(config.trace);
  return warnings;
}

}  // namespace faultline::harness
