// The ring and the direct algorithms. Each stream is a row of chunks, and a flit may leave as soon
// as the one that it depends on has arrived.

#include <algorithm>
#include <utility>

#include "switch/port_quotas.h"
#include "workload/collective_run.h"

namespace faultline::workload {
namespace {

class PeerRun final : public CollectiveRun {
 public:
  PeerRun(const Collective& collective, const LinkRates& rates, const nvswitch::Routes& routes)
      : collective_(collective),
        quotas_(routes),
        data_(collective, rates.data_bytes),
        ranks_(static_cast<int>(collective.gpus.size())),
        cells_(collective.chunk_flits(rates.payload_bytes)),
        has_spines_(routes.topology().has_spines()),
        lead_(has_spines_ && collective.algorithm == Algorithm::kDirect &&
                      collective.operation != Operation::kTransfers
                  ? std::max<std::uint64_t>(rates.window_flits / (ranks_ - 1), 1)
                  : UINT64_MAX),
        rank_of_(routes.topology().gpus(), -1),
        members_(ranks_),
        turns_(2 * static_cast<std::size_t>(routes.topology().links())) {
    for (int rank = 0; rank < ranks_; ++rank) {
      rank_of_[collective.gpus[rank]] = rank;
      members_[rank].received.resize(ranks_);
      members_[rank].slowest_peers = ranks_ - 1;
      for (int offset = 0;
           const nvswitch::LinkEnd port : routes.topology().ports(collective.gpus[rank]))
        turns_[port.index()] = offset++ % (ranks_ - 1);
      for (int chunk = 0; chunk < ranks_ && data_.is_carried(); ++chunk) {
        for (std::uint64_t cell = 0; cell < cells_; ++cell)
          members_[rank].buffer.push_back(data_.input(rank, chunk, cell));
      }
    }
    for (const auto& [from, to, flits] : collective.streams_in_flits(rates.payload_bytes)) {
      members_[rank_of_[from]].streams.push_back({to, static_cast<std::uint64_t>(flits)});
      expected_ += static_cast<std::uint64_t>(flits);
    }
  }

  bool is_unicast() const override { return true; }
  void routes_changed() override { quotas_.routes_changed(); }

  bool take(int gpu, nvswitch::LinkEnd port, float dither, Packet& packet) override {
    const int rank = rank_of_[gpu];
    Member& member = members_[rank];
    std::size_t& turn = turns_[port.index()];
    for (std::size_t tried = 0; tried < member.streams.size(); ++tried) {
      turn = turn + 1 < member.streams.size() ? turn + 1 : 0;
      Stream& stream = member.streams[turn];
      if (stream.sent == stream.flits || stream.sent >= ready(member) ||
          !quotas_.may_take(port, stream.to, dither))
        continue;
      quotas_.count(port, stream.to);
      packet = {{{static_cast<std::uint16_t>(gpu), static_cast<std::uint16_t>(stream.to), 0}},
                payload(rank, rank_of_[stream.to], stream.sent)};
      ++stream.sent;
      return true;
    }
    return false;
  }

  bool deliver(int gpu, const Packet& packet) override {
    const int rank = rank_of_[gpu];
    const int from = rank_of_[packet.id.flow.source];
    Member& member = members_[rank];
    const std::uint64_t index = member.received[from]++;
    ++arrived_;
    if (std::exchange(member.heard_at, now_) != now_) member.least_before = member.least_received;
    if (collective_.algorithm == Algorithm::kRing) {
      member.least_received = member.received[from];
    } else if (index == member.least_received && --member.slowest_peers == 0) {
      member.slowest_peers = std::ranges::count(member.received, ++member.least_received);
    }
    if (!data_.is_carried()) return true;
    const int chunk =
        collective_.operation == Operation::kAllToAll ? from : chunk_of(from, rank, index);
    Payload& cell = member.buffer[chunk * cells_ + index % cells_];
    cell = is_reducing(index) ? nvswitch::add_payloads(cell, packet.payload) : packet.payload;
    return true;
  }

