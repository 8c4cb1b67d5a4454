#pragma once

#include <memory>

#include "switch/routes.h"
#include "workload/cell_data.h"
#include "workload/rate_model.h"

namespace faultline::workload {

// One collective, flit by flit, on all of its GPUs. It uses virtual channel 0.
class CollectiveRun {
 public:
  virtual ~CollectiveRun() = default;

  // The next packet that `gpu` can send by this port. `dither` is uniform in [0, 1), and holds a
  // port to its share of a route.
  virtual bool take(int gpu, nvswitch::LinkEnd port, float dither, Packet& packet) = 0;
  // Returns whether it was news.
  virtual bool deliver(int gpu, const Packet& packet) = 0;
  // Before a take() or a deliver().
  void set_time(Instant now) { now_ = now; }
  virtual void routes_changed() {}

  // Whether its packets go through the end-to-end transport. If not, it sends again by itself.
  virtual bool is_unicast() const = 0;
  // Cells of the results that differ from the true ones. For a run that is done.
  virtual std::uint64_t wrong_cells() const = 0;

  bool is_done() const { return arrived_ == expected_; }
  double progress() const { return static_cast<double>(arrived_) / static_cast<double>(expected_); }

 protected:
  Instant now_ = kStart;
  std::uint64_t expected_ = 0;
  std::uint64_t arrived_ = 0;
};

// The collective and the routes must outlive the run.
std::unique_ptr<CollectiveRun> make_peer_run(const Collective& collective, const LinkRates& rates,
                                             const nvswitch::Routes& routes);
// Its cells are numbered from `first_number`, so that the switches can tell it from earlier ones.
std::unique_ptr<CollectiveRun> make_switch_run(const Collective& collective, const LinkRates& rates,
                                               const nvswitch::Routes& routes,
                                               std::uint32_t first_number);

}  // namespace faultline::workload
