#include "harness/commands/resume_file.h"

#include <fmt/format.h>

#include <filesystem>
#include <sstream>
#include <utility>

#include "harness/commands/outputs.h"
#include "harness/input/text_file.h"
#include "harness/report/json.h"
#include "link/crc.h"

// The file is three parts, each on lines of its own: a JSON header with the sweep, one JSON object
// for each point, and the CRC-64 of all that. The header has the scenario as it was given, with no
// defaults and no version of the program, so a later program fills in its new keys on both sides.

namespace faultline::harness {
namespace {

constexpr int kResumeVersion = 1;
// Of the models of jobs and collectives. The first release wrote none.
constexpr int kJobModels = 2;
constexpr std::string_view kResumeOpening = R"({"format":"faultline sweep progress",)";
constexpr std::string_view kFromLater = "this resume file is from a later Faultline";
constexpr std::size_t kMostResumeMebibytes = 1024;

std::string checksum_line(std::string_view text) {
  const link::Crc crc(link::kNamedCrcs.back().spec);
  return fmt::format("\"{:016x}\"\n",
                     crc.of({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}));
}

std::string first_difference(const std::string& ours, const std::string& theirs) {
  std::istringstream here(ours);
  std::istringstream there(theirs);
  std::string our_line;
  std::string their_line;
  while (our_line == their_line && (here || there)) {
    if (!std::getline(here, our_line)) our_line.clear();
    if (!std::getline(there, their_line)) their_line.clear();
  }
  const auto shown = [](const std::string& line) {
    return line.empty() ? "nothing" : quote(line.substr(line.find_first_not_of(' ')));
  };
  return fmt::format("it has {} where this one has {}", shown(their_line), shown(our_line));
}

// Mechanisms are numbered by rank, which changes as new ones are added, so they go by name.
std::string point_line(sweep::PointState state) {
  Json faults = Json::array();
  if (state.result && state.result->observed) {
    for (const Mechanism via : std::exchange(state.result->observed->faults, {}))
      faults.push_back(name(via));
  }
  return fmt::format("{{\"numbers\":[{}],\"faults\":{}}}\n", fmt::join(to_numbers(state), ","),
                     faults.dump());
}

// Nothing if it names a mechanism that this program lacks.
std::optional<sweep::PointState> read_point(const std::string& line) {
  const Json point = Json::parse(line);
  auto state = from_numbers<sweep::PointState>(point.at("numbers").get<Numbers>());
  for (const Json& fault : point.at("faults")) {
    const auto known =
        std::ranges::find(kMechanisms, fault.get<std::string>(), &MechanismInfo::name);
    if (known == kMechanisms.end()) return std::nullopt;
    state.result.value().observed.value().faults.push_back(
        static_cast<Mechanism>(known - kMechanisms.begin()));
  }
  return state;
}

}  // namespace

std::vector<sweep::PointState> ResumeFile::load() const {
  if (std::error_code unused; path_.empty() || !std::filesystem::exists(path_, unused)) return {};
  const Place file(path_, Origin::kFile);
  const auto refuse = [&](std::string_view cause) {
    return InputError(
        file.at(1, 1),
        fmt::format("{}; name another file, or delete this one to start again", cause));
  };
  const std::string text = read_bytes(path_, file, kMostResumeMebibytes, Afterwards::kRewrite);
  if (text.empty()) return {};  // As mktemp leaves it.
  if (!text.starts_with(kResumeOpening)) throw refuse("this is no resume file");
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  const Json header = Json::parse(line, nullptr, false);
  if (header.is_object() && header.value("version", Json()) > kResumeVersion)
    throw refuse(kFromLater);
  const std::size_t body = text.rfind('\n', text.size() - 2) + 1;
  if (text.substr(body) != checksum_line(std::string_view(text).substr(0, body)))
    throw refuse("this resume file is damaged or cut short");

  // A preset's constants change with the models, and that makes no other scenario.
  const bool is_current = header.value("job_models", 1) == kJobModels;
  // No fault could name a node before presets gave its size, so the size is no difference then.
  const bool knows_nodes = header.contains("knows_nodes");
  const std::string theirs =
      SweepPlan::unpack(header.at("sweep"), file).identity(is_current, knows_nodes);
  if (const std::string ours = plan_.identity(is_current, knows_nodes); theirs != ours) {
    throw refuse("this resume file is from another scenario: " + first_difference(ours, theirs));
  }
  std::vector<sweep::PointState> states(plan_.points());
  std::size_t outdated = 0;
  for (std::size_t point = 0; point < states.size(); ++point) {
    std::getline(lines, line);
    std::optional<sweep::PointState> stored = read_point(line);
    if (!stored) throw refuse(kFromLater);
    if (is_current || !stored->result || plan_.resolve_point(point).scenario.has_traffic()) {
      states[point] = std::move(*stored);
    } else {
      ++outdated;
    }
  }
  if (outdated > 0)
    warn(fmt::format(
        "{}: running {} of its points again, since the models of jobs and collectives have been "
        "corrected",
        file.describe(), outdated));
  return states;
}

void ResumeFile::save(const sweep::Sweep& sweep) {
  if (path_.empty()) return;
  const Clock::time_point started = Clock::now();
  std::string text =
      fmt::format("{}\"version\":{},\"job_models\":{},\"knows_nodes\":true,\"sweep\":{}}}\n",
                  kResumeOpening, kResumeVersion, kJobModels, Json(plan_.pack()).dump());
  for (const sweep::PointState& state : sweep.states()) text += point_line(state);
  text += checksum_line(text);
  write_output(path_, text);
  due_ = Clock::now() +
         std::max<Clock::duration>(std::chrono::seconds{1}, 30 * (Clock::now() - started));
}

void ResumeFile::save_if_due(const sweep::Sweep& sweep) {
  if (Clock::now() >= due_) save(sweep);
}

}  // namespace faultline::harness
