#include "workload/job/pass_timer.h"

#include <algorithm>
#include <cmath>

namespace faultline::workload {

PassTimer::PassTimer(const StepModel& model, std::span<const Replica> team)
    : config_(model.config()),
      shape_(slowest_shape(config_, team)),
      most_requests_(GpuShare(config_, shape_).most_requests() * shape_.expert_replicas) {
  const int most = std::max(config_.serving.chunk_tokens, config_.serving.max_batch + 1);
  for (int tokens = 1; tokens / 2 <= most; tokens *= 2) {
    const Work work = inference_passes(config_, shape_, {.prompt_tokens = 1.0 * tokens}, 1);
    Program& program = traffic_.emplace_back();
    for (const Purpose purpose : kOwnPurposes)
      program.push_back(model.exchange(team, purpose, work.exchanges[purpose]));
  }
}

void PassTimer::retime(const CollectiveTimer& links) {
  traffic_seconds_.clear();
  for (const Program& program : traffic_) {
    double& sum = traffic_seconds_.emplace_back(0);
    for (const Stage& stage : program) {
      double longest = 0;
      for (const Chain& chain : stage)
        longest =
            std::max(longest, static_cast<double>(chain.repeats) * links.seconds_after(chain));
      sum += longest;
    }
  }
}

double PassTimer::seconds(Pass pass) const {
  if (std::isinf(traffic_seconds_.front())) return INFINITY;
  for (double* part : {&pass.decodes, &pass.context, &pass.prompt_tokens, &pass.prompt_pairs})
    *part /= shape_.expert_replicas;
  const double tokens = std::max(pass.decodes + pass.prompt_tokens, 1.0);
  const int below = std::ilogb(tokens);
  return pass_seconds(config_, shape_, pass) + std::lerp(traffic_seconds_[below],
                                                         traffic_seconds_[below + 1],
                                                         std::ldexp(tokens, -below) - 1);
}

}  // namespace faultline::workload
