#include "harness/report/result_file.h"

#include <fmt/core.h>

#include "harness/input/text_file.h"
#include "harness/scenario/scenario_keys.h"

namespace faultline::harness {

Json read_result(const std::string& path) {
  constexpr std::size_t kMostMebibytes = 1024;
  constexpr int kDeepest = 64;
  const Place file(path, Origin::kFile);
  const std::string text = to_plain_text(read_bytes(path, file, kMostMebibytes), file);
  Json result;
  try {
    result = Json::parse(text, [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
      if (depth > kDeepest) throw InputError(file, "it is nested deeper than any result");
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(file, fmt::format("{}; give a file that --json has written",
                                       printable(what.substr(what.find("] ") + 2, 200))));
  }
  if (!result.contains("faultline_version"))
    throw InputError(file, "it is no result of Faultline; give a file that --json has written");
  if (result["version"] != kFormatVersion)
    throw InputError(file, "its version is not one that this program reads; use a later Faultline");
  return result;
}

}  // namespace faultline::harness
