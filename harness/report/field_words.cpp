#include "harness/report/field_words.h"

#include <algorithm>
#include <array>

namespace faultline::harness {
namespace {

struct NamedWords {
  std::string_view name;
  std::string_view title;
  std::string_view unit;
};

constexpr auto kFieldWords = std::to_array<NamedWords>({
    {"raw_ber", "raw BER"},
    {"codeword_error_ratio", "codeword error ratio"},
    {"frame_loss_ratio", "frame loss ratio"},
    {"post_fec_ber", "post-FEC BER"},
    {"decoder_output_ber", "BER at the decoder's output"},
    {"undetected_fit", "undetected errors", "FIT"},
    {"link_fit", "undetected errors of a link", "FIT"},
    {"topology_fit", "undetected errors of all links", "FIT"},
    {"goodput_gbytes_per_s", "goodput", "GB/s"},
    {"latency_ns", "latency", "ns"},
    {"added_latency_ns", "added latency", "ns"},
    {"buffer_bytes", "buffer", "bytes"},
    {"replays_per_s", "replay rate", "a second"},
    {"mean_time_between_replays_s", "time between replays", "s"},
    {"mean_time_between_retrainings_s", "time between retrainings", "s"},
    {"response_p50_ns", "median response", "ns"},
    {"response_p99_ns", "p99 response", "ns"},
    {"response_p999_ns", "p99.9 response", "ns"},

    {"gpu_hours_saved", "GPU-hours saved"},
    {"gpu_hours_wasted", "GPU-hours wasted"},
    {"gpu_hours_net", "GPU-hours, net"},

    {"phy.channel.ber", "channel BER"},
    {"phy.channel.snr_db", "SNR", "dB"},
    {"phy.channel.propagation", "error propagation"},
    {"phy.common.bits", "common burst", "bits"},
    {"phy.fec.interleave", "interleave"},
    {"phy.fec.n", "codeword length", "symbols"},
    {"phy.fec.k", "message length", "symbols"},
    {"phy.length", "cable length"},
    {"link.arq.buffer_flits", "replay buffer", "flits"},
    {"link.arq.timeout", "replay timeout"},
    {"link.flit_bytes", "flit size", "bytes"},
    {"link.credit_flits", "credits", "flits"},
    {"workload.bytes", "message size"},
    {"workload.load", "offered load"},
    {"workload.tp", "tensor-parallel degree"},
    {"workload.concurrency", "requests in flight"},
    {"monitor.rules.0.above", "threshold of the first rule"},
    {"campaign.domain_gpus", "GPUs in a domain"},
    {"campaign.failed_fraction", "share of GPUs failed"},
});

std::string spelt_out(std::string_view name) {
  static constexpr auto kCapitals = std::to_array<std::string_view>(
      {"ARQ", "BER", "CRC", "DFE", "FEC", "GPU", "GPUs", "NIC", "TP", "PP", "DP", "EP", "CP"});
  for (const std::string_view section : {"phy.", "link.", "workload.", "campaign."}) {
    if (name.starts_with(section)) name.remove_prefix(section.size());
  }
  std::string words;
  while (!name.empty()) {
    const std::string_view word = name.substr(0, name.find_first_of("._"));
    const auto* capitals = std::ranges::find_if(kCapitals, [&](std::string_view known) {
      return std::ranges::equal(known, word,
                                [](char one, char other) { return (one | ' ') == other; });
    });
    words += words.empty() ? "" : " ";
    words += capitals != kCapitals.end() ? *capitals : word;
    name.remove_prefix(std::min(word.size() + 1, name.size()));
  }
  return words;
}

}  // namespace

FieldWords words_for(std::string_view name) {
  const auto* known = std::ranges::find(kFieldWords, name, &NamedWords::name);
  if (known == kFieldWords.end()) return {spelt_out(name)};
  return {std::string(known->title), known->unit};
}

}  // namespace faultline::harness
