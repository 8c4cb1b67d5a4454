#pragma once

#include "workload/program.h"

namespace faultline::workload {

// The network between domains, as one GPU sees it.
struct ScaleOut {
  double bytes_per_s = 0;  // That software gets from it.
  Duration latency{};
  bool fails_over = true;  // A NIC that is dead or slow gets the help of a neighbour's.
  Duration failover_time{};

  // For a collective of `gpus`, of which at most `together` share a domain. They are taken to be
  // spread evenly, and each takes its part of the domain's data outside. An all-to-all sends each
  // token to `copies` GPUs, and one copy serves all that are in one domain.
  NetworkTime time(Operation operation, double bytes, int gpus, int together, int copies = 1) const;
  NetworkTime time_to_send(double bytes) const {
    return bytes > 0 ? NetworkTime{to_seconds(latency) + bytes / bytes_per_s, bytes / bytes_per_s}
                     : NetworkTime{};
  }
};

}  // namespace faultline::workload
