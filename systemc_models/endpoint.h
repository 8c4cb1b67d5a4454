#pragma once

#include "faultline/modules.h"
#include "observe/scoreboard.h"
#include "workload/mailbox.h"
#include "workload/traffic.h"

namespace faultline::models {

// A GPU as a source and a sink of traffic. The scoreboard sees all that passes.
class Endpoint final : public sc_core::sc_module, public modules::PacketInterface {
 public:
  Endpoint(const sc_core::sc_module_name& name, int gpu, const workload::TrafficSource& source,
           const workload::TrafficSink& sink, observe::Scoreboard& scoreboard,
           workload::Mailbox* mailbox);

  bool take(ChannelMask open, Instant now, Packet& packet) override;
  bool offer(const Packet& packet, Instant now) override;

  bool has_backlog(Instant now) const { return source_.has_backlog(now); }

  // For skipping.
  int gpu() const { return gpu_; }
  const workload::TrafficSource& source() const { return source_; }
  // Until it is given null.
  void log_answers_to(workload::PhaseRange* shifts) { answers_ = shifts; }
  void snapshot(link::Snapshot& state, std::uint64_t sent, int channels);

 private:
  std::uint16_t gpu_;
  workload::TrafficSource source_;
  workload::TrafficSink sink_;
  observe::Scoreboard& scoreboard_;
  workload::Mailbox* mailbox_;  // May be null. Its flits go first.
  workload::PhaseRange* answers_ = nullptr;
};

}  // namespace faultline::models
