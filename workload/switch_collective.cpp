// The in-switch all-reduce. Each GPU owns one chunk. All send their part of a cell to one switch,
// which gives the sum to the owner, which multicasts it. When the routes change, every unfinished
// cell starts again: the switches ignore a part that they have, and the GPUs a cell that they have.

#include <algorithm>
#include <cmath>

#include "workload/collective_run.h"

namespace faultline::workload {
namespace {

using nvswitch::kMulticastAddress;
using nvswitch::kReduceAddress;

class SwitchRun final : public CollectiveRun {
 public:
  SwitchRun(const Collective& collective, const LinkRates& rates, const nvswitch::Routes& routes,
            std::uint32_t first_number)
      : gpus_(collective.gpus),
        routes_(routes),
        data_(collective, rates.data_bytes),
        ranks_(gpus_.size()),
        cells_(collective.chunk_flits(rates.payload_bytes)),
        first_number_(first_number),
        rank_of_(nvswitch::kMaxAddressedGpus, -1),
        chunks_(ranks_) {
    for (std::size_t rank = 0; rank < ranks_; ++rank) {
      rank_of_[gpus_[rank]] = static_cast<int>(rank);
      chunks_[rank].window.resize(std::min(cells_, kMostCellsAhead));
    }
    expected_ = ranks_ * (ranks_ + 1) * cells_;
    assign_planes();
  }

  bool is_unicast() const override { return false; }
  void routes_changed() override { assign_planes(); }
  std::uint64_t wrong_cells() const override { return wrong_; }

  bool take(int gpu, nvswitch::LinkEnd port, float /*dither*/, Packet& packet) override {
    const int plane = routes_.topology().peer(port);
    if (planes_.empty() || routes_.share(port.far(), gpu) == 0) return false;
    const std::size_t rank = rank_of_[gpu];
    Cursor& cursor = cursors_[rank * routes_.topology().nodes() + plane];
    return take_multicast(rank, plane, cursor.multicast, packet) ||
           take_part(rank, plane, cursor.part, packet);
  }

  bool deliver(int gpu, const Packet& packet) override {
    const Flow& flow = packet.id.flow;
    const bool is_sum = flow.source == kReduceAddress + gpu;
    const int owner = is_sum                                      ? rank_of_[gpu]
                      : flow.source < nvswitch::kMaxAddressedGpus ? rank_of_[flow.source]
                                                                  : -1;
    if (owner < 0) return false;
    Chunk& chunk = chunks_[owner];
    const std::uint64_t index =
        chunk.finished +
        ((packet.id.sequence - first_number_ - chunk.finished) & kPacketSequenceMask);
    if (!is_open(chunk, index)) return false;
    Cell& cell = chunk.window[index % kMostCellsAhead];
    if (is_sum ? cell.has_sum : !cell.has_sum || cell.copies[rank_of_[gpu]]) return false;
    ++arrived_;
    if (is_sum) {
      cell.has_sum = true;
      cell.sum = packet.payload;
      return true;
    }
    cell.copies[rank_of_[gpu]] = true;
    if (data_.is_carried() && !cell.true_sum) cell.true_sum = data_.true_sum(owner, index);
    wrong_ += CellData::same(packet.payload, cell.true_sum) ? 0 : 1;
    for (; chunk.finished < cells_ && is_finished(chunk, chunk.finished); ++chunk.finished)
      chunk.window[chunk.finished % kMostCellsAhead] = {};
    return true;
  }

 private:
  struct Cell {
    bool has_sum = false;
    Payload sum;
    Payload true_sum;
    std::bitset<nvswitch::kMaxAddressedGpus> copies;
  };
  struct Chunk {
    std::uint64_t finished = 0;  // Cells before this are everywhere.
    std::vector<Cell> window;
  };
  // How far a GPU has got with the cells of one switch.
  struct Cursor {
    std::uint64_t part;  // Over the cells of all chunks in turn.
    std::uint64_t multicast;
  };

  bool is_open(const Chunk& chunk, std::uint64_t cell) const {
    return cell < std::min(chunk.finished + kMostCellsAhead, cells_);
  }
  bool is_finished(const Chunk& chunk, std::uint64_t cell) const {
    return cell < chunk.finished || chunk.window[cell % kMostCellsAhead].copies.count() == ranks_;
  }
  int plane_of(std::size_t owner, std::uint64_t cell) const {
    return planes_[(cell + owner) % planes_.size()];
  }
  Packet packet_of(std::size_t rank, int address, std::uint64_t cell, Payload payload) const {
    return {{{static_cast<std::uint16_t>(gpus_[rank]), static_cast<std::uint16_t>(address), 0},
             static_cast<std::uint32_t>(first_number_ + cell) & kPacketSequenceMask},
            std::move(payload)};
  }

  // Each switch as often as its weight, and evenly spread.
  void assign_planes() {
    constexpr int kSharesOfALink = 8;
    std::vector<std::pair<double, int>> turns;
    for (const auto& [node, weight] : routes_.planes(gpus_)) {
      const double count = std::max(std::round(kSharesOfALink * weight), 1.0);
      for (int turn = 0; turn < count; ++turn) turns.emplace_back((turn + 0.5) / count, node);
    }
    std::ranges::sort(turns);
    planes_.clear();
    for (const auto& [when, node] : turns) planes_.push_back(node);
    const std::uint64_t first = std::ranges::min_element(chunks_, {}, &Chunk::finished)->finished;
    cursors_.assign(ranks_ * routes_.topology().nodes(), {first * ranks_, first});
  }

  bool take_multicast(std::size_t rank, int plane, std::uint64_t& cell, Packet& packet) {
    const Chunk& chunk = chunks_[rank];
    for (; is_open(chunk, cell); ++cell) {
      if (plane_of(rank, cell) != plane || is_finished(chunk, cell)) continue;
      const Cell& state = chunk.window[cell % kMostCellsAhead];
      if (!state.has_sum) return false;
      packet = packet_of(rank, kMulticastAddress, cell++, state.sum);
      return true;
    }
    return false;
  }

  bool take_part(std::size_t rank, int plane, std::uint64_t& cursor, Packet& packet) {
    for (;; ++cursor) {
      const std::size_t owner = cursor % ranks_;
      const std::uint64_t cell = cursor / ranks_;
      const Chunk& chunk = chunks_[owner];
      if (!is_open(chunk, cell)) return false;
      if (plane_of(owner, cell) != plane || cell < chunk.finished ||
          chunk.window[cell % kMostCellsAhead].has_sum)
        continue;
      packet = packet_of(rank, kReduceAddress + gpus_[owner], cell,
                         data_.input(static_cast<int>(rank), static_cast<int>(owner), cell));
      ++cursor;
      return true;
    }
  }

  const std::vector<int>& gpus_;
  const nvswitch::Routes& routes_;
  CellData data_;
  std::size_t ranks_;
  std::uint64_t cells_;
  std::uint32_t first_number_;
  std::vector<int> rank_of_;
  std::vector<Chunk> chunks_;
  std::vector<int> planes_;
  std::vector<Cursor> cursors_;
  std::uint64_t wrong_ = 0;
};

}  // namespace

std::unique_ptr<CollectiveRun> make_switch_run(const Collective& collective, const LinkRates& rates,
                                               const nvswitch::Routes& routes,
                                               std::uint32_t first_number) {
  return std::make_unique<SwitchRun>(collective, rates, routes, first_number);
}

}  // namespace faultline::workload
