#pragma once

#include <set>

#include "observe/decoder_counts.h"
#include "observe/link_attribution.h"
#include "observe/port_result.h"
#include "systemc_models/fault_tap.h"
#include "systemc_models/link_port.h"
#include "systemc_models/link_setup.h"

namespace faultline::models {

// One link on the test bench: two ports with their codecs and lanes, its faults and its observers.
// Bind client(0) and client(1), and call tick().
class Link final : public sc_core::sc_module {
 public:
  // Hears each action of the ports, and each change of the link's state.
  using Listener = std::function<void(EventKind kind, Instant at)>;

  // A link that will never run needs no modules of its own, and shows those of a twin that will not
  // run either.
  Link(const sc_core::sc_module_name& name, const LinkSetup& setup, observe::Ledger& ledger,
       Listener listener, const Link* twin = nullptr);
  ~Link() override;

  void bind(int end, modules::PacketInterface& client);
  sc_core::sc_port<modules::PacketInterface>& client(int end) { return ends_[end]->port.client; }
  // Attaches its own attribution and counts.
  void observe();
  // It must outlive the link.
  void observe(link::LinkObserver& observer);
  // Further background errors. The factory may be empty.
  void add_noise(const phy::NoiseFactory& make_noise);

  // Returns when to be called next.
  Instant tick(Instant now);
  // The second half of a tick.
  Instant send(Instant now);
  // A layer above takes over, and the ports forget what they were sending. If the link has come
  // back by the time that it is told, they keep it. An attempt that is closing is waited for.
  void hand_over(std::function<void()> when_done = [] {});
  void retrain_for(const CauseSet& causes, Instant now);
  // Closes the books: takes in what has arrived by `now`, and marks what is still unresolved.
  void finish(Instant now, bool stuck);

  // These two let a link run only in windows.
  void skip_frames(std::uint64_t frames);
  // Leaves out training attempts that end before `until`. Returns the time of the next tick().
  Instant skip_attempts(Instant until);

  // These let it skip its steady stretches.
  bool can_skip() const;
  // It grows with each loss, and with each action of a port.
  std::uint64_t disturbances() const;
  void set_origins(std::array<link::Snapshot::Origin, link::kEnds>& origins) const;
  // Before a tick. It leaves out the errors of the frames in flight.
  void snapshot(link::Snapshot& state);
  phy::LaneNoise& noise(int sender, int lane);
  modules::FecDecoder::State& decoder(int end) { return ends_[end]->decoder.state(); }
  void count_corrections(int end, const link::Corrections& corrections);

  // These let a delay line stand in for it. The first two are the halves of a tick with other
  // clients, and with no lanes, faults or observers.
  void receive_unseen(Instant now, std::array<PacketClient*, link::kEnds> clients);
  void send_unseen(Instant now, std::array<PacketClient*, link::kEnds> clients);
  // The decoder and the observers get a frame with these errors, and the port gets nothing.
  void correct_alone(int end, phy::LaneErrors& errors, LaneBit first_bit, Instant at);
  link::PortCounters& counters(int end) { return ends_[end]->protocol->report().counters; }

  link::LinkState state() const { return state_; }
  // Whether both ports have left service.
  bool is_training() const;
  // Whether no port holds a flit, and none is under way.
  bool is_drained() const;
  // The time of its next tick, while it is in service.
  Instant due() const { return ends_[0]->port.state().due; }
  // The first bit that has not been sent.
  LaneBit next_bit() const;
  const phy::LaneMap& lane_map() const;
  // As a share of the rate at full width.
  double rate() const { return full_frame_bits_ / static_cast<double>(lane_map().lane_bits()); }
  const link::LinkTiming& timing() const;
  const LinkSetup& setup() const { return *settings_.setup(); }
  const link::FrameFormat& format() const { return setup().tables->format; }
  const link::Port& port(int end) const { return *ends_[end]->protocol; }
  faults::FaultInjector& injector() { return injector_; }
  const faults::FaultInjector& injector() const { return injector_; }
  observe::LinkAttribution& attribution() { return attribution_; }
  const observe::LinkAttribution& attribution() const { return attribution_; }
  const observe::DecoderCounts& counts() const { return counts_; }
  std::uint64_t downs() const { return downs_; }

  observe::PortResult result(int end) const;
  // Every packet that the link could still deliver.
  std::set<PacketId> packets_held() const;
  // Where traffic waits, for the watchdog's report.
  std::string describe_state() const;

 private:
  // A port, with the lanes that it drives and the decoder of those that it hears.
  struct End {
    End(const modules::Settings& settings, int end);
    // In reverse, which is how SystemC removes modules fastest.
    ~End() {
      while (!lanes.empty()) lanes.pop_back();
    }

    modules::LinkPort port;
    link::Port* protocol;
    modules::FecDecoder decoder;
    FaultTap tap;
    modules::FecEncoder encoder;
    std::vector<std::unique_ptr<modules::Lane>> lanes;
  };

  faults::LinkNoise all_noise() const;
  void snapshot_in_flight(int sender, link::Snapshot& state);
  link::LinkObserver::End seen(int end) const { return {setup().number, end, port(end)}; }
  void connect(int end);
  void announce_state(link::LinkState state, Instant now);
  template <typename Visit>
  void for_each_in_flight(Visit visit) const;

  const link::Training& training(int end) const { return ends_[end]->port.state().training; }
  void follow_training(int end, modules::LinkPort::State::Stage stage, Instant now);

  modules::Settings settings_;
  std::array<std::shared_ptr<End>, link::kEnds> ends_;
  std::optional<LaneBit> own_next_bit_;  // Only if those are a twin's.
  link::LinkState state_ = link::LinkState::kUp;
  link::LinkObservers observers_;
  faults::FaultInjector injector_;
  observe::LinkAttribution attribution_;
  observe::DecoderCounts counts_;
  Listener listener_;
  double full_frame_bits_;

  Instant outage_start_;
  Duration outage_{};
  std::uint64_t retrainings_ = 0;
  std::uint64_t downs_ = 0;
  std::uint64_t actions_ = 0;

  std::function<void()> late_hand_over_;
};

}  // namespace faultline::models
