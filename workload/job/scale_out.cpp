#include "workload/job/scale_out.h"

#include <cmath>

namespace faultline::workload {

NetworkTime ScaleOut::time(Operation operation, double bytes, int gpus, int together,
                           int copies) const {
  if (gpus <= together) return {};
  const double domains = std::ceil(1.0 * gpus / together);
  if (operation == Operation::kAllToAll) {
    const double is_wanted = 1 - std::pow(1 - 1 / domains, copies);
    return time_to_send(bytes / copies * (domains - 1) * is_wanted);
  }
  // The bandwidth of a ring, and the latency of a tree.
  const double phases = operation == Operation::kAllReduce ? 2 : 1;
  const double sending = bytes * (domains - 1) / gpus / bytes_per_s;
  return {phases * (sending + std::ceil(std::log2(domains)) * to_seconds(latency)),
          phases * sending};
}

}  // namespace faultline::workload
