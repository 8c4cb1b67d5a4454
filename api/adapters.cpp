#include "api/adapters.h"

#include "harness/text/wrapping.h"

#include <cstring>

#include "workload/answers.h"

namespace faultline::api {
namespace {

template <typename Work>
auto noting_errors(std::exception_ptr& thrown, Work work) {
  try {
    return work();
  } catch (...) {
    thrown = std::current_exception();
    throw;
  }
}

hooks::Job job_of(const workload::JobView& view) {
  const workload::JobConfig& config = view.config;
  hooks::Job job{.tp = config.tp,
                 .batch = config.batch,
                 .cp = config.cp,
                 .pp = config.pp,
                 .ep = config.ep,
                 .min_tp = config.min_tp,
                 .max_power = config.max_power,
                 .gpus = config.gpus_in_reach()};
  for (const auto& [groups, batch, power] : view.layout)
    job.replicas.push_back({groups, batch, power});
  for (int gpu = 0; gpu < job.gpus; ++gpu) {
    if (!view.is_usable[gpu]) job.lost_gpus.push_back(gpu);
    if (!view.is_alive[gpu]) job.dead_gpus.push_back(gpu);
  }
  job.in_step = [&config, &timer = view.timer](int degree,
                                               double max_power) -> std::optional<hooks::Replica> {
    if (degree < 1 || degree > config.tp || !fits(config, {degree, config.batch, 1, config.ep}))
      return std::nullopt;
    const workload::ReplicaShape shape =
        timer.in_step(degree, std::min(max_power, config.max_power));
    return hooks::Replica{{}, shape.batch, shape.power};
  };
  return job;
}

hooks::Event event_of(const workload::HookEvent& event, const workload::HookContext& context) {
  static_assert(static_cast<int>(hooks::Event::Kind::kHealthAlert) ==
                static_cast<int>(workload::HookEvent::Kind::kHealthAlert));
  hooks::Event told{static_cast<hooks::Event::Kind>(event.kind), event.at - kStart,
                    event.link ? context.topology.port_name({*event.link, 0}) : "", event.gpu,
                    event.rule};
  if (context.job == nullptr) return told;
  told.job = job_of(*context.job);
  return told;
}

workload::Answer answer_of(const hooks::Answer& answer) {
  using Step = workload::Rule::Step;
  if (const auto* drain = std::get_if<hooks::Drain>(&answer)) {
    const bool ends =
        drain->duration &&
        *drain->duration < std::chrono::duration_cast<std::chrono::nanoseconds>(kLongestRun);
    return {drain->whole_switch ? Step::kDrainSwitch : Step::kDrainLink,
            ends ? Duration{*drain->duration} : kForever};
  }
  const auto* wanted = std::get_if<hooks::Reconfigure>(&answer);
  if (wanted == nullptr)
    return {std::holds_alternative<hooks::Ignore>(answer) ? Step::kIgnore : Step::kCheckpoint};
  workload::Reconfigure change{.rolls_back = wanted->rolls_back, .is_warm = wanted->is_standby};
  for (const auto& [gpus, batch, power] : wanted->replicas)
    change.layout.push_back({gpus, gpus.empty() ? 0 : batch, power});
  return {change};
}

class HookAdapter final : public workload::Hook {
 public:
  HookAdapter(hooks::Hook hook, std::exception_ptr& thrown)
      : hook_(std::move(hook)), thrown_(thrown) {}

  std::optional<workload::Action> on_event(const workload::HookEvent& event,
                                           const workload::HookContext& context) override {
    return noting_errors(thrown_, [&]() -> std::optional<workload::Action> {
      const hooks::Answer given = hook_(event_of(event, context));
      if (std::holds_alternative<hooks::Pass>(given)) return std::nullopt;
      const workload::Answer answer = answer_of(given);
      if (const auto misfit = find_misfit(answer, event, context))
        throw std::invalid_argument("the hook's answer does not fit its event: " + *misfit);
      return action_of(answer, event, context);
    });
  }

 private:
  hooks::Hook hook_;
  std::exception_ptr& thrown_;
};

class ChannelAdapter final : public phy::ErrorSource {
 public:
  ChannelAdapter(std::unique_ptr<CustomChannel> channel, std::exception_ptr& thrown)
      : channel_(std::move(channel)), thrown_(thrown) {}

  LaneBit collect(LaneBit from, LaneBit to, std::vector<LaneBit>& errors) override {
    noting_errors(thrown_, [&] {
      wrong_bits_.clear();
      channel_->add_errors(from, to, wrong_bits_);
      std::ranges::sort(wrong_bits_);
      if (!wrong_bits_.empty() && (wrong_bits_.front() < from || wrong_bits_.back() >= to))
        throw std::invalid_argument(
            "a custom channel gave a bit outside the range that it was asked for");
    });
    std::ranges::unique_copy(wrong_bits_, std::back_inserter(errors));
    return to;
  }

