#include "core/event.h"

#include <fmt/core.h>

#include <array>

namespace faultline {
namespace {

struct EventInfo {
  std::string_view name;
  bool detection;
  std::string_view phrase;
};

constexpr std::array<EventInfo, static_cast<std::size_t>(EventKind::kCorrupted) + 1> kEvents{{
    {"injected", false, "the fault starts"},
    {"inner_corrected", true, "the inner decoder corrects its errors (words: {})"},
    {"inner_failed", false, "the inner decoder leaves errors for the outer one (words: {})"},
    {"corrected", true, "the decoder corrects a codeword (bad symbols: {})"},
    {"uncorrectable", true, "the decoder gives up on a codeword (bad symbols: {})"},
    {"miscorrected", false, "the decoder settles on the wrong codeword (bad symbols: {})"},
    {"overshadowed", true, "it hits a codeword that another cause has wrecked"},
    {"discarded", true, "a damaged flit is discarded"},
    {"passed_crc", false, "a damaged flit passes every check"},
    {"nak", true, "the receiver asks again for flit {}"},
    {"timeout", true, "the replay timer expires on flit {}"},
    {"replay", true, "the sender replays from flit {}"},
    {"redelivered", false, "flit {} is accepted at last"},
    {"ack_restored", true, "a later ACK covers the lost one"},
    {"credit_restored", true, "a later update restores the credits of channel {}"},
    {"given_up", true, "flit {} is missing, and there is no replay"},
    {"flushed", true, "the sender discards its flits from {} on"},
    {"retry_limit", true, "flit {} has had too many retries"},
    {"bad_block_limit", true, "{} bad blocks fill the window"},
    {"credit_timeout", true, "the port waits for credits, and has read no flit for too long"},
    {"retraining", true, "retraining starts"},
    {"training_failed", true, "training fails (good lanes: {})"},
    {"link_down", true, "the link is reported down"},
    {"link_up", true, "the link is up (lanes: {})"},
    {"sampled", false, "from here on it is followed only in windows, so its counts fall short"},
    {"alert", true, "a health rule fires"},
    {"contained", true, "the fabric manager takes the link out of the routes"},
    {"held_down", true, "the link has failed too often, and is held down"},
    {"restored", true, "the fabric manager takes the link back"},
    {"drained", true, "traffic is moved off (links: {})"},
    {"rerouted", true, "the new routes are in use"},
    {"pulled", true, "the tray is pulled, under its admin state"},
    {"nic_stall", true, "the job's traffic waits for the NIC"},
    {"nic_failover", true, "its traffic goes over the fabric to the NIC of gpu{}"},
    {"halfway", false, "the collective or the step is half done"},
    {"job_timeout", true, "the job times out, with all of its GPUs there"},
    {"gpu_lost", true, "the job times out, and finds gpu{} gone"},
    {"gpu_repaired", true, "gpu{} is back"},
    {"rolled_back", true, "the job goes back to its last checkpoint"},
    {"reconfiguring", true, "the job restarts (GPUs: {})"},
    {"resumed", true, "the job is running again"},
    {"lost", false, "the workload never gets packet {}"},
    {"duplicated", false, "the workload gets packet {} again"},
    {"reordered", false, "the workload gets packet {} out of order"},
    {"corrupted", false, "the workload gets wrong data as packet {}"},
}};

const EventInfo& info(EventKind kind) { return kEvents[static_cast<std::size_t>(kind)]; }

}  // namespace

std::string_view name(EventKind kind) { return info(kind).name; }

std::string describe(EventKind kind, std::int64_t number, std::string_view phrase) {
  return fmt::format(fmt::runtime(phrase.empty() ? info(kind).phrase : phrase), number);
}

bool is_detection(EventKind kind) { return info(kind).detection; }

}  // namespace faultline
