#include "core/event.h"

#include <fmt/core.h>

#include <array>

namespace faultline {
namespace {

struct EventInfo {
  std::string_view name;
  std::span<const Layer> told;
  std::string_view phrase;
};

constexpr std::array kToFec{Layer::kFec};
constexpr std::array kToArq{Layer::kArq};
constexpr std::array kToLink{Layer::kLink};
constexpr std::array kToFabric{Layer::kFabric};
// The network's own retries, and its running on at a lower rate.
constexpr std::array kToNic{Layer::kArq, Layer::kLink};
constexpr std::array kToJob{Layer::kTp, Layer::kCheckpoint};

constexpr std::array<EventInfo, static_cast<std::size_t>(EventKind::kCorrupted) + 1> kEvents{{
    {"injected", {}, "the fault starts"},
    {"inner_corrected", kToFec, "the inner decoder corrects its errors (words: {})"},
    {"inner_failed", {}, "the inner decoder leaves errors for the outer one (words: {})"},
    {"corrected", kToFec, "the decoder corrects a codeword (bad symbols: {})"},
    {"uncorrectable", kToFec, "the decoder gives up on a codeword (bad symbols: {})"},
    {"miscorrected", {}, "the decoder settles on the wrong codeword (bad symbols: {})"},
    {"overshadowed", kToArq, "it hits a codeword that another cause has wrecked"},
    {"discarded", kToArq, "a damaged flit is discarded"},
    {"passed_crc", {}, "a damaged flit passes every check"},
    {"nak", kToArq, "the receiver asks again for flit {}"},
    {"timeout", kToArq, "the replay timer expires on flit {}"},
    {"replay", kToArq, "the sender replays from flit {}"},
    {"redelivered", {}, "flit {} is accepted at last"},
    {"ack_restored", kToArq, "a later ACK covers the lost one"},
    {"credit_restored", kToArq, "a later update restores the credits of channel {}"},
    {"given_up", kToArq, "flit {} is missing, and there is no replay"},
    {"flushed", kToArq, "the sender discards its flits from {} on"},
    {"retry_limit", kToLink, "flit {} has had too many retries"},
    {"bad_block_limit", kToLink, "{} bad blocks fill the window"},
    {"credit_timeout", kToLink, "the port waits for credits, and has read no flit for too long"},
    {"retraining", kToLink, "retraining starts"},
    {"training_failed", kToLink, "training fails (good lanes: {})"},
    {"link_down", kToLink, "the link is reported down"},
    {"link_up", kToLink, "the link is up (lanes: {})"},
    {"sampled", {}, "from here on it is followed only in windows, so its counts fall short"},
    {"alert", kToFabric, "a health rule fires"},
    {"contained", kToFabric, "the fabric manager takes the link out of the routes"},
    {"held_down", kToFabric, "the link has failed too often, and is held down"},
    {"restored", kToFabric, "the fabric manager takes the link back"},
    {"drained", kToFabric, "traffic is moved off (links: {})"},
    {"rerouted", kToFabric, "the new routes are in use"},
    {"pulled", kToFabric, "the tray is pulled, under its admin state"},
    {"nic_stall", kToNic, "the job's traffic waits for the NIC"},
    {"nic_failover", kToFabric, "its traffic goes over the fabric to the NIC of gpu{}"},
    {"halfway", {}, "the collective or the step is half done"},
    {"job_timeout", kToJob, "the job times out, with all of its GPUs there"},
    {"gpu_lost", kToJob, "the job times out, and finds gpu{} gone"},
    {"gpu_repaired", kToJob, "gpu{} is back"},
    {"rolled_back", kToJob, "the job goes back to its last checkpoint"},
    {"reconfiguring", kToJob, "the job restarts (GPUs: {})"},
    {"resumed", kToJob, "the job is running again"},
    {"lost", {}, "the workload never gets packet {}"},
    {"duplicated", {}, "the workload gets packet {} again"},
    {"reordered", {}, "the workload gets packet {} out of order"},
    {"corrupted", {}, "the workload gets wrong data as packet {}"},
}};

const EventInfo& info(EventKind kind) { return kEvents[static_cast<std::size_t>(kind)]; }

}  // namespace

std::string_view name(EventKind kind) { return info(kind).name; }

std::string describe(EventKind kind, std::int64_t number, std::string_view phrase) {
  return fmt::format(fmt::runtime(phrase.empty() ? info(kind).phrase : phrase), number);
}

std::span<const Layer> layers_told_by(EventKind kind) { return info(kind).told; }

}  // namespace faultline
