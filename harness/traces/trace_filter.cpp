#include "harness/traces/trace_filter.h"

#include <fmt/core.h>

#include "harness/input/input_error.h"
#include "harness/input/quantity.h"
#include "harness/input/spelling.h"

namespace faultline::harness {
namespace {

void read_window(const std::string& window, Duration duration, TraceFilter& filter) {
  const Place flag("--window " + window, Origin::kOverride);
  constexpr std::string_view kForm = "write it as FROM:TO, such as 5us:8us; either may be left out";
  const std::size_t colon = window.find(':');
  if (colon == std::string::npos) throw InputError(flag, kForm);
  for (const auto& [text, end] :
       {std::pair{window.substr(0, colon), &filter.from}, {window.substr(colon + 1), &filter.to}}) {
    if (text.empty()) continue;
    const std::optional<Duration> time = parse_duration(text);
    if (!time || *time < Duration{}) throw InputError(flag, kForm);
    *end = kStart + *time;
  }
  if (filter.from >= filter.to) throw InputError(flag, "it must end after it starts");
  if (filter.from >= kStart + duration)
    throw InputError(flag,
                     fmt::format("the run ends at {}; start it earlier", exact_text(duration)));
}

}  // namespace

TraceFilter::TraceFilter(const std::string& window, const std::vector<std::string>& ports,
                         const nvswitch::Topology& topology, Duration duration)
    : is_kept(2 * static_cast<std::size_t>(topology.links()), ports.empty()) {
  if (!window.empty()) read_window(window, duration, *this);
  for (const std::string& written : ports) {
    std::string name = fold(written);
    if (name.ends_with(".*")) name.resize(name.size() - 2);
    if (const auto port = topology.find_port(name)) {
      is_kept[port->index()] = true;
    } else if (const auto node = topology.find_node(name)) {
      for (const nvswitch::LinkEnd end : topology.ports(*node)) is_kept[end.index()] = true;
    } else if (const std::vector<int>* trunk = topology.find_trunk(name)) {
      for (const int link : *trunk) {
        for (int end = 0; end < link::kEnds; ++end)
          is_kept[nvswitch::LinkEnd{link, end}.index()] = true;
      }
    } else {
      throw InputError(
          {"--ports " + written, Origin::kOverride},
          "the topology has no such port, GPU or switch; name one such as gpu0.link0 or gpu1");
    }
  }
}

}  // namespace faultline::harness