  std::uint64_t wrong_cells() const override {
    std::uint64_t wrong = 0;
    for (int chunk = 0; chunk < ranks_ && data_.is_carried(); ++chunk) {
      for (std::uint64_t cell = 0; cell < cells_; ++cell) {
        const Payload common = collective_.operation == Operation::kAllGather
                                   ? data_.input(chunk, chunk, cell)
                                   : data_.true_sum(chunk, cell);
        for (int rank = 0; rank < ranks_; ++rank) {
          const int owned = collective_.algorithm == Algorithm::kRing ? (rank + 1) % ranks_ : rank;
          if (collective_.operation == Operation::kReduceScatter && chunk != owned) continue;
          const Payload wanted = collective_.operation == Operation::kAllToAll
                                     ? data_.input(chunk, rank, cell)
                                     : common;
          wrong += CellData::same(members_[rank].buffer[chunk * cells_ + cell], wanted) ? 0 : 1;
        }
      }
    }
    return wrong;
  }

 private:
  struct Stream {
    int to;
    std::uint64_t flits;
    std::uint64_t sent = 0;
  };
  struct Member {
    std::vector<Stream> streams;

    std::vector<std::uint64_t> received;  // By rank.
    std::uint64_t least_received = 0;     // From any that it hears from.
    std::ptrdiff_t slowest_peers = 0;     // That have sent it only so much.
    Instant heard_at = kNever;
    std::uint64_t least_before = 0;  // Before that moment.
    std::vector<Payload> buffer;     // By chunk and cell.
  };

  std::uint64_t ready(const Member& member) const {
    if (collective_.operation == Operation::kTransfers) return UINT64_MAX;
    // Otherwise the port that brought a flit would always send what that releases, and crowd its
    // trunks.
    const bool waits_a_frame = has_spines_ && member.heard_at == now_;
    return (waits_a_frame ? member.least_before : member.least_received) + std::min(cells_, lead_);
  }

  bool is_reducing(std::uint64_t index) const {
    const bool reduces = collective_.operation == Operation::kAllReduce ||
                         collective_.operation == Operation::kReduceScatter;
    return reduces &&
           index / cells_ < static_cast<std::uint64_t>(
                                collective_.algorithm == Algorithm::kRing ? ranks_ - 1 : 1);
  }

  int chunk_of(int from, int to, std::uint64_t index) const {
    if (collective_.algorithm == Algorithm::kRing)
      return (from + 2 * ranks_ - static_cast<int>(index / cells_)) % ranks_;
    return is_reducing(index) || collective_.operation == Operation::kAllToAll ? to : from;
  }

  Payload payload(int from, int to, std::uint64_t index) const {
    if (!data_.is_carried()) return nullptr;
    // An all-to-all overwrites its buffer as it goes.
    if (collective_.operation == Operation::kAllToAll) return data_.input(from, to, index);
    return members_[from].buffer[chunk_of(from, to, index) * cells_ + index % cells_];
  }

  const Collective& collective_;
  nvswitch::PortQuotas quotas_;
  CellData data_;
  int ranks_;
  std::uint64_t cells_;
  bool has_spines_;
  // Between racks a direct exchange keeps within this of its slowest peer. Otherwise GPUs with free
  // paths crowd the others out, which then end alone with links to spare.
  std::uint64_t lead_;
  std::vector<int> rank_of_;
  std::vector<Member> members_;
  // Each port has its own, or the ports would settle on one peer each and collide in the switches.
  std::vector<std::size_t> turns_;
};

}  // namespace

std::unique_ptr<CollectiveRun> make_peer_run(const Collective& collective, const LinkRates& rates,
                                             const nvswitch::Routes& routes) {
  return std::make_unique<PeerRun>(collective, rates, routes);
}

}  // namespace faultline::workload
