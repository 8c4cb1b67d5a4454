#include "systemc_models/link.h"

#include <fmt/core.h>

#include "systemc_models/fec_decoder.h"
#include "systemc_models/lane.h"

namespace faultline::models {

using link::far_end;
using link::kEnds;
using link::LinkObserver;
using link::LinkState;

namespace {

link::Port* protocol_of(modules::LinkPort::State& state, int end) {
  const LinkSetup& setup = *state.setup;
  if (setup.replace_first_port && setup.number == 0 && end == 0)
    state.port = setup.replace_first_port(std::move(state.port));
  return state.port.get();
}

}  // namespace

Link::End::End(const modules::Settings& settings, int end)
    : port(fmt::format("port{}", end).c_str(), settings),
      protocol(protocol_of(port.state(), end)),
      decoder(fmt::format("decoder{}", end).c_str(), settings),
      tap(fmt::format("faults{}", end).c_str()),
      encoder(fmt::format("encoder{}", end).c_str(), settings) {
  port.out(tap);
  tap.out(encoder);
  decoder.out(port);
  for (int lane = 0; lane < settings.lanes(); ++lane) {
    lanes.push_back(std::make_unique<modules::Lane>(fmt::format("lane{}_{}", end, lane).c_str(),
                                                    settings, lane, end));
    encoder.lanes(*lanes.back());
  }
}

Link::Link(const sc_core::sc_module_name& name, const LinkSetup& setup, observe::Ledger& ledger,
           Listener listener, const Link* twin)
    : sc_module(name),
      settings_(std::make_shared<const LinkSetup>(setup)),
      ends_(twin != nullptr ? twin->ends_
                            : std::array{std::make_shared<End>(settings_, 0),
                                         std::make_shared<End>(settings_, 1)}),
      own_next_bit_(twin != nullptr ? std::optional<LaneBit>(0) : std::nullopt),
      injector_(setup.phy, format(), all_noise(), setup.port_names, ledger, setup.seed,
                setup.run_end),
      attribution_(setup.phy, setup.link,
                   {{{setup.port_names[0], &port(0)}, {setup.port_names[1], &port(1)}}}, ledger),
      counts_(setup.phy, format()),
      listener_(std::move(listener)),
      full_frame_bits_(static_cast<double>(lane_map().lane_bits())) {
  for (int end = 0; end < kEnds && twin == nullptr; ++end) connect(end);
  for (auto& end : ends_) {
    for (auto& lane : end->lanes)
      lane->state().is_brief = link::FrameDecoder::takes_tosses(format(), setup.fidelity);
  }
}

void Link::connect(int end) {
  End& here = *ends_[end];
  for (const auto& lane : here.lanes) lane->out(ends_[far_end(end)]->decoder);
  here.tap.connect(injector_, end);
  here.port.state().observers = here.decoder.state().observers = &observers_;
  here.port.state().end.emplace(seen(end));
  here.decoder.state().end.emplace(seen(end));
  here.port.state().reached = [this, end](modules::LinkPort::State::Stage stage, Instant at) {
    follow_training(end, stage, at);
  };
  link::PortReport& report = here.protocol->report();
  report.acted = [this, end](const link::PortAction& action) {
    ++actions_;
    observers_.tell(&LinkObserver::acted, seen(end), action);
    listener_(action.kind, action.at);
  };
  report.replayed = [this, end](link::FlitNumber number) {
    observers_.tell(&LinkObserver::replayed, seen(end), number);
  };
}

Link::~Link() = default;

void Link::bind(int end, modules::PacketInterface& client) {
  if (!own_next_bit_) ends_[end]->port.client(client);
}

faults::LinkNoise Link::all_noise() const {
  faults::LinkNoise all;
  for (int end = 0; end < kEnds; ++end) {
    for (const auto& lane : ends_[end]->lanes) all[end].push_back(&lane->state().noise);
  }
  return all;
}

void Link::observe() {
  observers_.add(attribution_);
  observers_.add(counts_);
}

void Link::observe(LinkObserver& observer) {
  if (observer.watches(setup().number)) observers_.add(observer);
}

void Link::add_noise(const phy::NoiseFactory& make_noise) {
  for (int end = 0; end < kEnds && make_noise; ++end) {
    for (int lane = 0; lane < settings_.lanes(); ++lane) {
      if (auto source = make_noise(setup().port_names[end], lane))
        ends_[end]->lanes[lane]->state().noise.add(std::move(source), Cause{});
    }
  }
}

const phy::LaneMap& Link::lane_map() const { return *ends_[0]->port.state().map; }
const link::LinkTiming& Link::timing() const { return ends_[0]->port.state().timing; }

void Link::announce_state(LinkState state, Instant now) {
  state_ = state;
  ++actions_;
  if (state == LinkState::kRetraining) {
    ++retrainings_;
    outage_start_ = now;
  }
  if (state == LinkState::kUp) outage_ += now - outage_start_;
  downs_ += state == LinkState::kDown ? 1 : 0;
  observers_.tell(&LinkObserver::state_changed, setup().number, state, lane_map().width(), now);
  listener_(state == LinkState::kUp     ? EventKind::kLinkUp
            : state == LinkState::kDown ? EventKind::kLinkDown
                                        : EventKind::kRetraining,
            now);
}

void Link::retrain_for(const CauseSet& causes, Instant now) {
  attribution_.outage().add(causes);
  ends_[0]->port.state().stop_at(now);
}

void Link::skip_frames(std::uint64_t frames) {
  if (own_next_bit_) {
    *own_next_bit_ += static_cast<LaneBit>(frames) * lane_map().lane_bits();
    return;
  }
  for (auto& end : ends_) end->port.state().skip_frames(frames);
}

template <typename Visit>
void Link::for_each_in_flight(Visit visit) const {
  for (const auto& end : ends_) {
    const auto& in_flight = end->decoder.state().in_flight;
    for (std::size_t at = 0; at < in_flight.size(); ++at) visit(*in_flight[at].frame);
  }
}

bool Link::is_training() const { return training(0).is_under_way() && training(1).is_under_way(); }

bool Link::is_drained() const {
  return std::ranges::all_of(std::array{0, 1}, [&](int end) {
    const link::Window sender = port(end).window();
    return sender.outstanding() == 0 && port(far_end(end)).window().expected == sender.next &&
           !port(end).has_undelivered();
  });
}

LaneBit Link::next_bit() const {
  if (own_next_bit_) return *own_next_bit_;
  return std::max(ends_[0]->port.state().next_bit, ends_[1]->port.state().next_bit);
}

Instant Link::tick(Instant now) {
  for (auto& end : ends_) {
    end->decoder.receive(now);
    end->port.receive(now);
  }
  return send(now);
}

Instant Link::send(Instant now) {
  const Instant first = ends_[0]->port.send(now);
  return std::min(first, ends_[1]->port.send(now));
}

// Both ports end an attempt in one tick, end 0 first.
void Link::follow_training(int end, modules::LinkPort::State::Stage stage, Instant now) {
  using enum modules::LinkPort::State::Stage;
  if (stage == kLeftService && state_ == LinkState::kUp) {
    observers_.tell(&LinkObserver::retraining_started, seen(end), now);
    announce_state(LinkState::kRetraining, now);
  } else if (stage == kAttemptDecided && end == 0) {
    observers_.tell(&LinkObserver::attempt_ended, training(end).link(), now);
  } else if (stage == kAttemptDone && end == 1) {
    if (training(end).link().state() != state_) announce_state(training(end).link().state(), now);
    if (late_hand_over_) hand_over(std::exchange(late_hand_over_, nullptr));
  }
}

void Link::hand_over(std::function<void()> when_done) {
  if (state() != LinkState::kDown) return;
  if (training(0).has_reported()) {
    late_hand_over_ = std::move(when_done);
    return;
  }
  for (auto& end : ends_) end->protocol->abandon();
  attribution_.hand_over();
  when_done();
}

Instant Link::skip_attempts(Instant until) {
  const LaneBit before = next_bit();
  for (auto& end : ends_) {
    modules::LinkPort::State& port = end->port.state();
    port.training.skip_attempts(injector_.clock().bit_at(until));
    port.next_bit = port.training.next_bit();
    port.due = std::max(port.due, port.training.due());
  }
  CauseSet unseen;
  if (next_bit() > before)
    injector_.skip_occurrences(injector_.clock().time_of(next_bit()), unseen);
  return ends_[0]->port.state().due;
}

void Link::finish(Instant now, bool stuck) {
  if (is_training())
    injector_.start_due_in_training(next_bit(), kNoBit, injector_.clock().bit_at(now) + 1);
  injector_.finish(next_bit(), now, state() == LinkState::kDown);
  for (auto& end : ends_) end->decoder.receive(now);
  for_each_in_flight([&](const link::Frame& frame) { attribution_.frame_in_flight(frame); });
  attribution_.finish(stuck, now);
  if (state_ != LinkState::kUp) outage_ += now - outage_start_;
}

observe::PortResult Link::result(int end) const {
  const modules::FecDecoder::State& decoder = ends_[end]->decoder.state();
  observe::PortResult result{
      .name = setup().port_names[end],
      .state = state_,
      .lanes = state_ == LinkState::kUp ? lane_map().width() : 0,
      .round_trip_flits =
          link::LinkTiming(setup().phy, format(), setup().phy.lanes).round_trip_flits,
      .retrainings = retrainings_,
      .outage = outage_,
      .counters = port(end).counters(),
      .crc_errors = decoder.decoder.crc_errors(),
      .frames = decoder.frames};
  result.add(counts_.at(end), setup().phy, format());
  return result;
}

std::set<PacketId> Link::packets_held() const {
  std::set<PacketId> held;
  for (const auto& end : ends_) {
    for (const Packet& packet : end->protocol->packets_held()) held.insert(packet.id);
  }
  for_each_in_flight([&](const link::Frame& frame) {
    for (const link::Slot& slot : frame.slots) {
      if (slot.flit.link.kind == link::FlitKind::kData) held.insert(slot.flit.packet.id);
    }
    for (const link::Withheld& withheld : frame.withheld) {
      if (withheld.before.kind == link::FlitKind::kData)
        held.insert(frame.slots[withheld.slot].flit.packet.id);
    }
  });
  return held;
}

std::string Link::describe_state() const {
  std::string text = fmt::format("the link is {}", link::name(state_));
  if (state_ != LinkState::kUp) text += " since " + describe(outage_start_ - kStart);
  for (int end = 0; end < kEnds; ++end) {
    const std::string& port_name = setup().port_names[end];
    if (const link::Window window = port(end).window(); window.outstanding() > 0) {
      text += fmt::format("; {} holds {} unacknowledged flits from flit {}", port_name,
                          window.outstanding(), window.oldest);
    }
    if (!port(end).has_credits()) text += fmt::format("; {} has no credits", port_name);
    if (const std::uint64_t waiting = port(end).receive_fill(); waiting > 0)
      text += fmt::format("; {} flits wait in the receive buffers of {}", waiting, port_name);
  }
  return text;
}

}  // namespace faultline::models