 private:
  std::unique_ptr<CustomChannel> channel_;
  std::exception_ptr& thrown_;
  std::vector<std::int64_t> wrong_bits_;
};

// The storage gets every bit of a flit: its addresses, its number and its whole payload.
class StorageAdapter final : public link::ReplayBuffer {
 public:
  static constexpr std::size_t kIdBytes = sizeof(std::uint64_t);

  StorageAdapter(std::unique_ptr<ReplayStorage> storage, std::size_t flit_bytes,
                 std::exception_ptr& thrown)
      : storage_(std::move(storage)), thrown_(thrown), flit_(flit_bytes) {
    if (!storage_) throw std::invalid_argument("make_replay_storage gave null");
  }

  void store(const Packet& packet) override {
    const auto [source, destination, channel] = packet.id.flow;
    std::uint64_t id = packet.id.sequence;
    id = ((id << kAddressBits | source) << kAddressBits | destination) << kChannelBits | channel;
    std::memcpy(flit_.data(), &id, kIdBytes);
    if (packet.payload) {
      std::ranges::copy(*packet.payload, payload().begin());
    } else {
      write_filler(packet.id, payload());
    }
    noting_errors(thrown_, [&] { storage_->store(flit_); });
  }

  void release(std::size_t count) override {
    noting_errors(thrown_, [&] { storage_->release(count); });
  }

  Packet read(std::size_t offset) const override {
    noting_errors(thrown_, [&] { storage_->read(offset, flit_); });
    std::uint64_t id = 0;
    std::memcpy(&id, flit_.data(), kIdBytes);
    const auto take = [&](int bits) {
      return std::exchange(id, id >> bits) & ((std::uint64_t{1} << bits) - 1);
    };
    Packet packet;
    packet.id.flow.channel = static_cast<std::uint8_t>(take(kChannelBits));
    packet.id.flow.destination = static_cast<std::uint16_t>(take(kAddressBits));
    packet.id.flow.source = static_cast<std::uint16_t>(take(kAddressBits));
    packet.id.sequence = static_cast<std::uint32_t>(take(kPacketSequenceBits));
    if (!is_filler(packet.id, payload()))
      packet.payload =
          std::make_shared<const std::vector<std::uint8_t>>(payload().begin(), payload().end());
    return packet;
  }

 private:
  std::span<std::uint8_t> payload() const { return std::span(flit_).subspan(kIdBytes); }

  std::unique_ptr<ReplayStorage> storage_;
  std::exception_ptr& thrown_;
  mutable std::vector<std::uint8_t> flit_;
};

Result::Fault fault_of(const observe::FaultRecord& fault) {
  const auto nanoseconds = [](const std::optional<Duration>& time) {
    return time ? std::optional(to_nanoseconds(*time)) : std::nullopt;
  };
  return {fault.id, std::string(name(fault.absorbed_by())), std::string(name(fault.via)),
          nanoseconds(fault.detected_after), nanoseconds(fault.recovered_after)};
}

}  // namespace

runner::Extensions extensions_of(const Parts& parts, const runner::Scenario& scenario,
                                 std::exception_ptr& thrown) {
  runner::Extensions extensions;
  if (parts.hook) extensions.hooks.push_back(std::make_shared<HookAdapter>(parts.hook, thrown));
  if (parts.make_channel) {
    if (scenario.fidelity == link::Fidelity::kFlow)
      throw ScenarioError(
          "a custom channel needs flit or bit fidelity, and this scenario has flow");
    extensions.make_noise = [make = parts.make_channel, &thrown](const std::string& port,
                                                                 int lane) {
      std::unique_ptr<CustomChannel> channel = make(port, lane);
      return channel ? std::make_unique<ChannelAdapter>(std::move(channel), thrown) : nullptr;
    };
  }
  if (parts.make_replay_storage) {
    const std::size_t bytes = StorageAdapter::kIdBytes + scenario.link.data_bytes();
    extensions.make_replay_buffer = [make = parts.make_replay_storage, bytes,
                                     &thrown](std::size_t flits) {
      return std::make_unique<StorageAdapter>(make(flits, bytes), bytes, thrown);
    };
  }
  return extensions;
}

Result result_of(const harness::RunReport& report) {
  const runner::RunResult& run = report.result;
  Result result{.passed = run.passed(),
                .background = fault_of(run.background),
                .warnings = report.input.warnings,
                .text = summary_of(report).text(harness::kWidestLine),
                .json = to_json(report)};
  for (const observe::FaultRecord& fault : run.faults) result.faults.push_back(fault_of(fault));
  for (const runner::TotalField& field : runner::total_fields())
    result.totals.emplace(field.name, field.value(run.totals));
  for (const runner::WorkloadField& field : runner::workload_fields()) {
    if (const auto value = field.value(run)) result.workload.emplace(field.name, *value);
  }
  return result;
}

}  // namespace faultline::api
