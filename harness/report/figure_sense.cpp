#include "harness/report/figure_sense.h"

#include "harness/input/pattern.h"

namespace faultline::harness {

std::optional<Better> better_of(std::string_view field) {
  static const Pattern kGains(
      R"(^(utilization|goodput|mfu|margin|reached|distance|lowest_tp|flits_delivered|)"
      R"(.*_gbytes_per_s|tokens_per_s|on_target|gpu_hours_net|mean_(time|hours)_between_.*)$)");
  static const Pattern kCosts(
      R"(^(.*_(ber|probability|fit)|(codeword_error|miscorrection|frame_loss)_ratio|)"
      R"((.*latency|response|ttft|inter_token).*_ns|(time|step|lost_work|detected_after|recovered_after)_ns|)"
      R"(flits_(lost|duplicated|reordered|corrupted|damaged|replayed|resent)|)"
      R"(codewords_(uncorrectable|miscorrected)|timeouts|retrainings|restarts|rollbacks|)"
      R"(interruptions|throughput_loss|(restart|rework|checkpoint)_fraction|replays_per_s|)"
      R"(repair_wait_hours|false_alarms|failures_missed|buffer_bytes|violations)$)");
  if (field == "worst_raw_ber") return Better::kHigher;
  if (kGains.is_in(field)) return Better::kHigher;
  return kCosts.is_in(field) ? std::optional(Better::kLower) : std::nullopt;
}

}  // namespace faultline::harness
