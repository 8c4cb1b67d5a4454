#include "harness/scenario/fault_keys.h"

#include "harness/scenario/phy_section.h"

namespace faultline::harness {
namespace {

using namespace keys;
using namespace std::chrono_literals;

constexpr std::uint64_t kMostBits = 1'000'000'000'000'000;
constexpr std::uint64_t kLongestPattern = 100'000'000;

Key event_key() {
  std::vector<std::string> names;
  names.reserve(kTriggerEvents.size());
  for (const EventKind kind : kTriggerEvents) names.emplace_back(name(kind));
  return choice(names);
}

std::vector<Key> common_keys() {
  return {
      text()
          .called("id", "Names the fault in results and in `expect`")
          .unless_given("fault1, fault2 and so on"),
      duration().called("at", "When it starts").by_default("0ns"),
      one_of({event_key(),
              map({
                  event_key()
                      .called("event",
                              "At any link. `halfway` is through a collective or a job's step")
                      .required(),
                  count(1).called("occurrence", "Which one of them").by_default("1"),
                  duration().called("delay", "From the event to the fault").by_default("0ns"),
              })})
          .called("when", "In place of `at`: it starts on an event")
          .instead_of("at"),
      map({
              duration(1ns).called("every", "A fixed interval").required(),
              duration(1ns)
                  .called("mean_interval",
                          "Random arrivals, as a Poisson process that begins at the fault's start")
                  .instead_of("every")
                  .required(),
              count(1).called("times", "The most occurrences").unless_given("no limit"),
              duration()
                  .called("until", "None starts at or after this time")
                  .unless_given("the end of the run"),
          })
          .called("repeat", "Makes it occur again"),
      text()
          .called(
              "target",
              "A port such as gpu3.link5, all links of a trunk, or the part that the kind names")
          .unless_given("the first that suits the kind"),
      duration()
          .called("added_at",
                  "When a client of `serve` injected it. Such faults come last, in that order")
          .unless_given("before the run"),
  };
}

Key direction_key() {
  return choice({"tx", "rx", "both"})
      .called("direction", "`tx` is what leaves the target")
      .by_default("tx");
}
Key dead_direction_key() {
  return choice({"both"}).called("direction", "What is dead is dead both ways").by_default("both");
}
Key lasting_key() {
  return duration(kShortestTime).called("duration", "How long it lasts").unless_given("for good");
}

std::vector<Key> kind_keys() {
  return {
      map({direction_key(), count(0, 16384)
                                .called("count", "Distinct symbols, or bytes with no FEC")
                                .by_default("1")})
          .called("symbol_errors", "Damages random symbols of the next codeword"),
      map({
              direction_key(),
              lane_key().called("lane", "The lane that it hits").by_default("0"),
              count(1, kMostBits).called("bits", "Its length on each lane").required(),
              duration(kShortestTime)
                  .called("duration", "Its length as a time")
                  .instead_of("bits")
                  .required(),
              number(0, 1)
                  .above_min()
                  .called("density", "The chance that each of its bits flips")
                  .by_default("1"),
              count(0, kMostBits)
                  .called("offset_bits", "It starts this far into the lane's next block")
                  .unless_given("it starts at once"),
          })
          .called("burst", "Flips consecutive bits, as the FEC decoder sees them"),
      map({direction_key(), list(list(count(0, kLongestPattern)))
                                .called("lanes",
                                        "For each lane from 0, the list of its wrong bits, counted "
                                        "from the start of the next block")
                                .required()})
          .called("pattern", "Flips exactly the given bits"),
      map({
              direction_key(),
              lane_key().called("lane", "The lane that it hits").by_default("all"),
              number(0, 1).called("ber", "Added to the background").required(),
              number(0, 1).above_min().called("ramp_to",
                                              "The ratio at its end, reached by equal factors"),
              lasting_key(),
          })
          .called("ber", "Adds independent errors"),
      map({
              direction_key(),
              choice({"flit", "ack", "nak", "credit"})
                  .called("what", "What vanishes")
                  .by_default("flit"),
              count(1).called("count", "How many").by_default("1"),
          })
          .called("drop", "Loses the next ones that are sent"),
      map({dead_direction_key(), lane_key().called("lane", "The lane that dies").by_default("0"),
           lasting_key()})
          .called("lane_down", "The lane's receivers get random bits"),
      map({dead_direction_key(), lasting_key()})
          .called("link_down", "Every lane is dead, spares too"),
      map({dead_direction_key(), lasting_key()})
          .called("switch_down", "All its links are dead, and what it held is gone"),
      map({dead_direction_key(), lasting_key()})
          .called("gpu_down", "All its links are dead, and its memory is gone"),
      map({dead_direction_key(), lasting_key()})
          .called("switch_drain",
                  "An operator takes a switch or a tray out of service. Nothing breaks"),
      map({dead_direction_key(), lasting_key()})
          .called("trunk_down", "All the links of a cable bundle between two switches are dead"),
      map({dead_direction_key(), lasting_key()}).called("tray_down", "The switches of a tray die"),
      map({dead_direction_key(), lasting_key()})
          .called("node_down", "The GPUs of a compute node die"),
      map({dead_direction_key(), lasting_key()})
          .called("rack_down", "The GPUs and the switches of a rack die"),
      map({dead_direction_key(),
           duration(kShortestTime, 24h)
               .called("drain_time", "From the drain until it is pulled")
               .by_default("100us"),
           duration(kShortestTime, 1200h)
               .called("duration", "How long it is out")
               .by_default("1min")})
          .called("tray_swap", "An operator drains a tray, pulls it, and puts another in"),
      map({dead_direction_key(), lasting_key()})
          .called("nic_down", "A GPU's port to the network between domains is dead"),
      map({dead_direction_key(),
           number(0, 1).above_min().called("share", "Of its rate, that is left").by_default("0.5"),
           lasting_key()})
          .called("nic_slow", "That port is slow"),
  };
}

}  // namespace

Key fault_keys() {
  return list(variant("kind", common_keys(), kind_keys()))
      .called("faults", "A list of what goes wrong, each entry with a `kind`");
}

}  // namespace faultline::harness
